"""The papers' tables: one method untuned and under several optimizers, over several seeds."""

import itertools
import json
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import numpy as np
import pandas as pd

import baitball as bb
from baitball_diagnosis.data.rig import Rig
from baitball_diagnosis.data.sources import Data, listed, load_rig
from baitball_diagnosis.diagnosis import components
from baitball_diagnosis.experiment import NOISE_DECIBELS, Settings, run_experiment
from baitball_diagnosis.methods import UNTUNED
from baitball_diagnosis.report.folder import prepare

_VERSION = 1
_SCORES = ["accuracy", "precision", "recall", "f1"]
_NOISY = [f"accuracy at {level} dB" for level in NOISE_DECIBELS]
_FOR_NETWORKS, _FOR_KERNELS = ["random", "tso", "itso"], ["random", "soa", "poa"]


class _Row(NamedTuple):
    """Runs are stored under the optimizer's `course`, or if it is the papers', under its name."""

    settings: Settings
    variant: bb.Variant | None = None
    course: str = ""


def ablate(
    data: Data | None = None,
    component: str | Sequence[str] | None = None,
    *,
    method: str = "cnn-bilstm",
    optimizers: Any = None,
    sensors: str | Sequence[str] | None = None,
    split: str = "grouped",
    seeds: int = 3,
    budget: int | None = None,
    train_noise: float | None = None,
    variants: str | Sequence[str] | None = None,
    jobs: int = -1,
    out: str | os.PathLike[str] | None = None,
    progress: bool | None = None,
) -> pd.DataFrame:
    """A row of test scores per variant, component and seed. Keywords are as for `diagnose`.

    `optimizers`, as for `baitball.compare`, replace the papers' and `auto`. All variants see the
    same splits, and all searches get the same budget. `jobs` runs are made at a time. Runs that
    `out` already holds, for the same data, settings and optimizer, are not repeated.
    """
    chosen = bool(listed(sensors))
    base = Settings(method, None, split, 1, budget, train_noise, chosen, jobs, progress=False)
    offered = _variants(base, optimizers)
    spelt = {name.lower(): name for name in offered}
    wanted = [spelt.get(name.lower(), name) for name in listed(variants)] or list(offered)
    for name in set(wanted) - offered.keys():
        raise bb.toolkit.unknown("variant", name, offered)
    numbers = range(1, bb.toolkit.whole_number("seeds", seeds, 1, 1000) + 1)
    rig = load_rig(data, sensors)
    plan = list(itertools.product(numbers, components(rig, component, base), wanted))
    data_hash = joblib.hash((rig.signals, rig.states, rig.windows, rig.held_out))
    store = None if out is None else prepare(Path(out)) / data_hash
    runs = joblib.Parallel(jobs, return_as="generator")(
        joblib.delayed(_run)(rig, name, offered[variant], seed, store)
        for seed, name, variant in plan
    )
    rows = []
    with bb.toolkit.ProgressBar("runs", len(plan), progress) as bar:
        bar.update(0)
        for (_, _, variant), metrics in zip(plan, runs):
            facts = ["component", "seed", "data", "split", *_SCORES, "seconds"]
            noisy = dict(zip(_NOISY, metrics["noise_accuracy"].values()))
            rows.append({"variant": variant} | {key: metrics[key] for key in facts} | noisy)
            bar.update(len(rows))
    return pd.DataFrame(rows)


def tables(runs: pd.DataFrame) -> str:
    """A table of means per component, in per cent."""
    data, split, seeds = runs["data"].iloc[0], runs["split"].iloc[0], runs["seed"].max()
    parts = []
    for component, rows in runs.groupby("component", sort=False):
        variants = rows.groupby("variant", sort=False)
        table = 100 * variants[_SCORES + _NOISY].mean()
        table.insert(1, "sd", 100 * variants["accuracy"].std())
        text = table.rename_axis(None).to_string(float_format="{:.2f}".format, na_rep="-")
        parts.append(f"{component} on {data}, {split} split, mean % over {seeds} seed(s)\n{text}")
    return "\n\n".join(parts)


def _variants(base: Settings, optimizers: Any) -> dict[str, _Row]:
    is_network = base.method.startswith("cnn")
    untuned = ["cnn-lstm", base.method] if is_network else [base.method]
    rows = {name: _Row(replace(base, method=name, optimizer=UNTUNED)) for name in untuned}
    papers = _FOR_NETWORKS if is_network else _FOR_KERNELS
    for variant in bb.variants(optimizers or [*papers, "auto"]):
        label = f"{variant.label}-{base.method}"
        if label in rows:
            raise bb.InputError(f"two optimizers are called {variant.label!r}: give each a label")
        if variant.label in papers and [variant] == bb.variants(variant.label):
            rows[label] = _Row(replace(base, optimizer=variant.label))
        else:
            rows[label] = _Row(base, variant, _course(variant, base.budget))
    return rows


def _course(variant: bb.Variant, budget: int | None) -> str:
    """A digest of the points that the optimizer asks of a stand-in, which shows any fault early."""
    points = []

    def bowl(x: bb.Floats) -> float:
        points.append(x.copy())
        return float(np.sum((x - 0.3) ** 2))

    search: dict[str, Any] = {"optimizer": variant.optimizer, "options": variant.options, "seed": 1}
    for count in (budget or 200, 1000):
        bb.minimize(bowl, [(-1, 1)] * 3, x0=np.zeros(3), budget=count, progress=False, **search)
    return str(joblib.hash(np.array(points)))


def _run(rig: Rig, component: str, row: _Row, seed: int, store: Path | None) -> dict[str, Any]:
    settings, store = replace(row.settings, seed=seed, jobs=1), store and store / row.course
    path = store and store / f"{joblib.hash((_VERSION, component, vars(settings)))}.json"
    if path and path.exists():
        return dict(json.loads(path.read_bytes()))
    metrics = run_experiment(
        rig, component, settings, store, draw=False, variant=row.variant
    ).metrics
    if path:
        bb.toolkit.write_whole(path, json.dumps({"version": _VERSION, **metrics}), durable=True)
    return metrics
