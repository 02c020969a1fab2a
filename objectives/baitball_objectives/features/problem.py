"""`FeatureSelection`, and the suite on scikit-learn's data sets."""

import functools
import numbers
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn import datasets
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.utils import check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import type_of_target

import baitball as bb
from baitball_objectives.features.folds import Fold, NeighboursFold, is_plain_neighbours, split
from baitball_objectives.features.transfer import RADIUS, TRANSFERS, Mask, mask_of

_MOST_REMEMBERED = 2**20


class HeldOut(NamedTuple):
    """The accuracy, or a regressor's R², on the held-out rows; and the features that gave it."""

    score: float
    features: list[Any]


class FeatureSelection(bb.Objective):
    """``(1 - share) * error + share * kept / features``, with a variable in [-6, 6] per feature.

    The error is the cross-validated error rate, or 1 - R² for a regressor.

    Parameters
    ----------
    X, y, groups
        Arrays or pandas objects. The rows of a group are never split.
    estimator
        A classifier or regressor of scikit-learn. By default 5 nearest neighbours, which
        classify unless `y` has fractions.
    transfer
        "step" keeps the features whose variable is positive. "s1" to "s4" and "v1" to "v4" keep
        each with the chance that the S- or V-shaped function gives.
    test, folds, seed
        The share of rows that only `held_out` sees, and the folds of the rest. `seed` fixes both,
        the transfer's draws, and any `random_state` that the estimator leaves open.
    scale
        Whether to standardise. Without it, an estimator gets a DataFrame's columns as they are.
    """

    feature_names: list[Any]
    metric: str
    _final: Fold
    _loss: "_Loss"

    def __init__(
        self,
        X: Any,
        y: Any,
        estimator: Any = None,
        *,
        groups: Any = None,
        transfer: str = "step",
        share: float = 0.01,
        test: float = 0.3,
        folds: int = 5,
        seed: int = 0,
        scale: bool = True,
        name: str = "features",
    ) -> None:
        if str(transfer).lower() not in TRANSFERS:
            raise bb.toolkit.unknown("transfer", transfer, TRANSFERS)
        if not (isinstance(share, numbers.Real) and 0 <= share < 1):
            raise bb.InputError(f"share must be at least 0 and below 1, not {share!r}")
        if not (isinstance(test, numbers.Real) and 0 < test < 1):
            raise bb.InputError(f"test must lie between 0 and 1, not {test!r}")
        seed = bb.toolkit.whole_number("seed", seed, 0, 2**32 - 1)
        try:
            *searched, self._final = _folds(X, y, estimator, groups, test, folds, seed, scale)
        except (ValueError, TypeError) as error:
            raise bb.InputError(f"cannot select features: {error}") from None
        self.feature_names = list(getattr(X, "columns", range(self._final.known.shape[1])))
        self.metric = "r2" if is_regressor(self._final.estimator) else "accuracy"
        self._loss = _Loss(searched, self.metric, transfer.lower(), share, seed)
        bounds = [(-RADIUS, RADIUS)] * len(self.feature_names)
        super().__init__(self._loss, bounds, name=name, budget=3000, runs=30)

    def mask(self, x: Any) -> Mask:
        """Which features the point keeps."""
        point = np.asarray(x, float)
        if point.shape != (self.dim,):
            raise bb.InputError(f"{self.name} takes shape ({self.dim},), not {point.shape}")
        return mask_of(point, self._loss.transfer, self._loss.seed)

    def held_out(self, x: Any = None) -> HeldOut:
        """Fit the features of `x`, or all, to the searched rows, and score the held-out ones."""
        kept = np.arange(self.dim) if x is None else np.flatnonzero(self.mask(x))
        error = _error([self._final], self.metric, kept)
        return HeldOut(1 - error, [self.feature_names[j] for j in kept])


class _Loss:
    """Error and size of a point's subset. It holds none of the held-out rows."""

    def __init__(
        self, folds: list[Fold], metric: str, transfer: str, share: float, seed: int
    ) -> None:
        self._arguments = folds, metric, transfer, share, seed
        self.folds, self.metric, self.transfer, self.share, self.seed = self._arguments
        self._remembered = functools.lru_cache(_MOST_REMEMBERED)(self._of_bits)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments

    def __call__(self, x: bb.Floats) -> float:
        mask = mask_of(x, self.transfer, self.seed)
        return self._remembered(np.packbits(mask).tobytes(), len(mask))

    def _of_bits(self, bits: bytes, dim: int) -> float:
        kept = np.flatnonzero(np.unpackbits(np.frombuffer(bits, np.uint8)))
        error = _error(self.folds, self.metric, kept)
        return (1 - self.share) * error + self.share * len(kept) / dim


def _error(folds: Sequence[Fold], metric: str, kept: bb.Integers) -> float:
    truth = np.concatenate([fold.truth for fold in folds])
    predicted = np.concatenate([fold.predict(kept) for fold in folds])
    if metric == "r2":
        return float(np.mean((predicted - truth) ** 2) / truth.var())
    return float(np.count_nonzero(predicted != truth) / len(truth))


def _folds(
    X: Any, y: Any, estimator: Any, groups: Any, test: float, count: int, seed: int, scale: bool
) -> list[Fold]:
    check_consistent_length(X, y, groups)
    y = check_array(column_or_1d(y), dtype=None, ensure_2d=False, input_name="y")
    if estimator is None:
        has_fractions = type_of_target(y.tolist()) == "continuous"
        estimator = KNeighborsRegressor() if has_fractions else KNeighborsClassifier()
    estimator = _seeded(clone(estimator), seed)
    classifies = is_classifier(estimator)
    if not classifies and not is_regressor(estimator):
        raise ValueError(f"{estimator!r} is neither a classifier nor a regressor")
    y = np.array(y.tolist(), None if classifies else float)
    sizes = np.unique(y, return_counts=True)[1]
    if len(sizes) < 2:
        raise ValueError("y has only one value")
    if classifies and sizes.min() < 2:
        raise ValueError("a class of y has only one row. If y is a quantity, give a regressor")
    is_fast = is_plain_neighbours(estimator)
    if scale or is_fast or not hasattr(X, "iloc"):
        X = check_array(X, dtype=np.float64, ensure_all_finite=is_fast or "allow-nan")
    groups = None if groups is None else column_or_1d(groups)
    parts = split(y, groups, classifies, test, bb.toolkit.whole_number("folds", count, 2), seed)
    return [(NeighboursFold if is_fast else Fold)(estimator, X, y, rows, scale) for rows in parts]


def _seeded(estimator: Any, seed: int) -> Any:
    unset = [name for name, value in estimator.get_params().items() if value is None]
    return estimator.set_params(**{name: seed for name in unset if name.endswith("random_state")})


def bundled(
    name: str,
    /,
    estimator: Any = None,
    transfer: str = "step",
    share: float = 0.01,
    test: float = 0.3,
    folds: int = 5,
    seed: int = 0,
) -> FeatureSelection:
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True)
    if estimator is None and name == "diabetes":
        estimator = KNeighborsRegressor()
    settings: dict[str, Any] = {"share": share, "test": test, "folds": folds, "seed": seed}
    return FeatureSelection(X, y, estimator, transfer=transfer, name=f"features/{name}", **settings)
