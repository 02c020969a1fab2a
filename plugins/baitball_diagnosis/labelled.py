"""Checking the arrays that users give to the objectives."""

from typing import Any

import numpy as np
from sklearn.utils import check_X_y
from sklearn.utils.multiclass import check_classification_targets

import baitball as bb


def checked_rows(X: Any, y: Any) -> tuple[bb.Floats, bb.Integers]:
    """The rows as floats, and their classes numbered from 0."""
    if X is None or y is None:
        raise bb.InputError("give both X and y, or neither")
    try:
        X, y = check_X_y(X, y, dtype=np.float64)
        check_classification_targets(y)
    except ValueError as error:
        raise bb.InputError(str(error)) from None
    classes, codes = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise bb.InputError("y needs at least two classes")
    return X, codes
