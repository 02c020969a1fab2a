"""Arrays that count no references, for calls so short that counting would show.

None of them may be returned, and a view must be of an argument, which the caller keeps alive.
"""

import functools
import math
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from baitball.jit.shorthand import uncounted

CACHE_LINE = 64
_INDEX = ir.IntType(64)


def borrow_array(context: Any, builder: Any, kind: Any, address: Any, shape: Any, size: Any) -> Any:
    """A C-contiguous array, of items of `size` bytes, over memory that something else owns."""
    strides = [size]
    for length in reversed(shape[1:]):
        strides.insert(0, builder.mul(length, strides[0]))
    owner, parent, _, _, pointer, *_ = context.get_value_type(kind).elements
    fields = [owner(None), parent(None), functools.reduce(builder.mul, shape), size]
    fields += [builder.inttoptr(address, pointer)]
    fields += [cgutils.pack_array(builder, shape), cgutils.pack_array(builder, strides)]
    return cgutils.make_anonymous_struct(builder, fields)


@intrinsic(prefer_literal=True)
def on_stack(typing: Any, shape: Any) -> Any:
    """Like `np.empty` of a constant shape."""
    parts = shape if isinstance(shape, types.BaseTuple) else [shape]
    if not all(isinstance(part, types.IntegerLiteral) for part in parts):
        return None
    lengths = [part.literal_value for part in parts]
    kind = types.Array(types.float64, len(lengths), "C")

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        with builder.goto_entry_block():
            data = builder.alloca(ir.DoubleType(), math.prod(lengths))
        data.align = CACHE_LINE
        address = builder.ptrtoint(data, _INDEX)
        return borrow_array(context, builder, kind, address, list(map(_INDEX, lengths)), _INDEX(8))

    return kind(shape), emit


@intrinsic
def borrowed(typing: Any, array: Any) -> Any:
    """A view of the whole array."""
    return array(array), lambda context, builder, _, values: uncounted(builder, values[0])


@intrinsic
def view_from(typing: Any, data: Any, start: Any, dtype: Any) -> Any:
    """Like ``data[start:].view(dtype)`` for a vector of bytes, with no checks."""
    kind = data.copy(dtype=dtype.dtype)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        view = context.make_array(data)(context, builder, values[0])
        size = _INDEX(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
        address = builder.add(builder.ptrtoint(view.data, _INDEX), values[1])
        length = builder.udiv(builder.sub(view.nitems, values[1]), size)
        return borrow_array(context, builder, kind, address, [length], size)

    return kind(data, types.int64, dtype), emit
