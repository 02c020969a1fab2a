"""The parts of L-SHADE that jSO shares: the memory, the mutation, and selection with an archive."""

import math
from typing import NamedTuple

import numpy as np

import baitball as bb
from baitball.simd import cos_turns, sin_turns, spans, where
from baitball_optimizers.common import copy_row
from baitball_optimizers.evolution.differential import (
    FINAL_POPULATION,
    crosses,
    halfway_back,
    lehmer_mean,
    other_than,
    planned_size,
)
from baitball_optimizers.ranking import ranking

_SPREAD = 0.1  # Of F and CR around their remembered means.
_NO_CROSSOVER = -1.0


class Population(NamedTuple):
    x: bb.Floats  # A row for each f, then the archive of replaced parents.
    f: bb.Floats
    members: bb.Integers  # The rows that are still in the population, best first.
    archived: int
    capacity: int  # Of the archive.


class Trials(NamedTuple):
    """One for each member, in their order."""

    u: bb.Floats
    F: bb.Floats
    CR: bb.Floats
    gains: bb.Floats


@bb.inlined
def begin(search: bb.Search, start: bb.Floats, archive_rate: float) -> tuple[Population, Trials]:
    size, f = len(start), search.evaluate(start)
    capacity = int(archive_rate * size + 0.5)
    x = np.empty((size + capacity, search.dim))
    for i in range(size):
        copy_row(x, i, start, i)
    trials = Trials(start, np.empty(size), np.empty(size), np.empty(size))
    return Population(x, f, ranking(f), 0, capacity), trials


@bb.inlined
def draw_parameters(
    search: bb.Search, trials: Trials, size: int, M_F: bb.Floats, M_CR: bb.Floats
) -> None:
    """For each trial, a Cauchy F in (0, 1] and a normal CR in [0, 1], around one memory cell."""
    F, CR = trials.F, trials.CR
    normal, cauchy = search.normal(size), F  # Each F takes the place of its own draw.
    for j in spans(size):
        turns = 0.5 * search.random(j) - 0.25
        cauchy[j] = sin_turns(turns) / cos_turns(turns)
    for i in range(size):
        r = search.integer(len(M_F))
        CR_i = 0.0 if M_CR[r] < 0 else M_CR[r] + _SPREAD * normal[i]
        F_i = M_F[r] + _SPREAD * cauchy[i]
        while F_i <= 0:
            F_i = M_F[r] + _SPREAD * math.tan(math.pi * (search.random() - 0.5))
        F[i], CR[i] = min(F_i, 1.0), min(max(CR_i, 0.0), 1.0)


@bb.inlined
def elite_size(share: float, size: int) -> int:
    return min(size, max(2, int(share * size + 0.5)))


@bb.inlined
def current_to_pbest(
    search: bb.Search, population: Population, trials: Trials, k: int, leader: int, pull: float
) -> None:
    """The trial of the member of rank k, by current-to-pbest/1/bin. pbest has the rank `leader`.

    r1 comes from the population, and r2 from the population and the archive together.
    """
    x, members = population.x, population.members
    size, archive = len(members), len(population.f)
    first = other_than(search, size, k, k, k)
    second = other_than(search, size + population.archived, k, first, k)
    i, pbest, r1, r2 = members[k], members[leader], members[first], members[min(second, size - 1)]
    r2 = r2 if second < size else archive + second - size
    j_rand, F, CR = search.integer(search.dim), trials.F[k], trials.CR[k]
    for j in spans(search.dim):
        v = x[i, j] + F * (pull * (x[pbest, j] - x[i, j]) + (x[r1, j] - x[r2, j]))
        v = halfway_back(search, j, v, x[i, j])
        trials.u[k, j] = where(crosses(search, j, CR, j_rand), v, x[i, j])


@bb.inlined
def select(search: bb.Search, population: Population, trials: Trials) -> tuple[Population, int]:
    """Evaluate the trials, and let each replace its parent unless it is worse.

    A better one is a success: its parent enters the archive, and its F, CR and gain move to the
    front of `trials`. Returns the population ranked anew, and the number of successes.
    """
    x, f, members, archived, capacity = population
    u, F, CR, gains = trials
    f_u, successes = search.evaluate(u[: len(members)]), 0
    for k in range(len(members)):
        i = members[k]
        if f_u[k] < f[i]:
            F[successes], CR[successes] = F[k], CR[k]
            gains[successes] = f[i] - f_u[k]
            successes += 1
            if capacity:
                slot = archived if archived < capacity else search.integer(capacity)
                copy_row(x, len(f) + slot, x, i)
                archived = min(archived + 1, capacity)
        if f_u[k] <= f[i]:
            copy_row(x, i, u, k)
            f[i] = f_u[k]
        f_u[k] = f[i]
    ranked = ranking(f_u)
    for k in range(len(members)):
        ranked[k] = members[ranked[k]]
    return Population(x, f, ranked, archived, capacity), successes


@bb.inlined
def successful_means(trials: Trials, successes: int) -> tuple[float, float]:
    """Lehmer means of S_F and S_CR. If every CR was 0, a mark makes the next ones 0 too."""
    mean_F = lehmer_mean(trials.F, trials.gains, successes, 0.5)
    return mean_F, lehmer_mean(trials.CR, trials.gains, successes, _NO_CROSSOVER)


@bb.inlined
def shrunk(search: bb.Search, population: Population, archive_rate: float) -> Population:
    """Without its worst members, if it is larger than planned. The archive shrinks with it."""
    x, f, members, archived, capacity = population
    size = max(FINAL_POPULATION, int(planned_size(search, len(f)) + 0.5))
    if size < len(members):
        members, capacity = members[:size], int(archive_rate * size)
    return Population(x, f, members, min(archived, capacity), capacity)
