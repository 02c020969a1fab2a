"""Steps of sequential quadratic programming (Powell 1978), from finite differences.

Each step minimizes a BFGS model of the Lagrangian under the linearized constraints. A line search
on an exact penalty, with second-order corrections, decides how far to go. Where the linearized
constraints contradict each other, Levenberg-Marquardt steps reduce the violation instead.

Variables are measured in their scales, and each column of a row in its first slope, so no unit
matters. It is our own, since SciPy's SLSQP refuses redundant equalities, calls BLAS, and before
SciPy 1.16 cannot run in threads.
"""

import math
from typing import NamedTuple

import numpy as np

import baitball as bb
from baitball_optimizers.models.probe import Point, Probe
from baitball_optimizers.models.quadratic import HARD, dot, length, project, times, transformed
from baitball_optimizers.open_bounds import FARTHEST

_NEARLY_MET = 1e-4
_TINY_STEP = 1e-7
_SMALLEST_STEP = 1e-10
_SMALLEST_GAIN = 1e-13
_CONTRADICTION = 1e6  # Multipliers so much larger than the step come from softness alone.
_STEEPEST = 1e100  # In first slopes. Its square must not overflow.
_SUFFICIENT = 1e-4
_MOST_TRIALS = 8
_EXACT_TOLERANCE = 1e-6  # A wider tolerance is room that a better point may use.
_MARGINS = (0.0, 1e-15, 1e-13, 1e-11, 1e-8)


class _Plan(NamedTuple):
    """A step and the sides, in the coordinates that `factor` maps to the scaled variables."""

    step: bb.Floats
    gain: float  # In merit, as predicted.
    factor: bb.Floats
    normals: bb.Floats
    lengths: bb.Floats  # Of the normals, before they and `excess` were divided by them.
    excess: bb.Floats


class Model:
    """Every constraint is one or two sides, sign * column - offset <= 0. The bounds follow."""

    def __init__(self, probe: Probe, point: Point, scales: bb.Floats, difference: float) -> None:
        self.probe, self.point, self.misled = probe, point, False
        self._scales, self._difference = scales, difference
        equalities, tolerance = probe.search.equalities, probe.search.tolerance
        count, self._identity = len(equalities), np.eye(len(scales))
        self._bounds = np.vstack([self._identity, -self._identity])
        self._columns = 1 + np.r_[np.arange(count), np.flatnonzero(equalities | probe.folded)]
        self._sides = len(self._columns)
        self._signs = np.where(np.arange(self._sides) < count, 1.0, -1.0)
        self._folds = 1 + np.flatnonzero(probe.folded)
        band = 0.9999 * tolerance if tolerance > _EXACT_TOLERANCE else 0.0
        self._band = self._offsets = band * equalities[self._columns - 1]
        self._hard = np.full(self._sides + len(self._bounds), HARD)
        self._units, self._fails_outside = np.empty(0), False
        self._alone = np.bincount(self._columns)[self._columns] == 1
        self._linearize()

    def minimize(self, first_step: float, most_steps: int) -> int:
        """Step until it converges or is stuck. Return the number of steps."""
        factor = math.sqrt(first_step) * self._identity  # The inverse Hessian is factor factor^T.
        weights, fresh, restorations, idle = np.zeros(len(self.point.row)), True, 0, 0
        for count in range(most_steps):
            normals, lengths = transformed(self._normals, factor)
            downhill = -times(factor.T, self._slopes[0])
            z, excess = downhill.copy(), self._excess(self.point) / lengths
            multipliers = project(z, normals, excess, self._hard)
            if not multipliers.max() <= _CONTRADICTION * (length(downhill) + max(excess.max(), 0)):
                restorations += 1
                if restorations > 5 or not self._restore():
                    return count
                factor, fresh = math.sqrt(first_step) * self._identity, True
                weights[:] = 0.0
                continue
            sides = (multipliers / lengths)[: self._sides] * self._signs
            lagrange = np.bincount(self._columns, sides, len(weights)).astype(float)
            weights = np.maximum(1.2 * np.abs(lagrange), (weights + np.abs(lagrange)) / 2)
            merit = self._merit(self.point, weights)
            gain = dot(downhill, z) + self._penalty(self.point, weights)
            size = np.abs(times(factor, z)).max()
            if not size > _SMALLEST_STEP or not gain > _SMALLEST_GAIN * abs(merit):
                return count

            plan = _Plan(z, gain, factor, normals, lengths, excess)
            found = self._search_line(plan, weights, min(1.0, (1 + 10 * count) / size))
            if found is None:
                self.misled = True
                return count

            trial, taken = found
            fall = merit - self._merit(trial, weights)
            slopes, self.point = self._slopes, trial
            tiny = length(times(factor, taken)) < _TINY_STEP or fall < 1e-10 * abs(merit)
            if (idle := idle + 1 if tiny else 0) == 3:
                return count
            self._linearize()
            lagrange[0] = 1.0
            change = times(factor.T, times(self._bend_since(slopes).T, lagrange))
            factor, fresh = updated(factor, taken, change, fresh), False
        return count

    def _search_line(
        self, plan: _Plan, weights: bb.Floats, share: float
    ) -> tuple[Point, bb.Floats] | None:
        """A point of lower merit, and the step to it."""
        merit = self._merit(self.point, weights)
        for attempt in range(_MOST_TRIALS):
            taken, gain = share * plan.step, share * plan.gain
            trial = self._try(times(plan.factor, taken))
            rise = self._merit(trial, weights) - merit
            if rise <= -_SUFFICIENT * gain:
                return trial, taken
            fails = not np.isfinite(trial.row[0])
            if self._sides and (fails or not attempt) and np.isfinite(trial.row[1:]).all():
                # Curved constraints reject a good step unless it is bent back to them.
                bent, excess = taken.copy(), self._excess(trial) / plan.lengths
                if fails and excess.max() > 0:
                    self._fails_outside, excess = True, np.maximum(excess, 2 * excess)
                excess -= times(plan.normals, taken) + (1 - share) * plan.excess.clip(0)
                project(bent, plan.normals, excess, self._hard)
                if 0 < length(bent - taken) < length(taken):
                    trial = self._try(times(plan.factor, bent))
                    if self._merit(trial, weights) - merit <= -_SUFFICIENT * gain:
                        return trial, bent
            parabola = gain / (2 * (rise + gain)) if rise < np.inf else 0.25
            share *= min(max(parabola, 0.1), 0.5)
        return None

    def settle(self) -> None:
        """Steps end a rounding error outside. Newton's method, with a margin, gets inside."""
        self._offsets = self._band  # No longer beside the folds, but on them.
        if not self._sides:
            return
        normals, lengths = transformed(self._normals, self._identity)
        inward = np.zeros(len(lengths))
        inward[: self._sides] = self._alone | (self._band > 0)
        for margin in _MARGINS:
            row, excess = self.point.row[1:], self._excess(self.point) / lengths
            allowed = self.probe.search.tolerance * self.probe.search.equalities
            if (np.where(self.probe.search.equalities, np.abs(row), row) <= allowed).all():
                return
            if not excess.max() < _NEARLY_MET:
                return
            z = np.zeros(len(self._scales))
            project(z, normals, excess + margin * inward, self._hard)
            trial = self._try(z)
            if np.isfinite(trial.row).all() and trial.score < self.point.score:
                self.point = trial

    def is_feasible(self) -> bool:
        return not self._excess(self.point).max() > _NEARLY_MET

    def reach(self) -> bb.Floats:
        return np.asarray(np.abs(self._slopes[1:]).sum(axis=1) * self._units[1:])

    def _restore(self) -> bool:
        """Reduce the squared distances to the constraints. Return whether that went well."""
        softness, damping, first = self._hard.copy(), 0.01, np.inf
        distances = transformed(self._normals, self._identity)[1]
        for _ in range(30):
            normals, lengths = transformed(self._normals, self._identity)
            excess = self._excess(self.point)
            before = length((excess / distances).clip(0))
            first = before if first == np.inf else first
            for _ in range(_MOST_TRIALS):
                z = np.zeros(len(self._scales))
                ratios = (distances / np.minimum(lengths, 1e100))[: self._sides].clip(1e-6, 1e6)
                softness[: self._sides] = np.maximum(damping * before * ratios**2, HARD)
                project(z, normals, excess / lengths, softness)
                if not np.abs(z).max() > _SMALLEST_STEP:
                    return False
                trial = self._try(z)
                usable = np.isfinite(trial.row).all()
                after = length((self._excess(trial) / distances).clip(0)) if usable else np.inf
                if after < before:
                    break
                damping *= 10
            else:
                return False
            self.point, damping = trial, damping / 5
            self._linearize()
            if after < 0.1 * first or after > 0.99 * before:
                break
        return after < 0.9 * first

    def _linearize(self) -> None:
        scales, size = self._scales, np.abs(self.point.x[self.probe.free])
        steps = self._difference * np.maximum(scales / 10, np.sqrt(size * np.minimum(size, scales)))
        slopes = self.probe.slopes(self.point, steps)
        with np.errstate(over="ignore"):  # A user's penalty may be the largest float.
            slopes = np.nan_to_num(slopes * scales)
        if not len(self._units):
            largest = np.abs(slopes).max(axis=1)
            self._units = np.where(largest > 0, largest, np.abs(self.point.row))
            self._units[self._units == 0] = 1.0
        with np.errstate(over="ignore"):
            self._slopes = (slopes / self._units[:, None]).clip(-_STEEPEST, _STEEPEST)
        sides = self._slopes[self._columns] * self._signs[:, None]
        self._normals = np.concatenate([sides, self._bounds])
        if len(self._folds) or self._fails_outside:
            # Differences across a fold or into failure mean nothing, so stay beside those.
            beside = 8 * np.abs(slopes * steps / scales).max(axis=1)[self._columns]
            ways = self._signs * self.probe.folded[self._columns - 1]
            self._offsets = self._band + beside * (ways - self._fails_outside * self._alone)

    def _bend_since(self, slopes: bb.Floats) -> bb.Floats:
        """The change of the slopes, but for those that only crossed their fold."""
        now = self._slopes.copy()
        for column in self._folds:
            now[column] *= math.copysign(1.0, dot(now[column], slopes[column]))
        return now - slopes

    def _try(self, step: bb.Floats) -> Point:
        step = np.clip(step * self._scales, -FARTHEST, FARTHEST)
        return self.probe.best_of(self.probe.moved(self.point, step[None]))

    def _broken(self, point: Point) -> bb.Floats:
        columns = self._columns
        return np.asarray((point.row[columns] * self._signs - self._offsets) / self._units[columns])

    def _excess(self, point: Point) -> bb.Floats:
        x, probe = point.x[self.probe.free], self.probe
        above, below = (x - probe.upper) / self._scales, (probe.lower - x) / self._scales
        return np.concatenate([self._broken(point), above, below])

    def _penalty(self, point: Point, weights: bb.Floats) -> float:
        return dot(weights[self._columns], np.maximum(self._broken(point), 0.0))

    def _merit(self, point: Point, weights: bb.Floats) -> float:
        if not np.isfinite(point.row).all():
            return np.inf
        return float(point.row[0]) / float(self._units[0]) + self._penalty(point, weights)


def updated(factor: bb.Floats, step: bb.Floats, change: bb.Floats, fresh: bool) -> bb.Floats:
    """Powell's damped BFGS update, in the coordinates in which the Hessian is the identity."""
    squared, curvature = dot(step, step), dot(step, change)
    if fresh and curvature > squared > 0:  # The first step tells the scale of all.
        ratio = math.sqrt(squared / curvature)
        return updated(ratio * factor, step / ratio, ratio * change, False)
    if curvature < 0.2 * squared:
        kept = 0.8 * squared / (squared - curvature)
        change, curvature = kept * change + (1 - kept) * step, 0.2 * squared
    if not 0 < squared * curvature < math.inf:
        return factor
    turn = step / math.sqrt(squared * curvature) - change / curvature
    return np.asarray(factor + times(factor, step)[:, None] * turn)
