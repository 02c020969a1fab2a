"""The methods of `Search` in compiled code. Each chooser gets types, and returns a function."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba.core import types
from numba.extending import overload_method

from baitball.jit import Pipeline
from baitball.native.calls import as_batch, call_address
from baitball.native.iterations import iterate_compiled
from baitball.native.random import (
    draw_one,
    draw_span,
    one_cauchy,
    one_levy,
    one_normal,
)
from baitball.native.search import (
    WRONG_WIDTH,
    Search,
    cauchy_array,
    integer_array,
    levy_array,
    normal_array,
    uniform_array,
)
from baitball.native.state import StateType
from baitball.simd import on_stack
from baitball.simd.indexing import span_type
from baitball.typing import Floats


def _method(name: str, **flags: bool) -> Callable[..., Any]:
    options = {"forceinline": True, "no_cfunc_wrapper": True, "pipeline_class": Pipeline} | flags
    return overload_method(StateType, name, strict=False, jit_options=options)


def _omitted(size: Any) -> bool:
    return size is None or isinstance(size, types.Omitted | types.NoneType)


_method("sample")(lambda self, count: Search.sample)
_method("evaluate_rows")(lambda self, points: Search.evaluate_rows)
_method("permutation")(lambda self, n: Search.permutation)


@_method("evaluate")
def _choose_evaluate(self: Any, points: Any) -> Callable[..., Any]:
    def contiguous(self: Search, points: Floats) -> Floats:
        if points.shape[1] != self.dim:
            raise ValueError(WRONG_WIDTH)
        scores = np.empty(len(points))
        call_address(self.evaluate_batch, (self, points, scores))
        return scores

    def single(self: Search, points: Floats) -> float:
        if len(points) != self.dim:
            raise ValueError(WRONG_WIDTH)
        score = on_stack(1)
        call_address(self.evaluate_batch, (self, as_batch(points), score))
        return score[0]

    def strided(self: Search, points: Floats) -> Floats:
        batch = np.ascontiguousarray(points)
        scores = self.evaluate(batch)
        points[:] = batch
        return scores

    if getattr(points, "dtype", None) != types.float64 or points.ndim not in (1, 2):
        raise TypeError("search.evaluate takes a float64 array of shape (n, d) or (d,)")
    if not points.mutable:
        return lambda self, points: self.evaluate(points.copy())
    if points.layout != "C":
        return strided
    return single if points.ndim == 1 else contiguous


@_method("iterations")
def _choose_iterations(self: Any, cost: Any = 1) -> Callable[..., Any]:
    return lambda self, cost=1: iterate_compiled(self, self.used, float(cost))


@_method("uniform", fastmath=False)  # A fused multiply-add would round otherwise than Python.
def _choose_uniform(self: Any, low: Any, high: Any, size: Any = None) -> Callable[..., Any]:
    def one_for_each(self: Search, low: Any, high: Any, size: Any = None) -> Any:
        width = high - low
        return low + width * self.random(width.shape)

    if _omitted(size) and (isinstance(low, types.Array) or isinstance(high, types.Array)):
        return one_for_each
    return lambda self, low, high, size=None: low + (high - low) * self.random(size)


@_method("normal")
def _choose_normal(self: Any, size: Any = None) -> Callable[..., Any]:
    return (lambda self, size=None: one_normal(self)) if _omitted(size) else normal_array


@_method("cauchy")
def _choose_cauchy(self: Any, size: Any = None) -> Callable[..., Any]:
    return (lambda self, size=None: one_cauchy(self)) if _omitted(size) else cauchy_array


@_method("levy")
def _choose_levy(self: Any, size: Any = None, beta: Any = 1.5) -> Callable[..., Any]:
    if _omitted(size):
        return lambda self, size=None, beta=1.5: one_levy(self, float(beta))
    return levy_array


@_method("integer")
def _choose_integer(self: Any, stop: Any, size: Any = None) -> Callable[..., Any]:
    if _omitted(size):
        return lambda self, stop, size=None: int(draw_one(self) * stop)
    return integer_array


@_method("random")
def _choose_random(self: Any, size: Any = None) -> Callable[..., Any]:
    if _omitted(size):
        return lambda self, size=None: draw_one(self)
    if size == span_type:
        return lambda self, size=None: draw_span(self, size)
    return uniform_array
