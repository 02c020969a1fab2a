"""Users' own functions, through each way of calling baitball."""

import numpy as np
import pytest
from scipy.optimize import differential_evolution

import baitball as bb

BOUNDS = [(-5, 5)] * 30


def test_overhead_on_a_scalar_function(race, benchmark):
    """The function does next to nothing, so this is the engine's own time."""
    race(
        "engine's time per point, scalar Python objective, D=30",
        "baitball",
        lambda: bb.minimize(lambda x: 1.0, BOUNDS, budget=100_000, seed=1),
        units=100_000,
    )
    assert benchmark.stats["min"] / 100_000 < 1e-6


@pytest.mark.parametrize("side", ["baitball", "SciPy"])
def test_vectorized_function(race, side):
    population, generations = 450, 100
    budget = population * generations

    def ours():
        bb.minimize(
            lambda x: np.einsum("ij,ij->i", x, x), BOUNDS,
            vectorized=True, budget=budget, seed=1, options={"population": population},
        )  # fmt: skip

    def theirs():
        differential_evolution(
            lambda x: np.einsum("ij,ij->j", x, x),
            BOUNDS,
            vectorized=True,
            updating="deferred",
            maxiter=generations - 1,
            tol=0,
            polish=False,
            rng=1,
        )

    call = ours if side == "baitball" else theirs
    race("vectorized Python objective, D=30, per point", side, call, units=budget, target=10)
