"""What a run returns."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from baitball.engine.columns import Columns
from baitball.engine.trials import Trials
from baitball.errors import InputError
from baitball.native.search import Search
from baitball.problem.space import Box
from baitball.typing import Floats, Integers

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

MOST_TRIALS = 10_000
MOST_COMPILED_TRIALS = 1000  # Fresh memory for more would cost as much as the run.
MOST_LOGGED_COORDINATES = 10_000_000
_MOST_NAMED = 5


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
    constraints, broken
        Each constraint's values at `x`, as g <= 0 or h = 0, and the places of those that it breaks.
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
    constraints: Floats = field(repr=False)
    broken: Integers = field(repr=False)
    _trials: Trials | None = field(default=None, repr=False)

    @property
    def trials(self) -> "pd.DataFrame":
        """A row per evaluation: its number, its value, any constraints, and the variables."""
        return self._kept_trials().table()

    def plot_progress(self) -> "Figure":
        """Each trial's value, and the best so far."""
        return self._kept_trials().progress()

    def plot_variables(self) -> "Figure":
        """The trials' values against each variable, up to 24."""
        return self._kept_trials().slices()

    def _kept_trials(self) -> Trials:
        if self._trials is None:
            raise InputError(
                f"trials are kept in the final result of a budget of up to {MOST_TRIALS:,}, or"
                f" {MOST_COMPILED_TRIALS:,} on a compiled objective, with up to"
                f" {MOST_LOGGED_COORDINATES:,} coordinates in all"
            )
        return self._trials


def result_of(
    search: Search,
    space: Box,
    columns: Columns,
    seed: int,
    ending: str,
    told: int,
    summed: int,
    with_trials: bool,
) -> Result:
    """The first `told` evaluations were the user's, and do not count. The first `summed` came from
    a checkpoint that kept no single constraint's value."""
    found, feasible = search.best_violation < math.inf, search.best_violation == 0
    counts, values = search.marks[: search.marks_passed], search.history[: search.marks_passed]
    if search.nfev > told and search.nfev not in counts[-1:].tolist():
        counts = np.append(counts, search.nfev)
        values = np.append(values, search.best_value if feasible else math.inf)
    point, value = search.recommended or (search.answer, search.best_value)
    known = slice(np.count_nonzero(values == math.inf), None)  # Once finite, they stay so.
    if search.constrained:  # A point inside may replace a slightly better one on the edge.
        values = np.maximum.accumulate(values[::-1])[::-1]
    constraints, broken = np.empty(0), np.empty(0, np.int64)
    if search.constrained and search.best_at > summed:
        row = search.best_row[0]
        if search.recommended:
            points, rows = search.latest(0)
            there = rows[(search.snap(points) == search.snap(point[None])).all(axis=1)]
            row = there.mean(axis=0) if len(there) else np.full_like(row, np.nan)
        constraints = columns.as_given(row[1:])
        if not feasible:
            broken = np.flatnonzero(columns.as_given(search.judge(search.best_row)[0][0]))
    if not found:
        failed = "value or constraint" if search.constrained else "value"
        ending = f"no usable point: every one gave a NaN or infinite {failed}; {ending}"
    elif not feasible:
        named = "".join(f", constraints[{j}] = {constraints[j]:.3g}" for j in broken[:_MOST_NAMED])
        named += ", ..." * (len(broken) > _MOST_NAMED)
        ending = f"no feasible point: x is the one with the least violation{named}; {ending}"
    return Result(
        x=space.decode(point[None])[0],
        fun=search.sign * value if found else math.nan,
        nfev=search.nfev - told,
        success=feasible,
        message=ending,
        violation=search.best_violation if found else math.nan,
        seed=seed,
        history=search.sign * values[known],
        history_nfev=counts[known] - told,
        constraints=constraints,
        broken=broken,
        _trials=trials_of(search, space, columns, told) if with_trials else None,
    )


def trials_of(search: Search, space: Box, columns: Columns, told: int) -> Trials:
    logs = search.logged_points, search.logged_rows, search.logged_violations
    points, rows, violations = (log[: search.nfev] for log in logs)
    if columns.owners != sorted(columns.owners):
        rows = rows[:, np.argsort(columns.owners, kind="stable")]
    return Trials(space, points, rows, violations, told, search.sign)
