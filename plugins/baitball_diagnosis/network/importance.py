"""Ranking sensors by a random forest's out-of-bag permutation importance."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier

import baitball as bb
from baitball_diagnosis.signals.features import window_means

_WINDOWS = 60


def sensor_importances(
    signals: Mapping[str, bb.Floats], y: Any, trees: int = 100, seed: int = 0
) -> dict[str, float]:
    """By how much a tree's out-of-bag error rises when a sensor's cycles are shuffled (22).

    The forest sees each sensor's means over up to 60 windows. The most important comes first.
    """
    parts = [window_means(np.asarray(values, np.float64), _WINDOWS) for values in signals.values()]
    owners = np.repeat(np.arange(len(parts)), [part.shape[1] for part in parts])
    X = np.hstack(parts)
    # Trees work in single precision, with a fixed tolerance for equal values.
    X = ((X - X.mean(axis=0)) / np.where(np.ptp(X, axis=0), X.std(axis=0), 1)).astype(np.float32)
    codes = np.unique(y, return_inverse=True)[1]
    forest = RandomForestClassifier(trees, random_state=seed % 2**32).fit(X, codes)
    random = np.random.default_rng(seed)
    rises = np.zeros(len(parts))
    for tree, bag in zip(forest.estimators_, forest.estimators_samples_):
        rows, truth = np.delete(X, bag, axis=0), np.delete(codes, bag)
        if not len(rows):
            continue
        errors = np.sum(tree.predict(rows, check_input=False) != truth)
        for sensor in np.unique(owners[tree.tree_.feature[tree.tree_.feature >= 0]]):
            shuffled = rows.copy()
            shuffled[:, owners == sensor] = random.permutation(rows[:, owners == sensor])
            wrong = np.sum(tree.predict(shuffled, check_input=False) != truth)
            rises[sensor] += (wrong - errors) / len(rows) / trees
    return dict(sorted(zip(signals, rises.tolist()), key=lambda pair: -pair[1]))
