"""The compiled half of the engine."""

from baitball.native import methods  # noqa: F401 - registers them
