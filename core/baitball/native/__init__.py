"""The compiled half of the engine."""
