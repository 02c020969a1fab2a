"""Particle swarm with constriction (Clerc and Kennedy 2002), in its textbook form."""

import math
from typing import Annotated, Literal

import numpy as np
from annotated_types import Ge

import baitball as bb
from baitball.simd import spans, where
from baitball_optimizers.common import Count, copy_row, keep_no_worse, outside


@bb.traits(compiled=True)
def pso(
    search: bb.Search,
    population: Count = 40,
    acceleration: Annotated[float, Ge(2)] = 2.05,
    neighbourhood: Literal["global", "ring"] = "global",
) -> None:
    """Particle swarm with c1 = c2 = `acceleration`. A generation costs N evaluations.

    A particle follows its own best point and that of the whole swarm, or of its two neighbours
    in a ring. There is no speed limit. At a bound it stops in that coordinate.
    """
    _fly(search, population, acceleration, neighbourhood == "ring")


@bb.compiled(cache=True)
def _fly(search: bb.Search, size: int, acceleration: float, ring: bool) -> None:
    phi = 2 * acceleration
    constriction = 2 / (phi - 2 + math.sqrt(phi * phi - 4 * phi))
    x, velocity = search.sample(size), search.sample(size)
    scores = search.evaluate(x)
    own_best = np.empty(x.shape)
    for i in range(size):
        copy_row(own_best, i, x, i)
        for j in spans(search.dim):
            velocity[i, j] = 0.5 * (velocity[i, j] - x[i, j])
    while not search.done:
        leader, least = 0, math.inf
        for i in range(size):
            if scores[i] < least:
                leader, least = i, scores[i]
        for i in range(size):
            if ring:
                leader = i
                for neighbour in ((i - 1) % size, (i + 1) % size):
                    leader = neighbour if scores[neighbour] < scores[leader] else leader
            for j in spans(search.dim):
                pull = search.random(j) * (own_best[i, j] - x[i, j])
                pull += search.random(j) * (own_best[leader, j] - x[i, j])
                speed = constriction * (velocity[i, j] + acceleration * pull)
                moved = x[i, j] + speed
                velocity[i, j] = where(outside(search, j, moved), 0.0, speed)
                x[i, j] = moved
        keep_no_worse(own_best, scores, x, search.evaluate(x))
