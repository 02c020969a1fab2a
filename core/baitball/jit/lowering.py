"""Machine code with checks as in Python, and with no leak on an exception."""

import operator
from typing import Any, ClassVar

import numpy as np
from numba.core import callconv, cgutils, cpu, errors, ir, ir_utils, lowering, types
from numba.core.typing import npydecl, templates

from baitball.jit import shorthand
from baitball.jit.borrowing import counts_references, is_borrowed
from baitball.jit.buffers import Buffers, divert
from baitball.jit.inference import INFERRED, is_list_for, is_our_index, remembered, type_of
from baitball.jit.rows import Rows

_DIVISIONS = (
    *(operator.truediv, operator.floordiv, operator.mod, divmod),
    *(operator.itruediv, operator.ifloordiv, operator.imod),
)


class Lower(lowering.Lower):
    """Raises errors with their line, and frees the function's arrays where an exception leaves."""

    fnargs: Any

    def init(self) -> None:
        super().init()
        context = self.context
        context.__class__, context.lower = _Context, self  # It is this function's own copy.
        self._usual_division = type(context.error_model)(context.call_conv)
        self._strict_division = callconv.PythonErrorModel(context.call_conv)
        self._lent: str | None = None
        self._counted = {
            name
            for name, kind in self.fndesc.typemap.items()
            if not self.generator_info and counts_references(kind)
        }
        self._held_on_entry = _held_on_entry(self.blocks, self._counted)

    def pre_lower(self) -> None:
        super().pre_lower()
        self.buffers = Buffers(self.context, self.builder)

    def alloca(self, name: str, kind: Any) -> Any:
        if self.context.enable_debuginfo:
            return super().alloca(name, kind)
        # Numba would ask LLVM for the size, which only a debugger needs.
        return cgutils.alloca_once(self.builder, self.context.get_value_type(kind), name=name)

    def post_lower(self) -> None:
        self.buffers.release_on_leaving()
        super().post_lower()

    def lower_expr(self, result: Any, expression: Any) -> Any:
        if expression.op == "rows":
            return Rows(self, expression).lower(result)
        if expression.op == "keep":
            return self.context.get_dummy_value()
        if expression.op == "getiter" and self._is_unit_range(expression.value):
            return shorthand.unit_range_iterator(self.builder, self.loadvar(expression.value.name))
        return super().lower_expr(result, expression)

    def _is_unit_range(self, variable: Any) -> bool:
        if self.typeof(variable.name) != types.range_state64_type or not variable.is_temp:
            return False
        call = ir_utils.guard(self.func_ir.get_definition, variable)
        if not (isinstance(call, ir.Expr) and call.op == "call") or call.vararg:
            return False
        called = getattr(self.typeof(call.func.name), "typing_key", None)
        return called is range and len(call.args) < 3

    def lower_binop(self, result: Any, expression: Any, function: Any) -> Any:
        signature = self.fndesc.calltypes[expression]
        if expression.static_rhs is ir.UNDEFINED and self._is_builtin(function, signature):
            value = self._call(function, signature, expression.lhs, expression.rhs)
            return self.context.cast(self.builder, value, signature.return_type, result)
        return super().lower_binop(result, expression, function)

    def _is_builtin(self, function: Any, signature: Any) -> bool:
        """Then its types need not be resolved a second time."""
        return signature == remembered(self.context.typing_context, function, signature.args)

    def lower_getitem(
        self, result: Any, source: Any, array: Any, index: Any, signature: Any
    ) -> Any:
        if shorthand.is_element(*signature.args):
            value = self.builder.load(self._element_pointer(signature, array, index))
        elif self._is_ours(*signature.args):
            value = self._call(type_of(operator.getitem), signature, array, index)
        elif self._is_builtin(operator.getitem, signature):
            value = self._call(operator.getitem, signature, array, index)
        else:
            return super().lower_getitem(result, source, array, index, signature)
        return self.context.cast(self.builder, value, signature.return_type, result)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        if (
            shorthand.is_element(*signature.args[:2])
            and signature.args[2] == signature.args[0].dtype
        ):
            number = self._cast_var(value, signature.args[2])
            return self.builder.store(number, self._element_pointer(signature, array, index))
        if self._is_ours(*signature.args[:2]):
            return self._call(type_of(operator.setitem), signature, array, index, value)
        if self._is_builtin(operator.setitem, signature):
            return self._call(operator.setitem, signature, array, index, value)
        return super().lower_setitem(array, index, value, signature)

    def _element_pointer(self, signature: Any, *variables: Any) -> Any:
        array, index = map(self._cast_var, variables, signature.args)
        return shorthand.element_pointer(
            self.context, self.builder, signature.args[1], array, index
        )

    def _is_ours(self, array: Any, index: Any) -> bool:
        return INFERRED in self.metadata and is_our_index(array, index)

    def _call(self, function: Any, signature: Any, *variables: Any) -> Any:
        arguments = list(map(self._cast_var, variables, signature.args))
        return self.context.get_function(function, signature)(self.builder, arguments)

    def lower_assign(self, kind: Any, statement: Any) -> Any:
        source = statement.value
        if is_borrowed(statement):
            return self._borrow(kind, statement)
        if not (isinstance(source, ir.Var) and is_list_for(self.typeof(source.name), kind)):
            return super().lower_assign(kind, statement)
        dtype, listed = kind.dtype, self.typeof(source.name)
        signature, arguments = kind(listed), [self.loadvar(source.name)]
        return self.context.compile_internal(
            self.builder, lambda numbers: np.array(numbers, dtype), signature, arguments
        )

    def loadvar(self, name: str) -> Any:
        value = super().loadvar(name)
        return shorthand.uncounted(self.builder, value) if name == self._lent else value

    def incref(self, kind: Any, value: Any) -> None:
        if isinstance(kind, types.Array):
            shorthand.count(self.builder, value, "NRT_incref")
        elif counts_references(kind):  # Numba would first take any value apart.
            super().incref(kind, value)

    def decref(self, kind: Any, value: Any) -> None:
        if isinstance(kind, types.Array):
            shorthand.count(self.builder, value, "NRT_decref")
        elif counts_references(kind):
            super().decref(kind, value)

    def _borrow(self, kind: Any, statement: Any) -> Any:
        source = statement.value
        if isinstance(source, ir.Arg):
            if self.typeof(f"arg.{source.name}") == kind:
                self.fnargs = list(self.fnargs)
                self.fnargs[source.index] = shorthand.uncounted(
                    self.builder, self.fnargs[source.index]
                )
        else:
            self._lent = source.value.name
        value = super().lower_assign(kind, statement)
        self._lent = None
        return value

    def pre_block(self, block: Any) -> None:
        super().pre_block(block)
        self._held = self._held_on_entry[id(block)]
        self._exits: dict[frozenset[str], tuple[Any, Any]] = {}

    def lower_inst(self, statement: Any) -> None:
        if _is_read_only(self._changed_in_place(statement)):
            raise errors.TypingError("cannot write to a read-only array: copy it", loc=self.loc)
        strict = self.flags.boundscheck and self._divides_integers(statement)
        self.context.error_model = self._strict_division if strict else self._usual_division
        first, known = self.builder.block, len(self.builder.function.blocks)
        super().lower_inst(statement)
        if self._held and not isinstance(statement, ir.Return):
            for block in [first, *self.builder.function.blocks[known:]]:
                if block.is_terminated and block.terminator.opname == "ret":
                    self._free_before_leaving(block)
        self._held = _held_after(statement, self._held, self._counted)

    def _changed_in_place(self, statement: Any) -> Any:
        """The type written to by the operations that Numba allows on a read-only array."""
        if isinstance(statement, ir.SetItem | ir.StaticSetItem):
            return getattr(self.typeof(statement.target.name), "array_type", None)  # x.flat[i]
        expression = getattr(statement, "value", None)
        if not isinstance(expression, ir.Expr):
            return None
        if expression.op == "getattr" and expression.attr == "sort":
            return self.typeof(expression.value.name)
        return self.typeof(expression.lhs.name) if expression.op == "inplace_binop" else None

    def _divides_integers(self, statement: Any) -> bool:
        expression = getattr(statement, "value", None)
        if not isinstance(expression, ir.Expr):
            return False
        if expression.op == "call":
            function = getattr(self.typeof(expression.func.name), "typing_key", None)
        else:
            function = expression.fn if expression.op in ("binop", "inplace_binop") else None
        return function in _DIVISIONS and all(
            isinstance(kind, types.Integer | types.Boolean)
            for kind in self.fndesc.calltypes[expression].args
        )

    def _free_before_leaving(self, block: Any) -> None:
        """Divert an error's return to an exit, shared by those that hold the same variables."""
        builder = self.builder
        if self._held not in self._exits:
            exit_block = builder.append_basic_block("free")
            with builder.goto_block(exit_block):
                code = builder.phi(callconv.errcode_t)
                for name in sorted(self._held):
                    self.decref(self.typeof(name), self.loadvar(name))
                builder.ret(code)
            self._exits[self._held] = exit_block, code
        divert(block, *self._exits[self._held])


class _Context(cpu.CPUContext):
    lower: Lower

    @property
    def call_conv(self) -> Any:
        return _Locating(self)


class _Locating(callconv.CPUCallConv):
    """Gives the errors of Numba's own checks the line that is being compiled."""

    def return_user_exc(
        self, builder: Any, exc: Any, exc_args: Any = None, loc: Any = None, func_name: Any = None
    ) -> None:
        lower = self.context.lower
        # A `raise` statement passes a name, and Numba's shared subroutines another builder.
        if func_name is None and builder is lower.builder:
            loc, func_name = lower.loc, lower.func_ir.func_id.func_name
            if exc_args and len(exc_args) == 1:
                exc_args = (f"{exc_args[0]} ({loc.filename}, line {loc.line})",)
        super().return_user_exc(builder, exc, exc_args, loc, func_name)


class _InPlaceOnReadOnly(templates.AbstractTemplate):
    """Numba crashes on typing these. This signature cannot be lowered, and `Lower` says why."""

    metadata: ClassVar = {"target": "cpu"}  # Tried before Numba's own.

    def generic(self, arguments: Any, keywords: Any) -> Any:
        return arguments[0](types.none, types.none) if _is_read_only(arguments[0]) else None


for _operator in npydecl.NumpyRulesInplaceArrayOperator._op_map:
    templates.infer_global(_operator)(type("InPlace", (_InPlaceOnReadOnly,), {"key": _operator}))


def _is_read_only(kind: Any) -> bool:
    return isinstance(kind, types.Array) and not kind.mutable


def _held_after(statement: Any, held: frozenset[str], counted: set[str]) -> frozenset[str]:
    if isinstance(statement, ir.Assign) and statement.target.name in counted:
        return held | {statement.target.name}
    if isinstance(statement, ir.Del) and statement.value in held:
        return held - {statement.value}
    return held


def _held_on_entry(blocks: Any, counted: set[str]) -> dict[int, frozenset[str]]:
    """By the `id` of a block, the variables that may hold a reference. An unset one holds null."""
    on_entry = {id(block): frozenset[str]() for block in blocks.values()}
    pending = list(blocks.values())[::-1]
    while pending:
        block = pending.pop()
        held = on_entry[id(block)]
        for statement in block.body:
            held = _held_after(statement, held, counted)
        for successor in (blocks[label] for label in block.terminator.get_targets()):
            if not held <= on_entry[id(successor)]:
                on_entry[id(successor)] |= held
                pending.append(successor)
    return on_entry
