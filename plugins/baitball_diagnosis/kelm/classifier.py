"""`KELMClassifier`."""

import numbers
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import gen_batches
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

import baitball as bb
from baitball_diagnosis.kelm import algebra

MOST_ROWS = 20_000
_BATCH = 512
_SHARPNESS = 8.0


class KELMClassifier(ClassifierMixin, BaseEstimator):
    """The kernel extreme learning machine: kernel ridge regression on one-hot labels.

    Parameters
    ----------
    C
        The inverse of the ridge penalty.
    gamma
        The width of the kernel ``exp(-|a - b|^2 / gamma^2)``. What scikit-learn calls gamma is
        ``1 / gamma^2``. The defaults are those of the untuned KELM in the EWT paper.
    """

    def __init__(self, C: float = 2.0, gamma: float = 4.0) -> None:
        self.C, self.gamma = C, gamma

    def fit(self, X: Any, y: Any) -> "KELMClassifier":
        for name, value in self.get_params().items():
            if not isinstance(value, numbers.Real) or not 0 < float(value) < np.inf:
                raise bb.InputError(f"{name} must be a positive number, not {value!r}")
        X, y = validate_data(self, X, y, dtype=np.float64, order="C", copy=True)
        check_classification_targets(y)
        if len(X) > MOST_ROWS:
            raise bb.InputError(f"a KELM takes at most {MOST_ROWS:,} rows, not {len(X):,}")
        self.classes_, codes = np.unique(y, return_inverse=True)
        distances = algebra.squared_distances(X, X)
        factor = algebra.factorise(algebra.system(distances, self.C, self.gamma, distances), self.C)
        self.centres_, self.weights_ = X, algebra.solve(factor, algebra.one_hot(codes))
        return self

    def decision_function(self, X: Any) -> bb.Floats:
        """An output per class; for two classes, the second less the first."""
        scores = self._outputs(X)[0]
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> Any:
        codes = self._outputs(X)[1].argmax(axis=1)
        return self.classes_[codes]

    def shares(self, X: Any) -> bb.Floats:
        """For classes numbered from 0, the outputs as shares of one. They are not calibrated."""
        scaled = self._outputs(X)[1]
        total = np.abs(scaled).sum(axis=1, keepdims=True) + np.finfo(float).tiny
        shares = np.zeros((len(scaled), self.classes_.max() + 1))
        shares[:, self.classes_] = softmax(_SHARPNESS * scaled / total, axis=1)
        return shares

    def _outputs(self, X: Any) -> tuple[bb.Floats, bb.Floats]:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        batches = (
            algebra.squared_distances(X[r], self.centres_) for r in gen_batches(len(X), _BATCH)
        )
        scores, scaled = zip(*(algebra.outputs(d, self.gamma, self.weights_) for d in batches))
        return np.vstack(scores), np.vstack(scaled)
