"""`baitball held-out`."""

from pathlib import Path
from typing import Annotated

import typer

import baitball as bb


def held_out(
    folder: Annotated[Path, typer.Argument(help="The folder of a study.")],
    objective: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE.py:NAME", help="Your own problem."),
    ] = None,
    keyword: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="As given to compare.")
    ] = None,
) -> None:
    """Print each optimizer's held-out accuracy and number of features, after feature selection."""
    from baitball_objectives.features.results import held_out_table

    study, keywords = bb.open_study(folder), bb.toolkit.assignments(keyword)
    problems = [bb.objective(name, **keywords) for name in objective or []]
    table = held_out_table(study, problems or bb.suite("features", **keywords))
    print(table.to_string(float_format="{:.4f}".format, na_rep="-"))
