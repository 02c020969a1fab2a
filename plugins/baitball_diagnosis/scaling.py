"""Standardising columns, and whitening them."""

from dataclasses import dataclass

import numpy as np

import baitball as bb
from baitball_diagnosis.signals.features import ROUNDING


@dataclass
class Scaler:
    """A column that is constant, up to rounding, becomes zero whatever it holds later."""

    centre: bb.Floats
    factor: bb.Floats

    @classmethod
    def fit(cls, rows: bb.Floats) -> "Scaler":
        centre, spread = rows.mean(axis=0), rows.std(axis=0)
        varies = spread > 100 * ROUNDING * np.abs(centre)
        return cls(centre, np.divide(1, spread, out=np.zeros_like(spread), where=varies))

    def __call__(self, rows: bb.Floats) -> bb.Floats:
        return (rows - self.centre) * self.factor


def spread(features: bb.Floats) -> float:
    """The root mean square distance from the centre."""
    return float(np.sqrt(features.var(axis=0).sum())) or 1.0


def whitening(covariance: bb.Floats, floor: float) -> bb.Floats:
    """The symmetric matrix that evens out all variances well above `floor`."""
    variances, axes = np.linalg.eigh(covariance)
    return np.asarray(axes / np.sqrt(variances.clip(0) + floor) @ axes.T)
