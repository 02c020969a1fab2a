"""Rows to learn from and rows to predict, with a model that sees some of the columns."""

from typing import Any

import numpy as np
from sklearn import model_selection
from sklearn.base import clone, is_regressor
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import StandardScaler

import baitball as bb
from baitball_objectives.features.neighbours import majority, nearest

Rows = tuple[bb.Integers, bb.Integers]


def split(y: Any, groups: Any, classes: bool, test: float, folds: int, seed: int) -> list[Rows]:
    """The folds of the search, and last all of their rows against the held-out ones."""
    if groups is None:
        outer = "StratifiedShuffleSplit" if classes else "ShuffleSplit"
        inner = "StratifiedKFold" if classes else "KFold"
    else:
        outer, inner = "GroupShuffleSplit", "StratifiedGroupKFold" if classes else "GroupKFold"
    holder = getattr(model_selection, outer)(1, test_size=test, random_state=seed)
    seen, unseen = next(holder.split(y, y, groups))
    folder = getattr(model_selection, inner)(folds, shuffle=True, random_state=seed)
    parts = folder.split(seen, y[seen], None if groups is None else groups[seen])
    return [*((seen[learn], seen[asked]) for learn, asked in parts if len(asked)), (seen, unseen)]


def is_plain_neighbours(estimator: Any) -> bool:
    return (
        type(estimator) in (KNeighborsClassifier, KNeighborsRegressor)
        and (estimator.weights, estimator.metric_params) == ("uniform", None)
        and (estimator.metric == "euclidean" or (estimator.metric, estimator.p) == ("minkowski", 2))
    )


class Fold:
    """Scaling is learnt, like the model, from the first rows alone."""

    def __init__(self, estimator: Any, X: Any, y: Any, rows: Rows, scale: bool) -> None:
        self.estimator = estimator
        self.known, self.asked = (X.take(part, axis=0) for part in rows)
        self.targets, self.truth = (y[part] for part in rows)
        if scale:
            scaler = StandardScaler().set_output(transform="default").fit(self.known)
            self.known, self.asked = scaler.transform(self.known), scaler.transform(self.asked)

    def predict(self, kept: bb.Integers) -> Any:
        model = clone(self.estimator).fit(self.known.take(kept, axis=1), self.targets)
        return np.ravel(model.predict(self.asked.take(kept, axis=1)))


class NeighboursFold(Fold):
    def __init__(self, estimator: Any, X: Any, y: Any, rows: Rows, scale: bool) -> None:
        super().__init__(estimator, X, y, rows, scale)
        self.known, self.asked = np.asfortranarray(self.known), np.ascontiguousarray(self.asked)
        self.k = bb.toolkit.whole_number("n_neighbors", estimator.n_neighbors, 1, len(self.known))
        self.averages = is_regressor(estimator)
        if not self.averages:
            self.classes, self.codes = np.unique(self.targets, return_inverse=True)

    def predict(self, kept: bb.Integers) -> Any:
        rows = nearest(self.known.T, self.asked, kept, self.k)
        if self.averages:
            return self.targets[rows].mean(axis=1)
        return self.classes[majority(self.codes[rows])]
