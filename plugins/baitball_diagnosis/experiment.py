"""One component's experiment: split, fit on the training cycles, score the test cycles once."""

import math
import time
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

import baitball as bb
from baitball_diagnosis import scores
from baitball_diagnosis.data.noise import with_noise
from baitball_diagnosis.data.plan import planned
from baitball_diagnosis.data.profile import in_order
from baitball_diagnosis.data.rig import Rig, Signals, only, take
from baitball_diagnosis.data.splits import SPLITS, Split
from baitball_diagnosis.methods import METHODS, UNTUNED
from baitball_diagnosis.methods.common import Fitted, Training
from baitball_diagnosis.model import Model
from baitball_diagnosis.novelty import Novelty
from baitball_diagnosis.report import figures
from baitball_diagnosis.report.figures import Figures
from baitball_diagnosis.threads import one_blas_thread

NOISE_DECIBELS = scores.NOISE_DECIBELS


@dataclass
class Settings:
    """The keywords of `diagnose` that shape an experiment."""

    method: str = "kelm"
    optimizer: str | None = None
    split: str = "grouped"
    seed: int = 1
    budget: int | None = None
    train_noise: float | None = None
    sensors_chosen: bool = False
    jobs: int = -1
    progress: bool | None = None

    def __post_init__(self) -> None:
        self.method, self.split = self.method.lower(), self.split.lower()
        if self.method not in METHODS:
            raise bb.toolkit.unknown("method", self.method, METHODS)
        if self.split not in SPLITS:
            raise bb.toolkit.unknown("split", self.split, SPLITS)
        self.optimizer = self.optimizer or METHODS[self.method].optimizer
        if self.optimizer.lower() in [*bb.optimizers(), UNTUNED]:
            self.optimizer = self.optimizer.lower()
        self.variant()
        self.seed = bb.toolkit.whole_number("seed", self.seed, 0)
        if self.budget is not None:
            self.budget = bb.toolkit.whole_number("budget", self.budget)
        if self.train_noise is not None and not math.fabs(self.train_noise) <= 200:
            raise bb.InputError(f"train_noise must be -200 to 200 dB, not {self.train_noise}")
        self.jobs = bb.toolkit.job_count(self.jobs)
        METHODS[self.method].fit.load()  # A missing extra shows before any data is read.

    def variant(self) -> bb.Variant | None:
        """The optimizer, if it is another library's, a file's, or has options."""
        if self.optimizer in [*bb.optimizers(), UNTUNED]:
            return None
        first, *others = bb.variants(self.optimizer)
        if others:
            raise bb.InputError(f"{self.optimizer} is several optimizers: `ablate` compares them")
        return first


@dataclass
class Diagnosis:
    """A component's model, the contents of its ``metrics.json``, its splits, and its folder."""

    model: Model
    metrics: dict[str, Any] = field(repr=False)
    splits: list[Split] = field(repr=False)
    figures: Figures = field(repr=False)
    folder: Path | None = None

    @property
    def accuracy(self) -> float:
        """The share of test cycles whose nearest label is right."""
        return float(self.metrics["accuracy"])

    @property
    def split(self) -> Split:
        """The only split, or the first of those that hold out each condition in turn."""
        return self.splits[0]


def run_experiment(
    rig: Rig,
    component: str,
    settings: Settings,
    checkpoints: Path | None,
    draw: bool,
    variant: bb.Variant | None = None,
) -> Diagnosis:
    """A `variant` searches in place of the optimizer that the settings name."""
    start = time.perf_counter()
    component, labels = rig.component(component)
    plan = planned(rig, component, settings.split, settings.seed)
    classes = in_order(labels[plan.splits[0].train])
    numbers = {label: code for code, label in enumerate(classes)}
    codes = np.array([numbers.get(label, -1) for label in labels])
    fit = METHODS[settings.method].fit.load()
    variant = variant or settings.variant()

    def learn(split: Split) -> tuple[Model, Fitted]:
        fitted = fit(
            _training(rig, component, split, codes, classes, settings, checkpoints, variant)
        )
        return _model(rig, component, split, codes, classes, fitted, settings.seed), fitted

    with one_blas_thread(), figures.style():
        trials = []
        for split in plan.splits:
            model, fitted = learn(split)
            trials.append(scores.trial(model, rig.signals, split, codes, settings.seed))
        headline = scores.hardest(trials)
        if condition := split.turn_of and headline[0].split.turn_of:
            split = plan.everything(condition)
            model, fitted = learn(split)
        found = scores.summary(headline, classes, rig.windows)
        tested = np.concatenate([trial.split.test for trial in headline])
        drawn: Figures = {}
        if draw:
            drawn |= figures.confusion(found["confusion"], classes)
            if "search" in fitted.details:
                drawn |= figures.convergence(fitted.details["search"])
            drawn |= fitted.draw(take(only(rig.signals, model.samples), tested), codes[tested])
    facts = {
        "component": component,
        "data": rig.source,
        "simulated": rig.simulated,
        **{key: getattr(settings, key) for key in ("method", "optimizer", "seed", "train_noise")},
        "split": settings.split,
        "test_set": f"each {condition} in turn" if condition else split.description,
        "held_out": condition or (rig.held_out and rig.held_out.description),
        "train_cycles": len(split.train),
        "test_cycles": len(tested),
        "one_stretch": plan.one_stretch,
        "untested": [label for label in in_order(labels) if label not in labels[tested]],
        "duplicates": plan.duplicates,
        "sensors": model.samples,
        "seconds": round(time.perf_counter() - start, 1),
    }
    if rig.windows:
        facts |= {"hop": rig.windows.hop, "rate": rig.windows.rate}
    if condition:
        facts["conditions"] = {x.split.description: scores.of_turn(x) for x in trials}
    facts["caveats"] = scores.caveats(facts)
    for caveat in facts["caveats"]:
        warnings.warn(f"{component}: {caveat}", stacklevel=3)
    return Diagnosis(model, facts | found | fitted.details, plan.splits, drawn)


def _model(
    rig: Rig,
    component: str,
    split: Split,
    codes: bb.Integers,
    classes: list[str],
    fitted: Fitted,
    seed: int,
) -> Model:
    signals = only(rig.signals, fitted.classifier.sensors)
    samples = {name: values.shape[1] for name, values in signals.items()}
    model = Model(component, classes, samples, rig.simulated, fitted.classifier)
    train = split.train
    model.novelty = Novelty.fit(take(signals, train), codes[train], split.groups[train], seed)
    if rig.windows:
        # Training may leave gaps between windows, and labelling leaves none.
        model.hop, model.rate = min(rig.windows.hop, *samples.values()), rig.windows.rate
    return model


def _training(
    rig: Rig,
    component: str,
    split: Split,
    codes: bb.Integers,
    classes: list[str],
    settings: Settings,
    checkpoints: Path | None,
    variant: bb.Variant | None,
) -> Training:
    # A noisy copy keeps its original's group, so the two never face each other across a fold.
    cycles = np.tile(split.train, 1 if settings.train_noise is None else 2)
    signals = _varying(take(rig.signals, cycles))
    if settings.train_noise is not None:
        random = np.random.default_rng([settings.seed, 2])
        for name, values in signals.items():
            copies = values[len(split.train) :]
            copies[:] = with_noise({name: copies}, settings.train_noise, random)[name]
    training = Training(
        signals=signals,
        codes=codes[cycles],
        groups=split.groups[cycles],
        classes=classes,
        sensors_chosen=settings.sensors_chosen,
        seed=settings.seed,
        optimizer=str(settings.optimizer),
        budget=settings.budget,
        jobs=settings.jobs,
        checkpoints=checkpoints,
        progress=settings.progress,
        variant=variant,
    )
    if rig.windows:
        training.rate = rig.windows.rate
        training.recordings = np.unique(rig.windows.recordings[cycles], return_inverse=True)[1]
        combinations = rig.combinations(rig.conditions(component))
        training.conditions = np.unique(combinations[cycles], return_inverse=True)[1]
    return training


def _varying(signals: Signals) -> Signals:
    varying = {name: values for name, values in signals.items() if np.ptp(values, axis=0).any()}
    if not varying:
        raise bb.InputError(f"all training cycles are the same in {', '.join(signals)}")
    return varying
