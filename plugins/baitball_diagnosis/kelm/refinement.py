"""A KELM's outputs for a few folds, factorised in single precision and refined in double.

Each fold's rows are eliminated once for all later folds, so five folds take 0.58 n³ operations
where five factorisations take 0.85.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.linalg import blas, lapack

import baitball as bb

# Beyond these, one inverse in double precision is faster.
_FEWEST_ROWS, _MOST_FOLDS, _ROWS_PER_CLASS = 600, 6, 100
_MOST_CONDITION, _MOST_REFINEMENTS = 1e5, 5
_TOLERANCE = 1e-9  # Of a target. Double precision itself errs by more where C is large.


def pays(targets: bb.Floats, folds: int) -> bool:
    rows, classes = targets.shape
    return rows >= max(_FEWEST_ROWS, _ROWS_PER_CLASS * classes) and folds <= _MOST_FOLDS


def refined_outputs(
    system: bb.Floats, C: float, targets: bb.Floats, sizes: Sequence[int]
) -> bb.Floats | None:
    """Each row's outputs without its fold, or None if the system is too ill-conditioned.

    `system` has I/C + K in its lower triangle, and its rows are in folds of these `sizes`.
    """
    if C * blas.dsymv(1.0, system, np.ones(len(system)), lower=True).max() > _MOST_CONDITION:
        return None
    single = np.empty(system.shape, np.float32)
    _round_triangle(system.T, single)
    stages = _stages(single.T, sizes)
    # Each fold has a block of columns, in which its own rows are no equations but the outputs.
    folds, classes = np.repeat(np.arange(len(sizes)), sizes), targets.shape[1]
    learnt = np.repeat(folds[:, None] != np.arange(len(sizes)), classes, axis=1)
    wanted, fitted = np.tile(targets, len(sizes)), np.zeros(learnt.shape)
    for _ in range(_MOST_REFINEMENTS):
        step = _solve(stages, ((wanted - fitted) * learnt).astype(np.float32), classes)
        if np.abs(step).max() * np.finfo(np.float32).eps < _TOLERANCE / 100:  # It rounds finely.
            fitted += blas.ssymm(1.0, single.T, step, lower=True)
        else:
            fitted += blas.dsymm(1.0, system, step, lower=True)
        if np.abs((wanted - fitted) * learnt).max() < _TOLERANCE:
            return np.asarray(fitted[~learnt].reshape(-1, classes))
    return None


def _stages(system: Any, sizes: Sequence[int]) -> list[tuple[Any, Any, Any]]:
    """Three Cholesky blocks for each fold but the last, once the earlier folds are eliminated.

    They are the factor of the later rows alone, that of the fold's own, and the two's coupling.
    """
    stages = []
    for size in sizes[:-1]:
        later = np.array(system[size:, size:], order="F")
        without = lapack.spotrf(later, lower=True, clean=False)[0]
        own = lapack.spotrf(system[:size, :size], lower=True, clean=False)[0]
        coupling = blas.strsm(1.0, own, system[size:, :size], side=1, lower=True, trans_a=1)
        system = blas.ssyrk(-1.0, coupling, 1.0, later, lower=True, overwrite_c=True)
        stages.append((without, own, coupling))
    return stages


def _solve(stages: list[tuple[Any, Any, Any]], sides: Any, classes: int) -> Any:
    """The weights for each fold's block of columns, with zeros in its own rows."""
    weights = np.zeros_like(sides)
    if stages:
        without, own, coupling = stages[0]
        size = len(own)
        weights[size:, :classes] = lapack.spotrs(without, sides[size:, :classes], lower=True)[0]
        halfway = blas.strsm(1.0, own, sides[:size, classes:], lower=True)
        later = _solve(stages[1:], sides[size:, classes:] - coupling @ halfway, classes)
        halfway -= coupling.T @ later
        weights[size:, classes:] = later
        weights[:size, classes:] = blas.strsm(1.0, own, halfway, lower=True, trans_a=1)
    return weights


@bb.compiled(cache=True)
def _round_triangle(system: bb.Floats, out: Any) -> None:
    for i in range(len(system)):
        source, target = system[i, i:], out[i, i:]
        for j in range(len(source)):
            target[j] = max(source[j], 1e-12)  # Smaller entries would breed slow subnormals.
