"""Views of vibration, each weighted by how well it holds on conditions that it did not learn."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

import baitball as bb
from baitball_diagnosis.kelm import views
from baitball_diagnosis.kelm.algebra import class_means
from baitball_diagnosis.kelm.columns import Columns
from baitball_diagnosis.scaling import spread, whitening
from baitball_diagnosis.signals.vibration import LOG_POWERS

_LEAST_SCATTER = 0.1  # Of the variance that the view expects within a class.
_SHARED = 0.15  # How far to trust the held-out rows on which errors the views have in common.


@dataclass
class Weighted:
    """The views and their weights.

    `mixing` turns the joined views into features with a spread of one. `fold_features` has, for
    each fold, the features of all rows from views that were learnt without it.
    """

    views: dict[str, views.View]
    weights: dict[str, float]
    mixing: bb.Floats
    fold_features: list[bb.Floats]


def weighted_views(
    columns: Mapping[str, Columns],
    codes: bb.Integers,
    sample: bb.Integers,
    folds: bb.Integers,
    shift: float = 0.0,
) -> Weighted:
    """A view's weight is the inverse of its held-out rows' scatter about their classes.

    The mixing damps the errors that several views make together, which would count several times.
    `folds` are those of the rows in `sample`, and `shift` is as for `views.steady`.
    """
    learnt, weights, coordinates, labels = {}, {}, [], codes[sample]
    for name, (rows, sensors) in columns.items():
        gains, kept = sensors if name in LOG_POWERS else None, rows[sample]
        learnt[name] = views.steady(rows, codes, gains, shift)
        whole, per_fold = learnt[name](kept), []
        for seen in (folds != fold for fold in range(folds.max() + 1)):
            own = views.steady(kept[seen], labels[seen], gains, shift)(kept)
            per_fold.append(own @ _rotation(own[seen], whole[seen], labels[seen]))
        errors = _errors(per_fold, labels, folds)
        weights[name] = 1 / max(float(np.mean(errors**2)) if errors.size else 1, _LEAST_SCATTER)
        coordinates.append([each * weights[name] ** 0.5 for each in per_fold])
        learnt[name].axes *= weights[name] ** 0.5
    joined = [np.hstack(parts) for parts in zip(*coordinates)]
    errors = _errors(joined, labels, folds)
    mixing = whitening(_SHARED * errors.T @ errors / max(1, len(errors)), 1 - _SHARED)
    features = views.joined([view(columns[name].rows) for name, view in learnt.items()])
    mixed = [each @ mixing for each in joined]
    return Weighted(
        dict(learnt),
        {name: weight / sum(weights.values()) for name, weight in weights.items()},
        mixing / spread(features @ mixing),
        [each / spread(each[folds != fold]) for fold, each in enumerate(mixed)],
    )


def _rotation(own: bb.Floats, other: bb.Floats, codes: bb.Integers) -> bb.Floats:
    """Turns a view's axes so that its classes lie as in another: each fit has axes of its own."""
    means = class_means(own - own.mean(axis=0), codes)
    left, _, right = np.linalg.svd(means.T @ class_means(other, codes), full_matrices=False)
    return np.asarray(left @ right)


def _errors(per_fold: list[bb.Floats], codes: bb.Integers, folds: bb.Integers) -> bb.Floats:
    """From held-out rows to their classes. Those of a class that the other folds lack have none."""
    errors = []
    for fold, coordinates in enumerate(per_fold):
        seen = folds != fold
        judged = ~seen & np.isin(codes, codes[seen])
        means = class_means(coordinates[seen], codes[seen])
        errors.append(coordinates[judged] - means[codes[judged]])
    return np.vstack(errors)
