"""Noticing cycles that are unlike anything in training, whatever the classifier.

A sensor's spectrum must resemble that of some training cycle, with or without white noise, and its
level must agree with the other sensors' levels. The limits come from inner folds, and have floors
because folds show less variety than new conditions will. Nor may two sensors fit clearly better in
each other's place, nor one be far louder than its spectrum's shape suggests, or rest while the
others show a state in which it never did.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import fft
from sklearn.metrics import pairwise_distances_argmin_min
from sklearn.utils import gen_batches

import baitball as bb
from baitball_diagnosis.data.rig import Signals
from baitball_diagnosis.data.splits import fold_numbers, thinned
from baitball_diagnosis.kelm.algebra import squared_distances
from baitball_diagnosis.signals.features import ROUNDING, window_means

Flags = NDArray[np.bool_]

_FOLDS, _MOST_KEPT, _BATCH, _GAIN_BATCH = 5, 2000, 256, 64
_QUANTILE = 0.995  # Of the distances of held-out folds. A limit is a margin beyond it.

_MOST_BANDS, _FEWEST_BINS = 16, 8
_NOISE = np.array([0, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 2.5])  # Of the signal's power: to -4 dB.
_SILENCE = 1e-6  # Of the usual power.
_SPECTRUM_MARGIN, _SPECTRUM_FLOOR, _SCATTER = 1.4, 1.25, 4.0

_SWAP_SHARE = 0.75  # Of a spectrum's limit: the gain that betrays a swap.

# In log power. A change from g to m/s² is 4.6, and twice the speed about 2.5.
_GAIN_FLOOR, _MOST_SHAPES = 3.0, 600
_SHAPE_SLACK = 0.3  # A shape that fits worse by this share costs as much as a gain of 1.

_REST_MARGIN, _REST_FLOOR = 2.0, 0.5  # The floor is in standard deviations.

_WANDER, _NOISE_WANDER = 0.08, 0.4  # Of a level, as shares of the spread within its cycle.
_LEVEL_MARGIN, _LEVEL_FLOORS = 2.0, (8.0, 27.0)
_OUT_OF_RANGE = 4.0  # Standard deviations.


@dataclass
class Spectra:
    """One sensor's power in each band, for the training cycles."""

    powers: bb.Floats
    samples: int
    silence: float

    def distances(self, powers: bb.Floats) -> bb.Floats:
        """The root mean square difference in log power to the nearest training cycle."""
        nearest = pairwise_distances_argmin_min(np.log(powers + self.silence), self._known())[1]
        return np.asarray(nearest / powers.shape[1] ** 0.5)

    def gains(self, powers: bb.Floats) -> bb.Floats:
        """How much louder or quieter each cycle is than training cycles of its shape.

        By `distances` alone, a quiet fault in other units passes for a loud one.
        """
        if powers.shape[1] < _MOST_BANDS:
            return np.zeros(len(powers))
        new, known = (
            np.log(powers + self.silence),
            self._known(1 + len(self.powers) // _MOST_SHAPES),
        )
        levels, known_levels = new.mean(axis=1, keepdims=True), known.mean(axis=1)
        shapes, known_shapes = new - levels, known - known_levels[:, None]
        costs = []
        for batch in gen_batches(len(new), _GAIN_BATCH):
            misfit = squared_distances(shapes[batch], known_shapes) + _SILENCE
            misfit /= _SHAPE_SLACK * misfit.min(axis=1, keepdims=True)
            misfit += (levels[batch] - known_levels) ** 2
            costs.append(misfit.min(axis=1) - 1 / _SHAPE_SLACK)
        return np.sqrt(np.concatenate(costs).clip(0))

    def _known(self, step: int = 1) -> bb.Floats:
        powers = self.powers[::step]
        noise = _NOISE[:, None, None] * powers.mean(axis=1, keepdims=True)
        return np.log(np.vstack(powers + noise) + self.silence)


@dataclass
class Levels:
    """A Gaussian of the sensors' means, in units of `scale`."""

    centre: bb.Floats
    scale: bb.Floats
    precision: bb.Floats

    @classmethod
    def fit(cls, means: bb.Floats, wander: bb.Floats, scale: bb.Floats) -> "Levels":
        centre = means.mean(axis=0)
        rows = (means - centre) / scale
        slack = np.diag((np.median(wander, axis=0) / scale) ** 2 + _SILENCE)
        return cls(centre, scale, np.linalg.inv(rows.T @ rows / len(rows) + slack))

    def distances(self, means: bb.Floats, wander: bb.Floats) -> bb.Floats:
        """Standard deviations between each mean and what the other sensors' means predict."""
        variances = 1 / np.diag(self.precision)
        residuals = self.standardised(means) @ self.precision * variances
        return np.asarray(np.abs(residuals) / np.hypot(variances**0.5, wander / self.scale))

    def standardised(self, means: bb.Floats) -> bb.Floats:
        return (means - self.centre) / self.scale


@dataclass
class Rests:
    """The training cycles' standardised levels, and in which of them each sensor stood still."""

    levels: bb.Floats
    resting: Flags

    def distances(self, levels: bb.Floats, resting: Flags) -> bb.Floats:
        """For a sensor at rest, how much nearer the others are to a cycle in which it moved."""
        excess = np.zeros(resting.shape)
        sometimes = self.resting.any(axis=0) & ~self.resting.all(axis=0)
        for sensor in np.flatnonzero(sometimes & resting.any(axis=0) & (levels.shape[1] > 1)):
            new, known = (np.delete(each, sensor, axis=1) for each in (levels, self.levels))
            rows, rested = resting[:, sensor], self.resting[:, sensor]
            still, moving = (
                pairwise_distances_argmin_min(new[rows], known[kind])[1]
                for kind in (rested, ~rested)
            )
            excess[rows, sensor] = still - moving
        return excess


@dataclass
class Novelty:
    """What the training cycles were like, and how far a new one may be from them.

    Models before format 3 lack the last three fields, and skip their checks.
    """

    spectra: dict[str, Spectra]
    spectrum_limits: bb.Floats
    levels: Levels
    level_limits: bb.Floats
    gain_limits: bb.Floats | None = None
    rests: Rests | None = None
    rest_limits: bb.Floats | None = None

    @classmethod
    def fit(cls, signals: Signals, codes: bb.Integers, groups: Any, seed: int) -> "Novelty":
        """Give the training cycles of the model's sensors, and the groups that folds keep whole."""
        kept = thinned(codes, _MOST_KEPT)
        folds = fold_numbers(codes, groups, _FOLDS, seed)[kept]
        means, wander, powers = _summary(signals, kept)
        rounding = 100 * ROUNDING * np.abs(means).max(axis=0) + np.finfo(float).tiny ** 0.5
        scale = np.hypot(means.std(axis=0), np.median(wander, axis=0)) + rounding

        def usual(distances: Callable[[Flags], bb.Floats]) -> Any:
            held_out = [distances(folds == fold) for fold in np.unique(folds)]
            return np.quantile(np.concatenate(held_out), _QUANTILE, axis=0)

        def level_distances(out: Flags) -> bb.Floats:
            return Levels.fit(means[~out], wander[~out], scale).distances(means[out], wander[out])

        def spectral(measure: Callable[[Spectra, bb.Floats], bb.Floats], out: Flags) -> bb.Floats:
            others = (replace(each, powers=each.powers[~out]) for each in spectra.values())
            return np.column_stack([measure(each, p[out]) for each, p in zip(others, powers)])

        def rest_distances(out: Flags) -> bb.Floats:
            others = Rests(rests.levels[~out], rests.resting[~out])
            return others.distances(rests.levels[out], rests.resting[out])

        spectra = {
            name: Spectra(power, signals[name].shape[1], _silence(power) + least**2)
            for name, power, least in zip(signals, powers, rounding)
        }
        # A band of few frequencies scatters widely by chance.
        bins = [max(1, each.samples // 2) / each.powers.shape[1] for each in spectra.values()]
        floors = _SPECTRUM_FLOOR + _SCATTER / np.array(bins)
        # Levels that keep close together part while a rig warms up, which no fold may have shown.
        levels = Levels.fit(means, wander, scale)
        level_floors = (_LEVEL_FLOORS[0] * np.diag(levels.precision) ** 0.5).clip(*_LEVEL_FLOORS)
        rests = Rests(levels.standardised(means), _resting(spectra, powers))
        return cls(
            spectra,
            np.maximum(floors, _SPECTRUM_MARGIN * usual(partial(spectral, Spectra.distances))),
            levels,
            np.maximum(level_floors, _LEVEL_MARGIN * usual(level_distances)),
            np.maximum(_GAIN_FLOOR, usual(partial(spectral, Spectra.gains))),
            rests,
            np.maximum(_REST_FLOOR, _REST_MARGIN * usual(rest_distances)),
        )

    def __call__(self, signals: Signals) -> tuple[bb.Floats, dict[str, Flags]]:
        """Each cycle's strangeness, which is 1 at the limit, and where each sensor is to blame."""
        used = {name: signals[name] for name in self.spectra}
        means, wander, powers = _summary(used, np.arange(len(next(iter(used.values())))))
        own = np.column_stack([each.distances(p) for each, p in zip(self.spectra.values(), powers)])
        swapped = self._swap_gains(powers, own) / (_SWAP_SHARE * self.spectrum_limits)
        spectrum = np.maximum(own / self.spectrum_limits, swapped)
        if self.rests and self.gain_limits is not None and self.rest_limits is not None:
            gains = np.column_stack([x.gains(p) for x, p in zip(self.spectra.values(), powers)])
            rests = self.rests.distances(
                self.levels.standardised(means), _resting(self.spectra, powers)
            )
            spectrum = np.max([spectrum, gains / self.gain_limits, rests / self.rest_limits], 0)
        level = self.levels.distances(means, wander)
        strangeness = np.maximum(spectrum, level / self.level_limits).max(axis=1)
        # One wrong level upsets the predictions of all others, so plainer evidence goes first.
        plain = (spectrum > 1) | (np.abs(self.levels.standardised(means)) > _OUT_OF_RANGE)
        worst = level == level.max(axis=1, keepdims=True)
        blamed = np.where(plain.any(axis=1, keepdims=True), plain, worst)
        return strangeness, dict(zip(used, blamed.T & (strangeness > 1)))

    def _swap_gains(self, powers: list[bb.Floats], own: bb.Floats) -> bb.Floats:
        """How much nearer each cycle's two most distant sensors come if they trade places."""
        gains, spectra = np.zeros_like(own), list(self.spectra.values())
        if len(spectra) < 2:
            return gains
        pairs = np.sort(np.argsort(own, axis=1)[:, -2:], axis=1)
        for a, b in np.unique(pairs, axis=0):
            before = own[:, a] + own[:, b]
            rows = (pairs == (a, b)).all(axis=1) & (before > _SWAP_SHARE * _SPECTRUM_FLOOR)
            if rows.any() and spectra[a].samples == spectra[b].samples:
                after = spectra[a].distances(powers[b][rows]) + spectra[b].distances(
                    powers[a][rows]
                )
                gains[rows, a] = gains[rows, b] = before[rows] - after
        return gains


def familiarity(strangeness: bb.Floats) -> bb.Floats:
    """Near 1 for ordinary cycles, a half at the limit, and near 0 well beyond it."""
    return 1 / (1 + np.minimum(strangeness, 1e6) ** 8)


def _summary(signals: Signals, cycles: bb.Integers) -> tuple[bb.Floats, bb.Floats, list[bb.Floats]]:
    """Means and their wander, each (cycles, sensors), and each sensor's (cycles, bands) power."""
    means, powers = [], []
    for values in signals.values():
        parts = [_bands(values[cycles[batch]]) for batch in gen_batches(len(cycles), _BATCH)]
        means.append(values.mean(axis=1)[cycles])
        powers.append(np.vstack(parts))
    spreads = np.column_stack([power.mean(axis=1) for power in powers]) ** 0.5
    samples = np.array([values.shape[1] for values in signals.values()])
    return np.column_stack(means), spreads * np.hypot(_WANDER, _NOISE_WANDER / samples**0.5), powers


def _bands(rows: bb.Floats) -> bb.Floats:
    if rows.shape[1] == 1:
        return np.zeros_like(rows)
    power = np.abs(fft.rfft(rows, norm="ortho")[:, 1:]) ** 2
    return window_means(power, int(np.clip(power.shape[1] // _FEWEST_BINS, 1, _MOST_BANDS)))


def _resting(spectra: dict[str, Spectra], powers: list[bb.Floats]) -> Flags:
    pairs = zip(spectra.values(), powers)
    return np.column_stack([power.max(axis=1) <= each.silence for each, power in pairs])


def _silence(powers: bb.Floats) -> float:
    return _SILENCE * float(np.median(powers[powers > 0])) if powers.any() else 0.0
