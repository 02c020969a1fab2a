"""`--method kelm`: a KELM on views of all sensors, which cross-validation chooses or weights."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils import gen_batches

import baitball as bb
from baitball_diagnosis.data.noise import with_noise
from baitball_diagnosis.data.rig import Signals, only, take
from baitball_diagnosis.data.splits import fold_numbers, thinned
from baitball_diagnosis.kelm import views
from baitball_diagnosis.kelm.classifier import KELMClassifier
from baitball_diagnosis.kelm.columns import Columns, columns_of
from baitball_diagnosis.kelm.noisy_cycles import NoisyCycles
from baitball_diagnosis.kelm.selection import select_forward
from baitball_diagnosis.kelm.validation import FoldFeatures
from baitball_diagnosis.kelm.weighting import weighted_views
from baitball_diagnosis.methods.common import Fitted, Training
from baitball_diagnosis.methods.kelm_search import FOLDS, MOST_VALIDATED, is_vibration, tuned_kelm
from baitball_diagnosis.scaling import Scaler
from baitball_diagnosis.signals import vibration

_MOST_COLUMNS, _MOST_WINDOWS, _FEWEST_BANDS, _MOST_BANDS = 1500, 60, 16, 128
_CYCLE_VIEWS: dict[str, Callable[..., views.View]] = {
    "committee": views.committee,
    "levels": views.discriminant,
    "changes": views.discriminant,
    "texture": views.discriminant,
    "principal": views.principal,
}
_UNTUNED_CYCLES, _UNTUNED_VIBRATION = {"C": 1.0, "gamma": 0.4}, {"C": 1.0, "gamma": 1.0}
_MOST_VIBRATION_C = 10.0  # Folds of like conditions favour a close fit, which new ones punish.
# In decibels. A slower machine looks noisier, so each model also learns from cleaner windows.
_GATED_RANGES, _LEARNT_RANGES = ((8, 30), (-6, 8)), ((8, 45), (-6, 14))
_MOST_GATED, _GATE_WIDTH = 500, 2.0
_ODDS_OF_CLEAN = 100  # Noise that leaves a window in doubt does little harm.
_SAY = 0.5  # A model that has met light noise leans less on the quietest bands, which shift most.
# One condition cannot show what the next will move. What differs between recordings is the guess.
_UNSEEN_SHIFT = 1.5
_MOST_SEARCHED = 1000
_BATCH = 1024


@dataclass
class ViewKELM:
    """A KELM on views, and what stands in for it where a cycle is noisy.

    `windows` counts a sensor's stretches of time, or its bands. For vibration, `mixing` multiplies
    the joined views, and `gate` answers 0 for a clean window and otherwise the number of one of
    the `noisy_models`. The first of these has this `say` in clean windows too. For cycles,
    `noisy_cycles` holds the fields of a `NoisyCycles`.
    """

    sensors: list[str]
    windows: int
    views: dict[str, views.View]
    kelm: KELMClassifier
    gate: "ViewKELM | None" = None
    noisy_models: Sequence["ViewKELM"] = ()
    noisy_cycles: dict[str, Any] | None = None
    mixing: bb.Floats | None = None
    say: float = 0.0

    def predict(self, signals: Signals) -> bb.Integers:
        return np.asarray(self.probabilities(signals).argmax(axis=1))

    def probabilities(self, signals: Signals) -> bb.Floats:
        used = only(signals, self.sensors)
        batches = gen_batches(len(used[self.sensors[0]]), _BATCH)
        return np.vstack([self._by_noise(take(used, batch)) for batch in batches])

    def _by_noise(self, signals: Signals) -> bb.Floats:
        models: list[Callable[[Signals], bb.Floats]] = [self._own]
        models += [model._own for model in self.noisy_models]
        if self.gate:
            odds = self.gate.probabilities(signals)
            odds[:, 0] *= _ODDS_OF_CLEAN
            choices = odds.argmax(axis=1)
        elif self.noisy_cycles:
            noisy = NoisyCycles(**self.noisy_cycles)
            choices = noisy.noisy(self._levels(signals))
            models.append(lambda cycles: noisy.probabilities(self._levels(cycles)))
        else:
            return self._own(signals)
        shares = np.zeros((len(choices), self.kelm.classes_.max() + 1))
        for number, model in enumerate(models):
            if (rows := choices == number).any():
                shares[rows] = model(signals if rows.all() else take(signals, rows))
        return shares

    def _levels(self, signals: Signals) -> bb.Floats:
        return columns_of(["levels"], signals, self.windows)["levels"].rows

    def _own(self, signals: Signals) -> bb.Floats:
        columns = columns_of(self.views, signals, self.windows)
        shares = self._shares(columns)
        if self.say:
            shares += self.say * (self.noisy_models[0]._shares(columns) - shares)
        return shares

    def _shares(self, columns: dict[str, Columns]) -> bb.Floats:
        return self.kelm.shares(_features(self.views, columns, self.mixing))


def fit(training: Training) -> Fitted:
    sample = thinned(training.codes, MOST_VALIDATED)
    folds = fold_numbers(training.codes[sample], training.groups[sample], FOLDS, training.seed)
    return (_fit_vibration if is_vibration(training) else _fit_cycles)(training, sample, folds)


def _fit_cycles(training: Training, sample: bb.Integers, folds: bb.Integers) -> Fitted:
    signals, codes = training.signals, training.codes[sample]
    windows = int(np.clip(_MOST_COLUMNS // len(signals), 1, _MOST_WINDOWS))
    columns = columns_of(_CYCLE_VIEWS, signals, windows)

    def learn(name: str, cycles: bb.Integers | slice) -> views.View:
        rows, sensors = columns[name]
        return _CYCLE_VIEWS[name](rows[cycles], training.codes[cycles], sensors)

    def learn_without(fold: int) -> dict[str, bb.Floats]:
        others = sample[folds != fold]
        return {name: learn(name, others)(each.rows[sample]) for name, each in columns.items()}

    # Views are learnt from labels, so each fold needs its own.
    with ThreadPoolExecutor(training.jobs) as threads:
        coordinates = list(threads.map(learn_without, range(folds.max() + 1)))

    def fold_features(names: list[str]) -> list[bb.Floats]:
        return [views.joined([fold[name] for name in names]) for fold in coordinates]

    def scores(names: list[str]) -> tuple[float, float]:
        validation = FoldFeatures(fold_features(names), codes, folds, training.jobs)
        return validation.scores(**_UNTUNED_CYCLES)

    names, _ = select_forward(list(columns), scores, most=3)
    chosen = {name: learn(name, slice(None)) for name in names}
    features = _features(chosen, columns)
    validation = _searched(fold_features(names), codes, folds, training.jobs)
    kelm, details, draw = tuned_kelm(training, features, validation, 1.0, _UNTUNED_CYCLES)
    classifier = ViewKELM(list(signals), windows, chosen, kelm)
    if names[0] != "texture":  # Window means do not show a fault that lies in the texture.
        rows, sensors = columns["levels"]
        classifier.noisy_cycles = vars(NoisyCycles.fit(rows[sample], codes, sensors, folds))
    return Fitted(classifier, details | {"views": names}, lambda *_: draw())


def _fit_vibration(training: Training, sample: bb.Integers, folds: bb.Integers) -> Fitted:
    signals, codes = training.signals, training.codes[sample]
    bands = int(np.clip(_MOST_COLUMNS // len(signals), _FEWEST_BANDS, _MOST_BANDS))
    names = list(vibration.DESCRIPTIONS)
    # An accelerometer's offset only betrays the recording, but a temperature's level counts.
    if any(values.mean(axis=1).var() > values.var(axis=1).mean() for values in signals.values()):
        names.append("means")
    columns = columns_of(names, signals, bands)
    one_condition = training.conditions is not None and not training.conditions.any()
    shift = _UNSEEN_SHIFT * one_condition
    weighted = weighted_views(columns, training.codes, sample, folds, shift)
    validation = _searched(weighted.fold_features, codes, folds, training.jobs)
    features = _features(weighted.views, columns, weighted.mixing)
    kelm, details, draw = tuned_kelm(
        training, features, validation, 1.0, _UNTUNED_VIBRATION, _MOST_VIBRATION_C
    )

    random, models = np.random.default_rng([training.seed, 3]), []
    # A small set gets several copies, since noise needs many examples to average out.
    count = np.clip(MOST_VALIDATED, len(sample), 3 * len(sample))
    copies = np.arange(count) % len(sample)
    gated = copies[thinned(codes[copies], _MOST_GATED)]
    for decibels in _LEARNT_RANGES:
        columns = columns_of(names, _noisy(signals, sample[copies], decibels, random), bands)
        learnt = weighted_views(
            columns, codes[copies], np.arange(len(copies)), folds[copies], shift
        )
        features = _features(learnt.views, columns, learnt.mixing)
        fitted = KELMClassifier(**_UNTUNED_VIBRATION).fit(features, codes[copies])
        models.append(ViewKELM(list(signals), bands, learnt.views, fitted, mixing=learnt.mixing))
    gate = _noise_gate(take(signals, sample[gated]), bands, random)
    classifier = ViewKELM(list(signals), bands, weighted.views, kelm, gate, models)
    classifier.mixing, classifier.say = weighted.mixing, _SAY
    details |= {"views": names, "view_weights": weighted.weights}
    return Fitted(classifier, details, lambda *_: draw())


def _searched(
    fold_features: list[bb.Floats], codes: bb.Integers, folds: bb.Integers, jobs: int
) -> FoldFeatures:
    """A search's time grows with the cube of the rows, and its result hardly moves with them."""
    rows = thinned(folds * (codes.max() + 1) + codes, _MOST_SEARCHED)
    return FoldFeatures([each[rows] for each in fold_features], codes[rows], folds[rows], jobs)


def _noise_gate(clean: Signals, bands: int, random: np.random.Generator) -> ViewKELM:
    """Tells each range of noise, and none, by how far the spectrum's valleys are filled."""
    versions = [clean, *(_noisy(clean, slice(None), each, random) for each in _GATED_RANGES)]
    floors = [columns_of([vibration.FLOOR], each, bands)[vibration.FLOOR] for each in versions]
    rows = np.vstack([floor.rows for floor in floors])
    width, sensors = rows.shape[1], floors[0].sensors.max() + 1
    view = views.Linear(Scaler(np.zeros(width), np.ones(width)), np.eye(width) / sensors**0.5)
    labels = np.repeat(np.arange(len(versions)), len(floors[0].rows))
    kelm = KELMClassifier(1.0, _GATE_WIDTH).fit(view(rows), labels)
    return ViewKELM(list(clean), bands, {vibration.FLOOR: view}, kelm)


def _noisy(
    signals: Signals, cycles: Any, decibels: tuple[int, int], random: np.random.Generator
) -> Signals:
    """Copies of these cycles, each at a ratio of its own within the range."""
    clean = take(signals, cycles)
    ratios: Any = random.uniform(*decibels, (len(next(iter(clean.values()))), 1))
    return with_noise(clean, ratios, random)


def _features(
    learnt: dict[str, views.View], columns: dict[str, Columns], mixing: bb.Floats | None = None
) -> bb.Floats:
    joined = views.joined([view(columns[name].rows) for name, view in learnt.items()])
    return joined if mixing is None else joined @ mixing
