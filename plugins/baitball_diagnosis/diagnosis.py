"""`diagnose`."""

import dataclasses
import itertools
import os
import re
import shutil
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal

import joblib

import baitball as bb
from baitball_diagnosis.data.held_out import holding_out, tested_on
from baitball_diagnosis.data.plan import checksums, planned
from baitball_diagnosis.data.rig import Rig
from baitball_diagnosis.data.sources import Data, listed, load_rig, load_test
from baitball_diagnosis.experiment import Diagnosis, Settings, run_experiment
from baitball_diagnosis.report import folder

CHECKPOINTS = ".searches"
_COMPONENT = re.compile(r"fault|state|label|class", re.IGNORECASE)


def diagnose(
    data: Data | None = None,
    component: str | Sequence[str] | None = None,
    *,
    names: str | None = None,
    window: int | None = None,
    hop: int | None = None,
    rate: float | None = None,
    hold_out: str | Sequence[str] | None = None,
    test_data: Data | None = None,
    method: str = "kelm",
    optimizer: str | None = None,
    sensors: str | Sequence[str] | None = None,
    split: str = "grouped",
    seed: int = 1,
    budget: int | None = None,
    train_noise: float | None = None,
    jobs: int = -1,
    out: str | os.PathLike[str] | Literal[True] | None = None,
    progress: bool | None = None,
    callback: Callable[[Diagnosis], Any] | None = None,
) -> dict[str, Diagnosis]:
    """Tune and test a classifier for each component of a rig.

    Parameters
    ----------
    data
        A folder, a zip, a `Rig` or ``"simulated"``. By default the UCI rig is downloaded.
    component
        One or several, by default all. ``"valve+pump"`` classifies combinations of states.
    names
        For recordings, where their labels and conditions are: a pattern for the files' names,
        such as ``"{fault}_{speed}.mat"``, or a table with a row per file.
    window, hop, rate
        Samples per window and between windows, and per second where the files do not say.
    hold_out, test_data
        The test: values of a field, such as ``"speed=1200"``, or separate data.
    method, optimizer, budget
        The classifier, and the search for its settings. The optimizer ``"none"`` skips that.
    sensors
        Use these, in place of the method's own choice.
    split, seed
        Which cycles are held out for the test: ``"grouped"``, ``"random"`` or ``"paper"``.
    train_noise
        Also train on a copy of each cycle with white noise at this ratio, in dB.
    jobs
        Workers for folds and networks; -1 for all cores. The result stays the same.
    out
        A folder for the models, metrics and report. A killed run resumes its searches from it.
        True is a new folder ``diagnosis[-N]``, or the one in which this same run was killed.
    callback
        Receives each component's `Diagnosis` as it is finished.
    """
    chosen = bool(listed(sensors))
    settings = Settings(method, optimizer, split, seed, budget, train_noise, chosen, jobs, progress)
    rig = load_rig(data, sensors, names=names, window=window, hop=hop, rate=rate)
    if hold_out and test_data is not None:
        raise bb.InputError("give --hold-out or --test-data, not both")
    if hold_out:
        rig = holding_out(rig, hold_out)
    if test_data is not None:
        rig = tested_on(rig, load_test(test_data, rig, names, rate))
    rig = dataclasses.replace(rig, components=listed(component))
    wanted = components(rig, component, settings)
    path = None if out is None else _claimed(out, _digest(rig, wanted, settings))
    results = {}
    for name in wanted:
        result = run_experiment(rig, name, settings, path and path / CHECKPOINTS, draw=bool(path))
        results[name] = result
        if path:
            result.folder = folder.write_component(path, result)
        if callback:
            callback(result)
    if path:
        shutil.rmtree(path / CHECKPOINTS, ignore_errors=True)
    return results


def components(rig: Rig, wanted: str | Sequence[str] | None, settings: Settings) -> list[str]:
    """The components to diagnose. One that cannot be split is refused before any work is done."""
    names = [rig.component(name)[0] for name in listed(wanted)]
    if not names and rig.windows:
        names = _labels_among(rig)
    if not names:
        names = [name for name, labels in rig.states.items() if len(set(labels)) > 1]
        if not names:
            raise bb.InputError(f"no component changes its state in {rig.profile}")
        for name in rig.states.keys() - names:
            warnings.warn(f"{name} never changes its state, and is left out", stacklevel=3)
    for name in names:
        planned(rig, name, settings.split, settings.seed)
    return names


def _labels_among(rig: Rig) -> list[str]:
    """The components among the fields of recordings, whose other fields are conditions."""
    fields = [name for name in rig.states if not rig.held_out or name not in rig.held_out.fields]
    named = fields if len(fields) == 1 else list(filter(_COMPONENT.fullmatch, fields))
    if len(named) != 1:
        raise bb.InputError(
            f"say with --component what to diagnose, of {', '.join(rig.states)}:"
            " the other fields are conditions"
        )
    return named


def _digest(rig: Rig, wanted: list[str], settings: Settings) -> str:
    """Equal for runs that would give the same results."""
    shaping = vars(dataclasses.replace(settings, jobs=1, progress=None))
    facts = [list(rig.signals), checksums(rig), rig.states, rig.windows, rig.held_out]
    return str(joblib.hash((facts, wanted, shaping)))


def _claimed(out: str | os.PathLike[str] | Literal[True], digest: str) -> Path:
    """The folder, marked as this run's until it has finished."""
    if out is True:
        numbered = (Path(f"diagnosis-{number}") for number in itertools.count(2))
        out = next(
            path
            for path in itertools.chain([Path("diagnosis")], numbered)
            if not path.exists() or (path / CHECKPOINTS / f"run-{digest}").exists()
        )
    path = folder.prepare(Path(out))
    bb.toolkit.write_whole(path / CHECKPOINTS / f"run-{digest}", "")
    return path
