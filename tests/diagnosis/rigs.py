"""Small rigs for the tests, in memory and as files."""

import numpy as np

from baitball_diagnosis import simulate_rig

METHODS = ["kelm", "ewt-kelm", "cnn-bilstm"]


def small_rig(cycles=144, seed=0):
    return simulate_rig(cycles, {"PS1": 24, "FS1": 12, "TS1": 6}, seed)


def as_text(rows, separator="\t"):
    return "".join(separator.join(map(str, row)) + "\n" for row in np.asarray(rows).tolist())


def write_rig(rig, folder, header=False):
    folder.mkdir(exist_ok=True)
    for name, values in rig.signals.items():
        (folder / f"{name}.txt").write_text(as_text(values))
    if rig.states:
        rows = [list(rig.states)] * header + list(zip(*rig.states.values()))
        (folder / "profile.txt").write_text(as_text(rows), encoding="utf-8")
    return folder
