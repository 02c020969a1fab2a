"""L-SHADE: Tanabe and Fukunaga (2014), as in their program for CEC 2014."""

import numpy as np

import baitball as bb
from baitball_optimizers.common import Count, FourOrMore, Fraction, NonNegative
from baitball_optimizers.evolution.success_history import (
    begin,
    current_to_pbest,
    draw_parameters,
    elite_size,
    select,
    shrunk,
    successful_means,
)


@bb.traits(compiled=True)
def lshade(
    search: bb.Search,
    population: FourOrMore | None = None,
    memory: Count = 6,
    archive_rate: NonNegative = 2.6,
    elite_share: Fraction = 0.11,
) -> None:
    """DE that remembers successful F and CR, and whose population falls from 18 D to 4.

    Parameters
    ----------
    memory
        H, the number of remembered pairs of means.
    archive_rate
        The size of the archive of replaced parents, relative to the population.
    elite_share
        p, the share of the population toward which mutants move.
    """
    size = population or bb.fit_population(18 * search.dim, search.budget, search.dim)
    M_F, M_CR = np.full((2, memory), 0.5)
    _evolve(search, search.sample(size), M_F, M_CR, archive_rate, elite_share)


@bb.compiled(cache=True)
def _evolve(
    search: bb.Search,
    start: bb.Floats,
    M_F: bb.Floats,
    M_CR: bb.Floats,
    archive_rate: float,
    elite_share: float,
) -> None:
    population, trials = begin(search, start, archive_rate)
    cell = 0
    while not search.done:
        size = len(population.members)
        draw_parameters(search, trials, size, M_F, M_CR)
        elite = elite_size(elite_share, size)
        for k in range(size):
            current_to_pbest(search, population, trials, k, search.integer(elite), 1.0)
        population, successes = select(search, population, trials)
        if successes:
            M_F[cell], M_CR[cell] = successful_means(trials, successes)
            cell = (cell + 1) % len(M_F)
        population = shrunk(search, population, archive_rate)
