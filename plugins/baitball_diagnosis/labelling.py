"""Labelling new data: cycles, or recordings window by window and as a whole."""

import contextlib
import os
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import baitball as bb
from baitball_diagnosis import model as cycles
from baitball_diagnosis.data import formats
from baitball_diagnosis.data.folders import listing
from baitball_diagnosis.data.profile import Labels
from baitball_diagnosis.data.recordings import Cutting, rate_of, samples_of, windows
from baitball_diagnosis.data.rig import Rig
from baitball_diagnosis.model import Assessment, Model, New, load_models

Models = str | os.PathLike[str] | Model | Sequence[Model]

_BATCH_VALUES, _MOST_IN_BATCH = 2**21, 1024


@dataclass
class LabelledRecording:
    """A recording's name, each window's first sample, and each component's `Assessment` of them."""

    name: str
    starts: bb.Integers
    windows: dict[str, Assessment]

    @property
    def labels(self) -> dict[str, str]:
        """Each component's label for the whole recording: that of the most windows."""
        return {name: commonest(each.labels) for name, each in self.windows.items()}


def predict(models: Models, data: New, *, rate: float | None = None) -> dict[str, Labels]:
    """Each component's state in each cycle or window, in the user's labels."""
    return {name: each.labels for name, each in assess(models, data, rate=rate).items()}


def assess(models: Models, data: New, *, rate: float | None = None) -> dict[str, Assessment]:
    """As `predict`, with the nearest states, confidences and suspect sensors."""
    models = _loaded(models)
    if cycles.is_cut(data, models[0]) or not any(model.hop for model in models):
        return cycles.assess(models, data)
    return of_all_windows(label_recordings(models, data, rate=rate))


def of_all_windows(recordings: Iterable[LabelledRecording]) -> dict[str, Assessment]:
    parts = [recording.windows for recording in recordings]
    return {name: _joined([part[name] for part in parts]) for name in parts[0]}


def label_recordings(
    models: Models, data: New, *, rate: float | None = None
) -> Iterator[LabelledRecording]:
    """Label a file, each file of a folder or zip, or one recording's array or dict of arrays.

    Recordings are cut as in training, and read a block at a time. `rate` is their samples per
    second, where they do not say. In a folder, a file that does not suit is left with a warning.
    """
    for recording in assess_recordings(_loaded(models), data, Cutting(rate=rate).rate):
        for component, assessment in recording.windows.items():
            assessment.warn(f"{recording.name}, {component}")
        yield recording


def assess_recordings(
    models: Sequence[Model], data: New, rate: float | None = None
) -> Iterator[LabelledRecording]:
    """As `label_recordings`, without the warning about unknown windows."""
    cuttings = {(model.hop, model.rate, max(model.samples.values())) for model in models}
    if len(cuttings) > 1:
        raise bb.InputError("these models were trained on different windows: use one at a time")
    if not models[0].hop or isinstance(data, Rig):
        raise bb.InputError("this needs recordings, and a model that was trained on recordings")
    if isinstance(data, Mapping | np.ndarray):
        arrays = data if isinstance(data, Mapping) else {"signal": data}
        recording = formats.of_arrays("the data", {k: np.asarray(x) for k, x in arrays.items()})
        yield _labelled(models, recording, "the data", rate)
        return
    path = Path(data)
    single = path.is_file() and path.suffix.lower() != ".zip"
    with contextlib.nullcontext({path.name: path}) if single else listing(path, True) as files:
        done = False
        for name, file in files.items():
            try:
                with formats.opened(file) as recording:
                    labelled = _labelled(models, recording, name, rate)
            except bb.InputError as error:
                if len(files) == 1:
                    raise
                warnings.warn(f"{name} is not labelled: {error}", stacklevel=2)
                continue
            done = True
            yield labelled
    if not done:
        raise bb.InputError(f"{path} has no recording that the model can label")


def commonest(labels: Labels) -> str:
    return str(Counter(labels.tolist()).most_common(1)[0][0])


def _loaded(models: Models) -> Sequence[Model]:
    if isinstance(models, str | os.PathLike):
        return load_models(models)
    return [models] if isinstance(models, Model) else models


def _labelled(
    models: Sequence[Model], recording: formats.Recording, name: str, rate: float | None
) -> LabelledRecording:
    first, own_rate = models[0], rate_of(recording, name, rate)
    sensors = list(dict.fromkeys(sensor for model in models for sensor in model.samples))
    window, hop = max(first.samples.values()), first.hop or 1
    parts: dict[str, list[Assessment]] = {model.component: [] for model in models}
    blocks, count = samples_of(recording, name, sensors, own_rate, first.rate), 0
    for batch in _batches(blocks, window, hop):
        signals = {sensor: np.ascontiguousarray(batch[:, k]) for k, sensor in enumerate(sensors)}
        count += len(batch)
        for model in models:
            parts[model.component].append(model.assess(signals))
    if not count:
        raise bb.InputError(f"{name} is shorter than the model's window of {window} samples")
    assessments = {component: _joined(batches) for component, batches in parts.items()}
    stretch = own_rate / first.rate if own_rate and first.rate else 1
    starts = np.rint(np.arange(count) * hop * stretch).astype(np.int64)
    return LabelledRecording(name, starts, assessments)


def _batches(blocks: Iterable[bb.Floats], window: int, hop: int) -> Iterator[bb.Floats]:
    """(windows, channels, samples), wherever the blocks begin and end."""
    rest = None
    for block in blocks:
        rest = block if rest is None else np.vstack([rest, block])
        if len(rest) >= window:
            cut = windows(rest, window, hop)
            size = int(np.clip(_BATCH_VALUES // cut[0].size, 1, _MOST_IN_BATCH))
            yield from (cut[start : start + size] for start in range(0, len(cut), size))
            rest = rest[len(cut) * hop :]


def _joined(parts: Sequence[Assessment]) -> Assessment:
    arrays = {
        name: np.concatenate([getattr(part, name) for part in parts])
        for name in vars(parts[0]).keys() - {"suspects"}
    }
    suspects = {x: np.concatenate([part.suspects[x] for part in parts]) for x in parts[0].suspects}
    return Assessment(**arrays, suspects=suspects)
