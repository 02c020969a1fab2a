"""L-SRTDE: Stanovov and Semenkin (2024), after their program for CEC 2024."""

import math
from typing import NamedTuple

import numpy as np

import baitball as bb
from baitball.simd import Lanes, Span, count, log, spans, spans_between, where
from baitball_optimizers.common import Count, FourOrMore, copy_row, outside
from baitball_optimizers.evolution.differential import (
    FINAL_POPULATION,
    crosses,
    lehmer_mean,
    other_than,
    planned_size,
)
from baitball_optimizers.ranking import ranking

_SCALE_SPREAD = 0.02
_RATE_SPREAD = 0.05
_RANK_PRESSURE = 3.0


class Points(NamedTuple):
    x: bb.Floats
    f: bb.Floats


@bb.traits(compiled=True)
def lsrtde(
    search: bb.Search,
    population: FourOrMore | None = None,
    memory: Count = 5,
    batch: Count = 16,
) -> None:
    """DE whose F and greed follow its success rate. The population falls from 20 D to 4.

    It keeps two populations: the newest successes and the best so far.

    Parameters
    ----------
    memory
        The number of remembered means of CR.
    batch
        Trials that are evaluated together. With 1, as in the authors' program, each can build on
        the success just before it. 16 gives their results too; a whole generation does not.
    """
    size = population or bb.fit_population(20 * search.dim, search.budget, search.dim)
    x = search.sample(size)
    f = search.evaluate(x)
    order = f.argsort(kind="stable")
    x, f = x.take(order, axis=0), f[order]
    _evolve(search, Points(x, f), Points(x.copy(), f.copy()), np.ones(memory), min(batch, size))


@bb.compiled(cache=True)
def _evolve(search: bb.Search, new: Points, top: Points, memory: bb.Floats, batch: int) -> None:
    """`new` has the newest successes, and `top` the best points so far, best first."""
    size = initial = len(top.f)  # N
    u, parent_f = np.empty((batch, search.dim)), np.empty(batch)
    won = Points(np.empty(top.x.shape), np.empty(size))  # A generation's successes.
    taken, gains, ranks = np.empty(size), np.empty(size), np.empty(size)
    success_rate, cell, oldest = 0.5, 0, 0
    order = ranking(new.f)

    while not search.done:
        mean_F = 0.4 + 0.25 * math.tanh(5 * success_rate)
        elite = max(2, int(0.7 * size * math.exp(-7 * success_rate)))
        normals, successes = search.normal((2, size)), 0
        _draw_ranks(search, ranks, 0, size, size)
        for first in range(0, size, batch):
            trials = min(batch, size - first)
            for k in range(trials):
                n, i = first + k, search.integer(size)
                pbest = other_than(search, elite, i, i, i)
                while order[int(ranks[n])] == pbest:
                    _draw_ranks(search, ranks, n, n + 1, size)
                r1 = order[int(ranks[n])]
                r2 = other_than(search, size, pbest, r1, r1)
                # F is 17 standard deviations from leaving [0, 1], so it needs no redrawing.
                F = mean_F + _SCALE_SPREAD * normals[0, n]
                CR = memory[search.integer(len(memory))] + _RATE_SPREAD * normals[1, n]
                taken[n] = _make_trial(search, u, k, new.x, top.x, i, pbest, r1, r2, F, CR)
                parent_f[k] = new.f[i]

            f = search.evaluate(u[:trials])
            if search.done:
                return
            for k in range(trials):
                if f[k] <= parent_f[k]:  # A success replaces the oldest point, not its parent.
                    gains[successes] = parent_f[k] - f[k] if f[k] < math.inf else 0.0
                    taken[successes] = taken[first + k] / search.dim
                    copy_row(new.x, oldest, u, k)
                    copy_row(won.x, successes, u, k)
                    new.f[oldest] = won.f[successes] = f[k]
                    oldest, successes = oldest + 1 if oldest + 1 < size else 0, successes + 1

        success_rate = successes / size
        if successes:
            # The memory learns the share that was taken from the mutant, not the CR that was drawn.
            memory[cell] = (memory[cell] + lehmer_mean(taken, gains, successes, 1.0)) / 2
            cell = (cell + 1) % len(memory)
            _merge(top.x, top.f, size, won.x, won.f[:successes])
            order = ranking(new.f[:size])
        planned = max(FINAL_POPULATION, int(planned_size(search, initial)))
        if planned < size:
            _drop_worst(new.x, new.f, order[:size], planned)
        size, oldest = planned, oldest % planned


@bb.inlined
def _make_trial(
    search: bb.Search,
    u: bb.Floats,
    k: int,
    new: bb.Floats,
    top: bb.Floats,
    i: int,
    pbest: int,
    r1: int,
    r2: int,
    F: float,
    CR: float,
) -> int:
    """Mutate and cross over into trial k. Return how many coordinates it took from the mutant."""
    j_rand, taken = search.integer(search.dim), 0
    for j in spans(search.dim):
        v = new[i, j] + F * ((top[pbest, j] - new[i, j]) + (new[r1, j] - top[r2, j]))
        v = _redrawn_outside(search, j, v)
        crossing = crosses(search, j, CR, j_rand)
        u[k, j] = where(crossing, v, new[i, j])
        taken += count(crossing)
    return taken


@bb.inlined
def _draw_ranks(search: bb.Search, ranks: bb.Floats, start: int, stop: int, size: int) -> None:
    """Numbers that round down to the rank k with weight exp(-3 k / size)."""
    for j in spans_between(start, stop):
        share = search.random(j) * (1 - math.exp(-_RANK_PRESSURE))
        ranks[j] = log(1.0 - share) * (-(size - 1e-6) / _RANK_PRESSURE)


@bb.inlined
def _redrawn_outside(search: bb.Search, j: Span, mutant: Lanes) -> Lanes:
    shares, beyond = search.random(j), outside(search, j, mutant)
    if not count(beyond):  # As is usual. The shares are then never computed.
        return mutant
    return where(beyond, search.lower[j] + shares * (search.upper[j] - search.lower[j]), mutant)


@bb.inlined
def _merge(
    top: bb.Floats, top_scores: bb.Floats, size: int, points: bb.Floats, scores: bb.Floats
) -> None:
    """Sort points into the first `size` rows of `top`, from its end. The worst drop out."""
    order, old = ranking(scores), size - 1
    for k in range(len(order) - 1, -1, -1):
        new = order[k]
        while old >= 0 and top_scores[old] > scores[new]:
            if old + k + 1 < size:
                copy_row(top, old + k + 1, top, old)
                top_scores[old + k + 1] = top_scores[old]
            old -= 1
        if old + k + 1 < size:
            copy_row(top, old + k + 1, points, new)
            top_scores[old + k + 1] = scores[new]


@bb.inlined
def _drop_worst(points: bb.Floats, scores: bb.Floats, order: bb.Integers, keep: int) -> None:
    """Close up the best `keep` rows, in the order they stand in, and renumber their ranking."""
    places = np.empty(len(order), np.int64)
    for k in range(len(order)):
        places[order[k]] = k
    row = 0
    for i in range(len(order)):
        if places[i] < keep:
            copy_row(points, row, points, i)
            scores[row], order[places[i]] = scores[i], row
            row += 1
