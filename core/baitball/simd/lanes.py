"""The `Lanes` type and its operators, each one LLVM vector instruction.

Numba's automatic vectorizer gives up on libm calls and does little for loops as short as a
population or a point, so the vectors are explicit. LLVM splits them to fit the processor.

A value is a vector and the number of its lanes that are not padding. Only `total` and accumulators
read that number, so elsewhere LLVM drops it.

LLVM fuses a product and a sum wherever it sees fit. The `exact` types, which `layouts` hands out,
forbid that, so the same source rounds alike at every width.
"""

import functools
import operator
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.registry import cpu_target
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, lower_cast, models, register_model

WIDTH = 16
# How many `Lanes` fit in the processor's registers: 16 with AVX-512, and otherwise about 4.
REGISTERS = 16 if "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2] else 4
FLOATS = ir.VectorType(ir.DoubleType(), WIDTH)
INTEGERS = ir.VectorType(ir.IntType(64), WIDTH)
_COUNT = ir.IntType(64)

# For annotations: these values exist in compiled code only.
Lanes: TypeAlias = Any


class MachineType(types.Type):
    """A Numba type whose values are one LLVM value."""

    def __init__(self, name: str) -> None:
        super().__init__(name)


class _VectorType(MachineType):
    def __init__(self, name: str, width: int, exact: bool) -> None:
        super().__init__(f"Exact{name}{width}" if exact else name)
        self.width, self.exact = width, exact


class LanesType(_VectorType):
    def __init__(self, width: int = WIDTH, exact: bool = False) -> None:
        super().__init__("Lanes", width, exact)

    def can_convert_from(self, context: Any, other: Any) -> Any:
        if isinstance(other, LanesType):
            return Conversion.safe if other.exact and other.width in (1, self.width) else None
        return Conversion.safe if isinstance(other, types.Integer | types.Float) else None


class MaskType(_VectorType):
    def __init__(self, width: int = WIDTH, exact: bool = False) -> None:
        super().__init__("Mask", width, exact)

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, types.Boolean) else None


def represent(kind: type, llvm_type: Any) -> None:
    register_model(kind)(lambda manager, fe: models.PrimitiveModel(manager, fe, llvm_type))


@register_model(LanesType)
@register_model(MaskType)
def _vector_model(manager: Any, kind: Any) -> Any:
    item = ir.DoubleType() if isinstance(kind, LanesType) else ir.IntType(1)
    stored = ir.LiteralStructType([ir.VectorType(item, kind.width), _COUNT])
    return models.PrimitiveModel(manager, kind, stored)


lanes_type = LanesType()
mask_type = MaskType()


def broadcast(builder: Any, scalar: Any, width: int = WIDTH) -> Any:
    vector = ir.VectorType(scalar.type, width)(ir.Undefined)
    first = builder.insert_element(vector, scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, vector, ir.VectorType(ir.IntType(32), width)(None))


def call_llvm(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def pack(builder: Any, vector: Any, length: Any) -> Any:
    """A `Lanes` or mask value, whose lanes from `length` on are padding."""
    return cgutils.make_anonymous_struct(builder, [vector, length])


def first_lanes(builder: Any, length: Any, width: int = WIDTH) -> Any:
    indices = ir.VectorType(_COUNT, width)(list(range(width)))
    return builder.icmp_signed("<", indices, broadcast(builder, length, width))


def lanes_of(builder: Any, lanes: Iterable[int], a: Any, b: Any = None) -> Any:
    """A vector of these lanes. Those of b are numbered after a's."""
    order = list(lanes)
    return builder.shuffle_vector(a, b or a, ir.VectorType(ir.IntType(32), len(order))(order))


def store_vector(builder: Any, vector: Any, pointer: Any) -> None:
    builder.store(vector, builder.bitcast(pointer, vector.type.as_pointer()), align=8)


def smaller(builder: Any, a: Any, b: Any) -> Any:
    return call_llvm(builder, "llvm.smin.i64", _COUNT, a, b)


def _lanewise(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Apply an operation on vectors to values. Padding in any argument is padding in the result."""

    def on_values(builder: Any, *values: Any) -> Any:
        vectors, lengths = zip(*(cgutils.unpack_tuple(builder, value, 2) for value in values))
        length = functools.reduce(functools.partial(smaller, builder), lengths)
        return pack(builder, emit(builder, *vectors), length)

    return on_values


@lower_cast(types.Float, LanesType)
@lower_cast(types.Integer, LanesType)
def _spread(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    number = context.cast(builder, value, source, types.float64)
    return pack(builder, broadcast(builder, number, target.width), _COUNT(target.width))


@lower_cast(types.Boolean, MaskType)
def _spread_flag(context: Any, builder: Any, source: Any, target: Any, flag: Any) -> Any:
    return pack(builder, broadcast(builder, flag, target.width), _COUNT(target.width))


@lower_cast(LanesType, LanesType)
def _widen(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    if source.width == target.width:
        return value
    return _spread(context, builder, types.float64, target, first_lane(builder, value))


def first_lane(builder: Any, value: Any) -> Any:
    return builder.extract_element(builder.extract_value(value, 0), ir.IntType(32)(0))


def extend(function: Any, signature_for: Callable[..., Any]) -> None:
    """Teach Numba a signature of a builtin. Unlike `overload`, this compiles no extra function."""

    def generic(self: Any, arguments: Any, keywords: Any) -> Any:
        return signature_for(*arguments)

    template = type(
        "Template", (AbstractTemplate,), {"key": staticmethod(function), "generic": generic}
    )
    infer_global(function, types.Function(template))


def _common(arguments: Any) -> tuple[int, bool]:
    """The width and exactness in which these types meet."""
    vectors = [kind for kind in arguments if isinstance(kind, _VectorType)] or [lanes_type]
    return max(kind.width for kind in vectors), all(kind.exact for kind in vectors)


def _operator(
    function: Any,
    emit: Callable[..., Any],
    result: Any = LanesType,
    operand: Any = LanesType,
    emit_exact: Callable[..., Any] | None = None,
) -> None:
    def signature_for(*arguments: Any) -> Any:
        if not any(isinstance(kind, operand) for kind in arguments):
            return None
        common = _common(arguments)
        return result(*common)(*[operand(*common)] * len(arguments))

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        chosen = emit_exact if emit_exact and signature.return_type.exact else emit
        return _lanewise(chosen)(builder, *arguments)

    extend(function, signature_for)
    lower_builtin(function, types.VarArg(operand))(lower)


def _arithmetic(instruction: str, flag: str = "contract") -> Callable[..., Any]:
    return lambda builder, a, b: getattr(builder, instruction)(a, b, flags=[flag])


def unfused(instruction: str) -> Callable[..., Any]:
    # Numba gives its own flags to an instruction that has none. This one has no effect here.
    return _arithmetic(instruction, "afn")


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(symbol, a, b)


def _llvm_function(name: str) -> Callable[..., Any]:
    return lambda builder, x, *others: call_llvm(
        builder, f"llvm.{name}.v{x.type.count}f64", x.type, x, *others
    )


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _function in (getattr(operator, _name), getattr(operator, "i" + _name)):
        _operator(_function, _arithmetic(_instruction), emit_exact=unfused(_instruction))
for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=="}.items():
    _operator(getattr(operator, _name), _comparison(_symbol), MaskType)
_operator(operator.neg, lambda builder, x: builder.fneg(x))
_operator(abs, _llvm_function("fabs"))
_operator(operator.and_, lambda builder, a, b: builder.and_(a, b), MaskType, MaskType)
_operator(operator.or_, lambda builder, a, b: builder.or_(a, b), MaskType, MaskType)


def compiled_only(signature_for: Callable[..., Any], lower: Callable[..., Any]) -> Any:
    """A function for compiled code, from its typing and its lowering."""

    def function(*arguments: Any) -> Any:
        raise TypeError("baitball.simd works in compiled functions only")

    extend(function, signature_for)
    lower_builtin(function, types.VarArg(types.Any))(lower)
    return function


def primitive(signature: Any, emit: Callable[..., Any]) -> Any:
    """A function for compiled code, whose body `emit(builder, *arguments)` writes in place."""
    return compiled_only(
        lambda *arguments: signature, lambda context, builder, _, values: emit(builder, *values)
    )


def _elementwise(emit: Callable[..., Any], *operands: Any) -> Any:
    """A primitive that gives `Lanes` of its arguments' width."""

    def signature_for(*arguments: Any) -> Any:
        common = _common(arguments)
        return LanesType(*common)(*(operand(*common) for operand in operands))

    return compiled_only(
        signature_for, lambda context, builder, _, values: _lanewise(emit)(builder, *values)
    )


def first_if(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(symbol, a, b), a, b)


def _total(builder: Any, value: Any) -> Any:
    x, length = cgutils.unpack_tuple(builder, value, 2)
    x = builder.select(first_lanes(builder, length), x, FLOATS(None))
    for half in (WIDTH >> level for level in range(1, WIDTH.bit_length())):
        x = builder.fadd(*(lanes_of(builder, range(k, k + half), x) for k in (0, half)))
    return builder.extract_element(x, ir.IntType(32)(0))


def _count(builder: Any, value: Any) -> Any:
    flags, length = cgutils.unpack_tuple(builder, value, 2)
    bits = builder.zext(builder.bitcast(flags, ir.IntType(WIDTH)), _COUNT)
    return builder.ctpop(builder.and_(bits, builder.sub(builder.shl(_COUNT(1), length), _COUNT(1))))


def _to_exponent_field(builder: Any, x: Any) -> Any:
    integers = ir.VectorType(_COUNT, x.type.count)
    return builder.bitcast(builder.shl(builder.bitcast(x, integers), integers(52)), x.type)


def _from_exponent_field(builder: Any, x: Any) -> Any:
    integers = ir.VectorType(_COUNT, x.type.count)
    field = builder.lshr(builder.bitcast(x, integers), integers(52))
    return builder.bitcast(builder.or_(field, builder.bitcast(x.type(2.0**52), integers)), x.type)


sqrt = _elementwise(_llvm_function("sqrt"), LanesType)
floor = _elementwise(_llvm_function("floor"), LanesType)
rint = _elementwise(_llvm_function("rint"), LanesType)
# As in the processor, both give the second argument where either one is NaN.
minimum = _elementwise(first_if("<"), LanesType, LanesType)
maximum = _elementwise(first_if(">"), LanesType, LanesType)
where = _elementwise(ir.IRBuilder.select, MaskType, LanesType, LanesType)
# a * b + c, rounded once if the processor can.
multiply_add = _elementwise(_llvm_function("fmuladd"), LanesType, LanesType, LanesType)
total = primitive(types.float64(lanes_type), _total)
count = primitive(types.int64(mask_type), _count)  # Of the lanes in which a comparison holds.
# Between 2^52 + k and the float whose exponent field is k.
to_exponent_field = _elementwise(_to_exponent_field, LanesType)
from_exponent_field = _elementwise(_from_exponent_field, LanesType)


@intrinsic
def keep_padding(typing: Any, new: Any, old: Any) -> Any:
    """`new`, with the lanes of `old` in place of its padding."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (x, length), (kept, kept_length) = (cgutils.unpack_tuple(builder, a, 2) for a in arguments)
        return pack(builder, builder.select(first_lanes(builder, length), x, kept), kept_length)

    return new(new, old), emit


@intrinsic
def polynomial(typing: Any, x: Any, coefficients: Any) -> Any:
    """Horner's rule, unrolled. The constant coefficient comes first."""

    kind = LanesType(*_common([x]))

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        terms = [
            broadcast(builder, c, kind.width) for c in cgutils.unpack_tuple(builder, arguments[1])
        ]
        x, length = cgutils.unpack_tuple(builder, arguments[0], 2)
        value = terms.pop()
        for term in reversed(terms):
            if kind.exact:
                value = _llvm_function("fmuladd")(builder, value, x, term)
            else:
                value = _arithmetic("fadd")(builder, _arithmetic("fmul")(builder, value, x), term)
        return pack(builder, value, length)

    return kind(kind, coefficients), emit
