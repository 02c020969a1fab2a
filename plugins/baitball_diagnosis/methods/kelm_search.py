"""The step that the KELM methods share: the search for (C, gamma), and its picture."""

from collections.abc import Callable
from typing import Any

import numpy as np

import baitball as bb
from baitball_diagnosis.kelm.classifier import KELMClassifier
from baitball_diagnosis.kelm.objective import search_problem
from baitball_diagnosis.kelm.validation import Validation
from baitball_diagnosis.methods.common import Point, Training
from baitball_diagnosis.report import figures

MOST_VALIDATED = 2000  # Cycles. The final fit uses them all.
FOLDS = 5
_BUDGET = 60
_GRID = 7


def tuned_kelm(
    training: Training, features: bb.Floats, validation: Validation, scale: float, untuned: Point
) -> tuple[KELMClassifier, dict[str, Any], Callable[[], figures.Figures]]:
    objective = search_problem(validation, scale)
    point, details = training.search(objective, untuned, _BUDGET)

    def draw() -> figures.Figures:
        steps = np.linspace(-1, 1, _GRID)
        points = objective.space.decode(np.array([(c, gamma) for c in steps for gamma in steps]))
        grid = np.array([(p["C"], p["gamma"], validation(p)) for p in points])
        C, gamma, loss = grid.T.reshape(3, _GRID, _GRID)
        return figures.landscape(C, gamma, loss, point)

    return KELMClassifier(**point).fit(features, training.codes), details, draw
