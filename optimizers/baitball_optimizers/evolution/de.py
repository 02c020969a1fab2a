"""Differential evolution: Storn and Price (1997), in its textbook form."""

import numpy as np

import baitball as bb
from baitball.simd import spans, where
from baitball_optimizers.common import FourOrMore, Fraction, Positive, keep_no_worse
from baitball_optimizers.evolution.differential import crosses, halfway_back, other_than


@bb.traits(compiled=True)
def de(
    search: bb.Search,
    population: FourOrMore | None = None,
    scale: Positive = 0.5,
    crossover: Fraction = 0.9,
) -> None:
    """DE/rand/1/bin, with F = `scale` and CR = `crossover`. N is 10 D by default.

    All trials of a generation come from the old population, and cost N evaluations.
    """
    size = population or bb.fit_population(10 * search.dim, search.budget, search.dim)
    _evolve(search, size, scale, crossover)


@bb.compiled(cache=True)
def _evolve(search: bb.Search, size: int, F: float, CR: float) -> None:
    x = search.sample(size)
    f = search.evaluate(x)
    u = np.empty(x.shape)
    while not search.done:
        for i in range(size):
            r1 = other_than(search, size, i, i, i)
            r2 = other_than(search, size, i, r1, i)
            r3 = other_than(search, size, i, r1, r2)
            j_rand = search.integer(search.dim)
            for j in spans(search.dim):
                v = x[r1, j] + F * (x[r2, j] - x[r3, j])  # Mutation: rand/1.
                v = halfway_back(search, j, v, x[i, j])
                u[i, j] = where(crosses(search, j, CR, j_rand), v, x[i, j])  # Crossover: bin.
        keep_no_worse(x, f, u, search.evaluate(u))  # Selection.
