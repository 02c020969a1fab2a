"""The empirical wavelet transform (Gilles, 2013)."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import fft
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

import baitball as bb
from baitball_diagnosis.signals.boundaries import boundary_bins, longest_bins
from baitball_diagnosis.signals.scale_space import smoothing_steps, trace_minima


def filter_bank(boundaries: Any, samples: int) -> bb.Floats:
    """Meyer filters on the bins of `rfft`, (bands, bins). Their squares sum to one."""
    omega = np.asarray(boundaries, np.float64)
    frequency = 2 * np.pi * fft.rfftfreq(samples)
    edges = np.append(omega, np.pi)
    if (np.diff(edges, prepend=0) <= 0).any():
        raise bb.InputError("boundaries must rise, and lie between 0 and pi")
    gamma = (1 - 1 / samples) * np.min(np.diff(edges) / (edges[1:] + omega), initial=1)
    y = ((frequency - (1 - gamma) * omega[:, None]) / (2 * gamma * omega[:, None])).clip(0, 1)
    theta = np.pi / 2 * y**4 * (35 + y * (-84 + y * (70 - 20 * y)))  # (4)
    whole = np.ones((1, len(frequency)))
    return np.vstack([whole, np.sin(theta)]) * np.vstack([np.cos(theta), whole])  # (1), (2)


class EWT(TransformerMixin, BaseEstimator):
    """Splits signals into frequency bands at the lasting minima of their mean spectrum.

    `transform` turns (signals, samples) into (signals, bands * samples): the components, which
    sum to the signal, end to end.

    Parameters
    ----------
    mode
        How long the spectrum is smoothed: ``"reference"`` as in Gilles's software,
        ``"extended"`` as in the improved EWT, or ``"count"`` until `bands` bands remain.
    rule
        Which minima to keep, unless counting: ``"k-means"`` (solved exactly),
        ``"light-k-means"``, ``"otsu"``, ``"half-normal"``, ``"empirical-law"`` or ``"dbscan"``.
    mirror
        Filter each signal followed by its reverse, so that unequal ends do not ring.

    Attributes
    ----------
    boundaries_
        In radians per sample, between 0 and pi.
    spectrum_, minima_, lifetimes_
        The mean magnitude spectrum, the bins of its minima, and the levels that each lasts.
    """

    def __init__(
        self, mode: str = "extended", rule: str = "k-means", bands: int = 3, mirror: bool = False
    ) -> None:
        self.mode, self.rule, self.bands, self.mirror = mode, rule, bands, mirror

    def fit(self, X: Any, y: Any = None) -> "EWT":
        signals = validate_data(self, X, dtype=np.float64)
        bins = (signals.shape[1] + 1) // 2
        self.spectrum_ = np.abs(fft.rfft(signals)[:, :bins]).mean(axis=0)
        steps = smoothing_steps(bins, self.mode)
        if self.mode == "count":
            count = bb.toolkit.whole_number("bands", self.bands) - 1
            curves = trace_minima(self.spectrum_, steps, until_live=count)
            kept = longest_bins(curves, count)
        else:
            curves = trace_minima(self.spectrum_, steps)
            kept = boundary_bins(curves, self.rule)
        self.minima_, self.lifetimes_ = curves.starts, curves.lengths
        self.boundaries_ = np.pi * kept / bins
        return self

    def transform(self, X: Any) -> bb.Floats:
        return np.hstack(list(self._filtered(X, power=2)))

    def inverse_transform(self, X: Any) -> bb.Floats:
        check_is_fitted(self)
        return np.asarray(np.reshape(X, (len(X), -1, self.n_features_in_)).sum(axis=1))

    def components(self, X: Any) -> bb.Floats:
        """(signals, bands, samples). They sum to the signal."""
        return np.stack(list(self._filtered(X, power=2)), axis=1)

    def coefficients(self, X: Any) -> bb.Floats:
        """(signals, bands, samples). Their energies sum to the signal's."""
        return np.stack(list(self._filtered(X, power=1)), axis=1)

    def _filtered(self, X: Any, power: int) -> Iterator[bb.Floats]:
        check_is_fitted(self)
        signals = validate_data(self, X, dtype=np.float64, reset=False)
        return split_bands(signals, self.boundaries_, self.mirror, power)


def split_bands(
    signals: bb.Floats, boundaries: bb.Floats, mirror: bool, power: int = 2
) -> Iterator[bb.Floats]:
    """One band at a time, to bound memory."""
    extended = np.hstack([signals, signals[:, ::-1]]) if mirror else signals
    spectra, samples = fft.rfft(extended), extended.shape[1]
    for response in filter_bank(boundaries, samples) ** power:  # (5) to (7)
        yield fft.irfft(spectra * response, samples)[:, : signals.shape[1]]
