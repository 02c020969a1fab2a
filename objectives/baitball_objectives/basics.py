"""The basic functions that the suites share.

Each takes a tile z, whose row i holds coordinate i of several points, and gives their values.
"""

import math

import baitball as bb
from baitball import Floats
from baitball.simd import (
    ALL,
    Lanes,
    cos_turns,
    exp,
    floor,
    log,
    minimum,
    rint,
    sin_pi_squared,
    sin_turns,
    sqrt,
    where,
)

TURNS_PER_RADIAN = 1 / (2 * math.pi)


@bb.inlined
def sphere(z: Floats) -> Lanes:
    total = 0.0
    for i in range(len(z)):
        total += z[i, ALL] * z[i, ALL]
    return total


@bb.inlined
def powers(z: Floats) -> Lanes:
    total = 0.0
    for i in range(len(z)):
        power, square, exponent = 1.0, abs(z[i, ALL]), i + 1
        while exponent:
            if exponent & 1:
                power *= square
            square *= square
            exponent >>= 1
        total += power
    return total


@bb.inlined
def zakharov(z: Floats) -> Lanes:
    weighted = 0.0
    for i in range(len(z)):
        weighted += 0.5 * (i + 1) * z[i, ALL]
    square = weighted * weighted
    return sphere(z) + square + square * square


@bb.inlined
def _valley(a: Lanes, b: Lanes) -> Lanes:
    """Rosenbrock's term at (a + 1, b + 1)."""
    height = a * (a + 2.0) - b
    return 100.0 * height * height + a * a


@bb.inlined
def rosenbrock(z: Floats) -> Lanes:
    """With its minimum at z = 0."""
    total = 0.0
    for i in range(len(z) - 1):
        total += _valley(z[i, ALL], z[i + 1, ALL])
    return total


@bb.inlined
def _ripple(z: Floats) -> Lanes:
    """The sum of 1 - cos 2 pi z."""
    total = 0.0
    for i in range(len(z)):
        total += sin_pi_squared(z[i, ALL])
    return 2.0 * total


@bb.inlined
def rastrigin(z: Floats) -> Lanes:
    return sphere(z) + 10.0 * _ripple(z)


@bb.inlined
def ackley(z: Floats) -> Lanes:
    share = 1 / len(z)
    funnel = exp(-0.2 * sqrt(sphere(z) * share))
    return 20.0 * (1.0 - funnel) + math.e * (1.0 - exp(-_ripple(z) * share))


@bb.inlined
def weierstrass(z: Floats) -> Lanes:
    # Term k is 2^(1-k) sin^2(pi 3^k z), and the triple-angle rule gives it from term k - 1.
    # Rounding errors grow with each step, so three chains of seven start afresh.
    total = 0.0
    for i in range(len(z)):
        a = sin_pi_squared(z[i, ALL])
        b = sin_pi_squared(z[i, ALL] * 3.0**7)
        c = sin_pi_squared(z[i, ALL] * 3.0**14)
        weight = 2.0
        for _ in range(7):
            total += weight * (a + b * 0.5**7 + c * 0.5**14)
            a, b, c, weight = _triple(a), _triple(b), _triple(c), weight / 2
    return total


@bb.inlined
def _triple(sine_squared: Lanes) -> Lanes:
    factor = 3.0 - 4.0 * sine_squared
    return sine_squared * factor * factor


@bb.inlined
def griewank(z: Floats) -> Lanes:
    product = 1.0
    for i in range(len(z)):
        product *= cos_turns(z[i, ALL] * (TURNS_PER_RADIAN / math.sqrt(i + 1)))
    return sphere(z) * (1 / 4000) + (1.0 - product)


@bb.inlined
def schwefel_term(u: Lanes) -> Lanes:
    return u * sin_turns(sqrt(abs(u)) * TURNS_PER_RADIAN)


@bb.inlined
def schwefel(z: Floats) -> Lanes:
    """With its minimum at z = 0, and folded back with a penalty beyond 500."""
    total, penalty = 0.0, 0.0
    for i in range(len(z)):
        u = z[i, ALL] + 420.9687462275036
        size = abs(u)
        folded = 500.0 - (size - 500.0 * floor(size * (1 / 500)))
        outside = size > 500.0
        total += 418.9828872724338 - schwefel_term(
            where(outside, where(u < 0.0, -folded, folded), u)
        )
        excess = where(outside, size - 500.0, 0.0)
        penalty += excess * excess
    return total + penalty * (1e-4 / len(z))


@bb.inlined
def katsuura(z: Floats) -> Lanes:
    n = len(z)
    product = 1.0
    for i in range(n):
        # The distance to a multiple of 2^-j follows exactly from that to one of 2^(1-j).
        distance = abs(z[i, ALL] - rint(z[i, ALL]))
        total, spacing = 0.0, 0.5
        for _ in range(32):
            distance = minimum(distance, spacing - distance)
            total += distance
            spacing /= 2
        product *= 1.0 + (i + 1) * total
    return 10 / n**2 * (exp(10 / n**1.2 * log(product)) - 1.0)


@bb.inlined
def _cat_sums(z: Floats) -> tuple[Lanes, Lanes, Lanes]:
    squares, total = 0.0, 0.0
    for i in range(len(z)):
        moved = z[i, ALL] - 1.0
        squares += moved * moved
        total += moved
    return squares, total, (0.5 * squares + total) / len(z) + 0.5


@bb.inlined
def happycat(z: Floats) -> Lanes:
    squares, _, slope = _cat_sums(z)
    return sqrt(sqrt(abs(squares - len(z)))) + slope


@bb.inlined
def hgbat(z: Floats) -> Lanes:
    squares, total, slope = _cat_sums(z)
    return sqrt(abs((squares - total) * (squares + total))) + slope


@bb.inlined
def grierosen(z: Floats) -> Lanes:
    total, previous = 0.0, z[len(z) - 1, ALL]
    for i in range(len(z)):
        r = _valley(previous, z[i, ALL])
        total += r * r * (1 / 4000) + 2.0 * sin_pi_squared(r * TURNS_PER_RADIAN)
        previous = z[i, ALL]
    return total


@bb.inlined
def schaffer6(z: Floats) -> Lanes:
    total, previous = 0.0, z[len(z) - 1, ALL]
    for i in range(len(z)):
        square = previous * previous + z[i, ALL] * z[i, ALL]
        damping = 1.0 + 0.001 * square
        total += 0.5 + (sin_pi_squared(sqrt(square) * (1 / math.pi)) - 0.5) / (damping * damping)
        previous = z[i, ALL]
    return total


@bb.inlined
def schaffer7(z: Floats) -> Lanes:
    total = 0.0
    for i in range(len(z) - 1):
        square = z[i, ALL] * z[i, ALL] + z[i + 1, ALL] * z[i + 1, ALL]
        wave = sin_pi_squared(50 / math.pi * exp(0.1 * log(square)))
        total += sqrt(sqrt(square)) * (1.0 + wave)
    return total * total / (len(z) - 1) ** 2


@bb.inlined
def levy(z: Floats, optimum: float) -> Lanes:
    """With its minimum at z = `optimum`. The variable v is the usual w - 1."""
    total = sin_pi_squared(0.25 * (z[0, ALL] - optimum))
    for i in range(len(z) - 1):
        v = 0.25 * (z[i, ALL] - optimum)
        total += v * v * (1.0 + 10.0 * sin_pi_squared(v + 1 / math.pi))
    v = 0.25 * (z[len(z) - 1, ALL] - optimum)
    return total + v * v * (1.0 + sin_pi_squared(2.0 * v))


@bb.inlined
def lunacek(z: Floats) -> Lanes:
    """The first half of z is the vector t, and the second half is t rotated."""
    n = len(z) // 2
    depth = 1 - 1 / (2 * math.sqrt(n + 20) - 8.2)
    distance = 2.5 + math.sqrt(5.25 / depth)
    near, far = 0.0, 0.0
    for i in range(n):
        near += z[i, ALL] * z[i, ALL]
        far += (z[i, ALL] + distance) * (z[i, ALL] + distance)
    return minimum(near, n + depth * far) + 10.0 * _ripple(z[n:])
