"""jSO: Brest, Sepesy Maucec and Boskovic (2017), as in their program for CEC 2017."""

import math

import numpy as np

import baitball as bb
from baitball_optimizers.common import Count, FourOrMore, Fraction, NonNegative
from baitball_optimizers.evolution.differential import FINAL_POPULATION, other_than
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
def jso(
    search: bb.Search,
    population: FourOrMore | None = None,
    memory: Count = 5,
    archive_rate: NonNegative = 1.0,
    elite_share: Fraction = 0.25,
) -> None:
    """L-SHADE with schedules. The population falls from 25 sqrt(D) ln D to 4.

    Early on, CR is held high, F low, and the pull toward the elite weak. The last memory cell is
    fixed at 0.9, and `elite_share` falls to half. The options are those of `lshade`.
    """
    usual = max(FINAL_POPULATION, round(25 * math.sqrt(search.dim) * math.log(search.dim)))
    size = population or bb.fit_population(usual, search.budget, search.dim)
    M_F, M_CR = np.full(memory, 0.3), np.full(memory, 0.8)
    _evolve(search, search.sample(size), M_F, M_CR, archive_rate, elite_share)


@bb.compiled(cache=True)
def _evolve(
    search: bb.Search,
    start: bb.Floats,
    M_F: bb.Floats,
    M_CR: bb.Floats,
    archive_rate: float,
    first_elite_share: float,
) -> None:
    population, trials = begin(search, start, archive_rate)
    cell, elite_share = 0, first_elite_share
    while not search.done:
        size, progress = len(population.members), search.used / search.budget
        least_CR = 0.7 if progress < 0.25 else 0.6 if progress < 0.5 else 0.0
        most_F = 0.7 if progress < 0.6 else 1.0
        pull = 0.7 if progress < 0.2 else 0.8 if progress < 0.4 else 1.2  # F_w / F

        M_F[-1] = M_CR[-1] = 0.9
        draw_parameters(search, trials, size, M_F, M_CR)
        elite = elite_size(elite_share, size)
        for k in range(size):
            trials.CR[k] = max(trials.CR[k], least_CR)
            trials.F[k] = min(trials.F[k], most_F)
            barred = k if progress < 0.5 else -1  # At first no member leads itself.
            leader = other_than(search, elite, barred, barred, barred)
            current_to_pbest(search, population, trials, k, leader, pull)

        population, successes = select(search, population, trials)
        if successes:
            F, CR = successful_means(trials, successes)
            M_F[cell] = (M_F[cell] + F) / 2
            M_CR[cell] = (M_CR[cell] + CR) / 2
            cell = (cell + 1) % len(M_F)
        population = shrunk(search, population, archive_rate)
        if len(population.members) < size:
            elite_share = first_elite_share * (1 - 0.5 * search.used / search.budget)
