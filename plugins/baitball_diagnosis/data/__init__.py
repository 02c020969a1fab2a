"""Reading, simulating and splitting the cycles of a test rig."""
