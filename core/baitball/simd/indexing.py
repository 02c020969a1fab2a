"""Spans: up to `WIDTH` neighbouring indices, with which arrays are read and written as `Lanes`."""

import functools
import operator
from typing import Any, TypeAlias

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import RefType, iternext_impl, lower_constant
from numba.cpython import slicing
from numba.extending import lower_builtin, typeof_impl

from baitball.jit.shorthand import item_pointer, length_of
from baitball.simd.lanes import (
    FLOATS,
    WIDTH,
    MachineType,
    broadcast,
    call_llvm,
    extend,
    first_lanes,
    lanes_of,
    lanes_type,
    pack,
    primitive,
    represent,
    smaller,
    store_vector,
)

Span: TypeAlias = Any

_INDEX = ir.IntType(64)
_RANGE = ir.LiteralStructType([_INDEX, _INDEX])  # start, stop


class SpanType(MachineType):
    pass


class SpansType(types.SimpleIteratorType):
    pass


represent(SpanType, _RANGE)
represent(SpansType, _RANGE.as_pointer())
span_type = SpanType("Span")
_spans_type = SpansType("Spans", span_type)


class _WholeSpan:
    """The type of `ALL`, the span of the first `WIDTH` indices."""


ALL: Span = _WholeSpan()
typeof_impl.register(_WholeSpan)(lambda value, context: span_type)
lower_constant(SpanType)(lambda *_: _RANGE([_INDEX(0), _INDEX(WIDTH)]))


def _begin(builder: Any, start: Any, stop: Any) -> Any:
    return cgutils.alloca_once_value(builder, cgutils.pack_struct(builder, [start, stop]))


spans = primitive(_spans_type(types.int64), lambda builder, stop: _begin(builder, _INDEX(0), stop))
spans_between = primitive(_spans_type(types.int64, types.int64), _begin)
# The `WIDTH` indices from a start.
span_at = primitive(
    span_type(types.int64),
    lambda builder, start: cgutils.pack_struct(builder, [start, builder.add(start, _INDEX(WIDTH))]),
)
lower_builtin("getiter", SpansType)(lambda context, builder, signature, arguments: arguments[0])


@lower_builtin("iternext", SpansType)
@iternext_impl(RefType.UNTRACKED)
def _advance(context: Any, builder: Any, signature: Any, arguments: Any, result: Any) -> None:
    span = builder.load(arguments[0])
    start, stop = cgutils.unpack_tuple(builder, span, 2)
    result.set_valid(builder.icmp_signed("<", start, stop))
    result.yield_(span)
    builder.store(builder.insert_value(span, builder.add(start, _INDEX(WIDTH)), 0), arguments[0])


def span_length(builder: Any, span: Any) -> Any:
    start, stop = cgutils.unpack_tuple(builder, span, 2)
    return smaller(builder, builder.sub(stop, start), _INDEX(WIDTH))


def _positions(builder: Any, span: Any) -> Any:
    start = builder.sitofp(builder.extract_value(span, 0), ir.DoubleType())
    indices = builder.fadd(broadcast(builder, start), FLOATS([float(k) for k in range(WIDTH)]))
    return pack(builder, indices, span_length(builder, span))


# The span's indices, as floats.
positions = primitive(lanes_type(span_type), _positions)


def _span_index(array: Any, index: Any) -> Any:
    """The type of `index` if it is a span, or a row number and a span, into contiguous floats."""
    *rows, last = index if isinstance(index, types.BaseTuple) else [index]
    if last != span_type:
        return None
    fits = isinstance(array, types.Array) and array.ndim == len(rows) + 1
    if not (fits and array.layout == "C" and array.dtype == types.float64):
        raise TypeError("a span indexes the last axis of a C-contiguous float64 array")
    return types.Tuple([*[types.intp] * len(rows), span_type]) if rows else span_type


def _locate(context: Any, builder: Any, signature: Any, arguments: Any) -> tuple[Any, Any]:
    array_type, index_type = signature.args[:2]
    array, index = arguments[:2]
    *rows, span = [index] if index_type == span_type else cgutils.unpack_tuple(builder, index)
    start, length = builder.extract_value(span, 0), span_length(builder, span)
    if context.enable_boundscheck:
        *heights, width = (length_of(builder, array, axis) for axis in range(array_type.ndim))
        rows = [slicing.fix_index(builder, row, height) for row, height in zip(rows, heights)]
        last = builder.add(start, builder.sub(length, _INDEX(1)))
        _check_indices(context, builder, [*zip(rows, heights), (start, width), (last, width)])
    return item_pointer(builder, array, [*rows, start]), length


def _check_indices(context: Any, builder: Any, indices_and_sizes: list[tuple[Any, Any]]) -> None:
    outside = [builder.icmp_unsigned(">=", index, size) for index, size in indices_and_sizes]
    with cgutils.if_unlikely(builder, functools.reduce(builder.or_, outside)):
        context.call_conv.return_user_exc(builder, IndexError, ("index is out of bounds",))


def _load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    pointer, length = _locate(context, builder, signature, arguments)
    inside = first_lanes(builder, length)
    name = f"llvm.masked.load.v{WIDTH}f64.p0"
    vector = call_llvm(builder, name, FLOATS, pointer, ir.IntType(32)(8), inside, FLOATS(None))
    return pack(builder, vector, length)


def _store(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    pointer, length = _locate(context, builder, signature, arguments)
    _store_first(builder, builder.extract_value(arguments[2], 0), pointer, length)
    return context.get_dummy_value()


def _store_first(builder: Any, vector: Any, pointer: Any, length: Any) -> None:
    """In parts of 8, 4, 2 and 1. A masked store would hold up the loads from the next row."""
    with builder.if_else(builder.icmp_signed("==", length, _INDEX(WIDTH))) as (whole, partial):
        with whole:
            store_vector(builder, vector, pointer)
        with partial:
            while size := vector.type.count // 2:
                low, high = (lanes_of(builder, range(k, k + size), vector) for k in (0, size))
                part = builder.and_(length, _INDEX(size))
                taken = builder.icmp_signed("!=", part, _INDEX(0))
                with builder.if_then(taken):
                    store_vector(builder, low, pointer)
                vector, pointer = builder.select(taken, high, low), builder.gep(pointer, [part])


def _load_signature(array: Any, index: Any) -> Any:
    index = _span_index(array, index)
    return None if index is None else lanes_type(array, index)


def _store_signature(array: Any, index: Any, value: Any) -> Any:
    index = _span_index(array, index)
    return None if index is None or not array.mutable else types.none(array, index, lanes_type)


extend(operator.getitem, _load_signature)
extend(operator.setitem, _store_signature)
for _index in (span_type, types.Tuple([types.intp, span_type])):
    lower_builtin(operator.getitem, types.Array, _index)(_load)
    lower_builtin(operator.setitem, types.Array, _index, lanes_type)(_store)
