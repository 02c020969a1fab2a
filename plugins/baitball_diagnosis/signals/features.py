"""The 17 time-domain features, and means over windows."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

import baitball as bb
from baitball import simd

FEATURES = (
    "energy",
    "entropy",
    "zero crossings",
    "mean",
    "standard deviation",
    "variance",
    "peak to peak",
    "square-root amplitude",
    "average amplitude",
    "RMS",
    "peak",
    "waveform index",
    "peak index",
    "impulse index",
    "clearance factor",
    "skewness",
    "kurtosis",
)
ROUNDING = 1e-12  # Relative to a signal's peak, anything smaller is rounding noise.


class TimeFeatures(TransformerMixin, BaseEstimator):
    """The 17 features of each of a row's `segments` equal parts, such as the bands of an `EWT`."""

    def __init__(self, segments: int = 1) -> None:
        self.segments = segments

    def fit(self, X: Any, y: Any = None) -> "TimeFeatures":
        samples = validate_data(self, X).shape[1]
        if samples % bb.toolkit.whole_number("segments", self.segments):
            raise bb.InputError(f"{samples} samples do not divide into {self.segments} segments")
        return self

    def transform(self, X: Any) -> bb.Floats:
        check_is_fitted(self)
        signals = validate_data(self, X, dtype=np.float64, reset=False)
        parts = int(self.segments)
        peaks = np.abs(signals).max(axis=1)
        return window_features(signals, parts, peaks).reshape(len(signals), -1)


def window_edges(samples: int, windows: int) -> bb.Integers:
    """At most a window per sample."""
    windows = min(windows, samples)
    return np.arange(windows + 1) * samples // windows


def window_means(signals: bb.Floats, windows: int) -> bb.Floats:
    edges = window_edges(signals.shape[1], windows)
    return np.asarray(np.add.reduceat(signals, edges[:-1], axis=1) / np.diff(edges))


def window_features(signals: bb.Floats, windows: int, peaks: bb.Floats) -> bb.Floats:
    """(signals, windows, 17). `peaks` are those of the signals that these are bands of."""
    edges = window_edges(signals.shape[1], windows)
    features = np.empty((len(signals), len(edges) - 1, len(FEATURES)))
    _fill(np.require(signals, np.float64, ["C", "W"]), edges, ROUNDING * peaks, features)
    return features


@bb.compiled(cache=True)
def _fill(signals: bb.Floats, edges: bb.Integers, noise: bb.Floats, features: bb.Floats) -> None:
    terms = np.empty(signals.shape[1])
    for row in range(len(signals)):
        for window in range(len(edges) - 1):
            y = signals[row, edges[window] : edges[window + 1]]
            for i, value in enumerate(_describe(y, noise[row], terms)):
                features[row, window, i] = value


@bb.inlined
def _ratio(a: float, b: float) -> float:
    return a / b if b else 0.0


@bb.inlined
def _describe(y: bb.Floats, noise: float, terms: bb.Floats) -> tuple[float, ...]:
    n = len(y)
    total = energy = roots = sizes = crossings = previous = 0.0
    low = high = y[0]
    for x in y:
        total, energy = total + x, energy + x * x
        roots, sizes = roots + np.sqrt(abs(x)), sizes + abs(x)
        low, high = min(low, x), max(high, x)
        if abs(x) > noise:
            crossings += x * previous < 0
            previous = x
    mean, peak = total / n, max(-low, high)
    if peak <= noise:
        mean = peak = energy = roots = sizes = low = high = 0.0
    for j in simd.spans(n):
        share = y[j] * y[j] * _ratio(1.0, energy)
        terms[j] = simd.where(share > 0.0, share * simd.log(share), 0.0)
    entropy = m2 = m3 = m4 = 0.0
    for i in range(n):
        d = y[i] - mean if high - low > noise else 0.0
        entropy, m2, m3, m4 = entropy - terms[i], m2 + d * d, m3 + d * d * d, m4 + d * d * d * d
    variance, rms = _ratio(m2, n - 1), np.sqrt(energy / n)
    root_amplitude, amplitude = (roots / n) ** 2, sizes / n
    return (
        energy,
        entropy,
        crossings,
        mean if abs(mean) >= noise else 0.0,
        np.sqrt(variance),
        variance,
        high - low,
        root_amplitude,
        amplitude,
        rms,
        peak,
        _ratio(rms, amplitude),
        _ratio(peak, rms),
        _ratio(peak, amplitude),
        _ratio(peak, root_amplitude),
        _ratio(m3 / n, (m2 / n) ** 1.5),
        _ratio(m4 / n, (m2 / n) ** 2),
    )
