"""The table that `baitball predict` prints."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import baitball as bb
from baitball_diagnosis.data.files import read_cycles
from baitball_diagnosis.data.sources import SIMULATED
from baitball_diagnosis.labelling import LabelledRecording, assess, commonest, label_recordings
from baitball_diagnosis.model import Assessment, Model

# Pairs, as a component may be called what another column is.
Columns = list[tuple[str, Iterable[Any]]]


def label_rows(
    models: Sequence[Model], data: str, rate: float | None, confidence: bool, summary: bool
) -> Iterator[list[str]]:
    """A header, and a row per cycle, per window, or with `summary` per recording."""
    tables: Iterable[Columns]
    if any(model.hop for model in models):
        columns_of = _of_recording if summary else _of_windows
        tables = (columns_of(x, confidence) for x in label_recordings(models, data, rate=rate))
    elif summary or rate:
        raise bb.InputError("--summary and --rate are for a model that was trained on recordings")
    else:
        tables = [_of_cycles(models, data, confidence)]
    for number, columns in enumerate(tables):
        titles, cells = zip(*columns)
        for row in [titles] * (number == 0) + list(zip(*cells)):
            yield [bb.toolkit.spreadsheet_text(str(cell)) for cell in row]


def _of_cycles(models: Sequence[Model], data: str, confidence: bool) -> Columns:
    samples = {name: count for model in models for name, count in model.samples.items()}
    signals, ids = (data, None) if data == SIMULATED else read_cycles(Path(data), samples)
    assessments = assess(models, signals)
    count = len(next(iter(assessments.values())).labels)
    return [("cycle", ids or range(1, count + 1)), *_labels(assessments, confidence)]


def _of_windows(recording: LabelledRecording, confidence: bool) -> Columns:
    count = len(recording.starts)
    return [
        ("recording", [recording.name] * count),
        ("window", range(1, count + 1)),
        ("start", recording.starts),
        *_labels(recording.windows, confidence),
        *((f"{name}_recording", [label] * count) for name, label in recording.labels.items()),
    ]


def _of_recording(recording: LabelledRecording, confidence: bool) -> Columns:
    columns: Columns = [("recording", [recording.name]), ("windows", [len(recording.starts)])]
    for name, label in recording.labels.items():
        each = recording.windows[name]
        columns += [(name, [label]), (f"{name}_share", [f"{np.mean(each.labels == label):.3f}"])]
        if confidence:
            nearest = commonest(each.nearest)
            mean = np.mean(each.confidence * (each.nearest == nearest))
            suspects = [sensor for sensor, flags in each.suspects.items() if flags.mean() > 0.5]
            columns += _details(name, [nearest], [mean], [suspects])
    return columns


def _labels(assessments: Mapping[str, Assessment], confidence: bool) -> Columns:
    columns: Columns = []
    for name, each in assessments.items():
        columns.append((name, each.labels))
        if confidence:
            suspects = [
                [sensor for sensor, flags in each.suspects.items() if flags[cycle]]
                for cycle in range(len(each.labels))
            ]
            columns += _details(name, each.nearest, each.confidence, suspects)
    return columns


def _details(
    name: str, nearest: Iterable[str], confidence: Iterable[Any], suspects: list[list[str]]
) -> Columns:
    return [
        (f"{name}_nearest", nearest),
        (f"{name}_confidence", [f"{value:.3f}" for value in confidence]),
        (f"{name}_suspect", [" ".join(sensors) for sensors in suspects]),
    ]
