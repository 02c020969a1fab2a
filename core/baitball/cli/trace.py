"""`baitball trace`."""

from pathlib import Path
from typing import Annotated

import typer

import baitball as bb
from baitball import files
from baitball.cli import parsing


def trace(
    optimizer: Annotated[str, typer.Argument(help="A name from `baitball list`, or FILE.py:NAME.")],
    objective: Annotated[str, typer.Argument(help="Such as cec2017/f5, or FILE.py:NAME.")],
    dim: parsing.Dim = None,
    budget: parsing.Budget = None,
    seed: parsing.Seed = None,
    option: parsing.Options = None,
    keyword: parsing.Keywords = None,
    out: Annotated[Path, typer.Option(help="A PDF, PNG or SVG file.")] = Path("trace.pdf"),
    width: Annotated[str, typer.Option(help="single, double or inches.")] = "double",
) -> None:
    """Draw how an optimizer searches, from one run of 15,000 evaluations by default."""
    from baitball.report.figures import saving
    from baitball.report.settings import checked_format

    format = checked_format(out.suffix[1:])
    problem = bb.objective(objective, **parsing.objective_keywords(dim, keyword))
    options = parsing.assignments(option)
    figure = bb.figures.trace(
        optimizer, problem, budget=budget, seed=seed, options=options, size=width
    )
    files.write_whole(out, saving.as_bytes(figure, format))
    print(out)
