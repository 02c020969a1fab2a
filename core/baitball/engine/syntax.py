"""The syntax of a user's own functions. It shows edits that touch only part of the space."""

import ast
import functools
import linecache
import site
import sys
import sysconfig
import types
from collections.abc import Iterator
from typing import Any

from baitball import registry
from baitball.engine.walking import names_in, reachable

_INSTALLED = (*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib"))
_WRAPPED = ("py_func", "function", "__wrapped__")
_WITHOUT_EFFECT = {"annotation", "decorator_list", "returns", "type_comment", "kind", "ctx"}
_LARGEST_CONTAINER = 100

Definition = ast.FunctionDef | ast.Lambda


def syntax(role: str, root: Any, package: str = "") -> dict[str, list[Any]]:
    """The syntax of `root` under the name `role`, and of the functions that it names.

    Libraries other than `package` are left out, as are functions that have no source.
    """
    trees: dict[str, list[Any]] = {}
    for place, function in enumerate(_own_functions(root, package)):
        if node := _definition(function):
            name = function.__qualname__ if place else role
            trees.setdefault(name, []).append(_plain([node.args, node.body]))
    return trees


def _own_functions(root: Any, package: str) -> Iterator[types.FunctionType]:
    """A member of the user's modules, classes and objects counts if any such function names it."""
    names, namespaces = {"__call__"}, []
    seen: dict[int, Any] = {}

    def is_own_function(value: Any) -> bool:
        return isinstance(value, types.FunctionType) and _is_own(value, package)

    def parts(value: Any) -> list[Any]:
        if is_own_function(value):
            used, scope = set(names_in(value.__code__)), value.__globals__
            names.update(used)
            return [*_contents(value), *(scope[name] for name in sorted(used & scope.keys()))]
        if _is_own(value, package):
            namespaces.append(getattr(value, "__dict__", {}))
        return _contents(value)

    roots = [root]
    while roots:
        yield from filter(is_own_function, reachable(roots, parts, seen))
        members = (space[name] for space in namespaces for name in sorted(names & space.keys()))
        roots = [member for member in members if id(member) not in seen]


def _contents(value: Any) -> list[Any]:
    """What a value wraps or holds, that may be or lead to a function."""
    if isinstance(value, functools.partial):
        return [value.func, *value.args, *value.keywords.values()]
    if isinstance(value, types.MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, staticmethod | classmethod | property):
        return [value.fget if isinstance(value, property) else value.__func__]
    if isinstance(value, type):
        return list(value.__bases__)
    if isinstance(value, list | tuple | dict):
        items = value.values() if isinstance(value, dict) else value
        return list(filter(callable, items)) if len(items) <= _LARGEST_CONTAINER else []
    if isinstance(value, types.FunctionType):
        cells = [cell for cell in value.__closure__ or () if cell != types.CellType()]
        return [cell.cell_contents for cell in cells]
    attributes = getattr(value, "__dict__", {}) if callable(value) else {}
    return [*(attributes[name] for name in _WRAPPED if name in attributes), type(value)]


def _is_own(value: Any, package: str) -> bool:
    if isinstance(value, types.ModuleType):
        name = value.__name__
    else:
        name = (value if isinstance(value, type | types.FunctionType) else type(value)).__module__
    top = str(name).partition(".")[0]
    if name not in sys.modules or top in ("__main__", package):
        return True
    if (ships := registry.plugin_packages().get(top)) is not None:
        return not ships
    file = getattr(sys.modules[name], "__file__", None)
    folders = [file] if file else list(getattr(sys.modules[name], "__path__", []))
    return any(not folder.startswith(_INSTALLED) for folder in folders)


def _definition(function: types.FunctionType) -> Definition | None:
    code = function.__code__
    linecache.checkcache(code.co_filename)
    source = "".join(linecache.getlines(code.co_filename, function.__globals__))
    candidates = _definitions(source).get((code.co_name, code.co_firstlineno), [])
    if len(candidates) > 1:  # Lambdas on one line: the last that starts before all of this code.
        start = min(((p[0], p[2]) for p in code.co_positions() if p[3]), default=(0, 0))
        candidates = [node for node in candidates if (node.lineno, node.col_offset) < start]
    return max(candidates, key=lambda node: node.col_offset, default=None)


@functools.lru_cache(maxsize=64)
def _definitions(source: str) -> dict[tuple[str, int], list[Definition]]:
    """By name and first line, as code objects give them."""
    found: dict[tuple[str, int], list[Definition]] = {}
    try:
        tree = ast.parse(source)
    except SyntaxError:  # It is being edited.
        return found
    for node in ast.walk(tree):
        if isinstance(node, Definition):
            first = [*getattr(node, "decorator_list", []), node][0]
            found.setdefault((getattr(node, "name", "<lambda>"), first.lineno), []).append(node)
    return found


def _plain(node: Any) -> Any:
    """Nested lists without docstrings, and without the empty fields that each Python adds."""
    if isinstance(node, list):
        return [_plain(item) for item in node if not _says_nothing(item)]
    if not isinstance(node, ast.AST):
        return repr(node)
    fields = [(k, v) for k, v in sorted(ast.iter_fields(node)) if k not in _WITHOUT_EFFECT]
    return [type(node).__name__, *([k, _plain(v)] for k, v in fields if v not in (None, []))]


def _says_nothing(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
