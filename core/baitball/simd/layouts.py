"""One source for two layouts: a tile with many points in its lanes, or a single point.

In ``for i in steps(z): total = plus(total, f(at(z, i)))`` a tile (n, WIDTH) gives one coordinate
of all its points at each step, and a point (n,) gives several of its coordinates. Both add them in
order and fuse nothing unasked, so a point gets the same bits either way.

Start a variable from `per_point`, not from a plain number, if it reaches a function such as `sqrt`:
of a plain number, that gives ordinary `Lanes`, which `plus` refuses. No index is checked.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, errors, types

from baitball.jit.shorthand import data_of, length_of
from baitball.simd.lanes import (
    WIDTH,
    LanesType,
    broadcast,
    call_llvm,
    compiled_only,
    first_if,
    first_lane,
    first_lanes,
    pack,
    unfused,
)

_STEP = 4  # Wider steps gain little, since their lanes are added one by one.
_INDEX, _LANE = ir.IntType(64), ir.IntType(32)
_TILE, _POINT, _ONE = (LanesType(width, exact=True) for width in (WIDTH, _STEP, 1))


def _by_layout(z: Any, of_tile: Any, of_point: Any) -> Any:
    fits = isinstance(z, types.Array) and z.layout == "C" and z.dtype == types.float64
    if not (fits and z.ndim in (1, 2)):
        raise TypeError("a tile or a point must be a C-contiguous float64 array")
    return of_tile if z.ndim == 2 else of_point


def _on_array(signature_for: Callable[..., Any]) -> Callable[..., Any]:
    """Decorates `emit(builder, array, result's type, *further arguments)`."""

    def decorate(emit: Callable[..., Any]) -> Any:
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            z = _Array(builder, signature.args[0], values[0])
            return emit(builder, z, signature.return_type, *values[1:])

        function = compiled_only(signature_for, lower)
        function.__doc__ = emit.__doc__
        return function

    return decorate


def _reader(of_tile: Any, of_point: Any) -> Callable[..., Any]:
    return _on_array(lambda z, i: _by_layout(z, of_tile, of_point)(z, types.int64))


class _Array:
    def __init__(self, builder: Any, kind: Any, value: Any) -> None:
        self.builder, self.data, self.is_tile = builder, data_of(builder, value), kind.ndim == 2
        self.length = length_of(builder, value)

    def pointer(self, i: Any, width: int) -> Any:
        offset = self.builder.mul(i, _INDEX(WIDTH)) if self.is_tile else i
        vector = ir.VectorType(ir.DoubleType(), width)
        return self.builder.bitcast(self.builder.gep(self.data, [offset]), vector.as_pointer())

    def load(self, i: Any, width: int) -> Any:
        return pack(self.builder, self.builder.load(self.pointer(i, width), align=8), _INDEX(width))

    def step(self, i: Any) -> Any:
        if self.is_tile:
            return self.load(i, WIDTH)
        builder, floats = self.builder, ir.VectorType(ir.DoubleType(), _STEP)
        left = builder.sub(self.length, i)
        arguments = self.pointer(i, _STEP), _LANE(8), first_lanes(builder, left, _STEP)
        name = f"llvm.masked.load.v{_STEP}f64.p0"
        padding = floats(1.0)  # Zeros would lead `log` and `exp` to slow subnormal numbers.
        return pack(builder, call_llvm(builder, name, floats, *arguments, padding), left)


@_on_array(lambda z, *stop: types.range_state64_type(z, *[types.int64] * len(stop)))
def steps(builder: Any, z: _Array, kind: Any, stop: Any = None) -> Any:
    """`steps(z)` runs over all coordinates, and `steps(z, len(z) - 1)` over pairs of neighbours."""
    bounds = _INDEX(0), z.length if stop is None else stop, _INDEX(1 if z.is_tile else _STEP)
    return cgutils.make_anonymous_struct(builder, bounds)


@_reader(_TILE, _POINT)
def at(builder: Any, z: _Array, kind: Any, i: Any) -> Any:
    """The coordinates of step i. Those past the end of a point are padding."""
    return z.step(i)


@_reader(_TILE, _POINT)
def before(builder: Any, z: _Array, kind: Any, i: Any) -> Any:
    """The coordinates before those of step i. The last comes before the first."""
    at_start = builder.icmp_signed("==", i, _INDEX(0))
    previous = builder.sub(builder.select(at_start, z.length, i), _INDEX(1))
    if z.is_tile:
        return z.step(previous)
    first = broadcast(builder, first_lane(builder, z.load(previous, 1)), _STEP)
    own, length = cgutils.unpack_tuple(builder, z.step(i), 2)
    order = ir.VectorType(_LANE, _STEP)([_STEP, *range(_STEP - 1)])
    return pack(builder, builder.shuffle_vector(own, first, order), length)


@_reader(_ONE, _POINT)
def ordinal(builder: Any, z: _Array, kind: Any, i: Any) -> Any:
    """The numbers of the coordinates of step i, counted from 1."""
    start = broadcast(builder, builder.sitofp(i, ir.DoubleType()), kind.width)
    numbers = builder.fadd(start, start.type([k + 1.0 for k in range(kind.width)]))
    return pack(builder, numbers, _INDEX(kind.width))


@_reader(_TILE, _ONE)
def coordinate(builder: Any, z: _Array, kind: Any, i: Any) -> Any:
    """Coordinate i alone: one number per point, like the result of `plus`."""
    return z.load(i, kind.width)


@_on_array(lambda z, number: _by_layout(z, _TILE, _ONE)(z, types.float64))
def per_point(builder: Any, z: _Array, kind: Any, number: Any) -> Any:
    """A constant for each point, to start a sum or a product from."""
    return pack(builder, broadcast(builder, number, kind.width), _INDEX(kind.width))


@_on_array(lambda z, i, value: types.none(z, types.int64, _by_layout(z, _TILE, _ONE)))
def set_coordinate(builder: Any, z: _Array, kind: Any, i: Any, value: Any) -> Any:
    """Write one number per point."""
    vector = builder.extract_value(value, 0)
    builder.store(vector, z.pointer(i, vector.type.count), align=8)
    return cgutils.get_null_value(cgutils.voidptr_t)


def _fold(combine: Callable[..., Any], neutral: float) -> Any:
    """From one number per point and a step's terms, the next number per point."""

    def signature_for(so_far: Any, terms: Any) -> Any:
        if (so_far, terms) not in ((_TILE, _TILE), (_ONE, _POINT), (_ONE, _ONE)):
            raise errors.TypingError("start from per_point(z, number), and take the terms from z")
        return so_far(so_far, terms)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        so_far, width = cgutils.unpack_tuple(builder, values[0], 2)
        terms, length = cgutils.unpack_tuple(builder, values[1], 2)
        if signature.args[1] != _POINT:
            return pack(builder, combine(builder, so_far, terms), width)
        terms = builder.select(first_lanes(builder, length, _STEP), terms, terms.type(neutral))
        for lane in range(_STEP):
            term = builder.shuffle_vector(terms, terms, ir.VectorType(_LANE, 1)([lane]))
            so_far = combine(builder, so_far, term)
        return pack(builder, so_far, width)

    return compiled_only(signature_for, lower)


plus = _fold(unfused("fadd"), -0.0)
times = _fold(unfused("fmul"), 1.0)
# It passes over NaN terms.
larger = _fold(lambda builder, so_far, term: first_if(">")(builder, term, so_far), float("-inf"))
