"""Finding optimizers, objectives and suites by name."""

import copy
import functools
import inspect
import re
import runpy
import sys
import warnings
from collections.abc import Callable, Iterable
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pluggy

from baitball import hooks
from baitball.errors import InputError, unknown, whole_number
from baitball.option_types import Typed, like

if TYPE_CHECKING:
    from baitball.problem.objective import Objective

_BUILT_IN = "baitball"


class Text(str):
    """A keyword from the command line, unread until its factory's default is known."""


@functools.cache
def _entry_points() -> list[EntryPoint]:
    return list(entry_points(group="baitball"))


@functools.cache
def _ships(entry: EntryPoint) -> bool:
    return entry.dist is not None and entry.dist.name == _BUILT_IN


@functools.cache
def plugin_manager() -> pluggy.PluginManager:
    manager = pluggy.PluginManager("baitball")
    manager.add_hookspecs(hooks)
    # Ours come first, so that no other plugin can take over their names.
    for entry in sorted(_entry_points(), key=lambda entry: (not _ships(entry), entry.name)):
        try:
            manager.register(entry.load(), entry.value)
        except Exception as error:
            _warn_broken(entry.value, error)
    return manager


@functools.cache
def plugin_packages() -> dict[str, bool]:
    """The top-level packages of baitball and its plugins, and whether each ships with baitball."""
    return {entry.module.partition(".")[0]: _ships(entry) for entry in _entry_points()} | {
        _BUILT_IN: True
    }


def _warn_broken(plugin: str, error: Exception) -> None:
    warnings.warn(f"the plugin {plugin} is broken and was skipped: {error!r}", stacklevel=2)


@functools.cache
def registered(kind: str) -> dict[str, Any]:
    """What the plugins offer as "optimizers", "families", "objectives", "suites" or "commands"."""
    entries: dict[str, Any] = {}
    for hook in getattr(plugin_manager().hook, f"baitball_{kind}").get_hookimpls():
        try:
            offered = {name.lower(): entry for name, entry in hook.function().items()}
        except Exception as error:
            _warn_broken(hook.plugin_name, error)
            continue
        for name, entry in offered.items():
            if entries.setdefault(name, entry) is not entry:
                warnings.warn(f"the plugin {hook.plugin_name} reuses {name!r}", stacklevel=2)
    return entries


def optimizers() -> list[str]:
    """The names of all registered optimizers."""
    return list(registered("optimizers"))


@functools.cache
def family(name: str) -> dict[str, Any]:
    """A family's optimizers, by their full names."""
    return {
        f"{name}:{member}": entry
        for member, entry in _loaded(registered("families")[name])().items()
    }


def in_family(name: str) -> bool:
    prefix, colon, _ = name.partition(":")
    return bool(colon) and prefix.lower() in registered("families")


def _as_spelt(name: str) -> str:
    """The full name of a family's member, in its own capitals."""
    prefix, _, member = name.partition(":")
    prefix = prefix.lower()
    names = {known.lower(): known for known in family(prefix)}
    if name.lower() in names:
        return names[name.lower()]
    members = [known.partition(":")[2] for known in names.values()]
    raise unknown(f"optimizer of {prefix}:", member, members, f"list {prefix}")


def objectives() -> list[str]:
    """The names of all registered objectives."""
    return list(registered("objectives"))


def suites() -> list[str]:
    prefixes = (name.partition("/")[0] for name in objectives() if "/" in name)
    return list(dict.fromkeys([*prefixes, *registered("suites")]))


def summary(entry: Any) -> str:
    if isinstance(entry, str):
        return entry
    if isinstance(entry, hooks.Lazy):
        return entry.summary
    return (getattr(entry, "function", entry).__doc__ or "").strip().partition("\n")[0]


def load(kind: str, name: str) -> Any:
    """A registered entry, or the value that ``"file.py:name"`` points to."""
    path, _, attribute = name.rpartition(":")
    if path.endswith(".py"):
        values = _run_file(Path(path).resolve())
        if attribute not in values:
            raise unknown(f"name in {path}:", attribute, (n for n in values if n[0] != "_"))
        return values[attribute]
    if name.endswith(".py"):
        raise InputError(f"say which {kind} of the file to use, as in {name}:my_{kind}")
    if kind == "optimizer" and in_family(name):
        return _loaded(family(name.partition(":")[0].lower())[_as_spelt(name)])
    entries = registered(f"{kind}s")
    entry = entries.get(name.lower())
    if entry is None:
        raise (unknown_optimizer if kind == "optimizer" else unknown)(kind, name, entries)
    return _loaded(entry)


def unknown_optimizer(kind: str, name: str, known: Iterable[str]) -> InputError:
    """Papers give one acronym to several algorithms, so offer all whose initials it could be."""
    if name.lower() in registered("families"):
        return InputError(f"{name} is a family: name one of those in `baitball list {name}`")
    offers = []
    for candidate, entry in registered("optimizers").items():
        title = re.split(r"[(,:]", summary(entry))[0].strip()
        initials = "".join(word[0] for word in re.findall(r"\w+", title.lower()))
        # "Optimization" and "algorithm" come and go at the end of a title.
        stem = re.sub("(?<=..)(oa|o|a)$", "", initials)
        if len(stem) > 1 and re.fullmatch(f"{stem}o?a?", name.lower()):
            offers.append(f"{candidate!r} ({title})")
    if not offers:
        return unknown(kind, name, known)
    return InputError(f"unknown {kind} {name!r}. Did you mean {' or '.join(offers)}?")


def _loaded(entry: Any) -> Any:
    return entry.load() if isinstance(entry, hooks.Lazy) else entry


def short_name(name: str) -> str:
    if ".py:" in name:
        return name.rpartition(":")[2]
    return _as_spelt(name) if in_family(name) else name.lower()


def _run_file(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    return _run_once(path, path.read_bytes())


@functools.lru_cache(maxsize=256)
def _run_once(path: Path, source: bytes) -> dict[str, Any]:
    """Once for each `source`. It leaves no module, so its functions reach workers by value."""
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # As for a script: it may import its neighbours.
    return runpy.run_path(str(path))


def objective(name: str, **keywords: Any) -> "Objective":
    """Build the objective ``"suite/name"``. Keywords such as `dim` go to its factory."""
    if name.lower() in suites() and name.lower() not in objectives():
        raise InputError(f"{name} is a suite: give it as one, or name one of its objectives")
    return _build(name, load("objective", name), keywords)


def suite(name: str, **keywords: Any) -> "list[Objective]":
    """Build a suite's objectives. Those of a fixed dimension keep it, whatever `dim` says.

    ``"file.py:name"`` is a list of objectives, or a function that returns one.
    """
    from baitball.problem.objective import Objective

    if ".py" in name or name.lower() in registered("suites"):
        entry = load("suite", name)
        factory = entry if callable(entry) else lambda: entry
        keywords = _typed(name, factory, keywords)
        if not _accepts(factory, "dim"):
            keywords.pop("dim", None)
        made = [] if isinstance(entry, Objective) else _call_factory(name, factory, keywords)
        members = list(made) if isinstance(made, Iterable) else []
        if not members or not all(isinstance(each, Objective) for each in members):
            raise InputError(f"the suite {name} must be a list of bb.Objective, or return one")
        return [_stamp(each, each.name, factory, keywords) for each in members]
    if name.lower() not in suites():
        raise unknown("suite", name, suites())
    built = []
    for member in objectives():
        if member.startswith(f"{name.lower()}/"):
            entry = load("objective", member)
            accepted = {k: v for k, v in keywords.items() if k != "dim" or _accepts(entry, k)}
            built.append(_build(member, entry, accepted))
    return built


def _build(name: str, entry: Any, keywords: dict[str, Any]) -> "Objective":
    from baitball.problem.objective import Objective

    if not callable(entry):
        raise InputError(f"{name} must be a bb.Objective or return one. A list of them is a suite")
    keywords = _typed(name, entry, keywords)
    dim = keywords.get("dim") if _accepts(entry, "dim") else keywords.pop("dim", None)
    factory = (lambda: entry) if isinstance(entry, Objective) else entry
    built = _call_factory(name, factory, keywords)
    if not isinstance(built, Objective):
        raise InputError(f"{name} must be a bb.Objective or return one, not {type(built).__name__}")
    if dim not in (None, built.dim):
        raise InputError(f"{name} has {built.dim} variables, not {dim}")
    # A variant keeps its suffix, as in classical/f1-shifted.
    own_name = built.name if built.name.startswith(f"{short_name(name)}-") else short_name(name)
    return _stamp(built, own_name, factory, keywords)


def _typed(name: str, factory: Any, keywords: dict[str, Any]) -> dict[str, Any]:
    """Each keyword as the type of its default."""
    parameters = inspect.signature(factory).parameters
    defaults = {keyword: parameter.default for keyword, parameter in parameters.items()}
    read = Typed({key: str(text) for key, text in keywords.items() if isinstance(text, Text)})
    typed = {}
    for keyword, value in (keywords | read).items():
        try:
            typed[keyword] = like(defaults.get(keyword), value, read.texts.get(keyword))
        except ValueError as error:
            raise InputError(f"keyword {keyword}={value!r} of {name}: {error}") from None
    if typed.get("dim") is not None:
        typed["dim"] = whole_number("dim", typed["dim"])
    return typed


def _stamp(built: "Objective", name: str, factory: Any, keywords: dict[str, Any]) -> "Objective":
    built = copy.copy(built)
    built.name = name
    module = getattr(factory, "func", factory).__module__
    if module != __name__ and plugin_packages().get(module.partition(".")[0]):
        # Stored results must outlive changes to how baitball computes its own objectives.
        built.recipe = {"name": name} | {k: v for k, v in keywords.items() if k != "dim"}
    return built


def _accepts(factory: Callable[..., Any], keyword: str) -> bool:
    parameters = inspect.signature(factory).parameters
    return keyword in parameters or any(p.kind == p.VAR_KEYWORD for p in parameters.values())


def _call_factory(name: str, factory: Callable[..., Any], keywords: dict[str, Any]) -> Any:
    signature = inspect.signature(factory)
    for keyword in keywords:
        if not _accepts(factory, keyword):
            raise unknown(f"keyword of {name}:", keyword, signature.parameters)
    try:
        signature.bind(**keywords)
    except TypeError as error:
        raise InputError(
            f"cannot build the objective {name}: {error}. If that is a keyword, give it; if it is"
            " the point, name a bb.Objective(function, bounds) instead"
        ) from None
    return factory(**keywords)
