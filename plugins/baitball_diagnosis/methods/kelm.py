"""`--method kelm`: a KELM on the views of all sensors that cross-validate best."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import fft
from sklearn.utils import gen_batches

import baitball as bb
from baitball_diagnosis.data.rig import Signals, only
from baitball_diagnosis.data.splits import fold_numbers, thinned
from baitball_diagnosis.kelm import views
from baitball_diagnosis.kelm.classifier import KELMClassifier
from baitball_diagnosis.kelm.selection import select_forward
from baitball_diagnosis.kelm.validation import FoldFeatures
from baitball_diagnosis.methods.common import Fitted, Training
from baitball_diagnosis.methods.kelm_search import FOLDS, MOST_VALIDATED, tuned_kelm
from baitball_diagnosis.signals.features import ROUNDING, window_edges, window_means

_UNTUNED = {"C": 1.0, "gamma": 0.4}
_MOST_WINDOWS, _MOST_COLUMNS = 60, 1500
_BATCH = 256


def _changes(signals: bb.Floats, windows: int) -> bb.Floats:
    means = window_means(signals, windows)
    return np.diff(means, prepend=means[:, :1])


def _texture(signals: bb.Floats, windows: int) -> bb.Floats:
    """What means hide: the log power in each frequency band, and in each stretch of time."""
    parts, count = [], max(1, windows // 2)
    widths = np.diff(window_edges(signals.shape[1], count))
    for batch in gen_batches(len(signals), _BATCH):
        rows = signals[batch]
        ripple = rows - np.repeat(window_means(rows, count), widths, axis=1)
        power = np.abs(fft.rfft(rows, norm="ortho")) ** 2
        powers = np.hstack([window_means(power, count), window_means(ripple**2, count)])
        floor = ROUNDING * np.mean(rows**2, axis=1, keepdims=True) + np.finfo(float).tiny
        parts.append(np.log(powers + floor))
    return np.vstack(parts)


# Each view's columns for a sensor, and how its coordinates are learnt from them.
_VIEWS: dict[str, tuple[Callable[..., bb.Floats], Callable[..., views.View]]] = {
    "committee": (window_means, views.committee),
    "levels": (window_means, views.discriminant),
    "changes": (_changes, views.discriminant),
    "texture": (_texture, views.discriminant),
    "principal": (window_means, views.principal),
}


@dataclass
class ViewKELM:
    sensors: list[str]
    windows: int
    views: dict[str, views.View]
    kelm: KELMClassifier

    def predict(self, signals: Signals) -> bb.Integers:
        used = only(signals, self.sensors)
        parts = [view(_columns(name, used, self.windows)[0]) for name, view in self.views.items()]
        return np.asarray(self.kelm.predict(_joined(parts)))


def fit(training: Training) -> Fitted:
    signals = training.signals
    windows = int(np.clip(_MOST_COLUMNS // len(signals), 1, _MOST_WINDOWS))
    columns = {name: _columns(name, signals, windows) for name in _VIEWS}
    sample = thinned(training.codes, MOST_VALIDATED)
    codes = training.codes[sample]
    folds = fold_numbers(codes, training.groups[sample], FOLDS, training.seed)

    def learn(name: str, cycles: bb.Integers | slice) -> views.View:
        rows, sensors = columns[name]
        return _VIEWS[name][1](rows[cycles], training.codes[cycles], sensors)

    # Views are learnt from labels, so each fold needs its own.
    coordinates = [
        {name: learn(name, sample[folds != fold])(columns[name][0][sample]) for name in _VIEWS}
        for fold in range(folds.max() + 1)
    ]

    def validation(names: list[str]) -> FoldFeatures:
        features = [_joined([fold[name] for name in names]) for fold in coordinates]
        return FoldFeatures(features, codes, folds, training.jobs)

    names, _ = select_forward(list(_VIEWS), lambda n: validation(n).scores(**_UNTUNED), most=3)
    chosen = {name: learn(name, slice(None)) for name in names}
    features = _joined([view(columns[name][0]) for name, view in chosen.items()])
    kelm, details, draw = tuned_kelm(training, features, validation(names), 1.0, _UNTUNED)
    classifier = ViewKELM(list(signals), windows, chosen, kelm)
    return Fitted(classifier, details | {"views": names}, lambda *_: draw())


def _columns(name: str, signals: Signals, windows: int) -> tuple[bb.Floats, bb.Integers]:
    """A view's columns, and the number of each column's sensor."""
    parts = [_VIEWS[name][0](values, windows) for values in signals.values()]
    return np.hstack(parts), np.repeat(np.arange(len(parts)), [part.shape[1] for part in parts])


def _joined(parts: list[bb.Floats]) -> bb.Floats:
    return np.hstack(parts) / len(parts) ** 0.5
