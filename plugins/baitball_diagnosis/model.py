"""Saved models, and labelling new cycles with them."""

import os
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import baitball as bb
from baitball_diagnosis import storage
from baitball_diagnosis.data.files import other_rate, read_signals
from baitball_diagnosis.data.profile import Labels
from baitball_diagnosis.data.rig import Rig, Signals, only
from baitball_diagnosis.data.sources import SIMULATED, Data, load_rig
from baitball_diagnosis.novelty import Flags, Novelty, familiarity
from baitball_diagnosis.threads import one_blas_thread

if TYPE_CHECKING:
    from baitball_diagnosis.methods.common import Classifier

New = Data | Mapping[str, Any] | bb.Floats

MODEL_FILE = "model.safetensors"
_MOST_NAMED = 4  # Sensors in a warning.


@dataclass
class Assessment:
    """What a model makes of each cycle.

    Attributes
    ----------
    labels
        The nearest state, or the model's `unknown_label` where `unknown` is true.
    nearest
        The state that fits best, however badly.
    confidence
        From 0 to 1, and under a half for an unknown cycle.
    unknown
        Whether the cycle is unlike anything in training.
    suspects
        For each sensor, the unknown cycles in which it looks wrong.
    """

    labels: Labels
    nearest: Labels
    confidence: bb.Floats
    unknown: Flags
    suspects: dict[str, Flags]

    def warn(self, component: str) -> None:
        """Say how many cycles are unknown, if any, and which sensors to check."""
        if not self.unknown.any():
            return
        counts = Counter({name: int(flags.sum()) for name, flags in self.suspects.items()})
        named = [f"{name} ({count})" for name, count in (+counts).most_common()]
        if len(named) > _MOST_NAMED:
            named[_MOST_NAMED:] = [f"and {len(named) - _MOST_NAMED} more"]
        warnings.warn(
            f"{component}: {self.unknown.sum()} of {len(self.unknown)} cycles are unlike anything"
            f" in training, and are labelled '{self.labels[self.unknown][0]}'."
            f" Check the wiring and units of {', '.join(named)}",
            stacklevel=3,
        )


@dataclass
class Model:
    """Labels one component's cycles. `samples` gives each sensor that it needs, and its length.

    If the cycles are windows of recordings, `hop` is the step between them in samples, and `rate`
    the samples per second if that is known. Without `novelty`, no cycle is unknown.
    """

    component: str
    classes: list[str]
    samples: dict[str, int]
    simulated: bool
    classifier: "Classifier"
    hop: int | None = None
    rate: float | None = None
    novelty: Novelty | None = None

    @property
    def unknown_label(self) -> str:
        """``unknown``, with question marks added until it is not one of the user's states."""
        label, taken = "unknown", {name.casefold() for name in self.classes}
        while label in taken:
            label += "?"
        return label

    def predict(self, data: New) -> Labels:
        """The state in each cycle, or each window, of whatever `baitball predict` takes."""
        assessment = self.assess(data)
        assessment.warn(self.component)
        return assessment.labels

    def assess(self, data: New) -> Assessment:
        """As `predict`, with the nearest states and confidences, and without the warning."""
        if self.hop and not is_cut(data, self):
            # Recordings are cut there, and their windows come back here.
            from baitball_diagnosis.labelling import assess_recordings, of_all_windows

            return of_all_windows(assess_recordings([self], data))[self.component]
        signals = _signals(data, self.samples)
        with one_blas_thread():
            if hasattr(self.classifier, "probabilities"):
                shares = self.classifier.probabilities(signals)
                codes, certainty = shares.argmax(axis=1), shares.max(axis=1)
            else:
                codes, certainty = self.classifier.predict(signals), 1.0
            strangeness, suspects = (
                self.novelty(signals) if self.novelty else (np.zeros(len(codes)), {})
            )
        nearest, unknown = np.array(self.classes)[codes], strangeness > 1
        labels = np.where(unknown, self.unknown_label, nearest)
        return Assessment(labels, nearest, certainty * familiarity(strangeness), unknown, suspects)

    def save(self, path: str | os.PathLike[str]) -> None:
        storage.save(Path(path), self)


def is_cut(data: Any, model: Model) -> bool:
    """Whether these are cycles or windows already, and not recordings."""
    if not isinstance(data, Mapping):
        return isinstance(data, Rig)
    return any(np.shape(x)[1:] == (max(model.samples.values()),) for x in data.values())


def load_models(path: str | os.PathLike[str]) -> list[Model]:
    """The models in a folder that `diagnose` wrote, in one component's folder, or in a file."""
    path = Path(path)
    places = [path, path / MODEL_FILE, *sorted(path.glob(f"*/{MODEL_FILE}"))]
    models = [storage.load(place) for place in places if place.is_file()]
    if not models:
        raise bb.InputError(f"there is no model in {path}: `baitball diagnose --out` writes them")
    return models


def assess(models: str | os.PathLike[str] | Sequence[Model], data: New) -> dict[str, Assessment]:
    """Each component's assessment of the cycles. No profile is needed."""
    if isinstance(models, str | os.PathLike):
        models = load_models(models)
    samples = {name: count for model in models for name, count in model.samples.items()}
    signals = _signals(data, samples)
    if any(model.simulated for model in models):
        warnings.warn("these labels come from a model of a simulated rig", stacklevel=2)
    assessments = {model.component: model.assess(signals) for model in models}
    for component, assessment in assessments.items():
        assessment.warn(component)
    return assessments


def _signals(data: New, samples: Mapping[str, int]) -> Signals:
    if isinstance(data, np.ndarray):
        raise bb.InputError("give the cycles as a dict, with an array for each sensor")
    if isinstance(data, Mapping):
        named = {str(name).upper(): values for name, values in data.items()}
        data = Rig(only(named, samples))
    if not isinstance(data, Rig) and data != SIMULATED:
        return read_signals(data, samples)
    signals = only(load_rig(data).signals, samples)
    for name, values in signals.items():
        if values.shape[1] != samples[name]:
            raise bb.InputError(f"{name} has {other_rate(values.shape[1], samples[name])}")
    return signals
