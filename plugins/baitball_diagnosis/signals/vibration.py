"""Descriptions of vibration that do not depend on where a window starts.

Each turns (windows, samples) into (windows, columns), and describes every window on its own. A
change of speed moves tones and the rate of impacts, and changes the level. It leaves the
resonances that impacts excite, the shape of an impact, and the ratios between the rates.
"""

import functools
import math
from collections.abc import Iterable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, ndimage

import baitball as bb
from baitball_diagnosis.signals.features import window_means

FEWEST_SAMPLES = 128
LOG_POWERS = ("spectrum", "resonances", "low_tones", "impact_spectrum", "ringing")
DESCRIPTIONS = (
    *LOG_POWERS,
    "ringing_peaks",
    "impact_shape",
    "impact_onset",
    "peak_shape",
    "band_shapes",
    "impulsiveness",
    "envelope_spectrum",
    "resonance_envelope",
    "rhythm",
)
FLOOR = "floor"  # Describes the noise, not the fault.
_BATCH_VALUES = 2**18
_SILENCE = 1e-12  # Of a window's power: about the rounding of single precision.
_LOCAL_BINS = 49
_LEAD = 12  # Samples before an impact, by which its gate is open.
_QUANTILES = np.array([0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99])
_VALLEYS = np.array([0, 0.02, 0.05, 0.125, 0.25, 0.5, 0.75])


def describe(signals: bb.Floats, names: Iterable[str], bands: int = 128) -> dict[str, bb.Floats]:
    """These of the `DESCRIPTIONS` and the `FLOOR`, with spectra of at most so many `bands`."""
    parts: dict[str, list[bb.Floats]] = {name: [] for name in names}
    step = max(1, _BATCH_VALUES // signals.shape[1])
    for start in range(0, len(signals), step):
        windows = _Windows(signals[start : start + step], bands)
        for name, described in parts.items():
            described.append(getattr(windows, name)())
    return {name: np.vstack(described, dtype=np.float64) for name, described in parts.items()}


class _Windows:
    """A batch at unit variance, with the transforms that several descriptions share."""

    def __init__(self, signals: bb.Floats, bands: int) -> None:
        deviation = signals.std(axis=1, keepdims=True).clip(1e-100)
        self.level = 2 * np.log(deviation)
        self.values = ((signals - signals.mean(axis=1, keepdims=True)) / deviation).astype("f4")
        self.samples = signals.shape[1]
        self.bands = min(bands, self.samples // 16)

    def spectrum(self) -> bb.Floats:
        """The log of each band's mean power."""
        return _log(_smoothed(self._power, self.bands)) + self.level

    def resonances(self) -> bb.Floats:
        """The mean of each band's log power, which a tone moves less."""
        return _smoothed(_log(self._power), self.bands) + self.level

    def low_tones(self) -> bb.Floats:
        """The lowest bins one by one, where the shaft's orders lie."""
        return _log(self._power[:, : self.bands // 2]) + self.level

    def impact_spectrum(self) -> bb.Floats:
        """The spectrum of the moments that stand out from the window's own."""
        power = _spectrogram(self.values, 2 * self.bands)
        weights = _relative(power).mean(axis=2, keepdims=True) ** 2 + _SILENCE
        return _log((weights * power).sum(axis=1) / weights.sum(axis=1)) + self.level

    def ringing(self) -> bb.Floats:
        """The spectrum of what follows impacts, weighted as a resonance dies away."""
        return _log(self._ringing) + self.level

    def ringing_peaks(self) -> bb.Floats:
        """The same beside the neighbouring bands, and not as a logarithm, so that peaks count."""
        around = ndimage.gaussian_filter1d(self._ringing, self.bands / 16, axis=1)
        return np.sqrt(self._ringing / (around + _SILENCE))

    def impact_shape(self) -> bb.Floats:
        """The waveform around impacts, which keeps the phases that spectra drop."""
        return self._shapes(_LOCAL_BINS, (2, 3))

    def impact_onset(self) -> bb.Floats:
        """The same, whitened so finely that tones and ringing are gone."""
        return self._shapes(9, (2, 3))

    def peak_shape(self) -> bb.Floats:
        """The same around the highest peaks alone, with their ringing."""
        return self._shapes(161, (4, 5))

    def band_shapes(self) -> bb.Floats:
        """The waveform around bursts in each of three bands, which shows what rings first."""
        spectra, shapes = self._whitened(_LOCAL_BINS), []
        bins = np.arange(spectra.shape[1]) / (spectra.shape[1] - 1)
        for band in (bins < 0.25, (bins >= 0.25) & (bins < 0.5), bins >= 0.5):
            analytic = fft.ifft(spectra * band, self.samples, norm="ortho")
            shapes.append(self._around((analytic.real**2 + analytic.imag**2) ** 2, spectra))
        return np.hstack(shapes)

    def impulsiveness(self) -> bb.Floats:
        """Quantiles over time of the power in four bands and in all, relative to its mean."""
        ranks = (_QUANTILES * self._envelopes.shape[1]).astype(int)
        return _log(np.sort(self._envelopes, axis=1)[:, ranks]).reshape(len(self.values), -1)

    def envelope_spectrum(self) -> bb.Floats:
        """The rates at which impacts repeat. They name the fault where the speed is steady."""
        return _log(window_means(self._modulation, self.bands // 2))

    def resonance_envelope(self) -> bb.Floats:
        """The envelope spectrum of the bands that stand above the rest, which noise spares."""
        local = self._local_power(_LOCAL_BINS)
        gain = (1 - np.median(local, axis=1, keepdims=True) / local).clip(0.02)
        envelope = _relative(np.abs(fft.ifft(self._spectra * gain, self.samples)[:, ::4])) - 1
        power = _periodogram(envelope * _taper(envelope.shape[1], 0.25))
        return np.sqrt(window_means(power[:, 1 : 1 + self.samples // 16], self.bands))

    def rhythm(self) -> bb.Floats:
        """Ratios between the envelope's rates, such as of sidebands, whatever the speed.

        On a logarithmic axis a change of speed is a shift, which an autocorrelation ignores.
        """
        size = self._modulation.shape[1]
        places = np.geomspace(min(4, size / 8), size - 1.001, 256)
        below, past = places.astype(int), places % 1
        lines = self._modulation[:, below] * (1 - past) + self._modulation[:, below + 1] * past
        lines = _relative(np.sqrt(lines)) - 1
        return np.asarray(fft.irfft(np.abs(fft.rfft(lines, 512)) ** 2)[:, :160:4] / 256)

    def floor(self) -> bb.Floats:
        """Quantiles of the bands' log power, relative to its mean. White noise lifts them to 0."""
        power = np.sort(_relative(_smoothed(self._power, self.bands)))
        return _log(power[:, (_VALLEYS * self.bands).astype(int)])

    def _shapes(self, bins: int, powers: tuple[int, ...]) -> bb.Floats:
        """Correlations of the signal, whitened over so many bins, with these powers of itself."""
        spectra = self._whitened(bins)
        white = fft.irfft(spectra, self.samples, norm="ortho")  # Its variance is one.
        # A product is faster than `**`.
        peaks = (math.prod([white] * power, start=np.ones_like(white)) for power in powers)
        return np.hstack([self._around(each, spectra) for each in peaks])

    def _around(self, peaks: bb.Floats, spectra: np.ndarray) -> bb.Floats:
        """The signal of these spectra, averaged at each lag from the peaks."""
        peaks = peaks / (np.linalg.norm(peaks, axis=1, keepdims=True) + _SILENCE)
        lags = np.arange(-self.bands // 4, self.bands // 2)
        return np.asarray(fft.irfft(spectra * fft.rfft(peaks).conj(), self.samples)[:, lags])

    def _whitened(self, bins: int) -> np.ndarray:
        return np.asarray(self._spectra / np.sqrt(self._local_power(bins)))

    def _local_power(self, bins: int) -> bb.Floats:
        smooth = ndimage.uniform_filter1d(np.abs(self._spectra) ** 2, bins, axis=1)
        return np.asarray(np.abs(smooth) + _SILENCE * self.samples)

    @functools.cached_property
    def _spectra(self) -> np.ndarray:
        return np.asarray(fft.rfft(self.values))

    @functools.cached_property
    def _power(self) -> bb.Floats:
        return _periodogram(self.values * _taper(self.samples, 0.25))[:, 1:]

    @functools.cached_property
    def _ringing(self) -> bb.Floats:
        white = fft.irfft(self._whitened(_LOCAL_BINS), self.samples, norm="ortho")
        bursts = ndimage.uniform_filter1d(white**2, 16, axis=1) ** 2
        size = fft.next_fast_len(self.samples + 8 * self.bands, real=True)
        decay = np.exp(-np.arange(8 * self.bands, dtype="f4") / self.bands)
        gate = fft.irfft(fft.rfft(bursts, size) * fft.rfft(decay, size), size)
        gate = gate[:, _LEAD : _LEAD + self.samples]
        gate /= np.sqrt(np.mean(gate**2, axis=1, keepdims=True)) + _SILENCE
        power = _periodogram(self.values * gate * _taper(self.samples, 0.05))
        return _smoothed(power[:, 1:], self.bands)

    @functools.cached_property
    def _envelopes(self) -> bb.Floats:
        power = _spectrogram(self.values, 32)
        bands = _relative(power[..., ::4] + power[..., 1::4] + power[..., 2::4] + power[..., 3::4])
        return np.concatenate([bands, bands.mean(axis=2, keepdims=True)], axis=2)

    @functools.cached_property
    def _modulation(self) -> bb.Floats:
        """The lower half of the envelope's spectrum, at four times its own resolution."""
        envelope = _relative(np.sqrt(self._envelopes[:, :, -1])) - 1
        size = fft.next_fast_len(envelope.shape[1])
        return _periodogram(envelope * _taper(envelope.shape[1], 0.3), 4 * size)[:, :size]


def _log(power: bb.Floats) -> bb.Floats:
    return np.log(power + _SILENCE)


def _relative(values: bb.Floats) -> bb.Floats:
    return np.asarray(values / (values.mean(axis=1, keepdims=True) + _SILENCE))


def _taper(samples: int, share: float) -> bb.Floats:
    """A Tukey window, with this share of it on the slopes."""
    inward = 1 - np.abs(np.linspace(-1, 1, samples + 2, dtype="f4")[1:-1])
    return np.asarray(np.sin(np.pi / 2 * np.minimum(inward / share, 1)) ** 2)


def _periodogram(values: bb.Floats, size: int | None = None) -> bb.Floats:
    spectra = fft.rfft(values, size)
    return np.asarray((spectra.real**2 + spectra.imag**2) / values.shape[-1])


def _spectrogram(values: bb.Floats, segment: int) -> bb.Floats:
    """(windows, moments, bins), without the bin at zero."""
    segments = sliding_window_view(values, segment, axis=1)[:, :: segment // 4]
    return _periodogram(segments * _taper(segment, 1))[:, :, 1:]


def _smoothed(bins: bb.Floats, bands: int) -> bb.Floats:
    fine = window_means(bins, 4 * bands)
    return np.asarray(ndimage.gaussian_filter1d(fine, 1.75, axis=1)[:, 2::4])
