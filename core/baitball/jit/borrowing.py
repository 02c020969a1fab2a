"""Finding the views and arguments that need not count a reference, which is an atomic operation.

An array that is only read or written cannot outlive the function. If it is an argument, the caller
keeps it alive. If it is a view, a `keep` expression after each use holds on to its owner.
"""

import collections
import functools
from typing import Any

from numba.core import datamodel, ir, types


def expression_of(statement: Any, *kinds: str) -> Any:
    value = statement.value if isinstance(statement, ir.Assign) else None
    return value if isinstance(value, ir.Expr) and value.op in kinds else None


def temporary(state: Any, block: Any, kind: Any, value: Any) -> Any:
    """A statement that assigns the value to a new variable."""
    variable = block.scope.redefine("$rows", value.loc)
    state.typemap[variable.name] = kind
    return ir.Assign(value, variable, value.loc)


class Borrowing:
    def __init__(self, state: Any, repeated: set[int]) -> None:
        self._state, self._repeated = state, repeated
        self._definitions = collections.defaultdict(list)
        self._uses = collections.defaultdict(list)
        self._places: dict[int, tuple[int, int]] = {}
        for label, block in state.func_ir.blocks.items():
            for position, statement in enumerate(block.body):
                self._places[id(statement)] = label, position
                read = statement.list_vars()
                if isinstance(statement, ir.Assign):
                    self._definitions[statement.target.name].append(statement)
                    read = [variable for variable in read if variable is not statement.target]
                for name in {variable.name for variable in read}:
                    self._uses[name].append(statement)

    def mark(self) -> None:
        """Set `borrowed` on those statements, and insert the `keep` expressions."""
        kept = collections.defaultdict(list)
        once = [found[0] for found in self._definitions.values() if len(found) == 1]
        for statement in filter(self._is_passing_view, once):
            statement.borrowed = True
            for use in self._uses[statement.target.name]:
                kept[id(use)].append(statement.value.value)
        for statement in once:
            if isinstance(statement.value, ir.Arg) and self._is_array(statement.target):
                uses = self._uses[statement.target.name]
                statement.borrowed = all(is_borrowed(use) or self._only_looks(use) for use in uses)
        for block in self._state.func_ir.blocks.values():
            statements, block.body = block.body, []
            for statement in statements:
                block.body.append(statement)
                if owners := kept.get(id(statement)):
                    keep = ir.Expr("keep", statement.loc, owners=owners)
                    block.body.append(temporary(self._state, block, types.none, keep))

    def _type(self, variable: Any) -> Any:
        return self._state.typemap[variable.name]

    def _is_array(self, variable: Any) -> bool:
        return type(self._type(variable)) is types.Array

    def _is_passing_view(self, statement: Any) -> bool:
        view = expression_of(statement, "getitem", "static_getitem")
        if not (view and self._is_array(view.value) and self._is_array(statement.target)):
            return False
        index = view.index if view.op == "getitem" else view.index_var
        if index is None or not gives_view(self._type(index)):
            return False
        uses = self._uses[statement.target.name]
        return all(self._only_looks(use) and self._same_owner(statement, use) for use in uses)

    def _same_owner(self, view: Any, use: Any) -> bool:
        """Whether the owner's variable cannot have been assigned between the two statements."""
        changes = [self._places[id(s)] for s in self._definitions[view.value.value.name]]
        if len(changes) == 1 and changes[0][0] not in self._repeated:
            return True
        start, end = self._places[id(view)], self._places[id(use)]
        return start[0] == end[0] and start < end and not any(start < c <= end for c in changes)

    def _only_looks(self, statement: Any) -> bool:
        """Whether no array that the statement is given can outlive it."""
        if isinstance(statement, ir.SetItem | ir.StaticSetItem):
            return self._is_array(statement.target)
        use = expression_of(
            statement, "rows", "keep", "call", "getitem", "static_getitem", "getattr"
        )
        if not use:
            return False
        result = self._type(statement.target)
        if use.op == "rows":
            return use.into is None or result == types.none
        given = [self._type(variable) for variable in use.list_vars()]
        if any(isinstance(kind, types.Dispatcher) for kind in given):
            return False  # It could hand the array to Python, in an exception or in `objmode`.
        holders = [result, *(kind for kind in given if type(kind) is not types.Array)]
        return not any(counts_references(kind) for kind in holders)


def is_borrowed(statement: Any) -> bool:
    return bool(getattr(statement, "borrowed", False))


def gives_view(index: Any) -> bool:
    parts = index if isinstance(index, types.BaseTuple) else [index]
    return all(isinstance(part, types.Integer | types.SliceType) for part in parts)


@functools.lru_cache(maxsize=4096)
def counts_references(kind: Any) -> bool:
    try:
        return bool(datamodel.default_manager[kind].contains_nrt_meminfo())
    except KeyError:  # A type that exists only while compiling.
        return False
