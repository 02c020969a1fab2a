"""The objective `diagnosis/kelm`."""

from typing import Any

import baitball as bb
from baitball_diagnosis.data.splits import fold_numbers
from baitball_diagnosis.kelm.validation import SharedFeatures, Validation
from baitball_diagnosis.labelled import checked_rows
from baitball_diagnosis.scaling import spread

MOST_ROWS = 10_000
MOST_C = 1e6
_DATASETS = ("wine", "iris", "breast_cancer", "digits")


def build(
    X: Any = None,
    y: Any = None,
    groups: Any = None,
    dataset: str = "wine",
    folds: int = 5,
    seed: int = 0,
) -> bb.Objective:
    """The cross-validated loss of a KELM over (C, gamma).

    The loss is the error rate plus a tenth of the outputs' mean squared error. `X` is used as it
    is, so scale it first. Rows of one group stay in one fold, and `seed` fixes the folds. Without
    `X` and `y`, a standardised `dataset` of scikit-learn stands in.
    """
    if X is None and y is None:
        X, y = _embedded(dataset)
    X, codes = checked_rows(X, y)
    if len(X) > MOST_ROWS:
        raise bb.InputError(f"diagnosis/kelm takes at most {MOST_ROWS:,} rows, not {len(X):,}")
    numbers = fold_numbers(codes, groups, folds, bb.toolkit.whole_number("seed", seed, 0))
    return search_problem(SharedFeatures(X, codes, numbers), spread(X))


def search_problem(validation: Validation, scale: float, most_C: float = MOST_C) -> bb.Objective:
    """The range of gamma follows the `scale` of the features."""
    space = {
        "C": bb.Real(1e-2, most_C, log=True),
        "gamma": bb.Real(scale / 50, scale * 20, log=True),
    }
    return bb.Objective(validation, space, name="diagnosis/kelm", budget=200, runs=10)


def _embedded(name: str) -> tuple[bb.Floats, bb.Integers]:
    from sklearn import datasets, preprocessing

    if name not in _DATASETS:
        raise bb.toolkit.unknown("dataset", name, _DATASETS)
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    return preprocessing.scale(X), y
