"""`search.evaluate` in compiled code, which reaches the engine by address."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numba.core import types
from numba.extending import overload_method

from baitball.jit import Pipeline
from baitball.native.calls import address_of, as_batch, call_address
from baitball.native.state import State, StateType, state_type
from baitball.simd import on_stack
from baitball.typing import Floats

WRONG_WIDTH = "search.evaluate takes points with one column per variable"
_BATCH = types.float64[:, ::1]
_OPTIONS = {"forceinline": True, "no_cfunc_wrapper": True, "pipeline_class": Pipeline}


@functools.cache
def engine_address(function: Any) -> int:
    return address_of(function, (state_type, _BATCH, types.float64[::1]))


@overload_method(StateType, "evaluate", strict=False, jit_options=_OPTIONS)
def _choose_evaluate(self: Any, points: Any) -> Callable[..., Any]:
    def contiguous(self: State, points: Floats) -> Floats:
        if points.shape[1] != self.dim:
            raise ValueError(WRONG_WIDTH)
        scores = np.empty(len(points))
        call_address(self.evaluate_batch, (self, points, scores))
        return scores

    def single(self: State, points: Floats) -> float:
        if len(points) != self.dim:
            raise ValueError(WRONG_WIDTH)
        score = on_stack(1)
        call_address(self.evaluate_batch, (self, as_batch(points), score))
        return score[0]

    def strided(self: State, points: Floats) -> Floats:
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
