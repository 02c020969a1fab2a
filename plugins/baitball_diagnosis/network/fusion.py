"""Joining sensors of different rates into the input of a network."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

import baitball as bb
from baitball_diagnosis.scaling import Scaler, spread, whitening
from baitball_diagnosis.signals.features import window_edges, window_means
from baitball_diagnosis.threads import one_blas_thread

Inputs = NDArray[np.float32]  # A row per cycle: each channel's steps in turn, then the guides.

LAYOUTS = ("channels", "spectra", "end-to-end")
_WHITENING_FLOOR = 0.15
_MOST_WHITENED = 4000  # Values per cycle.
_FEWEST_FOR_RIPPLE = 16  # Samples per time step.


@dataclass
class Fusion:
    """Turns each sensor's (cycles, samples) into channels of `length` time steps.

    In the layout ``channels`` each sensor is averaged or repeated onto `length` steps, and one
    far faster than that adds a channel for its spread within each step. Every value is
    standardised, and the trends that values share are damped, since they dwarf the faults.
    The layout ``spectra`` leaves out the damping.
    In the layout ``end-to-end`` all standardised samples follow each other in one channel.
    With `guides`, the last array is no sensor but features of whole cycles. They share one scale.
    """

    layout: str
    length: int
    scaler: Scaler
    mixing: bb.Floats | None
    guides: Scaler | None = None

    @property
    def channels(self) -> int:
        return len(self.scaler.centre) // self.length

    @classmethod
    def fit(
        cls, sensors: Sequence[bb.Floats], layout: str, length: int, guided: bool = False
    ) -> "Fusion":
        if layout not in LAYOUTS:
            raise bb.toolkit.unknown("layout", layout, LAYOUTS)
        guides = None
        if guided:
            *sensors, features = sensors
            factor = np.full(features.shape[1], features.shape[1] ** 0.5 / spread(features))
            guides = Scaler(features.mean(axis=0), factor)
        if not sensors:
            raise bb.InputError("a guided network needs a sensor before the guides")
        widths = [values.shape[1] for values in sensors]
        length = sum(widths) if layout == "end-to-end" else min(length, max(widths))
        rows = _rows(sensors, layout, length)
        scaler, mixing = Scaler.fit(rows), None
        if layout == "channels" and rows.shape[1] <= _MOST_WHITENED:
            with one_blas_thread():
                scaled = scaler(rows)
                mixing = whitening(scaled.T @ scaled / len(rows), _WHITENING_FLOOR)
                mixing /= (scaled @ mixing).std() or 1.0
        return cls(layout, length, scaler, mixing, guides)

    def __call__(self, sensors: Sequence[bb.Floats]) -> Inputs:
        count = len(sensors) - bool(self.guides)
        rows = self.scaler(_rows(sensors[:count], self.layout, self.length))
        if self.mixing is not None:
            with one_blas_thread():
                rows = rows @ self.mixing
        guides = [self.guides(sensors[-1])] if self.guides else []
        return np.hstack([rows, *guides], dtype=np.float32)


def as_matrix(X: Any, samples: Sequence[int] | None) -> tuple[Any, Sequence[int] | None]:
    """A dict of sensors, or (cycles, sensors, samples), as rows and the samples of each sensor."""
    if isinstance(X, Mapping):
        parts = [np.asarray(values) for values in X.values()]
        if len({part.shape[:-1] for part in parts}) != 1 or parts[0].ndim != 2:
            raise bb.InputError("each sensor needs shape (cycles, samples), with equal cycles")
        return np.hstack(parts), [part.shape[1] for part in parts]
    if getattr(X, "ndim", 2) == 3:
        return np.reshape(X, (len(X), -1)), [X.shape[2]] * X.shape[1]
    return X, samples


def split_sensors(rows: bb.Floats, samples: Sequence[int] | None) -> list[bb.Floats]:
    widths = [rows.shape[1]] if samples is None else samples
    ends = np.cumsum([0, *(bb.toolkit.whole_number("samples", width) for width in widths)])
    if ends[-1] != rows.shape[1]:
        raise bb.InputError(f"samples add up to {ends[-1]}, but X has {rows.shape[1]} columns")
    return [rows[:, start:end] for start, end in itertools.pairwise(ends)]


def on_grid(values: bb.Floats, length: int) -> list[bb.Floats]:
    """A sensor's one or two channels, each (cycles, length)."""
    means = window_means(values, length)
    channels = [means[:, np.arange(length) * means.shape[1] // length]]
    if values.shape[1] >= _FEWEST_FOR_RIPPLE * length:
        steps = np.split(values, window_edges(values.shape[1], length)[1:-1], axis=1)
        channels.append(np.column_stack([step.std(axis=1) for step in steps]))
    return channels


def _rows(sensors: Sequence[bb.Floats], layout: str, length: int) -> bb.Floats:
    if layout == "end-to-end":
        return np.hstack(sensors)
    return np.hstack([channel for values in sensors for channel in on_grid(values, length)])
