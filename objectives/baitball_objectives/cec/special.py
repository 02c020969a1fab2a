"""The three CEC2019 problems that are no shifted basic function. Each has a bias of 1."""

import baitball as bb
from baitball import Floats
from baitball.simd import ALL, Lanes, load_tile, maximum, multiply_add, new_tile, spans, where

_CHEBYSHEV_SAMPLES = 288
_CHEBYSHEV_AT_1_2 = 72.66066688
_LOWEST_CLUSTER_ENERGY = -12.7120622568


@bb.compiled(cache=True)
def evaluate(points: Floats, values: Floats, data: Floats) -> None:
    """The dimension tells the three apart."""
    x = new_tile(points.shape[1])
    for batch in spans(len(points)):
        load_tile(x, points, batch)
        if len(x) == 16:
            values[batch] = 1.0 + _hilbert(x)
        elif len(x) == 18:
            values[batch] = 1.0 + _cluster(x)
        else:
            values[batch] = 1.0 + _chebyshev(x)


@bb.inlined
def _horner(x: Floats, t: float) -> Lanes:
    value = 0.0
    for j in range(len(x)):
        value = value * t + x[j, ALL]
    return value


@bb.inlined
def _chebyshev(x: Floats) -> Lanes:
    total = 0.0
    for k in range(_CHEBYSHEV_SAMPLES + 1):
        excess = maximum(0.0, abs(_horner(x, 2 * k / _CHEBYSHEV_SAMPLES - 1)) - 1.0)
        total += excess * excess
    # The organisers test +1.2 twice and penalise the square, which makes the origin optimal too.
    end = _horner(x, 1.2)
    return total + where(end < _CHEBYSHEV_AT_1_2, 2.0 * end * end, 0.0)


@bb.inlined
def _hilbert(x: Floats) -> Lanes:
    total = 0.0
    for i in range(4):
        for j in range(4):
            entry = -1.0 * (i == j)
            for k in range(4):
                entry += 1 / (i + k + 1) * x[4 * k + j, ALL]
            total += abs(entry)
    return total


@bb.inlined
def _cluster(x: Floats) -> Lanes:
    total = 0.0
    for a in range(0, len(x), 3):
        for b in range(0, a, 3):
            u, v = x[a, ALL] - x[b, ALL], x[a + 1, ALL] - x[b + 1, ALL]
            w = x[a + 2, ALL] - x[b + 2, ALL]
            square = multiply_add(w, w, multiply_add(u, u, v * v))
            sixth = square * square * square
            total += where(sixth <= 1e-10, 1e20, (1.0 / sixth - 2.0) / sixth)
    return total - _LOWEST_CLUSTER_ENERGY
