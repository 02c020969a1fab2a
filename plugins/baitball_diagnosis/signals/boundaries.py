"""The rules that tell long-lived minima, which become band boundaries, from noise."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.special import erf, erfinv

import baitball as bb
from baitball_diagnosis.signals.scale_space import Curves

# Which curves to keep, and the threshold on their length.
Verdict = tuple[NDArray[np.bool_], float]

_DBSCAN_CORE_POINTS = 5
_LIGHT_SAMPLE = 10


def boundary_bins(curves: Curves, rule: str) -> bb.Integers:
    """The starting bins of the curves that the rule keeps."""
    if rule not in RULES:
        raise bb.toolkit.unknown("boundary rule", rule, RULES)
    lengths = curves.lengths
    if not len(lengths):
        return curves.starts
    kept, threshold = RULES[rule](curves) if np.ptp(lengths) else _at_least(curves, lengths[0])
    level = int(min(threshold + 1, curves.steps - 1))
    return np.sort(curves.starts[_unmerged(curves, np.flatnonzero(kept), level)])


def longest_bins(curves: Curves, count: int) -> bb.Integers:
    """The starting bins of the `count` longest distinct curves."""
    ranked = np.lexsort((curves.spectrum[curves.starts], -curves.lengths))
    # Curves that have merged end together.
    ends = np.column_stack([curves.lengths, curves.positions(curves.steps)])[ranked]
    distinct = np.sort(np.unique(ends, axis=0, return_index=True)[1])
    return np.sort(curves.starts[ranked[distinct[:count]]])


def _unmerged(curves: Curves, kept: bb.Integers, level: int) -> bb.Integers:
    """Of the curves that share a bin at this level, the one that started lowest."""
    ranked = kept[np.argsort(curves.spectrum[curves.starts[kept]], kind="stable")]
    return ranked[np.unique(curves.positions(level)[ranked], return_index=True)[1]]


def _at_least(curves: Curves, threshold: float) -> Verdict:
    return curves.lengths >= threshold, threshold


def _best_gap(lengths: bb.Integers) -> tuple[int, int]:
    """The neighbouring lengths between which a split leaves the least variance in its halves."""
    values, counts = np.unique(lengths, return_counts=True)
    below, mass = np.cumsum(counts)[:-1], np.cumsum(values * counts)[:-1]
    above = len(lengths) - below
    best = np.argmax(below * above * (mass / below - (lengths.sum() - mass) / above) ** 2)
    return values[best], values[best + 1]


def _otsu(curves: Curves) -> Verdict:
    low, high = _best_gap(curves.lengths)
    return _at_least(curves, (low + high - 1) // 2)


def _k_means(curves: Curves) -> Verdict:
    return _at_least(curves, _best_gap(curves.lengths)[1])


def _half_normal(curves: Curves) -> Verdict:
    width = math.sqrt(math.pi) * curves.lengths.mean()
    threshold = width * erfinv(erf((curves.steps + 1) / width) - 1 / len(curves.lengths))
    return curves.lengths > threshold, threshold


def _empirical_law(curves: Curves) -> Verdict:
    """The first length whose cumulative share of c curves exceeds 1 - 1/c is the longest."""
    return _at_least(curves, curves.lengths.max())


def _dbscan(curves: Curves) -> Verdict:
    from sklearn.cluster import DBSCAN

    values, counts = np.unique(curves.lengths, return_counts=True)
    clustering = DBSCAN(eps=curves.lengths.std(), min_samples=_DBSCAN_CORE_POINTS)
    clusters = clustering.fit_predict(values[:, None], sample_weight=counts)
    # A shortest curve that is itself noise is a cluster of its own.
    outside = values[1:] if clusters[0] < 0 else values[clusters != clusters[0]]
    return _at_least(curves, outside.min(initial=curves.lengths.max() + 1))


def _light_k_means(curves: Curves) -> Verdict:
    """Two-means on (rank, length), started from a sample of each half of their rectangle."""
    order = np.argsort(curves.lengths, kind="stable")
    points = np.column_stack([np.arange(1.0, len(order) + 1), curves.lengths[order]])
    side = points[:, np.ptp(points, axis=0).argmax()]
    upper = side > (side.min() + side.max()) / 2
    random = np.random.default_rng(0)
    draws = [random.permutation(points[half])[:_LIGHT_SAMPLE] for half in (~upper, upper)]
    centres, _ = _lloyd(np.vstack(draws), np.array([draw.mean(axis=0) for draw in draws]))
    _, clusters = _lloyd(points, centres)
    kept = (clusters == clusters[-1])[np.argsort(order)]
    return kept, curves.lengths[kept].min()


def _lloyd(points: bb.Floats, centres: bb.Floats) -> tuple[bb.Floats, bb.Integers]:
    while True:
        clusters = ((points[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)
        moved = np.array([points[clusters == cluster].mean(axis=0) for cluster in (0, 1)])
        if np.array_equal(moved, centres, equal_nan=True):
            return centres, clusters
        centres = moved


RULES: dict[str, Callable[[Curves], Verdict]] = {
    "empirical-law": _empirical_law,
    "otsu": _otsu,
    "half-normal": _half_normal,
    "k-means": _k_means,
    "dbscan": _dbscan,
    "light-k-means": _light_k_means,
}
