"""NumPy's routines where Numba lacks an argument, adds in another order or compiles slowly.

Each chooser gets the arguments' types, and returns the function to compile for them.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba.core import types

from baitball.jit.inference import offer
from baitball.jit.kernels import extreme, order, total
from baitball.jit.pipeline import Pipeline
from baitball.jit.rows import add_rows

__baitball_checks__ = False
_OPTIONS = {
    "no_cfunc_wrapper": True,
    "pipeline_class": Pipeline,
    "fastmath": False,
    "error_model": "numpy",
}


def offers(function: Any, method: str = "") -> Callable[[Any], None]:
    return lambda choose: offer(function, choose, _OPTIONS, method)


def absent(argument: Any) -> bool:
    return not isinstance(argument, types.Type) or isinstance(
        argument, types.NoneType | types.Omitted
    )


def _holds(a: Any, kinds: Any) -> bool:
    return isinstance(a, types.Array) and a.ndim in (1, 2) and a.dtype in kinds


def _lines(a: Any, axis: int) -> Any:
    """A matrix whose rows run along the axis."""
    if not -2 <= axis < 2:
        raise ValueError("the axis of a matrix is 0 or 1")
    return a if axis % 2 else a.T


def _reduction(function: Any, reduce: Any, kinds: Any, result: Any = None) -> None:
    """Offer `reduce(line, in_order, ddof)` over a whole array or along an axis."""

    def along(dtype: Any) -> Any:
        def each(a: Any, axis: Any = None, ddof: Any = 0, keepdims: Any = False) -> Any:
            lines = _lines(a, axis)
            in_order = len(lines) > 1 and abs(lines.strides[0]) < abs(lines.strides[1])
            reduced = np.empty(len(lines), dtype)
            for k in range(len(lines)):
                reduced[k] = reduce(lines[k], in_order, ddof)
            return reduced

        return each

    def choose(a: Any, axis: Any = None, ddof: Any = 0, keepdims: Any = False) -> Any:
        if isinstance(a, types.List) and absent(keepdims):
            if absent(axis) and absent(ddof):
                return lambda a, axis=None, ddof=0, keepdims=False: function(np.array(a))
            return lambda a, axis=None, ddof=0, keepdims=False: function(np.array(a), axis, ddof)
        if not _holds(a, kinds) or isinstance(ddof, types.DTypeSpec):
            return None
        if not absent(keepdims):
            if getattr(keepdims, "literal_value", None) is not True or absent(axis):
                return None
            return lambda a, axis=None, ddof=0, keepdims=False: np.expand_dims(
                function(a, axis, ddof), axis
            )
        if a.ndim == 1:
            return lambda a, axis=None, ddof=0, keepdims=False: reduce(a, False, ddof)
        if absent(axis):
            return lambda a, axis=None, ddof=0, keepdims=False: reduce(a.ravel(), False, ddof)
        if a.layout == "C" and a.dtype == types.float64 and function in (np.sum, np.mean):
            return _across_rows(reduce, function is np.mean)
        return along(result or a.dtype) if isinstance(axis, types.Integer) else None

    name = {"amin": "", "amax": "", "median": ""}.get(function.__name__, function.__name__)
    offer(function, choose, _OPTIONS, name)


def _across_rows(reduce: Any, averages: bool) -> Any:
    """The usual case of a sum or a mean, in vectors."""

    def each(a: Any, axis: Any = None, ddof: Any = 0, keepdims: Any = False) -> Any:
        height, width = a.shape
        totals = np.empty(len(_lines(a, axis)))
        if axis % 2 or width == 1:
            for k in range(len(totals)):
                totals[k] = reduce(a[k] if axis % 2 else a.ravel(), False, 0)
        else:
            add_rows(a, totals)
            if averages:
                totals /= height
        return totals

    return each


def _sum(line: Any, in_order: bool, ddof: int) -> Any:
    return total(line, in_order)


def _mean(line: Any, in_order: bool, ddof: int) -> Any:
    return total(line, in_order) / len(line)


def _variance(line: Any, in_order: bool, ddof: int) -> Any:
    deviations = line - total(line, in_order) / len(line)
    return total(deviations * deviations, in_order) / max(len(line) - ddof, 0)


def _deviation(line: Any, in_order: bool, ddof: int) -> Any:
    return np.sqrt(_variance(line, in_order, ddof))


def _median(line: Any, in_order: bool, ddof: int) -> Any:
    ranked, n = order(line), len(line)
    if n == 0 or np.isnan(line[ranked[-1]]):
        return np.nan
    return line[ranked[n // 2]] if n % 2 else (line[ranked[n // 2 - 1]] + line[ranked[n // 2]]) / 2


def _product(line: Any, in_order: bool, ddof: int) -> Any:
    result = 1.0
    for k in range(len(line)):
        result *= line[k]
    return result


_FLOATS = (types.float64,)
_NUMBERS = (types.float64, types.int64)
_FLAGS = (types.boolean,)
_reduction(np.sum, _sum, _FLOATS)
_reduction(np.prod, _product, _FLOATS)
_reduction(np.mean, _mean, _NUMBERS + _FLAGS, np.float64)
_reduction(np.var, _variance, _NUMBERS, np.float64)
_reduction(np.std, _deviation, _NUMBERS, np.float64)
_reduction(np.median, _median, _NUMBERS, np.float64)
_reduction(np.argmin, lambda line, _, __: extreme(line, False), _NUMBERS, np.int64)
_reduction(np.argmax, lambda line, _, __: extreme(line, True), _NUMBERS, np.int64)
_reduction(np.any, lambda line, _, __: len(line) > 0 and line[extreme(line, True)], _FLAGS)
_reduction(np.all, lambda line, _, __: len(line) == 0 or line[extreme(line, False)], _FLAGS)
_reduction(np.ptp, lambda line, _, __: line.max() - line.min(), _NUMBERS)
for _function in (np.min, np.amin):
    _reduction(_function, lambda line, _, __: line[extreme(line, False)], _NUMBERS)
for _function in (np.max, np.amax):
    _reduction(_function, lambda line, _, __: line[extreme(line, True)], _NUMBERS)


@offers(np.linalg.norm)
def _norm(x: Any, ord: Any = None, axis: Any = None) -> Any:
    if not _holds(x, _FLOATS):
        return None
    if absent(ord):
        return lambda x, ord=None, axis=None: np.sqrt(np.sum(x * x, axis))
    if x.ndim == 2 and absent(axis):
        return None

    def of_order(x: Any, ord: Any = None, axis: Any = None) -> Any:
        sizes = np.abs(x)
        if ord == np.inf:
            return np.max(sizes, axis)
        if ord == -np.inf:
            return np.min(sizes, axis)
        if ord == 0:
            return np.sum(np.sign(sizes), axis)
        return np.sum(sizes**ord, axis) ** (1 / ord)

    return of_order


def _rearrangement(function: Any, arrange: Any, method: str, result: Any = None) -> None:
    """Offer `arrange(line)` along an axis."""

    def choose(a: Any, axis: Any = -1, kind: Any = None, stable: Any = None) -> Any:
        if isinstance(a, types.List) and a.dtype == types.float64:
            return lambda a, axis=-1, kind=None, stable=None: arrange(np.array(a))
        if not _holds(a, _FLOATS):  # As floats, large integers would tie.
            return None
        if a.ndim == 1:
            return lambda a, axis=-1, kind=None, stable=None: arrange(a)
        if axis == types.none:
            return lambda a, axis=-1, kind=None, stable=None: arrange(a.ravel())
        dtype = result or a.dtype

        def each(a: Any, axis: Any = -1, kind: Any = None, stable: Any = None) -> Any:
            arranged = np.empty(a.shape, dtype)
            lines, targets = _lines(a, axis), _lines(arranged, axis)
            for k in range(len(lines)):
                line = arrange(lines[k])
                for j in range(len(line)):
                    targets[k, j] = line[j]
            return arranged

        return each

    offer(function, choose, _OPTIONS, method)


def _sorted(line: Any) -> Any:
    ranked, result = order(line), np.empty(len(line))
    for k in range(len(line)):
        result[k] = line[ranked[k]]
    return result


_rearrangement(np.argsort, order, "argsort", np.int64)
_rearrangement(np.sort, _sorted, "")


@offers(np.clip, "clip")
def _clip(a: Any, a_min: Any = None, a_max: Any = None) -> Any:
    if absent(a_min):
        return lambda a, a_min=None, a_max=None: np.minimum(a, a_max)
    if absent(a_max):
        return lambda a, a_min=None, a_max=None: np.maximum(a, a_min)
    return lambda a, a_min=None, a_max=None: np.minimum(np.maximum(a, a_min), a_max)
