"""Calls by address, so that one cached optimizer serves every objective. Exceptions pass."""

from typing import Any

from numba.core import cgutils, types
from numba.extending import NativeValue, intrinsic, models, register_model, unbox

from baitball.simd.memory import borrow_array

# By NumPy's C interface, an array begins with its data's address, its rank and its shape's address.
DATA_OFFSET = object.__basicsize__
_SHAPE_OFFSET = DATA_OFFSET + 16


class LentVector(types.Array):
    """A C-contiguous vector of 8-byte items that Python lends for one call, unchecked."""

    def __init__(self, dtype: Any) -> None:
        super().__init__(dtype, 1, "C", readonly=True, name=f"LentVector({dtype})")


register_model(LentVector)(models.ArrayModel)


@unbox(LentVector)
def _lend(kind: Any, array: Any, c: Any) -> Any:
    builder, word = c.builder, cgutils.intp_t
    data, shape = (
        builder.load(cgutils.pointer_add(builder, array, offset, word.as_pointer()))
        for offset in (DATA_OFFSET, _SHAPE_OFFSET)
    )
    length = builder.load(builder.inttoptr(shape, word.as_pointer()))
    return NativeValue(borrow_array(c.context, builder, kind, data, [length], word(8)))


def address_of(function: Any, argument_types: tuple[Any, ...]) -> int:
    """Compile a Numba function, and return where its machine code starts."""
    if argument_types not in function.overloads:
        function.compile(argument_types)
    result = function.overloads[argument_types]
    if result.signature.return_type != types.none:
        raise TypeError(f"{function.__name__} must fill in its values and return nothing")
    return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))


@intrinsic
def call_address(typing: Any, address: Any, arguments: Any) -> Any:
    """Call the function at an `address_of` with a tuple of arguments."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        convention = context.call_conv
        kind = convention.get_function_type(types.none, tuple(arguments))
        function = builder.inttoptr(values[0], kind.as_pointer())
        unpacked = cgutils.unpack_tuple(builder, values[1])
        status, _ = convention.call_function(
            builder, function, types.none, tuple(arguments), unpacked
        )
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return context.get_dummy_value()

    return types.none(types.int64, arguments), emit


@intrinsic
def opaque_array(typing: Any, address: Any, length: Any, item_size: Any) -> Any:
    """A vector to hand to `call_address`, whose callee alone knows the type of its items."""
    kind = types.uint8[::1]

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return borrow_array(context, builder, kind, values[0], [values[1]], values[2])

    return kind(types.int64, types.int64, types.int64), emit


@intrinsic
def integers_at(typing: Any, address: Any, length: Any) -> Any:
    kind = types.int64[::1]

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return borrow_array(context, builder, kind, values[0], [values[1]], cgutils.intp_t(8))

    return kind(types.int64, types.int64), emit


@intrinsic
def as_batch(typing: Any, point: Any) -> Any:
    """``point[None, :]`` for an argument, which the caller keeps alive. It counts no references."""
    kind = point.copy(ndim=2)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        view = context.make_array(point)(context, builder, values[0])
        address = builder.ptrtoint(view.data, cgutils.intp_t)
        shape = [cgutils.intp_t(1), builder.extract_value(view.shape, 0)]
        return borrow_array(context, builder, kind, address, shape, cgutils.intp_t(8))

    return kind(point), emit


@intrinsic
def call_python(typing: Any, identity: Any, number: Any) -> Any:
    """Take the GIL and call the Python function with this `id`, from an integer to an integer."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        python = context.get_python_api(builder)
        gil = python.gil_ensure()
        argument = python.long_from_longlong(values[1])
        returned = python.call_function_objargs(
            builder.inttoptr(values[0], python.pyobj), [argument]
        )
        python.decref(argument)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, returned)):
            python.gil_release(gil)
            context.call_conv.return_exc(builder)
        answer = python.long_as_longlong(returned)
        python.decref(returned)
        python.gil_release(gil)
        return answer

    return types.int64(types.int64, types.int64), emit
