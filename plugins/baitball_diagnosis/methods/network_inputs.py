"""What `cnn-bilstm` may learn from: channels, and linear views of them that can guide it."""

from typing import Any, Protocol

import numpy as np
from sklearn.metrics import pairwise_distances_argmin

import baitball as bb
from baitball_diagnosis.data.noise import with_noise
from baitball_diagnosis.data.rig import only, take
from baitball_diagnosis.data.splits import thinned
from baitball_diagnosis.kelm import views
from baitball_diagnosis.kelm.columns import Columns, columns_of
from baitball_diagnosis.kelm.noisy_cycles import NoisyCycles
from baitball_diagnosis.kelm.weighting import weighted_views
from baitball_diagnosis.methods.common import Training
from baitball_diagnosis.network import objective, readers
from baitball_diagnosis.network.classifier import CNNBiLSTMClassifier
from baitball_diagnosis.network.fusion import on_grid
from baitball_diagnosis.network.importance import sensor_importances
from baitball_diagnosis.signals import vibration
from baitball_diagnosis.signals.features import window_means

_GAIN = 0.01  # In a validation error. A smaller one may be chance.
_NEAR_CHANCE = 0.8  # Of the error of a guess.
_SENSORS = 5
_RIVALS, _TIE = 3, 0.7  # The forest cannot tell importances this close apart; validation decides.
_VIRTUAL = {"CE", "CP"}  # The UCI rig computes these from other sensors; the paper omits them.
_MOST_RANKED, _MOST_KEPT = 3000, 2000  # Cycles.
_MOST_COLUMNS, _FEWEST_BANDS, _MOST_BANDS = 1500, 16, 128
_TRIAL_NOISE, _NOISE_RANGES = (0, 10, 20, 30), ((2, 14), (-6, 2))  # Decibels.


class NetworkInputs(Protocol):
    codes: bb.Integers
    groups: bb.Integers
    guided: bool
    importances: dict[str, float]

    def trial_arrays(self) -> list[bb.Floats]:
        """The channels, and any guides as learnt without the validation cycles."""

    def finish(self, network: CNNBiLSTMClassifier) -> tuple[list[bb.Floats], readers.Reader]:
        """The arrays for this network's final training, and the reader that holds it."""


class Courses:
    """The top sensors over time.

    A committee of regressions on all sensors guides the network
    if, on its own, it does plainly better.
    """

    def __init__(self, training: Training, template: CNNBiLSTMClassifier) -> None:
        signals, self.codes, self.groups = training.signals, training.codes, training.groups
        self.importances = _importances(training)
        self.length = min(template.length, max(values.shape[1] for values in signals.values()))
        self.ranked = [name for name in signals if name in self.importances]
        self.windows = int(np.clip(_MOST_COLUMNS // len(self.ranked), 1, self.length))
        self.means = {name: window_means(signals[name], self.windows) for name in self.ranked}
        grids = {name: on_grid(signals[name], self.length) for name in self.ranked}
        signals.clear()  # The workers need the memory that the raw cycles take.

        sets = [self.ranked] if training.sensors_chosen else _top_sets(self.importances)
        options = [[grid for name in names for grid in grids[name]] for names in sets]
        trials = (objective.Candidates(template, each, self.codes, self.groups) for each in options)
        losses = [trial.untuned_loss() for trial in trials]
        self.shown, self.channels = sets[np.argmin(losses)], options[np.argmin(losses)]
        self.parts = objective.parts(self.codes, self.groups, template.random_state)
        bar = min(losses) - _GAIN
        self.guided = bar > 0 and self._error_of_guide() < bar

    def trial_arrays(self) -> list[bb.Floats]:
        return [*self.channels, self._guide(without=0)] if self.guided else self.channels

    def finish(self, network: CNNBiLSTMClassifier) -> tuple[list[bb.Floats], readers.Reader]:
        sensors, (error, noisy) = self.ranked, self._errors_for_noise(self.ranked)
        if not self.guided and (few := self._errors_for_noise(self.shown))[1] < noisy + _GAIN:
            sensors, error = self.shown, few[0]
        reader = readers.SensorNetwork(sensors, self.length, network, self.shown, self.windows)
        chance = 1 - np.bincount(self.codes).max() / len(self.codes)
        if (
            error < _NEAR_CHANCE * chance
        ):  # Window means do not show a fault that lies in the ripple.
            reader.noisy_cycles = self._for_noise(sensors, np.arange(len(self.codes)))
        if not self.guided:
            return self.channels, reader
        rows, owners = self._columns(sensors)
        reader.committee = views.committee(rows, self.codes, owners)
        return [*self.channels, reader.committee(rows)], reader

    def _guide(self, without: int) -> bb.Floats:
        (rows, owners), seen = self._columns(self.ranked), self.parts != without
        return views.committee(rows[seen], self.codes[seen], owners)(rows)

    def _error_of_guide(self) -> float:
        """The median over the parts, since an odd run, such as a warm-up, can fill one of them."""
        errors = []
        for part in np.unique(self.parts):
            guide, seen = self._guide(without=part), self.parts != part
            nearest = pairwise_distances_argmin(guide[~seen], guide[seen])
            errors.append(np.mean(self.codes[seen][nearest] != self.codes[~seen]))
        return float(np.median(errors))

    def _columns(self, sensors: list[str]) -> Columns:
        return readers.mean_columns(only(self.means, sensors), self.windows)

    def _for_noise(self, sensors: list[str], cycles: bb.Integers) -> NoisyCycles:
        (rows, owners), kept = (
            self._columns(sensors),
            cycles[thinned(self.codes[cycles], _MOST_KEPT)],
        )
        folds = self.parts[kept] if np.ptp(self.parts[kept]) else np.arange(len(kept)) % 2
        return NoisyCycles.fit(rows[kept], self.codes[kept], owners, folds)

    def _errors_for_noise(self, sensors: list[str]) -> list[float]:
        """On the validation cycles as they are, and with noise."""
        model, held_out = self._for_noise(sensors, np.flatnonzero(self.parts)), self.parts == 0
        clean = take(only(self.means, sensors), held_out)
        random = np.random.default_rng(0)
        versions = [clean, *(with_noise(clean, level, random) for level in _TRIAL_NOISE)]
        shares = (model.probabilities(np.hstack(list(each.values()))) for each in versions)
        plain, *noisy = (each.argmax(axis=1) != self.codes[held_out] for each in shares)
        return [float(np.mean(plain)), float(np.mean(noisy))]


class Spectra:
    """Descriptions of vibration, clean and noisy. The guides are discriminants of each version."""

    guided = True

    def __init__(self, training: Training, template: CNNBiLSTMClassifier) -> None:
        sample = thinned(training.codes, _MOST_KEPT)
        clean, self.labels = take(training.signals, sample), training.codes[sample]
        training.signals.clear()
        self.sensors, self.names = list(clean), list(vibration.DESCRIPTIONS)
        if any(values.mean(axis=1).var() > values.var(axis=1).mean() for values in clean.values()):
            self.names.append("means")
        self.bands = int(np.clip(_MOST_COLUMNS // len(clean), _FEWEST_BANDS, _MOST_BANDS))
        self.versions = [columns_of(self.names, clean, self.bands)]
        random = np.random.default_rng([training.seed, 3])
        for decibels in _NOISE_RANGES:
            ratios: Any = random.uniform(*decibels, (len(sample), 1))
            self.versions.append(
                columns_of(self.names, with_noise(clean, ratios, random), self.bands)
            )
        self.columns = {
            name: Columns(np.vstack([each[name].rows for each in self.versions]), first.sensors)
            for name, first in self.versions[0].items()
        }
        self.channels = readers.spectrum_channels(self.columns)
        self.codes = np.tile(self.labels, len(self.versions))
        self.groups = np.tile(training.groups[sample], len(self.versions))
        self.importances: dict[str, float] = {}
        self.parts = objective.parts(self.labels, training.groups[sample], template.random_state)
        rows = np.arange(len(sample))
        self.weighted = [weighted_views(v, self.labels, rows, self.parts) for v in self.versions]

    def trial_arrays(self) -> list[bb.Floats]:
        def learn(name: str, columns: Columns, weight: float) -> views.View:
            gains = columns.sensors if name in vibration.LOG_POWERS else None
            view = views.steady(columns.rows[self.parts > 0], self.labels[self.parts > 0], gains)
            view.axes *= weight**0.5
            return view

        learnt = [
            {name: learn(name, version[name], weight) for name, weight in each.weights.items()}
            for version, each in zip(self.versions, self.weighted)
        ]
        return [*self.channels, readers.coordinates(learnt, self.columns)]

    def finish(self, network: CNNBiLSTMClassifier) -> tuple[list[bb.Floats], readers.Reader]:
        learnt = [each.views for each in self.weighted]
        reader = readers.SpectrumNetwork(self.sensors, self.names, self.bands, network, learnt)
        return [*self.channels, readers.coordinates(learnt, self.columns)], reader


def _top_sets(importances: dict[str, float]) -> list[list[str]]:
    """The top sensors, in one version for each that nearly ties for the last place."""
    ranked = list(importances)
    if len(ranked) <= _SENSORS:
        return [ranked]
    sure, (last, *others) = ranked[: _SENSORS - 1], ranked[_SENSORS - 1 :]
    rivals = [name for name in others[:_RIVALS] if importances[name] > _TIE * importances[last] > 0]
    return [[*sure, name] for name in (last, *rivals)]


def _importances(training: Training) -> dict[str, float]:
    names = list(training.signals)
    if not training.sensors_chosen and set(names) > _VIRTUAL:
        names = [name for name in names if name not in _VIRTUAL]
    rows = thinned(training.codes, _MOST_RANKED)
    signals = only(training.signals, names)
    sample = signals if len(rows) == len(training.codes) else take(signals, rows)
    return sensor_importances(sample, training.codes[rows], seed=training.seed)
