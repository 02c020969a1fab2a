"""Building the classical objectives, with their optimum where it was published or elsewhere."""

import numpy as np

import baitball as bb
from baitball_objectives.classical import fixed, scalable
from baitball_objectives.classical.table import FUNCTIONS

_USUAL_DIM = 30
_USUAL_BUDGET = 15_000  # The papers' 30 individuals for 500 iterations.
_MOST_VARIABLES = 1_000_000


def suite(dim: int = _USUAL_DIM, shift: int | None = None) -> list[bb.Objective]:
    return [objective(number, dim if _is_scalable(number) else None, shift) for number in FUNCTIONS]


def objective(number: int, dim: int | None = None, shift: int | None = None) -> bb.Objective:
    """With a seed as `shift`, the optimum lies at a random place in the central 80 % of the box."""
    entry = FUNCTIONS[number]
    minimiser = np.array(entry.minimiser)
    if _is_scalable(number):
        dim = bb.toolkit.whole_number("dim", _USUAL_DIM if dim is None else dim, 2, _MOST_VARIABLES)
        minimiser = np.full(dim, minimiser)
    if shift is None:
        published = placed(number, minimiser)
        if _is_scalable(number):
            published.shifted = objective(number, dim, shift=1)
            published.shifted.recipe = {"name": published.shifted.name, "shift": 1}
        return published
    rng = np.random.default_rng([bb.toolkit.whole_number("shift", shift, 0), number])
    fractions = rng.uniform(0.1, 0.9, len(minimiser))
    return placed(number, entry.lower + fractions * (entry.upper - entry.lower), "-shifted")


def placed(number: int, minimiser: bb.Floats, suffix: str = "") -> bb.Objective:
    """The function with its optimum at `minimiser`."""
    entry, dim = FUNCTIONS[number], len(minimiser)
    family, shift = (
        (scalable, minimiser) if _is_scalable(number) else (fixed, minimiser - entry.minimiser)
    )
    return bb.Objective(
        bb.Kernel(family.evaluate, np.r_[number, shift], few=family.evaluate_few),
        [(entry.lower, entry.upper)] * dim,
        name=f"classical/f{number}{suffix}",
        optimum=entry.minimum * (dim if _is_scalable(number) else 1),
        budget=_USUAL_BUDGET,
        runs=30,
    )


def _is_scalable(number: int) -> bool:
    return not isinstance(FUNCTIONS[number].minimiser, tuple)
