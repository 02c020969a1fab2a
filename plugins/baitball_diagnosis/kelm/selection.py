"""Sequential forward selection of features for a KELM."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

import baitball as bb
from baitball_diagnosis.data.splits import fold_numbers, thinned
from baitball_diagnosis.kelm.validation import SharedFeatures
from baitball_diagnosis.scaling import spread


def select_forward(
    candidates: Sequence[Any],
    score: Callable[[list[Any]], tuple[float, float]],
    most: int,
    fewest: int = 1,
) -> tuple[list[Any], list[float]]:
    """Add the candidate with the least (error, loss) until the error stops falling."""
    chosen: list[Any] = []
    errors: list[float] = []
    while len(chosen) < min(most, len(candidates)):
        if len(chosen) >= fewest and errors[-1] == 0:
            break
        trials = {one: score([*chosen, one]) for one in candidates if one not in chosen}
        best = min(trials, key=trials.__getitem__)
        if len(chosen) >= fewest and trials[best][0] >= errors[-1]:
            break
        chosen.append(best)
        errors.append(trials[best][0])
    return chosen, errors


class ForwardSelector(SelectorMixin, BaseEstimator):
    """Adds the feature that most raises a KELM's cross-validated accuracy, until none does.

    Parameters
    ----------
    C, gamma
        Those of the KELM that judges.
    relative
        Measure gamma in units of the spread of the columns on trial.
    block
        So many neighbouring columns make one feature, and are taken together.
    fewest_features
        Go on until so many are chosen, even where the accuracy does not rise.
    most_features, most_rows
        Bound the time. Beyond `most_rows`, an evenly spread sample of each class is used.

    Attributes
    ----------
    selected_, accuracies_
        The features in the order of their choice, and the accuracy once each was added.
    """

    def __init__(
        self,
        C: float = 2.0,
        gamma: float = 4.0,
        *,
        relative: bool = False,
        block: int = 1,
        folds: int = 5,
        fewest_features: int = 1,
        most_features: int = 16,
        most_rows: int = 700,
        random_state: int = 0,
    ) -> None:
        self.C, self.gamma, self.folds, self.random_state = C, gamma, folds, random_state
        self.relative, self.block, self.fewest_features = relative, block, fewest_features
        self.most_features, self.most_rows = most_features, most_rows

    def fit(self, X: Any, y: Any, groups: Any = None) -> "ForwardSelector":
        X, y = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=2)
        check_classification_targets(y)
        codes = np.unique(y, return_inverse=True)[1]
        rows = thinned(codes, self.most_rows)
        groups = None if groups is None else np.asarray(groups)[rows]
        X, codes = X[rows], codes[rows]
        folds = fold_numbers(codes, groups, self.folds, self.random_state)

        if X.shape[1] % bb.toolkit.whole_number("block", self.block):
            raise bb.InputError(f"{X.shape[1]} columns do not divide into blocks of {self.block}")
        blocks = X.reshape(len(X), -1, self.block)

        def score(features: list[int]) -> tuple[float, float]:
            columns = blocks[:, features].reshape(len(X), -1)
            gamma = self.gamma * (spread(columns) if self.relative else 1)
            return SharedFeatures(columns, codes, folds).scores(self.C, gamma)

        varying = np.flatnonzero(np.ptp(blocks, axis=0).any(axis=1)).tolist() or [0]
        most = bb.toolkit.whole_number("most_features", self.most_features)
        fewest = bb.toolkit.whole_number("fewest_features", self.fewest_features)
        selected, errors = select_forward(varying, score, most, fewest)
        self.selected_, self.accuracies_ = np.array(selected), 1 - np.array(errors)
        return self

    def _get_support_mask(self) -> Any:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_) // self.block, self.selected_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
