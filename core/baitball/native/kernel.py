"""Compiled objectives, which the engine calls without Python."""

import functools
import re
from collections.abc import Callable
from types import MethodType
from typing import Any

import numba
import numpy as np
from numba.core import types
from numba.core.errors import TypingError
from numba.extending import is_jitted
from numpy.typing import ArrayLike, NDArray

from baitball.errors import InputError, whole_number
from baitball.jit import checked, compiled, inlined
from baitball.native.calls import (
    LentVector,
    address_of,
    as_batch,
    call_address,
    call_python,
    integers_at,
    opaque_array,
)
from baitball.simd.memory import CACHE_LINE, on_stack
from baitball.typing import Floats, Integers

__baitball_checks__ = False
_POINTS = types.Array(types.float64, 2, "C", readonly=True)
_PATIENCE = 1000  # Small batches before `few` is compiled: a stray one is not worth those seconds.
_MANY, _FEW, _MOST_FEW, _COUNTDOWN, _COMPILE_FEW = range(5)  # A kernel's entries.


class Kernel:
    """A compiled ``function(points, values, data)`` with its constants.

    The function reads `points` (n, d) and writes `values` (n,). `data` is a read-only vector
    of any dtype, structured ones included, so that one compilation serves many objectives.

    With a `width` above 1, `values` is (n, width): each point's value, then its constraints'.

    `few` is a second such function, quicker on up to `most_few` points, that gives the very same
    values. It is compiled only once it is needed.
    """

    def __init__(
        self,
        function: Any,
        data: ArrayLike = (),
        *,
        width: int = 1,
        few: Any = None,
        most_few: int = 3,
    ) -> None:
        if not is_jitted(function) or not (few is None or is_jitted(few)):
            raise InputError("a Kernel needs a compiled function: decorate it with @bb.compiled")
        self.function, self.few, self.most_few = function, few, most_few
        self.width = whole_number("width", width)
        self.data = _aligned_copy(np.ravel(data))
        self.data.flags.writeable = False  # Runs in several threads share it.
        self._checked, self._checked_few = checked(function), checked(few or function)
        self._entries = np.zeros(5, np.int64)
        self._compile_few = self._few_address  # Kept alive, since compiled code holds its `id`.

    def __reduce__(self) -> tuple[Any, ...]:
        build = functools.partial(Kernel, width=self.width, few=self.few, most_few=self.most_few)
        return build, (self.function, self.data)

    def __call__(self, points: Floats) -> Floats:
        points = np.ascontiguousarray(points, np.float64)
        if points.ndim != 2:
            raise InputError(f"a Kernel takes points of shape (n, d), not {points.shape}")
        values = np.empty(len(points) if self.width == 1 else (len(points), self.width))
        self.fill(points, values, self.data)
        return values

    def refuse_writes(self) -> None:
        """Compile a checked function now, so that a write is one error and not one in each run."""
        try:
            if self._checked.targetoptions.get("boundscheck"):
                self.table_row  # noqa: B018 - compiles it
        except TypingError as error:
            if not re.search("modify readonly|read-only", str(error)):
                raise
            raise InputError(
                f"a Kernel cannot write to its points or data ({error.loc.filename}, line"
                f" {error.loc.line}): make scratch arrays inside the function"
            ) from None

    @functools.cached_property
    def at_point(self) -> Callable[[Floats], float]:
        """The value of one C-contiguous float64 vector, unchecked."""
        row = np.array([self._few_address(), *self._data_row], np.int64)
        function = _at_point if self.few is None else _at_point_briefly
        entry_point = function.compile((LentVector(types.int64), LentVector(types.float64)))
        return MethodType(entry_point, row)  # Quicker than `partial`.

    @functools.cached_property
    def table_row(self) -> tuple[int, int, int, int]:
        """Where the engine finds the code, through `code_for`, and the data."""
        address = address_of(self._checked, self._argument_types)
        few = address if self.few is None else 0
        self._entries[:] = address, few, self.most_few, _PATIENCE, id(self._compile_few)
        return self._entries.ctypes.data, *self._data_row

    def _few_address(self, _: int = 0) -> int:
        return address_of(self._checked_few, self._argument_types)

    @property
    def _data_row(self) -> tuple[int, int, int]:
        return self.data.ctypes.data, len(self.data), self.data.itemsize

    @property
    def _argument_types(self) -> tuple[Any, ...]:
        values = types.Array(types.float64, min(self.width, 2), "C")
        return _POINTS, values, numba.typeof(self.data)

    @functools.cached_property
    def fill(self) -> Any:
        """The function without Numba's dispatch, which would check the arguments' types."""
        return self._checked.compile(self._argument_types)


def _aligned_copy(vector: NDArray[Any]) -> NDArray[Any]:
    """Vectors that start on a cache line load twice as fast."""
    memory = np.empty(vector.nbytes + CACHE_LINE, np.uint8)
    copy = np.ndarray(vector.shape, vector.dtype, memory, -memory.ctypes.data % CACHE_LINE)
    copy[:] = vector
    return copy


@inlined
def code_for(entries_address: int, count: int) -> int:
    """The address of the kernel's function for a batch of `count` points."""
    entries = integers_at(entries_address, 5)
    if count > entries[_MOST_FEW]:
        return entries[_MANY]
    if not entries[_FEW]:
        entries[_COUNTDOWN] -= 1
        if entries[_COUNTDOWN] >= 0:
            return entries[_MANY]
        entries[_FEW] = call_python(entries[_COMPILE_FEW], 0)
    return entries[_FEW]


@compiled(cache=True)
def _at_point(row: Integers, point: Floats) -> float:
    value = on_stack(1)
    call_address(row[0], (as_batch(point), value, opaque_array(row[1], row[2], row[3])))
    return value[0]


# A function for few points is over in less time than it takes to let go of the GIL.
_at_point_briefly = compiled(_at_point.py_func, cache=True)
_at_point_briefly.targetoptions["nogil"] = False
