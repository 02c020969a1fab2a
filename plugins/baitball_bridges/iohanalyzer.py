"""A study in the format of ioh's Analyzer logger, which IOHanalyzer reads."""

import io
import json
import os
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import baitball as bb

_FORMAT = "0.4.2"  # The version of ioh whose files these follow.
_BBOB_INSTANCE = r"^(bbob/f\d+)-i(\d+)$"


class _Function(NamedTuple):
    number: int
    name: str
    column: str
    maximize: bool


def export(study: bb.Study, out: str | os.PathLike[str]) -> Path:
    """Write a zip file with a folder per optimizer: errors if the optimum is known, else values."""
    path, curves = Path(out), study.curves()
    if path.suffix.lower() != ".zip":
        raise bb.InputError(f"the export is a zip file, so {path} must end in .zip")
    if curves.empty:
        raise bb.InputError("the study has no curves to export")
    parts = curves["objective"].str.extract(_BBOB_INSTANCE)
    curves["function"] = parts[0].fillna(curves["objective"])
    curves["instance"] = parts[1].fillna("1").astype(int)
    functions = dict(_functions(curves))
    points = study.best_points().set_index(["optimizer", "objective", "dim", "run"])["x"].to_dict()
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for place, (label, runs) in enumerate(curves.groupby("optimizer", sort=False), 1):
            for name, rows in runs.groupby("function", sort=False):
                for file, text in _files(label, functions[name], rows, points):
                    archive.writestr(f"{place}_{_plain(label)}/{file}", text)
    bb.toolkit.write_whole(path, content.getvalue())
    return path


def _functions(curves: pd.DataFrame) -> Iterator[tuple[str, _Function]]:
    """Readers tell functions apart by number. Those of a single suite keep their own."""
    own = [re.fullmatch(r"(.+)/f(\d{1,4})", name) for name in curves["function"].unique()]
    numbers = [int(match[2]) for match in own if match]
    if len(set(numbers)) < len(own) or len({match and match[1] for match in own}) > 1:
        numbers = list(range(1, len(own) + 1))
    for number, (name, rows) in zip(numbers, curves.groupby("function", sort=False)):
        column = "error" if rows["error"].count() == rows["fun"].count() else "fun"
        rises = (rows[column].diff() > 0) & (rows["nfev"].diff() > 0)
        yield name, _Function(number, name, column, bool(rises.any()))


def _files(
    label: str, function: _Function, rows: pd.DataFrame, points: dict[Any, Any]
) -> Iterator[tuple[str, str]]:
    stem, scenarios = f"f{function.number}_{_plain(function.name)}", []
    worst = -np.inf if function.maximize else np.inf
    for dim, of_dim in rows.groupby("dim"):
        lines, runs = [], []
        nfevs = of_dim["nfev"].to_numpy()
        all_values = of_dim[function.column].fillna(worst).to_numpy()
        by_run = of_dim.groupby(["instance", "run", "objective"]).indices
        for (instance, run, objective), places in by_run.items():
            nfev, values = nfevs[places], all_values[places]
            if values[-1] == worst:
                continue
            if nfev[0] > 1:  # Readers know a run's start by evaluation 1, of which nothing is kept.
                nfev, values = np.r_[1, nfev], np.r_[worst, values]
            changes = np.flatnonzero(np.r_[True, values[1:] != values[:-1]])
            shown = np.union1d(changes, len(values) - 1)
            lines += ["evaluations raw_y", *(f"{nfev[i]} {values[i]}" for i in shown)]
            x = points.get((label, objective, dim, run))
            best = {"evals": int(nfev[changes[-1]]), "y": values[-1], "x": _numbers(x)}
            runs.append({"instance": int(instance), "evals": int(nfev[-1]), "best": best})
        if runs:
            path = f"data_{stem}/IOHprofiler_f{function.number}_DIM{dim}.dat"
            scenarios.append({"dimension": dim, "path": path, "runs": runs})
            yield path, "\n".join(lines) + "\n"
    about = {
        "version": _FORMAT,
        "suite": "baitball",
        "function_id": function.number,
        "function_name": function.name,
        "maximization": function.maximize,
        "algorithm": {"name": label, "info": "baitball"},
        "attributes": ["evaluations", "raw_y"],
        "scenarios": scenarios,
    }
    if scenarios:
        yield f"IOHprofiler_{stem}.json", json.dumps(about)


def _numbers(x: Any) -> list[float]:
    """The format has no place for the point of a named space."""
    return [] if x is None or isinstance(x, dict) else list(map(float, x))


def _plain(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", text)[:40]
