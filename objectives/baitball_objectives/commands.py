"""`baitball audit`."""

from typing import Annotated

import typer

import baitball as bb


def audit(
    optimizer: Annotated[str, typer.Argument(help="A name from `baitball list`, or FILE.py:NAME.")],
    option: bb.toolkit.Options = None,
    dim: int = 30,
    budget: int = 15_000,
    runs: int = 20,
    seed: int = 1,
) -> None:
    """Test whether an optimizer favours optima at the origin or on the diagonal."""
    from baitball_objectives.audit import PLACES, audit

    options = bb.toolkit.assignments(option)
    found = audit(optimizer, options, dim=dim, budget=budget, runs=runs, seed=seed)
    print(
        f"Median error of {runs} runs of {budget:,} evaluations at D={dim}, by the optimum's place"
    )
    print(" " * 12, *(f"{place:>10}" for place in PLACES))
    for title, row in (found.medians | {"gain": found.gains}).items():
        print(f"{title:<12}", *(f"{value:>10.3g}" for value in row.values()))
    favoured = [place for place in PLACES if found.favours(place)]
    if favoured:
        print(f"\nVerdict: {optimizer} is biased toward the {' and the '.join(favoured)}.")
    else:
        print(f"\nVerdict: no centre bias found in {optimizer}.")
