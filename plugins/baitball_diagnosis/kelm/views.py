"""Views of a cycle: a few coordinates, learnt from labelled cycles, in which classes lie apart.

A fault moves a signal far less than temperature or load does, so distances between raw cycles
say little about it. Each view suppresses what varies within a class, in its own way.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg
from scipy.linalg import lapack

import baitball as bb
from baitball_diagnosis.kelm.algebra import class_means, leading_axes, one_hot
from baitball_diagnosis.scaling import Scaler, spread, whitening

_MEMBERS = 12
_MEMBER_SIZES = (120, 60, 30)
_ROWS_PER_COLUMN = 8
_SENSOR_SHARE, _COLUMN_SHARE = 0.75, 0.8
_SURVIVORS = 0.75  # Of each round of elimination.
_FLOOR = 1e-5  # Variance below this share of a column's counts as noise.
_RIDGE, _DRIFT_RIDGE = 1e-3, 0.1
_OFFSET = 0.07  # Of a sensor's standard deviation.
_PRINCIPAL_AXES = 16
_SHRINKAGE = 0.3  # Of each column's variance within classes.
_GAIN_VARIANCE = 0.1  # Of the log power: a sensor's gain may be 1.4 dB off.
_TILT_VARIANCE, _TILTS = 0.3, 3  # A spectrum may also bend, as these first cosines do.


@dataclass
class Linear:
    """A linear map of standardised columns."""

    scaler: Scaler
    axes: bb.Floats

    def __call__(self, rows: bb.Floats) -> bb.Floats:
        return self.scaler(rows) @ self.axes


@dataclass
class Drifting:
    """A linear map whose weights drift with the regime, the strongest trend in the columns."""

    scaler: Scaler
    regime_axis: bb.Floats
    regime_range: bb.Floats
    axes: bb.Floats

    def __call__(self, rows: bb.Floats) -> bb.Floats:
        scaled = self.scaler(rows)
        return _with_drift(scaled, (scaled @ self.regime_axis).clip(*self.regime_range)) @ self.axes


View = Linear | Drifting


def discriminant(rows: bb.Floats, codes: bb.Integers, sensors: bb.Integers) -> Linear:
    """Fisher's discriminant, shrunk enough for few or noisy cycles."""
    scaler = Scaler.fit(rows)
    return Linear(scaler, _fisher_axes(scaler(rows), codes, 0.1))


def steady(
    rows: bb.Floats, codes: bb.Integers, sensors: bb.Integers | None, shift: float = 0.0
) -> Linear:
    """A discriminant in units of the scatter within classes, so that sharper views count for more.

    Columns with `sensors` are log powers, and each sensor's may rise, fall or tilt together.
    `shift` allows each column a further variance, as a multiple of that between the classes.
    """
    scaler = Scaler.fit(rows)
    means, within = _scatters(scaler(rows), codes)
    within += np.diag(_SHRINKAGE * np.diag(within) + shift * means.var(axis=0) + _FLOOR)
    if sensors is not None:
        for sensor in np.unique(sensors):
            own = np.flatnonzero(sensors == sensor)
            drifts = _broad_changes(len(own)) * scaler.factor[own]
            within[np.ix_(own, own)] += drifts.T @ drifts
    return Linear(scaler, _separating_axes(means, within))


def principal(rows: bb.Floats, codes: bb.Integers, sensors: bb.Integers) -> Linear:
    """The leading principal components, for classes that no straight line separates."""
    scaler = Scaler.fit(rows)
    scaled = scaler(rows)
    axes = leading_axes(scaled, _PRINCIPAL_AXES)
    return Linear(scaler, axes / spread(scaled @ axes))


def committee(rows: bb.Floats, codes: bb.Integers, sensors: bb.Integers) -> Drifting:
    """Discriminants of many small regressions, each on the best columns of some of the sensors.

    Beside them stands the discriminant of all columns. All this is done for all sensors and for
    the better half of them, and the regime is the last coordinate.
    """
    scaler = Scaler.fit(rows)
    scaled = scaler(rows)
    levels = one_hot(sensors) / np.bincount(sensors)
    regime_axis = levels @ leading_axes(scaled @ levels, 1)
    regime_axis /= spread(scaled @ regime_axis)
    regime = scaled @ regime_axis
    # Levels wander apart while a rig warms up. Random offsets keep the members from trusting them.
    offsets = np.random.default_rng(1).normal(0, _OFFSET, (len(rows), levels.shape[1]))
    scaled = scaled + (offsets * (rows.std(axis=0) @ levels))[:, sensors] * scaler.factor
    scaled -= scaled.mean(axis=0)
    expanded = _with_drift(scaled, regime)
    regressions = _Regressions(scaled, regime, one_hot(codes), sensors)
    blocks = []
    for panel in (np.unique(sensors), regressions.better_sensors()):
        for weights in regressions.mean_weights(panel):
            blocks.append(weights @ _fisher_axes(expanded @ weights, codes, 1e-6))
        columns = np.flatnonzero(np.isin(sensors, panel))
        overall = _fisher_axes(scaled[:, columns], codes, _FLOOR)
        blocks.append(np.zeros((expanded.shape[1], overall.shape[1])))
        blocks[-1][columns] = overall
    blocks.append((np.arange(expanded.shape[1]) == 2 * rows.shape[1])[:, None])
    axes = np.hstack(blocks)
    regime_range = np.array([regime.min(), regime.max()])
    return Drifting(scaler, regime_axis, regime_range, axes / spread(expanded @ axes))


def joined(coordinates: list[bb.Floats]) -> bb.Floats:
    return np.hstack(coordinates) / len(coordinates) ** 0.5


def _broad_changes(bands: int) -> bb.Floats:
    """A row for each way in which speed or mounting moves a log spectrum, at its usual size."""
    orders = np.arange(1, _TILTS + 1)[:, None]
    tilts = np.cos(np.pi * orders * (np.arange(bands) + 0.5) / bands) / orders
    return np.vstack([np.full(bands, _GAIN_VARIANCE**0.5), _TILT_VARIANCE**0.5 * tilts])


def _with_drift(scaled: bb.Floats, regime: bb.Floats) -> bb.Floats:
    return np.hstack([scaled, scaled * regime, regime, regime**2, regime**3])


def _fisher_axes(rows: bb.Floats, codes: bb.Integers, floor: float) -> bb.Floats:
    """Axes along which each class has the same variance, scaled to a total spread of one."""
    means, within = _scatters(rows, codes)
    axes = _separating_axes(means, within + floor * np.eye(len(within)))
    return np.asarray(axes / spread(rows @ axes))


def _scatters(rows: bb.Floats, codes: bb.Integers) -> tuple[bb.Floats, bb.Floats]:
    """The classes' means about their own centre, and the covariance within classes."""
    codes = np.unique(codes, return_inverse=True)[1]
    means = class_means(rows, codes)
    residuals = rows - means[codes]
    return means - means.mean(axis=0), residuals.T @ residuals / len(rows)


def _separating_axes(means: bb.Floats, within: bb.Floats) -> bb.Floats:
    directions = linalg.cho_solve(linalg.cho_factor(within), means.T)
    separations, mixtures = np.linalg.eigh(means @ directions)
    real = separations > 1e-12 * separations[-1]
    real[0], real[-1] = False, True
    return np.asarray(directions @ mixtures[:, real] / np.sqrt(separations[real].clip(1e-30)))


class _Regressions:
    """Ridge regressions of the one-hot labels on a few columns and their drift."""

    def __init__(
        self, scaled: bb.Floats, regime: bb.Floats, targets: bb.Floats, sensors: bb.Integers
    ) -> None:
        self.scaled, self.regime, self.sensors = scaled, regime, sensors
        self.targets = targets - targets.mean(axis=0)
        self.covariance = scaled.T @ scaled / len(scaled)
        self.cross = scaled.T @ self.targets / len(scaled)
        most = max(1, len(scaled) // _ROWS_PER_COLUMN)
        self.sizes = sorted({min(size, most) for size in _MEMBER_SIZES}, reverse=True)

    def better_sensors(self) -> bb.Integers:
        """The half of the sensors that has most of the best columns."""
        size = self.sizes[len(self.sizes) // 2]
        [best] = _eliminate(self.covariance, self.cross, np.arange(len(self.sensors)), [size])
        counts = np.bincount(self.sensors[best], minlength=self.sensors.max() + 1)
        return np.argsort(-counts, kind="stable")[: max(1, len(counts) // 2)]

    def mean_weights(self, panel: bb.Integers) -> bb.Floats:
        """For each size of member, the members' mean weights on the columns of `_with_drift`."""
        width = len(self.sensors)
        weights = np.zeros((len(self.sizes), 2 * width + 3, self.targets.shape[1]))
        random = np.random.default_rng(0)
        for _ in range(_MEMBERS):
            offered = np.isin(self.sensors, _some(panel, _SENSOR_SHARE, random))
            offer = _some(np.flatnonzero(offered), _COLUMN_SHARE, random)
            chosen = _eliminate(self.covariance, self.cross, offer, self.sizes)
            for total, columns in zip(weights, chosen):
                total[np.r_[columns, width + columns, -3:0]] += self._fit(columns)
        return weights / _MEMBERS

    def _fit(self, columns: bb.Integers) -> bb.Floats:
        size = len(columns)
        white = whitening(self.covariance[np.ix_(columns, columns)], _FLOOR)
        design = _with_drift(self.scaled[:, columns] @ white, self.regime)
        design -= design.mean(axis=0)
        ridge = len(design) * np.repeat([_RIDGE, _DRIFT_RIDGE, _RIDGE], [size, size, 3])
        fitted = np.linalg.solve(design.T @ design + np.diag(ridge), design.T @ self.targets)
        return np.vstack([white @ fitted[:size], white @ fitted[size:-3], fitted[-3:]])


def _some(items: bb.Integers, share: float, random: np.random.Generator) -> bb.Integers:
    return np.sort(random.permutation(items)[: int(np.ceil(share * len(items)))])


def _eliminate(
    covariance: bb.Floats, cross: bb.Floats, columns: bb.Integers, sizes: Sequence[int]
) -> Iterator[bb.Integers]:
    """Drop the columns whose loss would least raise the squared error, down to each size."""
    for size in sizes:
        while len(columns) > size:
            ridged = covariance[np.ix_(columns, columns)] + _FLOOR * np.eye(len(columns))
            root = lapack.dtrtri(lapack.dpotrf(ridged, lower=True)[0], lower=True)[0]
            worth = ((root.T @ (root @ cross[columns])) ** 2).sum(axis=1) / (root**2).sum(axis=0)
            ranked = np.argsort(-worth, kind="stable")
            columns = columns[np.sort(ranked[: max(size, int(_SURVIVORS * len(columns)))])]
        yield columns
