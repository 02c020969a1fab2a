"""`Search`, all that an optimizer sees of a run. `methods` has it in compiled code."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numba.core import types
from numpy.typing import ArrayLike, NDArray

from baitball.errors import InputError
from baitball.jit import checked
from baitball.native.calls import address_of
from baitball.native.evaluation import SearchOver, evaluate_batch, evaluate_plain
from baitball.native.iterations import iterate
from baitball.native.random import (
    fill_box,
    fill_cauchy,
    fill_levy,
    fill_normal,
    fill_uniform,
    one_cauchy,
    one_levy,
    one_normal,
    one_uniform,
    seed_numba,
    shuffled,
)
from baitball.native.remembering import copy_remembered, evaluate_new
from baitball.native.rows import copy_latest, judge
from baitball.native.state import State, state_type
from baitball.typing import Floats, Integers

Size = int | tuple[int, ...] | None
WRONG_WIDTH = "search.evaluate takes points with one column per variable"


class Search(State):
    """One run, as its optimizer sees it.

    Attributes
    ----------
    dim, lower, upper
        The box.
    budget, used, done
        Evaluations allowed, evaluations made, and whether the run is over.
    best, best_score
        The best point so far and its score.
    starts
        The user's starting points, which replace the first points evaluated.
    constrained
        Whether the problem has constraints.
    equalities, tolerance
        Which constraints' columns of a row are equalities, and how far from 0 those may be. The
        columns are known once a point has been evaluated.
    kinds, levels
        For each variable: 0 if it is real, 1 if an integer, 2 if a choice; and how many values.
    noisy, workers, snap
        From Python: whether the objective says that it is noisy; how many points are wanted at
        once; and a function from (n, d) points to those that stand for the same configurations.
    """

    dim: int
    lower: Floats
    upper: Floats
    budget: int
    used: int
    done: bool
    stopped: bool
    best: Floats
    best_score: float
    starts: Floats
    constrained: bool
    equalities: NDArray[np.bool_] = np.zeros(0, bool)
    tolerance: float
    kinds: Integers
    levels: Floats
    noisy: bool
    workers: int
    recommended: tuple[Floats, float] | None = None
    starts_from: int
    remembers: bool
    snap: Callable[[Floats], Floats]

    def __init__(self, **fields: Any) -> None:
        super().__init__(**fields)
        self._choose_engine()
        for array in (self.lower, self.upper, self.best):
            array.flags.writeable = False

    def _choose_engine(self) -> None:
        extras = self.constrained or self.rounds or self.known_count
        self._engine = evaluate_batch if extras else evaluate_plain
        self.evaluate_all = _engine_address(self._engine)
        self.evaluate_batch = _engine_address(evaluate_new) if self.remembers else self.evaluate_all

    def evaluate(self, points: ArrayLike) -> Any:
        """Score (n, d) points, or one point. Lower is better; a failed point scores inf.

        The points are changed in place to those evaluated: clipped to the box, and replaced by
        the user's starting points or where they repeat a configuration.
        """
        batch = np.asarray(points, np.float64, order="C")
        if not batch.flags.writeable:
            batch = batch.copy()
        if batch.ndim not in (1, 2) or batch.shape[-1] != self.dim:
            raise ValueError(f"{WRONG_WIDTH}: expected (n, {self.dim}), got {batch.shape}")
        scores = np.empty(batch.size // self.dim)
        engine = evaluate_new if self.remembers else self._engine
        engine(self, batch.reshape(-1, self.dim), scores)
        if batch is not points and isinstance(points, np.ndarray) and points.flags.writeable:
            points[...] = batch
        return scores if batch.ndim == 2 else scores[0]

    def evaluate_rows(self, points: Floats) -> tuple[Floats, Floats]:
        """Like `evaluate` on (n, d) points. It gives their scores, and a row for each: its value,
        negated when maximizing, then each constraint's. Past the end of the run, rows are NaN.
        """
        if not self.constrained:
            scores = self.evaluate(points)
            return scores, np.where(scores < np.inf, scores, np.nan).reshape(-1, 1)
        if self.remembers:
            batch = np.ascontiguousarray(points)
            scores = self.evaluate(batch)
            rows = np.full((len(points), self.width), np.nan)
            copy_remembered(self, batch, rows)
            points[:] = batch
            return scores, rows
        self.logs = True
        scores, rows = np.full(len(points), np.inf), np.full((len(points), self.width), np.nan)
        for first in range(0, len(points), self.log_size):
            if first and self.done:
                break
            taken, number = self.known_taken, self.nfev
            part_scores = self.evaluate(points[first : first + self.log_size])
            if self.width > rows.shape[1]:
                wider = np.full((len(points), self.width), np.nan)
                for i in range(first):
                    for j in range(self.width):
                        wider[i, j] = rows[i, j] if j < rows.shape[1] else 0.0
                rows = wider
            copy_latest(self, taken, number, part_scores, scores[first:], rows[first:])
        return scores, rows

    def recommend(self, point: ArrayLike, value: float) -> None:
        """From Python, on a noisy objective: make this feasible point the result, with this
        estimate of its value, in the sign that is minimized. The last call counts."""
        if self.noisy:
            self.recommended = np.clip(point, self.lower, self.upper), float(value)

    def remember(self) -> None:
        """For the engine: from now on, answer repeated points from the log, which must hold all."""
        self.assign(remembers=True, index=np.zeros(4 << self.log_size.bit_length(), np.int32))
        self._choose_engine()

    def judge(self, rows: Floats) -> tuple[Floats, Floats]:
        """For the engine: each constraint's excess and the score, of rows in the user's sign."""
        excesses, scores = np.empty((len(rows), self.constraint_count)), np.empty(len(rows))
        judge(self, np.array(rows, order="C"), excesses, scores)
        return excesses, scores

    def latest(self, start: int) -> tuple[Floats, Floats]:
        """For the engine: the logged points and rows, from evaluation `start` on."""
        places = np.arange(max(start, self.nfev - self.log_size), self.nfev) % max(1, self.log_size)
        return self.logged_points[places], self.logged_rows[places]

    def offer(self, points: Floats, rows: Floats, count: int) -> None:
        """For the engine: make the best `count` of these known points the next starts."""
        due = self.starts[self.known_count + self.nfev - self.starts_from :]
        scores = self.judge(rows)[1] if self.constrained else self.sign * rows[:, 0]
        best = np.where(np.isfinite(scores), scores, np.inf).argsort(kind="stable")[:count]
        self.assign(starts=np.vstack([points[best], due]), known_rows=rows[best])
        self.known_taken, self.starts_from = 0, self.nfev
        self._choose_engine()

    @contextlib.contextmanager
    def within(self, lower: ArrayLike, upper: ArrayLike) -> Iterator[None]:
        """From Python, narrow the box for a stage. It never reaches beyond the present one."""
        before = self.lower, self.upper
        self.assign(lower=np.clip(lower, *before), upper=np.clip(upper, *before))
        try:
            yield
        finally:
            self.assign(lower=before[0], upper=before[1])

    def spend(self, evaluations: float, optimizer: Callable[..., Any], /, **options: Any) -> None:
        """From Python, run another optimizer as a stage with a `budget` and `used` of its own."""
        if not self.nfev:
            seed_numba(self.counter)
        optimizer = checked(optimizer)
        budget, used = self.budget, self.used
        self.budget, self.used = min(int(evaluations), budget - used), 0
        self.done = self.stopped or self.budget <= 0
        # An optimizer that returns with budget left is started again.
        while not self.done:
            before = self.used + self.free_points
            with contextlib.suppress(SearchOver):
                optimizer(self, **options)
            if self.used + self.free_points == before and not self.done:
                raise InputError("the optimizer evaluated no points")
        self.budget, self.used = budget, used + self.used
        self.done = self.stopped or self.used == budget

    def stop(self) -> None:
        """From Python, end the whole run."""
        self.stopped = self.done = True

    def iterations(self, cost: float = 1) -> Iterator[tuple[int, int]]:
        """Count iterations until the search is done: ``for t, T in search.iterations(cost)``.

        t counts from 1. T is the total that the budget allows at the mean cost so far, a partial
        iteration included, so t <= T, and T is constant if the cost is. `cost` is the number of
        evaluations in a usual iteration. It sets the first T only, which without it is too high.
        """
        return iterate(self, self.used, cost)

    def random(self, size: Any = None) -> Any:
        """Uniform numbers in [0, 1): one, an array of shape `size`, or `Lanes` for a span."""
        return np.float64(_direct(one_uniform)(self)) if size is None else uniform_array(self, size)

    def uniform(self, low: Any, high: Any, size: Size = None) -> Any:
        """Uniform numbers from `low` to `high`. With arrays for those, each element has its own."""
        width = high - low
        if size is None and isinstance(width, np.ndarray):
            size = width.shape
        return low + width * self.random(size)

    def normal(self, size: Size = None) -> Any:
        """Standard normal numbers."""
        return np.float64(_direct(one_normal)(self)) if size is None else normal_array(self, size)

    def cauchy(self, size: Size = None) -> Any:
        """Standard Cauchy numbers."""
        return np.float64(_direct(one_cauchy)(self)) if size is None else cauchy_array(self, size)

    def levy(self, size: Size = None, beta: float = 1.5) -> Any:
        """Levy steps by Mantegna's method, u sigma / |v|^(1 / beta), with no further factor."""
        if size is None:
            return np.float64(_direct(one_levy, types.float64)(self, float(beta)))
        return levy_array(self, size, beta)

    def integer(self, stop: int, size: Size = None) -> Any:
        """Integers among 0, ..., `stop` - 1."""
        return (
            int(_direct(one_uniform)(self) * stop)
            if size is None
            else integer_array(self, stop, size)
        )

    def permutation(self, n: int) -> Integers:
        """0, ..., `n` - 1 in a random order."""
        order: Integers = shuffled(self, n)
        return order

    def sample(self, count: int) -> Floats:
        """(count, d) points, uniform in the box."""
        points = np.empty((count, self.dim))
        fill_box(self, points)
        return points


@functools.cache
def _engine_address(engine: Any) -> int:
    return address_of(engine, (state_type, types.float64[:, ::1], types.float64[::1]))


@functools.cache
def _direct(draw: Any, *argument_types: Any) -> Any:
    """Its machine code, without Numba's dispatch, which costs more than the draw."""
    return draw.compile((state_type, *argument_types))


def uniform_array(self: Search, size: Any = None) -> Floats:
    numbers = np.empty(size)
    fill_uniform(self, numbers.ravel())
    return numbers


def normal_array(self: Search, size: Any = None) -> Floats:
    numbers = np.empty(size)
    fill_normal(self, numbers.ravel())
    return numbers


def cauchy_array(self: Search, size: Any = None) -> Floats:
    numbers = np.empty(size)
    fill_cauchy(self, numbers.ravel())
    return numbers


def levy_array(self: Search, size: Any = None, beta: float = 1.5) -> Floats:
    numbers = np.empty(size)
    fill_levy(self, numbers.ravel(), float(beta))
    return numbers


def integer_array(self: Search, stop: int, size: Any = None) -> Any:
    return (self.random(size) * stop).astype(np.int64)
