"""The objective `diagnosis/cnn-bilstm`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy.special import log_softmax
from sklearn.base import clone

import baitball as bb
from baitball_diagnosis.data.simulation import simulate_rig
from baitball_diagnosis.data.splits import fold_numbers
from baitball_diagnosis.labelled import checked_rows
from baitball_diagnosis.network import layers
from baitball_diagnosis.network.classifier import CNNBiLSTMClassifier
from baitball_diagnosis.network.fusion import as_matrix, split_sensors

SPACE = {
    "learning_rate": bb.Real(1e-3, 1e-1, log=True),
    "l2": bb.Real(1e-2, 3.0, log=True),
    "units": bb.Integer(16, 64, log=True),
}
BUDGET = 16
STEPS = 275
_PARTS = 4
_SMOOTHING = 0.1
_EMBEDDED_STEPS = 30
_DIVERGED = 100.0


def parts(codes: bb.Integers, groups: Any, seed: int) -> bb.Integers:
    """Each cycle's part. Part 0 validates the candidates."""
    return fold_numbers(codes, groups, _PARTS, seed)


class Candidates:
    """Trains a network per point, on inputs that are prepared once."""

    def __init__(
        self,
        template: CNNBiLSTMClassifier,
        sensors: Sequence[bb.Floats],
        codes: bb.Integers,
        groups: Any,
    ) -> None:
        self.template, self.classes = template, int(codes.max()) + 1
        held_out = parts(codes, groups, template.random_state) == 0
        training = [values[~held_out] for values in sensors]
        self.fusion = fusion = template.fusion(training)
        self.training = fusion(training), codes[~held_out]
        self.validation = fusion([values[held_out] for values in sensors]), codes[held_out]

    def __call__(self, point: Mapping[str, Any]) -> float:
        return self._loss(point)

    def untuned_loss(self) -> float:
        return self._loss({})

    def _loss(self, point: Mapping[str, Any]) -> float:
        trainer = self._trainer(point)
        trainer.advance(self.template.steps)
        error, entropy = self._validate(trainer)
        return min(_DIVERGED, error + _SMOOTHING * entropy)  # In this order, NaN loses.

    def curves(self, point: Mapping[str, Any], marks: int = 22) -> dict[str, list[float]]:
        """Cross-entropy on training and on validation cycles, as the training goes on."""
        trainer = self._trainer(point)
        steps = np.unique(np.linspace(1, self.template.steps, marks).astype(int)).tolist()
        losses = [(trainer.advance(step), self._validate(trainer)[1]) for step in steps]
        training, validation = map(list, zip(*losses))
        return {"step": steps, "training": training, "validation": validation}

    def _trainer(self, point: Mapping[str, Any]) -> layers.Trainer:
        settings = clone(self.template).set_params(**point)
        shape = settings.shape(self.fusion, self.classes)
        return layers.Trainer(shape, settings.recipe(), *self.training, settings.random_state)

    def _validate(self, trainer: layers.Trainer) -> tuple[float, float]:
        inputs, codes = self.validation
        with np.errstate(invalid="ignore"):
            logs = log_softmax(layers.outputs(trainer.settled(), inputs), axis=1)
        entropy = -logs[np.arange(len(codes)), codes].mean()
        return float(np.mean(logs.argmax(axis=1) != codes)), float(entropy)


def build(
    X: Any = None,
    y: Any = None,
    groups: Any = None,
    samples: Sequence[int] | None = None,
    steps: int | None = None,
    bidirectional: bool = True,
    layout: str = "channels",
    device: str | None = None,
    seed: int = 0,
) -> bb.Objective:
    """The loss on a quarter of the groups, over learning rate, L2 coefficient and units.

    The loss is the error rate plus a tenth of the cross-entropy. A candidate that diverges scores
    100. `X` is as for `CNNBiLSTMClassifier`; without `X` and `y`, a small simulated rig stands in.
    """
    usual_steps = STEPS
    if X is None and y is None:
        rig = simulate_rig(samples={"PS1": 48, "FS1": 12})
        X, y, groups = rig.signals, rig.states["pump"], rig.combinations()
        usual_steps = _EMBEDDED_STEPS
    X, samples = as_matrix(X, samples)
    X, codes = checked_rows(X, y)
    template = CNNBiLSTMClassifier(
        steps=bb.toolkit.whole_number("steps", usual_steps if steps is None else steps),
        bidirectional=bidirectional,
        layout=layout,
        device=device,
        random_state=bb.toolkit.whole_number("seed", seed, 0),
    )
    return search_problem(Candidates(template, split_sensors(X, samples), codes, groups))


def search_problem(candidates: Candidates) -> bb.Objective:
    return bb.Objective(candidates, SPACE, name="diagnosis/cnn-bilstm", budget=BUDGET, runs=3)
