"""What a run returns."""

from dataclasses import dataclass, field
from typing import Any

from baitball.typing import Floats, Integers


@dataclass(frozen=True, eq=False)
class Result:
    """The best point of a run, in the user's terms and sign.

    Attributes
    ----------
    x, fun
        The point (a dict in a named space) and its value.
    nfev
        Points evaluated.
    success, message
        Whether a feasible point with a finite value was found, and why the run ended.
    violation
        The sum of the constraints' excess at `x`; 0 if it is feasible.
    seed
        Pass it again to repeat the run.
    history, history_nfev
        The best feasible value after so many evaluations, from the first such value to the last
        evaluation. A budget over 1000 is sampled at fewer than 1000 places.
    """

    x: Any
    fun: float
    nfev: int
    success: bool
    message: str
    violation: float
    seed: int
    history: Floats = field(repr=False)
    history_nfev: Integers = field(repr=False)
