"""The `baitball` program."""

import sys
import warnings
from typing import Any

import typer

from baitball import registry
from baitball.cli import catalogue, complexity, runs, studies, trace
from baitball.cli.interrupt import exit_if_interrupt_is_ignored
from baitball.errors import InputError


def build() -> typer.Typer:
    app = typer.Typer(
        help="Population-based optimization at compiled speed.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    built_in: dict[str, Any] = {
        "compare": studies.compare,
        "report": studies.report,
        "run": runs.run,
        "trace": trace.trace,
        "list": catalogue.list_names,
        "complexity": complexity.complexity,
        "check": catalogue.check,
        "new": catalogue.new,
    }
    offered = {name: registry.load("command", name) for name in registry.registered("commands")}
    for name, command in (built_in | offered | built_in).items():
        app.command(name)(command)
    return app


def main() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    exit_if_interrupt_is_ignored()
    run(sys.argv[1:])


def run(arguments: list[str]) -> None:
    """Carry out one command, and exit with its status."""
    warnings.showwarning = lambda message, *_, **__: print(f"warning: {message}", file=sys.stderr)
    try:
        build()(arguments)
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
