"""`baitball compare`."""

from pathlib import Path
from typing import Annotated

import typer

import baitball as bb
from baitball.cli import parsing

_PAPERS_OPTIMIZERS = "tso,itso,poa,soa"


def compare(
    optimizers: Annotated[str | None, typer.Option(help="Names, with commas.")] = None,
    suite: Annotated[str | None, typer.Option(help="Such as cec2017.")] = None,
    objectives: Annotated[str | None, typer.Option(help="Single objectives, with commas.")] = None,
    dim: parsing.Dim = None,
    runs: Annotated[int | None, typer.Option(help="By default the official number.")] = None,
    budget: parsing.Budget = None,
    seed: parsing.Seed = None,
    jobs: parsing.Jobs = -1,
    out: Annotated[Path, typer.Option(help="The folder for the results.")] = Path("results"),
) -> None:
    """Compare optimizers on a suite. With no options, run a small demonstration."""
    if {optimizers, suite, objectives, dim, runs, budget} == {None}:
        print("Demonstration: CEC2017 at D=10, with 10 runs where the official protocol has 51.")
        runs = 10
    keywords = parsing.objective_keywords(dim, None)
    problems = [bb.objective(name, **keywords) for name in parsing.names(objectives)]
    if suite or not problems:
        problems += bb.suite(suite or "cec2017", **keywords)
    names = parsing.names(optimizers or _PAPERS_OPTIMIZERS)
    study = bb.compare(names, problems, runs=runs, budget=budget, seed=seed, jobs=jobs, out=out)
    frame = study.to_frame()
    errors = frame["error"].fillna(frame["fun"])
    table = errors.groupby([frame["objective"], frame["optimizer"]], sort=False).agg(
        ["mean", "std"]
    )
    table["rank"] = table["mean"].groupby("objective").rank()
    print(table.to_string(float_format="{:.4g}".format))
    print(
        "\nMean rank", table["rank"].groupby("optimizer").mean().sort_values().to_string(), sep="\n"
    )
