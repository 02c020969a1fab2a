"""The state of a run: one C structure that Python and compiled code both read and write.

Compiled code sees it as a bare pointer, so passing it around counts no references.
"""

import ctypes
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import (
    NativeValue,
    intrinsic,
    lower_getattr_generic,
    lower_setattr_generic,
    typeof_impl,
    unbox,
)
from numpy.typing import NDArray

from baitball.native.calls import DATA_OFFSET
from baitball.simd.lanes import MachineType, represent
from baitball.simd.memory import borrow_array

_SCALARS: dict[str, Any] = {
    # What an optimizer reads.
    "dim": types.int64,
    "budget": types.int64,
    "used": types.int64,
    "done": types.boolean,
    "best_score": types.float64,
    # The record. Values are in the sign that is minimized.
    "nfev": types.int64,  # Unlike `used`, it counts across stages.
    "stopped": types.boolean,  # By a stop rule, not by the budget.
    "sign": types.float64,
    "best_value": types.float64,
    "best_ranked": types.float64,
    "best_violation": types.float64,
    "target": types.float64,
    "target_met_at": types.int64,
    "stops_at_target": types.boolean,
    "mark_count": types.int64,
    "marks_passed": types.int64,
    "best_at": types.int64,
    # Constraints. Unless they are `handled` by a penalty or a level, `best` is the `answer`.
    "constrained": types.boolean,
    "constraint_count": types.int64,
    "width": types.int64,
    "tolerance": types.float64,
    "handled": types.boolean,
    "tolerated": types.float64,
    "penalty": types.float64,
    # Evaluation.
    "counter": types.int64,
    "rounds": types.boolean,  # Whether kernels get integer variables rounded.
    "returned_width": types.int64,
    "logs": types.boolean,
    "log_size": types.int64,
    "remembers": types.boolean,
    "index_size": types.int64,
    "indexed": types.int64,
    "stalled": types.int64,
    "starts_from": types.int64,  # The `nfev` at which the first start without a row is due.
    "known_count": types.int64,  # Starts whose rows are known. They come first, and are free.
    "known_taken": types.int64,
    "free_points": types.int64,
    "capacity": types.int64,
    "start_count": types.int64,
    "kernel_count": types.int64,
    "next_pause": types.int64,
    # Addresses of two compiled functions and of three Python callables; 0 for none.
    "evaluate_batch": types.int64,
    "evaluate_all": types.int64,  # The same, unless the search `remembers`.
    "on_points": types.int64,
    "on_pause": types.int64,
    "on_batch": types.int64,
}
_ARRAYS: dict[str, tuple[Any, tuple[str | int, ...]]] = {
    "lower": (types.float64, ("dim",)),
    "upper": (types.float64, ("dim",)),
    "best": (types.float64, ("dim",)),
    "starts": (types.float64, ("start_count", "dim")),
    "marks": (types.int64, ("mark_count",)),
    "history": (types.float64, ("mark_count",)),
    "staged": (types.float64, ("capacity", "dim")),
    "values": (types.float64, ("capacity",)),
    "returned": (types.float64, ("capacity", "returned_width")),
    "rows": (types.float64, ("capacity", "width")),  # Without constraints, `values` again.
    "answer": (types.float64, ("dim",)),
    "best_row": (types.float64, (1, "width")),
    "known_rows": (types.float64, ("known_count", "width")),
    "logged_points": (types.float64, ("log_size", "dim")),  # A ring, indexed by `nfev`.
    "logged_violations": (types.float64, ("log_size",)),
    "logged_rows": (types.float64, ("log_size", "width")),
    "index": (types.int32, ("index_size",)),  # A hash table of the logged points.
    "equalities": (types.boolean, ("constraint_count",)),
    "sizes": (types.float64, ("constraint_count",)),
    "kinds": (types.int64, ("dim",)),
    "levels": (types.float64, ("dim",)),
    "kernels": (types.int64, ("kernel_count", 4)),
}
_SHARING = {
    name: (np.dtype(kind.name), shape[0], f"_{name}") for name, (kind, shape) in _ARRAYS.items()
}
_word_at = ctypes.c_int64.from_address  # Far quicker than an array's `ctypes.data`.
_READ_ONLY = ("lower", "upper", "best", "starts", "equalities", "kinds", "levels")
_C_TYPES: dict[Any, Any] = {
    types.int64: ctypes.c_int64,
    types.float64: ctypes.c_double,
    types.bool_: ctypes.c_bool,
}


class StateType(MachineType):
    pass


represent(StateType, cgutils.voidptr_t)
state_type = StateType("Search")


class State(ctypes.Structure):
    _numba_type_ = state_type  # The dispatcher's short cut.
    _fields_ = (
        *((name, _C_TYPES[kind]) for name, kind in _SCALARS.items()),
        *((f"_{name}", ctypes.c_int64) for name in _ARRAYS),
    )

    def __init__(self, **fields: Any) -> None:
        super().__init__()
        self._address = ctypes.addressof(self)
        self._replaced: list[Any] = []  # Compiled code may still hold these arrays.
        self.assign(**fields)

    def assign(self, **fields: Any) -> None:
        """Set fields. The state keeps each array alive and shares its memory with compiled code."""
        for name, value in fields.items():
            if name in _ARRAYS:
                value = self._share(name, value)
            setattr(self, name, value)

    def _share(self, name: str, value: Any) -> NDArray[Any]:
        dtype, length, pointer = _SHARING[name]
        array = np.ascontiguousarray(value, dtype)
        if name == "equalities":
            self._replaced.append(vars(self).get(name))
        if isinstance(length, str):
            setattr(self, length, len(array))
        setattr(self, pointer, _word_at(id(array) + DATA_OFFSET).value)
        return array


typeof_impl.register(State)(lambda state, context: state_type)


@unbox(StateType)
def _unbox(kind: Any, state: Any, c: Any) -> Any:
    address = c.pyapi.object_getattr_string(state, "_address")
    pointer = c.pyapi.long_as_voidptr(address)
    c.pyapi.decref(address)
    return NativeValue(pointer)


@infer_getattr
class _Attributes(AttributeTemplate):
    key = StateType

    def generic_resolve(self, kind: Any, name: str) -> Any:
        return _array_type(name) if name in _ARRAYS else _SCALARS.get(name)


def _array_type(name: str) -> Any:
    dtype, shape = _ARRAYS[name]
    return types.Array(dtype, len(shape), "C", readonly=name in _READ_ONLY)


@intrinsic
def writable(typing: Any, array: Any) -> Any:
    """One of the state's read-only arrays, for the engine to write to."""
    return array.copy(readonly=False)(array), lambda context, builder, _, values: values[0]


def field(builder: Any, state: Any, name: str, stored_as: Any) -> Any:
    """A pointer to one field."""
    offset = ir.IntType(64)(getattr(State, name).offset)
    return builder.bitcast(builder.gep(state, [offset]), stored_as.as_pointer())


@lower_getattr_generic(StateType)
def _get(context: Any, builder: Any, kind: Any, state: Any, name: str) -> Any:
    if name in _SCALARS:
        pointer = field(builder, state, name, context.get_data_type(_SCALARS[name]))
        return context.unpack_value(builder, _SCALARS[name], pointer)
    word = ir.IntType(64)
    address, *shape = (
        word(entry) if isinstance(entry, int) else builder.load(field(builder, state, entry, word))
        for entry in (f"_{name}", *_ARRAYS[name][1])
    )
    size = word(context.get_abi_sizeof(context.get_data_type(_ARRAYS[name][0])))
    return borrow_array(context, builder, _array_type(name), address, shape, size)


@lower_setattr_generic(StateType)
def _set(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    kind = _SCALARS[name]
    value = context.cast(builder, arguments[1], signature.args[1], kind)
    pointer = field(builder, arguments[0], name, context.get_data_type(kind))
    context.pack_value(builder, kind, value, pointer)
