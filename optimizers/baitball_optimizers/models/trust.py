"""A trust-region search on quadratic models, after Powell's NEWUOA (2006).

As there, each model is the least change to the last one that fits the nearest points. Here the
region is an ellipsoid that follows the model's curvature, change is measured in that ellipsoid's
metric, and far points are fitted only as closely as a cubic term would allow.
"""

import math
from typing import NamedTuple

import numpy as np

import baitball as bb
from baitball_optimizers.common import Count, Fraction
from baitball_optimizers.models.algebra import product, whitener
from baitball_optimizers.models.archive import Archive
from baitball_optimizers.models.probe import REAL

MOST_VARIABLES = 60
_POINTS_PER_VARIABLE = 8
_MOST_POINTS = 170
_MEMORY = 500  # Of the latest points, among which the nearest are sought.
# Variances in the unit ball, beside that of a change of curvature.
_SLOPE_VARIANCE = 300.0
_RESCALING_VARIANCE = 3.0
_CUBIC_VARIANCE = 1e-5
_ROUNDING_VARIANCE = 1e-12  # A share. With none, rounding errors can grow from fit to fit.
_LEAST_COVERAGE = 0.1
_SMALLEST_RADIUS = 1e-11
_MOST_IDLE_STEPS = 3
_WIDEST_RATIO = 1e3  # Of the region's axes.


@bb.traits(remembers=True)
def trust(search: bb.Search, population: Count | None = None, radius: Fraction = 0.2) -> None:
    """Descents on quadratic models, restarted from random points until the budget ends.

    A descent costs 2 D evaluations to begin, then one a step. It needs the fewest evaluations on a
    smooth function, and is of little use on plateaus or noise. Integers and choices stay fixed
    within a descent.

    Parameters
    ----------
    population
        A restart is from the best of so many random points, 1 by default. The first descent is from
        the user's best starting point, or else from near the middle of the box.
    radius
        Of the first region, as a share of each range.
    """
    if search.dim > MOST_VARIABLES:
        raise bb.InputError(f"trust takes at most {MOST_VARIABLES} variables, not {search.dim:,}")
    archive = Archive(search)
    if not len(archive):
        archive.evaluate(archive.near_middle()[None])
    start = archive.best
    while not search.done:
        region = TrustRegion(archive, start, min(max(radius, _SMALLEST_RADIUS), 1 / 3))
        region.survey()
        while not region.done:
            region.step()
        start = archive.add(search.random((population or 1, archive.dim)))


class _Model(NamedTuple):
    """In coordinates in which the region is the unit ball."""

    slope: bb.Floats
    curvature: bb.Floats
    fitted: bb.Floats


class TrustRegion:
    """One descent in the real variables, from a point of the archive.

    Attributes
    ----------
    tries
        The points that it has evaluated.
    misses
        The steps since the last gain.
    gain
        What the model expected of the latest step.
    """

    def __init__(self, archive: Archive, centre: int, radius: float) -> None:
        self._archive, self.centre, self.radius = archive, centre, radius
        self._real = archive.kinds == REAL
        self.dim = dim = int(self._real.sum())
        self._hessian = np.zeros((dim, dim))
        self._axes, self._lengths = np.eye(dim), np.ones(dim)
        self._doubts = False  # Whether the last step failed.
        self._idle = self.tries = self.misses = self._ties = 0
        self._jumped = False
        self.converged = not dim or self.score == math.inf
        self._unit = 0.0
        self.gain = math.inf

    @property
    def score(self) -> float:
        return float(self._archive.scores[self.centre])

    @property
    def done(self) -> bool:
        return self.converged or self._archive.search.done

    @property
    def is_flat(self) -> bool:
        """Whether points keep scoring just as the centre."""
        return self._ties > 1

    @property
    def is_terraced(self) -> bool:
        return self.is_flat or self._jumped

    def survey(self) -> None:
        """Try a step to either side along each axis, moving on from any that is better."""
        at_once = math.ceil(self._archive.search.workers / 2)
        for first in range(0, self.dim, at_once):
            x, r, steps = self._x, self.radius, []
            for j in range(first, min(first + at_once, self.dim)):
                sides = (r, 2 * r) if x[j] < r else (-r, -2 * r) if x[j] > 1 - r else (r, -r)
                steps.append(np.outer(sides, np.arange(self.dim) == j))
            self._try(x + np.concatenate(steps))
        self.misses = 0

    def step(self) -> None:
        """Try the model's least point. Other workers try the directions that it knows least."""
        x, score, count = self._x, self.score, self._archive.search.workers
        to_cube = self._axes * (self._lengths * self.radius)
        to_ball = self._axes / (self._lengths * self.radius)
        model = self._fit(to_cube, to_ball)
        probes = np.empty((0, self.dim))
        if self._doubts or count > 1:
            self._doubts = False
            coverage, directions = _coverage(model.fitted)
            directions *= np.where(model.slope @ directions > 0, -1, 1)
            if count > self.dim:
                more = self._archive.search.normal((self.dim, count - self.dim))
                directions = np.hstack([directions, more / math.sqrt(self.dim)])
            probes = _inside(x, product(to_cube, directions).T)
            if count == 1 and coverage[0] < _LEAST_COVERAGE:
                self._try(probes[:1])
                return
        curvatures, axes = np.linalg.eigh(model.curvature)
        point = x + to_cube @ (axes @ _in_ball(model.slope @ axes, curvatures, 1.0))
        if point.min() < 0 or point.max() > 1:
            point = _in_box(x, point, to_ball @ model.slope, self._hessian, to_ball @ to_ball.T)
        step = (point - x) @ to_ball
        length = math.sqrt(step @ step)
        self.gain = -float(model.slope @ step + step @ model.curvature @ step / 2) * self._unit
        if self.gain > 1e-15 * abs(score) and length > 1e-6:
            reached = float(self._try(np.vstack([point, probes[: count - 1]]))[0])
            self._jumped |= self._is_jump(reached - score, len(model.fitted))
            self._resize((score - reached) / self.gain, length)
            self._reshape(curvatures, axes)
            self._idle = 0
        else:
            self._doubts, self.radius = True, 0.3 * self.radius
            self._idle += 1
        self.converged = self._idle > _MOST_IDLE_STEPS or self.radius < _SMALLEST_RADIUS

    def _is_jump(self, rise: float, fitted: int) -> bool:
        """Whether a full model in a small region was too wrong for the function to be smooth."""
        is_full = fitted > (self.dim + 1) * (self.dim + 2) / 2
        return is_full and self.radius < 0.05 and 10 * self.gain < rise < math.inf

    def _resize(self, achieved: float, length: float) -> None:
        """After a step of this length achieved this share of its expected gain."""
        self._doubts = achieved < 0.1
        if self._doubts:  # With many variables, one failure says little.
            self.radius *= max(0.5, 0.6 * min(1, length)) ** min(1, 2 / self.dim)
        else:
            self.radius *= max(0.5, 2 * length if achieved > 0.3 else length)

    @property
    def _x(self) -> bb.Floats:
        return self._archive.points[self.centre, self._real]

    def _try(self, reals: bb.Floats) -> bb.Floats:
        archive = self._archive
        points = np.tile(archive.points[self.centre], (len(reals), 1))
        points[:, self._real] = reals
        scores = archive.evaluate(points)
        self.tries += len(scores)
        self.misses += 1
        self._ties += int((scores == self.score).sum())
        if scores.min() < self.score:
            self.centre, self.misses = len(archive) - len(scores) + int(scores.argmin()), 0
        return scores

    def _fit(self, to_cube: bb.Floats, to_ball: bb.Floats) -> _Model:
        """The likeliest model, if slope, change of curvature and misfit are normal variables."""
        archive = self._archive
        first = max(0, len(archive) - _MEMORY)
        steps, scores = archive.points[first:] - archive.points[self.centre], archive.scores[first:]
        usable = scores < np.inf
        if self.dim < archive.dim:
            usable &= ~steps[:, ~self._real].any(axis=1)
            steps = steps[:, self._real]
        z = product(steps, to_ball)
        squares = np.einsum("ij,ij->i", z, z)
        places = np.flatnonzero(usable & (squares > 0))
        count = min(_POINTS_PER_VARIABLE * self.dim + 2, _MOST_POINTS)
        near = places[squares[places].argsort(kind="stable")[:count]]
        z, squares, rises = z[near], squares[near], self._in_units(scores[near])

        curvature = to_cube.T @ self._hessian @ to_cube
        size = math.sqrt((curvature * curvature).sum() / self.dim) or 1.0
        expected = np.einsum("ij,ij->i", product(z, curvature), z) / (2 * size)
        inner = product(z, z.T)
        covariance = inner * (_SLOPE_VARIANCE + inner)
        covariance += np.outer(expected, _RESCALING_VARIANCE * expected)
        misfits = _CUBIC_VARIANCE * squares**3 + _ROUNDING_VARIANCE * covariance.diagonal()
        covariance.flat[:: len(z) + 1] += misfits
        white = whitener(covariance)
        weights = np.einsum("i,ij", np.einsum("ij,j", white, rises - size * expected), white)
        curvature *= max(0.1, 1 + _RESCALING_VARIANCE * (weights @ expected) / size)
        curvature += 2 * product(z.T * weights, z)
        self._hessian = to_ball @ curvature @ to_ball.T
        return _Model(_SLOPE_VARIANCE * np.einsum("i,ij", weights, z), curvature, z)

    def _in_units(self, scores: bb.Floats) -> bb.Floats:
        """Rises above the centre, in units of the first that were seen, so that none overflows."""
        with np.errstate(over="ignore"):
            rises = (scores - self.score).clip(-1e300, 1e300)
            if not self._unit and rises.any():
                self._unit = float(np.median(np.abs(rises[rises != 0])))
            return np.clip(rises / (self._unit or 1.0), -1e50, 1e50)

    def _reshape(self, curvatures: bb.Floats, axes: bb.Floats) -> None:
        """Stretch the region where the model is flat, at the same volume."""
        sizes = np.abs(curvatures)
        if sizes.max() > 0:
            stretch = np.maximum(sizes / sizes.max(), 0.1) ** (-0.3 * min(1, 3 / self.dim))
            shape = (self._axes * self._lengths) @ axes * stretch
            squares, self._axes = np.linalg.eigh(shape @ shape.T)
            lengths = np.maximum(squares, squares[-1] / _WIDEST_RATIO**2) ** (0.5 - 0.05 / self.dim)
            self._lengths = lengths / np.exp(np.log(lengths).mean())
            self.radius = min(self.radius, 1 / self._lengths[0])


def _coverage(z: bb.Floats) -> tuple[bb.Floats, bb.Floats]:
    """How well points within two radii cover each direction (a column), from the worst on."""
    squares = np.einsum("ij,ij->i", z, z)
    spread = z / np.sqrt(squares * np.maximum(1, squares / 4))[:, None]
    return np.linalg.eigh(product(spread.T, spread))


def _inside(x: bb.Floats, steps: bb.Floats) -> bb.Floats:
    """x after each step, or after its opposite where the box cuts off much less of that."""
    ahead, behind = np.clip(x + steps, 0, 1), np.clip(x - steps, 0, 1)
    blocked = ((behind - x) ** 2).sum(axis=1) > 2 * ((ahead - x) ** 2).sum(axis=1)
    return np.where(blocked[:, None], behind, ahead)


def _in_ball(slope: bb.Floats, curvatures: bb.Floats, radius: float) -> bb.Floats:
    """The least of a separable quadratic in a ball, by Newton's method on the multiplier."""
    scale = max(np.abs(curvatures).max(), np.abs(slope).max()) or 1.0
    slope, curvatures = slope / scale, curvatures / scale
    multiplier = max(0.0, (np.abs(slope) / radius - curvatures).max()) + 1e-14
    for _ in range(20):
        step = slope / (curvatures + multiplier)
        length = math.sqrt(step @ step)
        if length < 1.02 * radius:
            break
        multiplier += (
            (length / radius - 1) * length**2 / (step @ (step / (curvatures + multiplier)))
        )
    return -step


def _in_box(
    x: bb.Floats, point: bb.Floats, slope: bb.Floats, hessian: bb.Floats, metric: bb.Floats
) -> bb.Floats:
    """Fix the variables that reach a bound first, and minimize over the rest, until all fit."""
    free = np.ones(len(x), bool)
    while (outside := (point < 0) | (point > 1)).any():
        wanted, point = point - x, np.clip(point, 0, 1)
        room = np.divide(point - x, wanted, out=np.full(len(x), np.inf), where=outside)
        free &= room > room.min() + 0.1
        if not free.any():
            break
        step = np.where(free, 0, point - x)
        white = whitener(metric[free][:, free])
        step[free] = -(white @ (metric @ step)[free]) @ white
        radius = math.sqrt(max(1 - float(step @ metric @ step), 0.01))
        curvatures, axes = np.linalg.eigh(white @ hessian[free][:, free] @ white.T)
        along = white @ (slope + hessian @ step)[free] @ axes
        step[free] += axes @ _in_ball(along, curvatures, radius) @ white
        point[free] = (x + step)[free]
    return point
