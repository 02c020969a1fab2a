"""F1 to F13, in any dimension, as functions of z: the point less the minimiser."""

import numpy as np

import baitball as bb
from baitball import Floats
from baitball.simd import (
    ALL,
    Lanes,
    Span,
    load_tile,
    maximum,
    new_tile,
    rint,
    sin_pi_squared,
    spans,
)
from baitball_objectives import basics


@bb.compiled(cache=True)
def evaluate(points: Floats, values: Floats, data: Floats) -> None:
    """`data` is the function's number, then the shift."""
    number, z = int(data[0]), new_tile(len(data) - 1)
    for batch in spans(len(points)):
        load_shifted(z, points, batch, data[1:])
        values[batch] = _value(number, z)
    if number == 7:
        for i in range(len(points)):
            values[i] += _noise(points[i])


@bb.inlined
def load_shifted(z: Floats, points: Floats, batch: Span, shift: Floats) -> None:
    if points.shape[1] != len(shift):
        raise ValueError("the points do not have this function's dimension")
    load_tile(z, points, batch)
    for j in range(len(z)):
        z[j, ALL] -= shift[j]


@bb.inlined
def _value(number: int, z: Floats) -> Lanes:
    total, running = 0.0, 0.0
    match number:
        case 2:
            running = 1.0
            for i in range(len(z)):
                total += abs(z[i, ALL])
                running *= abs(z[i, ALL])
            return total + running
        case 3:
            for i in range(len(z)):
                running += z[i, ALL]
                total += running * running
        case 4:
            for i in range(len(z)):
                total = maximum(total, abs(z[i, ALL]))
        case 5:
            return basics.rosenbrock(z)
        case 7:
            for i in range(len(z)):
                square = z[i, ALL] * z[i, ALL]
                total += (i + 1) * square * square
        case 8:
            # It falls lower outside its box, so a shifted one wraps around.
            for i in range(len(z)):
                u = z[i, ALL] + 420.9687462275036
                total -= basics.schwefel_term(u - 1000.0 * rint(u / 1000.0))
        case 9:
            return basics.rastrigin(z)
        case 10:
            return basics.ackley(z)
        case 11:
            return basics.griewank(z)
        case 12:
            return _penalized_1(z)
        case 13:
            return _penalized_2(z)
        case _:
            return basics.sphere(z)
    return total


@bb.inlined
def _penalty(z: Floats, minimiser: float, limit: float) -> Lanes:
    total = 0.0
    for i in range(len(z)):
        excess = maximum(0.0, abs(z[i, ALL] + minimiser) - limit)
        total += 100.0 * (excess * excess) * (excess * excess)
    return total


@bb.inlined
def _penalized_1(z: Floats) -> Lanes:
    last = 0.25 * z[len(z) - 1, ALL]
    total = 10.0 * sin_pi_squared(0.25 * z[0, ALL]) + last * last
    for i in range(len(z) - 1):
        v = 0.25 * z[i, ALL]
        total += v * v * (1.0 + 10.0 * sin_pi_squared(0.25 * z[i + 1, ALL]))
    return np.pi / len(z) * total + _penalty(z, -1.0, 10.0)


@bb.inlined
def _penalized_2(z: Floats) -> Lanes:
    last = z[len(z) - 1, ALL]
    total = sin_pi_squared(3.0 * z[0, ALL]) + last * last * (1.0 + sin_pi_squared(2.0 * last))
    for i in range(len(z) - 1):
        total += z[i, ALL] * z[i, ALL] * (1.0 + sin_pi_squared(3.0 * z[i + 1, ALL]))
    return 0.1 * total + _penalty(z, 1.0, 5.0)


@bb.inlined
def _noise(point: Floats) -> float:
    """Uniform in [0, 1), from a hash of the point, so that a seed still fixes a run."""
    state = np.uint64(1)
    for bits in point.view(np.uint64):
        state = (state ^ bits) * np.uint64(0x9E3779B97F4A7C15)
        state ^= state >> np.uint64(32)
    return (state * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(11)) / 2.0**53
