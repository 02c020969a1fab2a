"""A generated rig, for trying things out and for timing. Its accuracies mean nothing."""

import itertools
from collections.abc import Mapping

import numpy as np

import baitball as bb
from baitball_diagnosis.data.rig import Rig

SMALL = {"PS1": 240, "PS2": 240, "EPS1": 240, "FS1": 48, "TS1": 24, "VS1": 24}
FULL_SIZE = (
    dict.fromkeys(["PS1", "PS2", "PS3", "PS4", "PS5", "PS6", "EPS1"], 6000)
    | dict.fromkeys(["FS1", "FS2"], 600)
    | dict.fromkeys(["TS1", "TS2", "TS3", "TS4", "VS1", "SE", "CE", "CP"], 60)
)
_STATES = {
    "cooler": ["100", "20", "3"],
    "valve": ["100", "90", "80", "73"],
    "pump": ["0", "1", "2"],
    "accumulator": ["130", "115", "100", "90"],
}


def simulate_rig(cycles: int = 288, samples: Mapping[str, int] = SMALL, seed: int = 0) -> Rig:
    """A rig that runs through 144 combinations of states, with so many samples per sensor."""
    random = np.random.default_rng(seed)
    combinations = np.array(list(itertools.product(*(range(len(s)) for s in _STATES.values()))))
    order = random.permutation(len(combinations))
    wear = combinations[order[np.arange(cycles) * min(cycles, len(order)) // cycles]]
    signals = {name: _signal(wear, count, random) for name, count in samples.items()}
    states = {
        name: np.array(labels)[wear[:, i]] for i, (name, labels) in enumerate(_STATES.items())
    }
    return Rig(signals, states, source="a simulated rig", simulated=True)


def _signal(wear: bb.Integers, samples: int, random: np.random.Generator) -> bb.Floats:
    """Heat shifts the level, a valve lags, a leak lowers the load, an accumulator rings."""
    time = np.arange(samples) / samples
    cooler, valve, pump, accumulator = (wear * random.uniform(0.6, 1.4, 4)).T[:, :, None]
    opening = 1 - np.exp(-(time - 0.15).clip(0) / (0.01 + 0.02 * valve))
    signal = 100 + 2 * cooler + opening * (20 - 1.5 * pump * time)
    signal += 0.6 * accumulator * np.sin(40 * time) * (time > 0.6)
    signal += 0.5 * np.sin(2 * np.pi * (samples // 4) * time)
    signal += random.normal(0, 0.2, (len(wear), 1)) + random.normal(0, 0.5, signal.shape)
    return np.asarray(signal.round(2))
