"""All that a run has evaluated, for searches that fit models to it."""

import numpy as np
from numpy.typing import NDArray

import baitball as bb


def _varying(search: bb.Search) -> NDArray[np.bool_]:
    return np.asarray((search.lower < search.upper) & (search.levels > 1))


def is_discrete(search: bb.Search) -> bool:
    """A permutation's or a subset's variables are real, and only their order counts."""
    probe = search.lower + (search.upper - search.lower)[None] / np.pi
    varies = _varying(search)
    return bool(search.kinds[varies].any() or (search.snap(probe) != probe)[:, varies].any())


class Archive:
    """Evaluated points with their scores and rows, in a unit cube of the free variables."""

    def __init__(self, search: bb.Search) -> None:
        self.search = search
        self._lower, width = search.lower.copy(), search.upper - search.lower
        self._varies = _varying(search)
        self._varies[0] |= not self._varies.any()
        self._width = width[self._varies]
        self.kinds = search.kinds[self._varies]
        self.dim = len(self.kinds)
        self.is_discrete = is_discrete(search)
        self.points, self.scores = np.empty((0, self.dim)), np.empty(0)
        self.rows = np.empty((0, 1))
        if len(search.starts):
            self._evaluate(search.starts.copy())

    def __len__(self) -> int:
        return len(self.scores)

    @property
    def best(self) -> int:
        return int(self.scores.argmin())

    def evaluate(self, points: bb.Floats) -> bb.Floats:
        """The scores of (n, d) points, which join the archive as they were evaluated."""
        if self.search.done:
            return np.full(len(points), np.inf)
        return self._evaluate(self.in_box(points))

    def add(self, points: bb.Floats) -> int:
        """Evaluate the points, and give the place of the best of them."""
        scores = self.evaluate(points)
        return max(0, len(self) - len(scores) + int(scores.argmin()))

    def near_middle(self) -> bb.Floats:
        """The best guess in a box, yet not so exact that an optimum put there is found by luck."""
        return np.asarray(0.45 + 0.1 * self.search.random(self.dim))

    def snap(self, points: bb.Floats) -> bb.Floats:
        if not self.is_discrete:
            return points
        return self.in_cube(self.search.snap(self.in_box(points)))

    def in_box(self, points: bb.Floats) -> bb.Floats:
        if self.dim == len(self._lower):
            return self._lower + points * self._width
        full = np.tile(self._lower, (len(points), 1))
        full[:, self._varies] += points * self._width
        return full

    def in_cube(self, points: bb.Floats) -> bb.Floats:
        return (points - self._lower)[:, self._varies] / np.where(self._width, self._width, 1)

    def _evaluate(self, points: bb.Floats) -> bb.Floats:
        scores, rows = self.search.evaluate_rows(points)
        points = self.search.snap(points) if self.is_discrete else points
        if rows.shape[1] > self.rows.shape[1]:  # Until a point succeeds, the width is unknown.
            self.rows = np.full((len(self), rows.shape[1]), np.nan)
        self.points = np.concatenate([self.points, self.in_cube(points)])
        self.scores = np.concatenate([self.scores, scores])
        self.rows = np.concatenate([self.rows, rows])
        return scores
