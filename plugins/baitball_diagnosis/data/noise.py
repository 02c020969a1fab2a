"""White noise at a given signal-to-noise ratio."""

import numpy as np

from baitball_diagnosis.data.rig import Signals


def with_noise(signals: Signals, decibels: float, random: np.random.Generator) -> Signals:
    """A signal's power is its variance within its cycle, so that an offset does not count."""
    noisy = {}
    for name, values in signals.items():
        noise = random.standard_normal(values.shape)
        noise *= values.std(axis=1, keepdims=True) * 10 ** (-decibels / 20)
        noisy[name] = np.add(noise, values, out=noise)
    return noisy
