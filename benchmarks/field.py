"""Mean ranks of `auto` in the field of minionpy's optimizers, as a Markdown table.

On each function the optimizers are ranked by their mean error, with errors under 1e-8 as 0.
minionpy's runs are kept in .benchmarks/field.csv, since they take most of the time.
"""

import csv
import itertools
from pathlib import Path
from typing import Annotated

import minionpy
import numpy as np
import pandas as pd
import typer

import baitball as bb

PEERS = ["ARRDE", "RDEX", "LSRTDE", "jSO", "LSHADE", "RCMAES", "BIPOP_aCMAES"]
SUITES = {
    "cec2014": (minionpy.CEC2014Functions, range(1, 31)),
    "cec2017": (minionpy.CEC2017Functions, [1, *range(3, 31)]),
    "cec2022": (minionpy.CEC2022Functions, range(1, 13)),
    "bbob": (minionpy.BBOB2009Functions, range(1, 25)),
}
STORE = Path(".benchmarks/field.csv")
COLUMNS = ["suite", "dim", "budget", "function", "run", "optimizer", "error"]


def peer_error(suite, dim, budget, function, run, optimizer):
    problem = SUITES[suite][0](function, dim)
    values = []

    def recorded(points):
        batch = problem(points)
        values.extend(batch)
        return batch

    # With its default options. What it spends past the budget is cut.
    minionpy.Minimizer(
        recorded,
        problem.bounds,
        algo=optimizer,
        maxevals=budget,
        seed=run,
    ).optimize()
    return np.nanmin(values[:budget]) - problem.f_opt


def peer_runs(cases):
    STORE.parent.mkdir(exist_ok=True)
    with STORE.open("a+", newline="", buffering=1) as file:
        file.seek(0)
        stored = {tuple(row[:-1]): float(row[-1]) for row in csv.reader(file)}
        for case, peer in itertools.product(cases, PEERS):
            error = stored.get((*map(str, case), peer))
            if error is None:
                error = peer_error(*case, peer)
                csv.writer(file).writerow([*case, peer, error])
            yield *case, peer, error


def objective(suite, function, dim):
    if suite != "bbob":
        return bb.objective(f"{suite}/f{function}", dim=dim)
    problem = SUITES[suite][0](function, dim)
    return bb.Objective(
        lambda points: problem(points.tolist()),
        problem.bounds,
        vectorized=True,
        optimum=problem.f_opt,
    )


def our_runs(cases, optimizer):
    for case in cases:
        suite, dim, budget, function, run = case
        problem = objective(suite, function, dim)
        result = bb.minimize(
            problem, optimizer=optimizer, budget=budget, seed=1000 * run + function
        )
        yield *case, optimizer, problem.error(result.fun)


def mean_ranks(rows):
    runs = pd.DataFrame(rows, columns=COLUMNS)
    runs["error"] = runs["error"].where(runs["error"] > 1e-8, 0)
    means = runs.pivot_table("error", ["budget", "function"], "optimizer", sort=False)
    # Rounding, so that optimizers which all end in one local optimum tie.
    ranks = means.map(lambda error: float(f"{error:.7g}")).rank(axis=1)
    table = ranks.groupby("budget").mean()
    table.loc["all"] = table.mean()
    return table


def main(
    suite: Annotated[str, typer.Argument(help=", ".join(SUITES))],
    dim: int,
    runs: int = 5,
    budgets: Annotated[str, typer.Option(help="Per variable.")] = "100,1000,10000",
    optimizer: str = "auto",
):
    totals = [int(budget) * dim for budget in budgets.split(",")]
    cases = list(itertools.product([suite], [dim], totals, SUITES[suite][1], range(1, runs + 1)))
    table = mean_ranks([*our_runs(cases, optimizer), *peer_runs(cases)])
    print("| budget |", " | ".join(table.columns), "|\n|" + " --- |" * (table.shape[1] + 1))
    for budget, ranks in table.iterrows():
        print(f"| {budget} |", " | ".join(f"{rank:.2f}" for rank in ranks), "|")


if __name__ == "__main__":
    typer.run(main)
