"""One descent: a model is followed to its end, and then renewed for as long as that helps."""

import contextlib

import numpy as np

import baitball as bb
from baitball_optimizers.models.lagrangian import Model
from baitball_optimizers.models.probe import Interrupted, Point, Probe
from baitball_optimizers.models.quasi_newton import BoxModel

_DIFFERENCE = 2.0**-26
_COARSE_DIFFERENCE = 1e-4  # For a function with few digits, such as a simulator's.
_MOST_ROUNDS = 8
_ROUGH_STEPS = 8
_SAME = 1e-7  # Scores that differ by this share come from one optimum.


def improves(score: float, before: float) -> bool:
    """Whether it is better by more than two descents to one optimum differ."""
    return float(score) + _SAME * abs(float(score)) < before


def descend(probe: Probe, start: bb.Floats, step: float, to_beat: float = np.inf) -> Point:
    """The best point of a descent from the best of `start`.

    `step` is a share of the scales. It takes less care if it ends far above the score `to_beat`.
    """
    probe.best = Point(start[0], np.inf, np.empty(0))
    with contextlib.suppress(Interrupted):
        point = probe.best_of(start)
        if len(probe.free) and np.isfinite(point.row).all():
            _in_rounds(probe, point, step, float(to_beat))
    return probe.best


def follow(probe: Probe, start: bb.Floats, step: float) -> bool:
    """Follow one model without constraints to its end, unless values are too rough for slopes."""
    with contextlib.suppress(Interrupted):
        point = probe.best_of(start)
        if not _is_smooth(probe, point):
            return False
        BoxModel(probe, point, probe.scales(point), _DIFFERENCE).minimize(step, probe.search.budget)
    return True


def _is_smooth(probe: Probe, point: Point) -> bool:
    """Whether values along a line, a difference apart, lie on a parabola to three digits."""
    inward = np.where(point.x[probe.free] < probe.lower / 2 + probe.upper / 2, 1.0, -1.0)
    step = _DIFFERENCE * probe.scales(point) * inward * probe.search.random(len(inward))
    scores = np.append(
        point.score, probe.evaluate(probe.moved(point, np.outer([1, 2, 3], step)))[0]
    )
    with np.errstate(all="ignore"):
        return bool(abs(np.diff(scores, 3)[0]) < 1e-3 * np.abs(np.diff(scores)).min())


def approach(probe: Probe, start: bb.Floats, width: float) -> bb.Floats:
    """Where a few steps lead whose differences span about this share of the scales, and so
    overlook terraces and ripples."""
    model = None
    with contextlib.suppress(Interrupted):
        point = probe.best_of(start)
        if len(probe.free) and np.isfinite(point.row).all():
            model = Model(probe, point, probe.scales(point), width)
            model.minimize(0.3, _ROUGH_STEPS)
    return model.point.x[None] if model else start


def _in_rounds(probe: Probe, point: Point, step: float, to_beat: float) -> None:
    """A model can go stale and stop early, or have the wrong scales or differences."""
    widths = probe.upper - probe.lower
    scales, difference = probe.scales(point), _DIFFERENCE
    kind = Model if len(point.row) > 1 else BoxModel
    for number in range(_MOST_ROUNDS):
        before, model = probe.best.score, kind(probe, point, scales, difference)
        steps = model.minimize(step, 60 + 10 * len(scales))
        point = model.point
        model.settle()
        score = probe.best.score
        is_outdone = score > to_beat + 0.01 * abs(to_beat) and not model.misled
        if off_the_fold := probe.unfold(point, scales, model.reach()):
            point = off_the_fold
        elif not number and steps < 3 and model.misled:
            difference = _COARSE_DIFFERENCE
        elif is_outdone or (number and not (improves(score, before) and model.is_feasible())):
            return
        else:
            scales = np.minimum(widths, np.maximum(3 * np.abs(point.x[probe.free]), scales / 30))
            step = 0.05
        if not np.isfinite(point.row).all():
            return
