"""Labelling cycles that are noisier than those of training, in any of their sensors.

Views rest on differences far smaller than such noise. Here a new cycle is instead weighed against
each training cycle by a Gaussian likelihood, in which a sensor counts for less the noisier it is.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.utils import gen_batches

import baitball as bb
from baitball_diagnosis.kelm.algebra import class_means, leading_axes, one_hot, squared_distances

_AXES = 64
# How far a training cycle speaks for its class, in variances within classes: their own along each
# axis, and the median axis's along all. The folds choose among these and `_steps`.
_BLURS, _EVEN_BLUR = (0.5, 0.1), 0.3
_USUAL_STEPS = 0.8  # The longer ones, as across a change of state, would blur all cycles.
_TRIAL_NOISE, _MOST_TRIED = 0.1, 100  # Of a cycle's deviation; cycles per fold.
_FEWEST_COLUMNS = 16  # Fewer cannot tell noise from signal.
_QUANTILE, _MARGIN = 0.99, 4.0
_TINY = 1e-9
_BATCH = 256


@dataclass
class NoisyCycles:
    """Rows are the window means of all sensors, and `sensors` numbers each column's.

    Attributes
    ----------
    centre, scale
        Bring each sensor to the geometric mean of its total and its usual noise variance.
    quiet, usual, limits
        Each sensor's directions of least variance, where noise shows; the variance that clean
        cycles have there; and that beyond which a cycle is noisy.
    axes, unexplained
        The principal axes, and each sensor's variance outside them.
    cycles, codes, blur
        The training cycles on those axes, their classes, and the covariance around each.
    """

    sensors: bb.Integers
    centre: bb.Floats
    scale: bb.Floats
    quiet: list[bb.Floats]
    usual: bb.Floats
    limits: bb.Floats
    axes: bb.Floats
    unexplained: bb.Floats
    cycles: bb.Floats
    codes: bb.Integers
    blur: bb.Floats

    @classmethod
    def fit(
        cls, rows: bb.Floats, codes: bb.Integers, sensors: bb.Integers, folds: bb.Integers
    ) -> "NoisyCycles":
        centre, per_sensor = rows.mean(axis=0), one_hot(sensors) / np.bincount(sensors)
        rows = rows - centre
        held_out = np.vstack(
            [
                _noise(rows[folds == fold], sensors, _quiet_axes(rows[folds != fold], sensors))
                for fold in np.unique(folds)
            ]
        )
        total, usual = rows.var(axis=0) @ per_sensor, held_out.mean(axis=0)
        total[total == 0] = 1
        telling = np.bincount(sensors) >= _FEWEST_COLUMNS
        usual = np.where(telling, usual + _TINY * total, total)
        limits = _MARGIN * np.maximum(np.quantile(held_out, _QUANTILE, axis=0), usual)
        scale = total**0.25 * usual**0.25
        scaled = rows / scale[sensors]
        axes = leading_axes(scaled, _AXES)
        cycles = scaled @ axes
        unexplained = ((scaled - cycles @ axes.T) ** 2).mean(axis=0) @ per_sensor + _TINY
        within = cycles - class_means(cycles, codes)[codes]
        even = _EVEN_BLUR * np.median(within.var(axis=0)) * np.eye(axes.shape[1])
        blurs = [even + share * within.T @ within / len(within) for share in _BLURS]
        if len(steps := _steps(cycles, codes, folds)) > axes.shape[1]:
            blurs.append(steps.T @ steps / len(steps))
        quiet = _quiet_axes(rows, sensors)
        parts = (sensors, centre, scale, quiet, usual, limits, axes, unexplained, cycles, codes)
        rows = rows + centre
        deviations = np.sqrt((rows - (rows @ per_sensor)[:, sensors]) ** 2 @ per_sensor)
        rows += np.random.default_rng(0).normal(0, _TRIAL_NOISE * deviations[:, sensors])
        return max((cls(*parts, blur) for blur in blurs), key=lambda m: m._recognised(rows, folds))

    def _recognised(self, rows: bb.Floats, folds: bb.Integers) -> int:
        """How many of these versions of the training cycles the other folds label rightly."""
        right = 0
        for fold in np.unique(folds):
            out = folds == fold
            tried = np.flatnonzero(out)[:: 1 + out.sum() // _MOST_TRIED]
            others = replace(self, cycles=self.cycles[~out], codes=self.codes[~out])
            right += np.sum(others.probabilities(rows[tried]).argmax(axis=1) == self.codes[tried])
        return right

    def noisy(self, rows: bb.Floats) -> Any:
        """Whether each cycle has a sensor with clearly more noise than in training."""
        return (_noise(rows - self.centre, self.sensors, self.quiet) > self.limits).any(axis=1)

    def probabilities(self, rows: bb.Floats) -> bb.Floats:
        rows, size = rows - self.centre, self.axes.shape[1]
        excess = (_noise(rows, self.sensors, self.quiet) - self.usual).clip(0)
        trust = 1 / (excess / self.scale**2 + self.unexplained)
        evidence = (rows * (trust / self.scale)[:, self.sensors]) @ self.axes
        own = [self.axes[self.sensors == sensor] for sensor in range(len(self.scale))]
        information = np.array([axes.T @ axes for axes in own])
        upper = np.triu_indices(size)
        products = self.cycles[:, upper[0]] * self.cycles[:, upper[1]]
        products[:, upper[0] == upper[1]] /= 2
        shares = []
        for batch in gen_batches(len(rows), _BATCH):
            # Weighted least squares give the cycle's coordinates, and their uncertainty.
            uncertainty = np.linalg.inv(np.tensordot(trust[batch], information, 1))
            precision = np.linalg.inv(uncertainty + self.blur)
            pull = (precision @ (uncertainty @ evidence[batch, :, None]))[:, :, 0]
            likelihoods = pull @ self.cycles.T - precision[:, upper[0], upper[1]] @ products.T
            shares.append(softmax(likelihoods, axis=1) @ one_hot(self.codes))
        return np.vstack(shares)


def _steps(cycles: bb.Floats, codes: bb.Integers, folds: bb.Integers) -> bb.Floats:
    """How cycles usually differ from the nearest one of their class in another fold."""
    distances = squared_distances(cycles, cycles)
    distances[(codes[:, None] != codes) | (folds[:, None] == folds)] = np.inf
    lengths = distances.min(axis=1)
    usual = np.argsort(lengths, kind="stable")[: int(_USUAL_STEPS * np.isfinite(lengths).sum())]
    return np.asarray(cycles[usual] - cycles[distances[usual].argmin(axis=1)])


def _quiet_axes(centred: bb.Floats, sensors: bb.Integers) -> list[bb.Floats]:
    parts = (centred[:, sensors == sensor] for sensor in range(sensors.max() + 1))
    return [np.linalg.eigh(part.T @ part)[1][:, : part.shape[1] // 2] for part in parts]


def _noise(centred: bb.Floats, sensors: bb.Integers, quiet: list[bb.Floats]) -> bb.Floats:
    """(cycles, sensors): the variance along each sensor's quiet axes."""
    parts = [centred[:, sensors == sensor] @ axes for sensor, axes in enumerate(quiet)]
    return np.column_stack([(part**2).sum(axis=1) / max(1, part.shape[1]) for part in parts])
