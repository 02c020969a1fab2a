"""Tiles: `WIDTH` points side by side, so that ``tile[j, ALL]`` is coordinate j of all of them."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from baitball.jit import inlined
from baitball.jit.shorthand import item_pointer
from baitball.simd.indexing import Span, span_length, span_type
from baitball.simd.lanes import WIDTH, lanes_of, smaller, store_vector
from baitball.simd.memory import CACHE_LINE
from baitball.typing import Floats

__baitball_checks__ = False
_BLOCK = 4


@intrinsic
def _start_and_length(typing: Any, span: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = builder.extract_value(arguments[0], 0)
        return cgutils.pack_array(builder, [start, span_length(builder, arguments[0])])

    return types.UniTuple(types.int64, 2)(span_type), emit


@intrinsic
def _aligned(typing: Any, padded: Any) -> Any:
    """All but one row of `padded`, moved up to the next cache line."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        view = context.make_array(padded)(context, builder, arguments[0])
        word = ir.IntType(64)
        address = builder.add(builder.ptrtoint(view.data, word), word(CACHE_LINE - 1))
        view.data = builder.inttoptr(builder.and_(address, word(-CACHE_LINE)), view.data.type)
        rows = builder.sub(builder.extract_value(view.shape, 0), word(1))
        view.shape = builder.insert_value(view.shape, rows, 0)
        view.nitems = builder.sub(view.nitems, word(WIDTH))
        context.nrt.incref(builder, padded, arguments[0])
        return view._getvalue()

    return padded(padded), emit


@intrinsic
def _transpose(typing: Any, tile: Any, points: Any, start: Any, last: Any, j: Any) -> Any:
    """Four coordinates from j on, in registers. Single stores take several times as long."""
    if any(kind.layout != "C" or kind.dtype != types.float64 for kind in (tile, points)):
        raise TypeError("load_tile takes C-contiguous float64 arrays")

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        tile, points, start, last, j = arguments
        word, pair = j.type, ir.VectorType(ir.DoubleType(), 2).as_pointer()
        rows = [smaller(builder, builder.add(start, word(lane)), last) for lane in range(WIDTH)]
        sources = [builder.bitcast(item_pointer(builder, points, [i, j]), pair) for i in rows]
        for half in range(_BLOCK // 2):
            pairs = [builder.load(builder.gep(p, [word(half)]), align=8) for p in sources]
            for k in range(2):
                row = item_pointer(builder, tile, [builder.add(j, word(2 * half + k)), word(0)])
                for lane in range(0, WIDTH, 4):
                    a, b, c, d = pairs[lane : lane + 4]
                    even, odd = lanes_of(builder, range(4), a, c), lanes_of(builder, range(4), b, d)
                    four = lanes_of(builder, [k, k + 4, k + 2, k + 6], even, odd)
                    store_vector(builder, four, builder.gep(row, [word(lane)]))
        return context.get_dummy_value()

    return types.none(tile, points, *[types.int64] * 3), emit


@inlined
def new_tile(rows: int) -> Floats:
    """An uninitialised (rows, WIDTH) array. Aligned rows load twice as fast."""
    return _aligned(np.empty((rows + 1, WIDTH)))


@inlined
def load_tile(tile: Floats, points: Floats, span: Span) -> None:
    """Transpose the rows `span` of `points` into `tile`. Spare lanes repeat the last point."""
    start, length = _start_and_length(span)
    fits = len(tile) >= points.shape[1] and tile.shape[1] >= WIDTH
    if not (fits and 0 <= start <= len(points) - length):
        raise IndexError("load_tile needs a span within the points, and a row for each coordinate")
    dim, last = points.shape[1], start + length - 1
    if dim < _BLOCK:
        for lane in range(WIDTH):
            for j in range(dim):
                tile[j, lane] = points[min(start + lane, last), j]
    else:
        for block in range((dim + _BLOCK - 1) // _BLOCK):
            _transpose(tile, points, start, last, min(block * _BLOCK, dim - _BLOCK))
