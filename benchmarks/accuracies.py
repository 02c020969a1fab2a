"""Print the accuracies of docs/diagnosis-results.md, from ../shared.

python benchmarks/accuracies.py hit cwru sizes hydraulic --method kelm --seeds 1
"""

import argparse
import dataclasses
import re
import shutil
import tempfile
from pathlib import Path

import numpy as np

import baitball_diagnosis as bd
from baitball_diagnosis.data.noise import with_noise
from baitball_diagnosis.data.rig import take

SHARED = Path(__file__).parents[2] / "shared"
AVERAGED = ("PS1", "PS2", "PS3", "PS4", "PS5", "PS6", "EPS1")
AVERAGING_GAIN = 20  # Decibels of white noise that a mean of 100 samples removes.


def accuracies(rig, component, options, decibels=(), gains=({},), **keywords):
    """Per cent, clean and then under each noise, as means over the seeds."""
    rows = []
    keywords |= {"method": options.method, "optimizer": options.optimizer, "jobs": options.jobs}
    for seed in range(1, options.seeds + 1):
        [result] = bd.diagnose(rig, component, seed=seed, progress=False, **keywords).values()
        test, truth = take(rig.signals, result.split.test), rig.states[component][result.split.test]
        random = np.random.default_rng(seed)
        noisy = [
            {
                name: with_noise({name: values}, level + gain.get(name, 0), random)[name]
                for name, values in test.items()
            }
            for gain in gains
            for level in decibels
        ]
        rows.append([np.mean(result.model.assess(s).nearest == truth) for s in [test, *noisy]])
    return 100 * np.mean(rows, axis=0)


def show(title, figures):
    print(f"{title}: {' / '.join(f'{figure:.2f}' for figure in figures)}", flush=True)


def each_held_out(title, rig, component, options, tests):
    figures = [accuracies(rig, component, options, hold_out=test)[0] for test in tests]
    show(f"{title}, mean {np.mean(figures):.2f}", figures)


def hit(options):
    rig = bd.load_rig(SHARED / "recordings" / "hit", names="{fault}_{speed}.mat", window=2048)
    tests = [f"speed={speed}" for speed in (600, 900, 1200)]
    each_held_out("HIT, two speeds to the third", rig, "fault", options, tests)


def load_cwru(options):
    """The nine faults. The healthy bearing has one load only, and another sampling rate."""
    with tempfile.TemporaryDirectory() as folder:
        for file in (SHARED / "recordings" / "cwru").glob("[BIO]*.mat"):
            shutil.copy(file, folder)
        return bd.load_rig(folder, options.channels, names="{fault}_{load}.mat", window=2048)


def cwru(options):
    rig, loads = load_cwru(options), "0123"
    tests = [f"load={load}" for load in loads]
    each_held_out("CWRU, three loads to the fourth", rig, "fault", options, tests)
    tests = ["load=" + ",".join(loads.replace(load, "")) for load in loads]
    each_held_out("CWRU, one load to the others", rig, "fault", options, tests)
    figures = accuracies(rig, "fault", options, (-4, 0, 4, 10), hold_out="load=3")
    show("CWRU, 0-2 hp to 3 hp: clean, -4, 0, 4 and 10 dB", figures)


def sizes(options):
    rig = load_cwru(options)
    place, size = zip(*(re.match(r"(\D+)(\d+)", fault).groups() for fault in rig.states["fault"]))
    rig = dataclasses.replace(rig, states={"place": place, "size": size})
    tests = [f"size={size}" for size in ("007", "014", "021")]
    each_held_out("CWRU, the place of a fault of a new size", rig, "place", options, tests)


def hydraulic(options):
    rig, gains = bd.load_rig(SHARED / "hydraulic"), (dict.fromkeys(AVERAGED, AVERAGING_GAIN), {})
    for split in options.splits:
        print(f"{split} split: clean; 0, 5 and 10 dB at the recorded rate; the same on the means")
        for component in options.components or ("pump", "cooler", "valve", "accumulator"):
            show(component, accuracies(rig, component, options, (0, 5, 10), gains, split=split))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (hit, cwru, sizes, hydraulic)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--method", default="kelm")
    parser.add_argument("--optimizer")
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--channels", default="DE_time", help="of CWRU")
    parser.add_argument("--splits", nargs="+", default=["paper", "grouped"], help="of hydraulic")
    parser.add_argument("--components", nargs="+", help="of hydraulic")
    options = parser.parse_args()
    for name in options.parts:
        parts[name](options)
