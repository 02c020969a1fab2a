"""Vector arithmetic for compiled code.

A `Lanes` value holds `WIDTH` floats and is used like one float. Indexing an array's last axis
with a span, as in ``for j in spans(n): y[j] = 2 * x[j]``, reads or writes that many elements at
once. Every lane gets the same instructions, so a value never depends on its position.
"""

from baitball.simd import accumulators  # noqa: F401 - registers a rewrite
from baitball.simd.functions import cos_turns, exp, log, sin_pi_squared, sin_turns
from baitball.simd.indexing import ALL, Span, positions, span_at, spans, spans_between
from baitball.simd.lanes import (
    REGISTERS,
    WIDTH,
    Lanes,
    count,
    floor,
    maximum,
    minimum,
    multiply_add,
    rint,
    sqrt,
    total,
    where,
)
from baitball.simd.layouts import (
    at,
    before,
    coordinate,
    larger,
    ordinal,
    per_point,
    plus,
    set_coordinate,
    steps,
    times,
)
from baitball.simd.memory import borrowed, on_stack, view_from
from baitball.simd.tiles import load_tile, new_tile

__all__ = [
    "ALL",
    "REGISTERS",
    "WIDTH",
    "Lanes",
    "Span",
    "at",
    "before",
    "borrowed",
    "coordinate",
    "cos_turns",
    "count",
    "exp",
    "floor",
    "larger",
    "load_tile",
    "log",
    "maximum",
    "minimum",
    "multiply_add",
    "new_tile",
    "on_stack",
    "ordinal",
    "per_point",
    "plus",
    "positions",
    "rint",
    "set_coordinate",
    "sin_pi_squared",
    "sin_turns",
    "span_at",
    "spans",
    "spans_between",
    "sqrt",
    "steps",
    "times",
    "total",
    "view_from",
    "where",
]
