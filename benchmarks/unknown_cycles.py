"""The share of held-out cycles that are flagged as unknown, as they are and after each mishap.

Needs ../shared/hydraulic and ../shared/recordings. Prints the table of docs/unknown-cycles.md.
"""

import itertools
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import loadmat

import baitball_diagnosis as bd
from baitball_diagnosis.data.noise import with_noise
from baitball_diagnosis.data.rig import take
from baitball_diagnosis.data.splits import split_cycles
from baitball_diagnosis.novelty import Novelty

SHARED = Path(__file__).parents[2] / "shared"
WINDOW, MOST_SPOILT = 2048, 60
RANDOM = np.random.default_rng(1)


def mishaps(signals, other_units):
    yield "noise at 0 dB", with_noise(signals, 0, RANDOM)
    yield "zeros", {name: 0 * values for name, values in signals.items()}
    for name in signals.keys() - {"PS4"}:
        yield "a dead sensor", signals | {name: 0 * signals[name]}
    if "PS4" in signals:  # In most cycles it reads zero anyway, and its death changes nothing.
        live = take(signals, signals["PS4"].any(axis=1))
        yield "a dead PS4", live | {"PS4": 0 * live["PS4"]}
    for a, b in itertools.combinations(signals, 2):
        if signals[a].shape == signals[b].shape:
            yield "a swapped pair", signals | {a: signals[b], b: signals[a]}
    for prefix, factor, offset in other_units:
        names = [name for name in signals if name.startswith(prefix)]
        yield "other units", signals | {name: signals[name] * factor + offset for name in names}
    for factor in (1000, 1 / 1000):
        yield "a factor of 1000", {name: factor * values for name, values in signals.items()}


def flagged(signals, splits, other_units):
    shares = defaultdict(list)
    for labels, train, test, groups in splits:
        codes = np.unique(labels[train], return_inverse=True)[1]
        novelty = Novelty.fit(take(signals, train), codes, groups[train], seed=1)
        some = take(signals, RANDOM.permutation(test)[:MOST_SPOILT])
        for case, cycles in [("ordinary", take(signals, test)), *mishaps(some, other_units)]:
            shares[case].append(100 * np.mean(novelty(cycles)[0] > 1))
    return {case: np.mean(each) for case, each in shares.items()}


def hydraulic():
    rig = bd.load_rig(SHARED / "hydraulic")
    splits = [
        (labels, split_cycles(rig, name, "grouped", 1)) for name, labels in rig.states.items()
    ]
    parts = [(labels, split.train, split.test, split.groups) for labels, split in splits]
    return flagged(rig.signals, parts, [("TS", 1.8, 32), ("PS", 14.5, 0)])


def recordings(folder, channels, trained_on_one=False):
    windows, fields = defaultdict(list), []
    for path in sorted((SHARED / "recordings" / folder).glob("*.mat")):
        if path.stem == "normal_0":  # It has another sampling rate.
            continue
        long = {key: np.ravel(v) for key, v in loadmat(path).items() if np.size(v) > WINDOW}
        for channel in channels:
            [values] = [values for key, values in long.items() if channel in key]
            count = len(values) // WINDOW
            windows[channel].append(values[: count * WINDOW].reshape(count, WINDOW).astype(float))
        fields += [path.stem.split("_")] * count
    faults, conditions = np.transpose(fields)
    groups = np.arange(len(faults)) // 12 if trained_on_one else conditions
    seen = [(conditions == each) == trained_on_one for each in np.unique(conditions)]
    splits = [(faults, np.flatnonzero(rows), np.flatnonzero(~rows), groups) for rows in seen]
    signals = {channel: np.vstack(parts) for channel, parts in windows.items()}
    return flagged(signals, splits, [("", 9.81, 0), ("", 1 / 9.81, 0)])


if __name__ == "__main__":
    rows = {
        "hydraulic rig, each component's grouped split": hydraulic(),
        "CWRU, three channels, each load held out": recordings("cwru", ["DE", "FE", "BA"]),
        "the same, from each load to the others": recordings("cwru", ["DE", "FE", "BA"], True),
        "CWRU, drive end alone, each load held out": recordings("cwru", ["DE"]),
        "HIT, one channel, each speed held out": recordings("hit", [""]),
    }
    print(pd.DataFrame(rows).T.round(1).to_string())
