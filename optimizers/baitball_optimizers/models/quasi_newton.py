"""BFGS in a box, for a problem without constraints.

Slopes cost D evaluations and a point on a line only one, so lines are searched closely. Steps are
then nearly conjugate, and BFGS soon corrects a model that is too flat, but not one that is too
curved. So it begins far too flat, and is flattened as a whole where a step finds it too curved.
"""

import math

import numpy as np

import baitball as bb
from baitball_optimizers.models.lagrangian import Model, updated
from baitball_optimizers.models.probe import Point
from baitball_optimizers.models.quadratic import dot, length, project, times, transformed

_FLATNESS = 300.0  # The first step's curvature over the first model's.
_MOST_FLATTENING = 4.0  # In one later step.
_GROWTH = 3.0  # Of the longest step to try.
_MOST_TRIALS = 8
_CLOSE = 0.1
_AT_A_BOUND = 1e-9
_ROUNDING = 1e-15
_TINY_STEP, _TINY_GAIN = 1e-10, 1e-12
_DIFFERENCE = 1e-6  # As a share of the last slopes' length.


class BoxModel(Model):
    """Its slopes are in the coordinates in which the Hessian is the identity."""

    def minimize(self, first_step: float, most_steps: int) -> int:
        factor, slopes = self._identity, self._slopes[0]
        limit, fresh, idle = first_step, True, 0
        for count in range(most_steps):
            step, farthest = self._plan(factor, slopes, limit)
            gain, value = -dot(slopes, step), abs(self.point.score / self._units[0])
            if not gain > _ROUNDING * value:
                return count
            trial, share = self._along(times(factor, step), gain, farthest)
            if not share:
                self.misled = True
                return count
            step *= share
            size = np.abs(times(factor, step)).max()
            tiny = size < _TINY_STEP or share * gain < _TINY_GAIN * value
            limit, self.point = max(_GROWTH * size, limit / _GROWTH), trial
            if (idle := idle + 1 if tiny else 0) == 2:
                return count
            change = self._slopes_along(factor, length(slopes), fresh) - slopes
            slopes = slopes + change
            if (curvature := dot(step, change)) > 0:
                too = dot(step, step) / curvature  # How many times too curved the model is.
                ratio = math.sqrt(_FLATNESS * too if fresh else np.clip(too, 1, _MOST_FLATTENING))
                factor, slopes, change = ratio * factor, ratio * slopes, ratio * change
                step, fresh = step / ratio, False
            both = updated(np.vstack([factor, slopes]), step, change, False)
            factor, slopes = both[:-1], both[-1]
        return count

    def _plan(self, factor: bb.Floats, slopes: bb.Floats, limit: float) -> tuple[bb.Floats, float]:
        """The model's step, shortened to `limit` before it meets a bound, and how often it fits."""
        normals, lengths = transformed(self._bounds, factor)
        excess, step = self._excess(self.point), -slopes
        reached = np.where(excess > -_AT_A_BOUND, excess, -np.inf)
        project(step, normals, reached / lengths, self._hard)
        step = -slopes * limit / max(limit, np.abs(times(factor, step)).max())
        project(step, normals, excess / lengths, self._hard)
        outward = times(self._bounds, times(factor, step))
        leaves = outward > _AT_A_BOUND * outward.max()
        with np.errstate(over="ignore"):
            return step, max(1.0, np.min(-excess[leaves] / outward[leaves], initial=np.inf))

    def _along(self, step: bb.Floats, gain: float, farthest: float) -> tuple[Point, float]:
        """The best point on a line by parabolas, and its share of the step: 0 if none is better."""
        share, best = 1.0, (self.point, 0.0)
        for _ in range(_MOST_TRIALS):
            trial = self._try(share * step)
            if trial.score < best[0].score:
                best = trial, share
            elif best[1]:
                break
            with np.errstate(over="ignore"):
                bend = 1 + (trial.score - self.point.score) / self._units[0] / (share * gain)
            ratio = min(0.5 / np.clip(bend, 0.05, 16), farthest / share)
            if abs(ratio - 1) < _CLOSE:
                break
            share *= ratio
        return best

    def _slopes_along(self, factor: bb.Floats, size: float, fresh: bool) -> bb.Floats:
        """Differences along the model's own axes, which a narrow valley does not bias."""
        probe, value = self.probe, self.point.score / self._units[0]
        difference = max(_DIFFERENCE * size, 2 * self._difference * math.sqrt(abs(value)))
        points = probe.moved(self.point, difference * factor.T * self._scales)
        moved = points[:, probe.free]
        if not fresh and ((probe.lower <= moved) & (moved <= probe.upper)).all():
            scores = probe.evaluate(points)[0]
            with np.errstate(over="ignore"):
                slopes = (scores - self.point.score) / self._units[0] / difference
            if np.isfinite(slopes).all():
                return slopes - difference / 2
        self._linearize()
        return times(factor.T, self._slopes[0])
