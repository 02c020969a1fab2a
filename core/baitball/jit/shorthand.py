"""The commonest operations in few LLVM instructions, since compiling takes time by the instruction.

Numba copies an array's description to the stack at each use, and leaves it to LLVM to clean up.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.runtime.nrtdynmod import incref_decref_ty
from numba.cpython import slicing

_MEMINFO, _DATA, _SHAPE = 0, 4, 5  # Of an array's fields.
_WORD = ir.IntType(64)


def data_of(builder: Any, array: Any) -> Any:
    return builder.extract_value(array, _DATA)


def length_of(builder: Any, array: Any, axis: int = 0) -> Any:
    return builder.extract_value(array, [_SHAPE, axis])


def item_pointer(builder: Any, array: Any, indices: list[Any]) -> Any:
    """In a C-contiguous array."""
    offset = indices[0]
    for axis, index in enumerate(indices[1:], 1):
        offset = builder.add(builder.mul(offset, length_of(builder, array, axis)), index)
    return builder.gep(data_of(builder, array), [offset])


def uncounted(builder: Any, array: Any) -> Any:
    """A view that holds no reference."""
    return builder.insert_value(array, array.type.elements[_MEMINFO](None), _MEMINFO)


def count(builder: Any, array: Any, change: str) -> None:
    """Take a reference with "NRT_incref", or drop one with "NRT_decref"."""
    function = cgutils.get_or_insert_function(builder.module, incref_decref_ty, change)
    function.args[0].add_attribute("noalias")
    function.args[0].add_attribute("captures(none)")
    builder.call(function, [builder.extract_value(array, _MEMINFO)])


def is_element(array: Any, index: Any) -> bool:
    """Whether these types pick one number from a C-contiguous array."""
    if not (isinstance(array, types.Array) and array.layout == "C" and array.aligned):
        return False
    parts = index if isinstance(index, types.BaseTuple) else [index]
    whole = all(isinstance(part, types.Integer) and part.bitwidth == 64 for part in parts)
    return whole and 0 < len(parts) == array.ndim and array.dtype in (types.float64, types.int64)


def element_pointer(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    """For an index of this `kind`, which `is_element`."""
    several = isinstance(kind, types.BaseTuple)
    indices = cgutils.unpack_tuple(builder, index, len(kind)) if several else [index]
    for axis, part in enumerate(kind if several else [kind]):
        length = length_of(builder, array, axis)
        if part.signed:
            indices[axis] = slicing.fix_index(builder, indices[axis], length)
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, indices[axis], length, axis)
    return item_pointer(builder, array, indices)


def unit_range_iterator(builder: Any, numbers: Any) -> Any:
    """Of a range whose step is 1."""
    start, stop = cgutils.unpack_tuple(builder, numbers, 2)
    length = builder.select(
        builder.icmp_signed("<", start, stop), builder.sub(stop, start), _WORD(0)
    )
    cursor, left = (cgutils.alloca_once(builder, _WORD) for _ in range(2))
    builder.store(start, cursor)
    builder.store(length, left)
    return cgutils.make_anonymous_struct(builder, [cursor, stop, _WORD(1), left])
