"""The kernel exp(-|a - b|^2 / gamma^2), and solving with it."""

import ctypes

import numpy as np
from numba.extending import get_cython_function_address
from scipy import linalg
from scipy.linalg import lapack

import baitball as bb
from baitball import simd

# Below e^-40 an entry is lost in rounding, and would slow the factorisation with subnormals.
_NEGLIGIBLE = -40.0

# SciPy's own wrapper holds the GIL, which would keep folds from sharing the cores.
_INTEGER, _MATRIX = ctypes.POINTER(ctypes.c_int), np.ctypeslib.ndpointer(np.float64, 2, flags="C")
_dpotrf = ctypes.CFUNCTYPE(None, ctypes.c_char_p, _INTEGER, _MATRIX, _INTEGER, _INTEGER)(
    get_cython_function_address("scipy.linalg.cython_lapack", "dpotrf")
)


def squared_distances(a: bb.Floats, b: bb.Floats) -> bb.Floats:
    centre = b.mean(axis=0)  # A large offset would cost digits.
    a, b = a - centre, b - centre
    distances = a @ (-2 * b.T)
    distances += (a * a).sum(axis=1)[:, None]
    distances += (b * b).sum(axis=1)
    return np.maximum(distances, 0, out=distances)


def one_hot(codes: bb.Integers) -> bb.Floats:
    return np.eye(codes.max() + 1)[codes]


def class_means(rows: bb.Floats, codes: bb.Integers) -> bb.Floats:
    """A row per code. That of a code without rows is zero."""
    return np.asarray(one_hot(codes).T @ rows / np.bincount(codes).clip(1)[:, None])


def leading_axes(centred: bb.Floats, count: int) -> bb.Floats:
    width = centred.shape[1]
    leading = [max(0, width - count), width - 1]
    return np.asarray(linalg.eigh(centred.T @ centred, subset_by_index=leading)[1])


def system(distances: bb.Floats, C: float, gamma: float, out: bb.Floats) -> bb.Floats:
    """I/C + K, of which only the lower triangle is set. The C-ordered `out` may be `distances`."""
    _fill_triangle(distances, -1 / gamma**2, 1 / C, out)
    return out.T


def factorise(system: bb.Floats, C: float) -> bb.Floats:
    """The lower Cholesky factor, in the system's place."""
    size, failed = ctypes.c_int(len(system)), ctypes.c_int()
    _dpotrf(b"L", size, system.T, size, failed)
    if failed:
        raise np.linalg.LinAlgError(f"the kernel matrix is singular at C={C:g}: lower C")
    return system


def solve(factor: bb.Floats, targets: bb.Floats) -> bb.Floats:
    return np.ascontiguousarray(lapack.dpotrs(factor, targets, lower=True)[0])


def outputs(distances: bb.Floats, gamma: float, weights: bb.Floats) -> tuple[bb.Floats, bb.Floats]:
    """The outputs for rows at these distances from the training rows, and the same rescaled.

    The second scale is set by the nearest row, so their order holds where the first underflow.
    """
    nearest = distances.min(axis=1, keepdims=True)
    scaled = _relative_kernel(distances, nearest, -1 / gamma**2) @ weights
    return scaled * np.exp(-nearest / gamma**2), scaled


@bb.inlined
def _exp(exponent: simd.Lanes) -> simd.Lanes:
    return simd.where(exponent > _NEGLIGIBLE, simd.exp(simd.maximum(_NEGLIGIBLE, exponent)), 0.0)


@bb.compiled(cache=True)
def _fill_triangle(distances: bb.Floats, scale: float, ridge: float, out: bb.Floats) -> None:
    for i in range(len(distances)):
        source, target = distances[i, i:], out[i, i:]
        for j in simd.spans(len(source)):
            target[j] = _exp(scale * source[j])
        out[i, i] = 1.0 + ridge


@bb.compiled(cache=True)
def _relative_kernel(distances: bb.Floats, nearest: bb.Floats, scale: float) -> bb.Floats:
    kernel = np.empty(distances.shape)
    for i in range(len(distances)):
        source, target = distances[i], kernel[i]
        for j in simd.spans(len(source)):
            target[j] = _exp(scale * (source[j] - nearest[i, 0]))
    return kernel
