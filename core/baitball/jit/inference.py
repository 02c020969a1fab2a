"""Type inference in which our versions of NumPy's routines come before Numba's.

They are not registered with Numba, so code outside baitball compiles as it always does.
"""

import contextlib
import functools
import operator
from collections.abc import Callable
from types import BuiltinFunctionType
from typing import Any

from numba.core import config, errors, typed_passes, types
from numba.core.compiler_machinery import register_pass
from numba.core.registry import cpu_target
from numba.core.typing import templates
from numba.extending import lower_builtin

from baitball.jit.explaining import unknown_attribute, unsupported_call
from baitball.jit.operations import callee, result_type

INFERRED = "baitball_inferred"  # In the metadata of a function whose types we inferred.
_templates: dict[int, Any] = {}
_methods: dict[str, Any] = {}
_signatures: dict[Any, Any] = {}


def offer(function: Any, choose: Callable[..., Any], options: Any, method: str = "") -> None:
    """Like Numba's `overload`. Where `choose` returns None, Numba's own version is tried."""
    _templates[id(function)] = templates.make_overload_template(
        function, choose, options, strict=False, inline="never", prefer_literal=False, target="cpu"
    )
    if method:
        _methods[method] = _as_method(function)


@functools.cache
def type_of(function: Any) -> Any:
    theirs = getattr(cpu_target.typing_context._get_global_type(function), "templates", ())
    return types.Function((_templates[id(function)], *theirs))


def remembered(context: Any, function: Any, arguments: Any) -> Any:
    """The signature of a builtin that has no Python source, which Numba seeks slowly. Else None."""
    if not isinstance(function, BuiltinFunctionType | types.Function):
        return None
    if (key := (function, *arguments)) not in _signatures:
        kind = (
            function if isinstance(function, types.Type) else context.resolve_value_type(function)
        )
        signature = context.resolve_function_type(function, tuple(arguments), {})
        is_builtin = signature and kind._impl_keys.get(signature.args) is kind.typing_key
        _signatures[key] = signature if is_builtin else None
    return _signatures[key]


def _as_method(function: Any) -> Any:
    class Method(templates.AbstractTemplate):
        key = "baitball", function

        def generic(self, arguments: Any, keywords: Any) -> Any:
            given = self.this, *arguments
            signature = type_of(function).get_call_type(self.context, given, keywords)
            if signature.pysig:
                return signature.as_method()
            return templates.signature(signature.return_type, *signature.args[1:], recvr=self.this)

    Method.function = staticmethod(function)

    @lower_builtin(Method.key, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        implementation = context.get_function(type_of(function), signature)
        context.add_linking_libs(getattr(implementation, "libs", ()))
        return implementation(builder, arguments)

    return Method


class _Context:
    """Stands in for Numba's typing context while one function's types are inferred."""

    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_value_type(self, value: Any) -> Any:
        if id(value) in _templates:
            return type_of(value)
        return self._context.resolve_value_type(value)

    def resolve_function_type(self, function: Any, arguments: Any, keywords: Any) -> Any:
        if _is_inlined(function):  # Each constant argument would have it compiled once more.
            with contextlib.suppress(errors.NumbaError):  # It may need the constant.
                return self._resolve(function, tuple(map(_as_variable, arguments)), keywords)
        return self._resolve(function, arguments, keywords)

    def _resolve(self, function: Any, arguments: Any, keywords: Any) -> Any:
        key, receiver = callee(function)
        # Numba would compile its own version of what becomes part of a row expression.
        if not keywords and (result := result_type(key, [*receiver, *arguments])) is not None:
            return templates.signature(result, *arguments, recvr=next(iter(receiver), None))
        if key is operator.pow and _is_reciprocal(*arguments):
            arguments = types.float64, arguments[1]
        if key in (operator.getitem, operator.setitem) and is_our_index(*arguments[:2]):
            function = type_of(key)
        try:
            signature = None if keywords else remembered(self._context, function, arguments)
            signature = signature or self._context.resolve_function_type(
                function, arguments, keywords
            )
        except errors.ForceLiteralArg:
            raise
        except Exception as error:  # Numba's own choosers raise anything at an odd argument.
            if config.FULL_TRACEBACKS:
                raise
            raise unsupported_call(function, arguments, keywords, error) from None
        if signature is None:
            raise unsupported_call(function, arguments, keywords, None)
        return signature

    def resolve_setitem(self, target: Any, index: Any, value: Any) -> Any:
        whole = isinstance(target, types.List) and isinstance(target.dtype, types.Integer)
        if whole and isinstance(value, types.Float):  # Numba would drop the fraction.
            raise errors.TypingError("A list of ints cannot take a float. Start it as [0.0] * n.")
        setitem = self._context.resolve_value_type(operator.setitem)
        return self.resolve_function_type(setitem, (target, index, value), {})

    def resolve_getattr(self, owner: Any, name: str) -> Any:
        if isinstance(owner, types.Array) and name in _methods:
            return types.BoundFunction(_methods[name], owner)
        if isinstance(owner, types.Module) and id(getattr(owner.pymod, name, None)) in _templates:
            return type_of(getattr(owner.pymod, name))
        if (kind := self._context.resolve_getattr(owner, name)) is None:
            raise unknown_attribute(owner, name, self._attributes(owner))
        return kind

    def _attributes(self, owner: Any) -> list[str]:
        known = self._context._get_attribute_templates(owner)
        return [template._attr for template in known if hasattr(template, "_attr")]

    def unify_pairs(self, first: Any, second: Any) -> Any:
        """A variable that is a list of numbers in one place and a row in another is a row."""
        for listed, row in (first, second), (second, first):
            if is_list_for(listed, row):
                return row
        return self._context.unify_pairs(first, second)


def is_list_for(listed: Any, row: Any) -> bool:
    """Whether one type is a list of numbers that the other, a row, can hold."""
    is_row = isinstance(row, types.Array) and row.ndim == 1
    return is_row and isinstance(listed, types.List) and listed.dtype in (row.dtype, types.intp)


def is_our_index(array: Any, index: Any) -> bool:
    """Whether an array is indexed by a list, or a matrix by a mask."""
    if not isinstance(array, types.Array):
        return False
    if isinstance(index, types.Array):
        return bool(index.dtype == types.boolean and index.ndim == array.ndim == 2)
    return isinstance(index, types.List)


def _is_inlined(function: Any) -> bool:
    is_compiled = isinstance(function, types.Dispatcher)
    return is_compiled and bool(function.dispatcher.targetoptions.get("forceinline"))


def _as_variable(kind: Any) -> Any:
    """A negative constant stays one, for `_is_reciprocal`."""
    is_count = isinstance(kind, types.IntegerLiteral) and kind.literal_value >= 0
    return kind.literal_type if is_count else kind


def _is_reciprocal(base: Any, exponent: Any) -> bool:
    """Numba would round ``t ** -1`` down to an integer."""
    negative = isinstance(exponent, types.IntegerLiteral) and exponent.literal_value < 0
    return negative and isinstance(base, types.Integer)


@register_pass(mutates_CFG=True, analysis_only=False)
class Inference(typed_passes.BaseTypeInference):
    _name = "baitball_inference"

    def run_pass(self, state: Any) -> bool:
        context = state.typingctx
        state.typingctx, state.metadata[INFERRED] = _Context(context), True
        try:
            return bool(super().run_pass(state))
        finally:
            state.typingctx = context
