"""`baitball list`, `check` and `new`."""

import inspect
import textwrap
from pathlib import Path
from typing import Annotated, Any

import typer

import baitball as bb
from baitball import registry
from baitball.cli import copying, parsing


def list_names(
    name: Annotated[
        str | None, typer.Argument(help="An optimizer, family, suite or objective.")
    ] = None,
) -> None:
    """List the optimizers and suites, or describe one of them."""
    objectives = registry.registered("objectives")
    families = registry.registered("families")
    if name is None:
        for title, entries in _grouped(registry.registered("optimizers")).items():
            _print_entries(title, entries)
        _print_entries("Families of optimizers, named FAMILY:NAME", families)
        _print_suites(objectives)
    elif name.lower() in registry.suites():
        prefix = f"{name.lower()}/"
        _print_entries("Objectives", {k: v for k, v in objectives.items() if k.startswith(prefix)})
    elif name.lower() in objectives:
        _print_entries("Objectives", {name.lower(): objectives[name.lower()]})
    elif name.lower() in families:
        _print_entries("Optimizers", registry.family(name.lower()))
    elif name.lower() in registry.optimizers() or registry.in_family(name) or ".py" in name:
        function = registry.load("optimizer", name)
        if not callable(function):
            raise bb.InputError(f"{name} is no optimizer")
        print(inspect.getdoc(function) or name, "\n\nDefaults")
        for option in list(inspect.signature(function).parameters.values())[1:]:
            print(f"  {option.name} = {option.default!r}")
    else:
        known = [*registry.optimizers(), *families, *registry.suites(), *objectives]
        raise registry.unknown_optimizer("optimizer or suite", name, known)


def check(
    name: Annotated[str, typer.Argument(help="An optimizer, an objective, or FILE.py:NAME.")],
    dim: parsing.Dim = None,
    option: parsing.Options = None,
    keyword: parsing.Keywords = None,
) -> None:
    """Check that an optimizer or an objective keeps its contract."""
    keywords = parsing.objective_keywords(dim, keyword)
    try:
        if _is_optimizer(name, keywords):
            rules = bb.check_optimizer(name, parsing.assignments(option))
        else:
            rules = bb.check_objective(bb.objective(name, **keywords))
    except bb.ContractError as error:
        print(f"FAILED  {error}")
        raise typer.Exit(1) from None
    for rule in rules:
        print(f"ok  {rule}")


def new(
    file: Annotated[Path, typer.Argument(help="The file to write, such as mine.py.")],
    original: Annotated[str, typer.Option("--from", help="An optimizer from `baitball list`.")],
) -> None:
    """Write a runnable copy of an optimizer, to edit."""
    name = copying.write_copy(original, file)
    print(f"Wrote {file}. Try: baitball check {file}:{name}")


def _grouped(optimizers: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """By the folder that holds each one's module: a family of ours, or a plugin's package."""
    groups: dict[str, dict[str, Any]] = {}
    for name, entry in optimizers.items():
        lazy = isinstance(entry, bb.Lazy)
        module = entry.target.partition(":")[0] if lazy else getattr(entry, "__module__", "other")
        package, *inner = module.split(".")
        group = ", ".join(inner[:-1]) if registry.plugin_packages().get(package) else package
        groups.setdefault(f"Optimizers: {group}" if group else "Optimizers", {})[name] = entry
    return groups


def _is_optimizer(name: str, keywords: dict[str, Any]) -> bool:
    """In a file, one whose first argument is needed, and is no point and no keyword."""
    if ".py" in name:
        value = registry.load("optimizer", name)
        parameters = inspect.signature(value).parameters.values() if callable(value) else ()
        needed = (p.name for p in parameters if p.default is p.empty and p.kind != p.VAR_KEYWORD)
        return next(needed, "x").lower() not in {"x", "dim", *keywords}
    if registry.in_family(name):
        return True
    known = registry.optimizers() + registry.objectives()
    if name.lower() not in known:
        raise registry.unknown_optimizer("optimizer or objective", name, known)
    return name.lower() in registry.optimizers()


def _print_suites(objectives: dict[str, Any]) -> None:
    """A suite's own summary stands for its objectives, of which there are hundreds in all."""
    summaries = {k: registry.summary(v) for k, v in registry.registered("suites").items()}
    width = max(map(len, registry.suites()), default=0)
    print("Suites (`baitball list SUITE` names their objectives, such as cec2017/f5)")
    for suite in registry.suites():
        members = "  ".join(name for name in objectives if name.startswith(f"{suite}/"))
        head = f"  {suite:<{width}}  "
        wrapper = textwrap.TextWrapper(100, head, " " * len(head), break_on_hyphens=False)
        print(wrapper.fill(summaries.get(suite) or members) or head.rstrip())
    if single := {name: entry for name, entry in objectives.items() if "/" not in name}:
        _print_entries("\nOther objectives", single)


def _print_entries(title: str, entries: dict[str, Any]) -> None:
    width = max(map(len, entries), default=0)
    print(title)
    for name, entry in entries.items():
        print(f"  {name:<{width}}  {registry.summary(entry)}".rstrip())
    print()
