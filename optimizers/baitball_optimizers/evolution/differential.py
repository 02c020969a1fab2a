"""The parts that the differential evolution family shares.

The family's symbols are the literature's: a parent x with the value f, its mutant v, their trial u,
the scale factor F and the crossover rate CR.
"""

import math

import baitball as bb
from baitball.simd import Lanes, Span, positions, where

FINAL_POPULATION = 4


@bb.inlined
def other_than(search: bb.Search, stop: int, a: int, b: int, c: int) -> int:
    """A uniform index below `stop` that is none of a, b and c."""
    while True:
        index = search.integer(stop)
        if (index != a) & (index != b) & (index != c):
            return index


@bb.inlined
def crosses(search: bb.Search, j: Span, CR: float, j_rand: int) -> Lanes:
    """Binomial crossover: where the trial takes the mutant's coordinate, as it does at j_rand."""
    return where(positions(j) == j_rand, -math.inf, search.random(j)) < CR


@bb.inlined
def halfway_back(search: bb.Search, j: Span, v: Lanes, x: Lanes) -> Lanes:
    """Put a coordinate beyond a bound midway between that bound and the parent's."""
    lower, upper = search.lower[j], search.upper[j]
    inside = where(v < lower, 0.5 * lower + 0.5 * x, v)
    return where(v > upper, 0.5 * upper + 0.5 * x, inside)


@bb.inlined
def lehmer_mean(S: bb.Floats, gains: bb.Floats, count: int, otherwise: float) -> float:
    """sum(w S^2) / sum(w S) over the first `count`. w is the gain, or 1 if any gain is infinite."""
    total_gain = 0.0
    for k in range(count):
        total_gain += gains[k]
    squares, linear = 0.0, 0.0
    for k in range(count):
        w = gains[k] if total_gain < math.inf else 1.0
        squares += w * S[k] * S[k]
        linear += w * S[k]
    return squares / linear if linear > 0 else otherwise


@bb.inlined
def planned_size(search: bb.Search, initial: int) -> float:
    """Linear population size reduction, from `initial` to 4 over the budget."""
    return initial + (FINAL_POPULATION - initial) * search.used / search.budget
