"""The basic functions that the suites share.

Each takes z, a tile of points or a single point, and gives one value per point. A loop over
`steps(z)` starts from `per_point` and gathers its terms with `plus` or `times`. A plain loop over
`coordinate(z, i)` works too, and is slower for a single point.
"""

import math

import baitball as bb
from baitball import Floats
from baitball.simd import (
    Lanes,
    at,
    before,
    coordinate,
    cos_turns,
    exp,
    floor,
    larger,
    log,
    minimum,
    multiply_add,
    ordinal,
    per_point,
    plus,
    rint,
    sin_pi_squared,
    sin_turns,
    sqrt,
    steps,
    times,
    where,
)

TURNS_PER_RADIAN = 1 / (2 * math.pi)


@bb.inlined
def sphere(z: Floats) -> Lanes:
    total = per_point(z, 0.0)
    for i in steps(z):
        total = plus(total, at(z, i) * at(z, i))
    return total


@bb.inlined
def powers(z: Floats) -> Lanes:
    total = per_point(z, 0.0)
    for i in range(len(z)):
        power, square, exponent = 1.0, abs(coordinate(z, i)), i + 1
        while exponent:
            if exponent & 1:
                power *= square
            square *= square
            exponent >>= 1
        total += power
    return total


@bb.inlined
def diffpow(z: Floats) -> Lanes:
    """The exponents rise from 2 to 6 in whole steps."""
    total = per_point(z, 0.0)
    for i in range(len(z)):
        size = abs(coordinate(z, i))
        power = size * size
        for step in range(1, 5):
            if 4 * i >= step * (len(z) - 1):
                power *= size
        total += power
    return sqrt(total)


@bb.inlined
def largest(z: Floats) -> Lanes:
    most = total = per_point(z, 0.0)
    for i in steps(z):
        most = larger(most, abs(at(z, i)))
        total = plus(total, abs(at(z, i)))
    return where(total >= 0.0, most, total)  # NaN goes through.


@bb.inlined
def zakharov(z: Floats) -> Lanes:
    weighted = per_point(z, 0.0)
    for i in steps(z):
        weighted = plus(weighted, 0.5 * ordinal(z, i) * at(z, i))
    square = weighted * weighted
    return sphere(z) + square + square * square


@bb.inlined
def _valley(a: Lanes, b: Lanes) -> Lanes:
    """Rosenbrock's term at (a + 1, b + 1)."""
    height = multiply_add(a, a + 2.0, -b)
    return multiply_add(100.0 * height, height, a * a)


@bb.inlined
def rosenbrock(z: Floats) -> Lanes:
    """With its minimum at z = 0."""
    total = per_point(z, 0.0)
    for i in steps(z, len(z) - 1):
        total = plus(total, _valley(at(z, i), at(z, i + 1)))
    return total


@bb.inlined
def _ripple(z: Floats) -> Lanes:
    """The sum of 1 - cos 2 pi z."""
    total = per_point(z, 0.0)
    for i in steps(z):
        total = plus(total, sin_pi_squared(at(z, i)))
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
    total = per_point(z, 0.0)
    for i in steps(z):
        a = sin_pi_squared(at(z, i))
        b = sin_pi_squared(at(z, i) * 3.0**7)
        c = sin_pi_squared(at(z, i) * 3.0**14)
        series, weight = 0.0, 2.0
        for _ in range(7):
            series = multiply_add(
                weight, multiply_add(c, 0.5**14, multiply_add(b, 0.5**7, a)), series
            )
            a, b, c, weight = _triple(a), _triple(b), _triple(c), weight / 2
        total = plus(total, series)
    return total


@bb.inlined
def _triple(sine_squared: Lanes) -> Lanes:
    factor = multiply_add(-4.0, sine_squared, 3.0)
    return sine_squared * factor * factor


@bb.inlined
def griewank(z: Floats) -> Lanes:
    product = per_point(z, 1.0)
    for i in steps(z):
        product = times(product, cos_turns(at(z, i) * (TURNS_PER_RADIAN / sqrt(ordinal(z, i)))))
    return sphere(z) * (1 / 4000) + (1.0 - product)


@bb.inlined
def schwefel_term(u: Lanes) -> Lanes:
    return u * sin_turns(sqrt(abs(u)) * TURNS_PER_RADIAN)


@bb.inlined
def schwefel(z: Floats) -> Lanes:
    """With its minimum at z = 0, and folded back with a penalty beyond 500."""
    total = penalty = per_point(z, 0.0)
    for i in steps(z):
        u = at(z, i) + 420.9687462275036
        size = abs(u)
        folded = 500.0 - multiply_add(-500.0, floor(size * (1 / 500)), size)
        outside = size > 500.0
        inside = where(outside, where(u < 0.0, -folded, folded), u)
        total = plus(total, 418.9828872724338 - schwefel_term(inside))
        excess = where(outside, size - 500.0, 0.0)
        penalty = plus(penalty, excess * excess)
    return total + penalty * (1e-4 / len(z))


@bb.inlined
def katsuura(z: Floats) -> Lanes:
    n = len(z)
    product = per_point(z, 1.0)
    for i in steps(z):
        # The distance to a multiple of 2^-j follows exactly from that to one of 2^(1-j).
        # Each step waits for the last, so two chains of 16 run side by side.
        scaled = at(z, i) * 2.0**16
        a, b = abs(at(z, i) - rint(at(z, i))), abs(scaled - rint(scaled))
        coarse, fine, spacing = 0.0, 0.0, 0.5
        for _ in range(16):
            a, b = minimum(a, spacing - a), minimum(b, spacing - b)
            coarse, fine, spacing = coarse + a, fine + b, spacing / 2
        product = times(product, 1.0 + ordinal(z, i) * (coarse + fine * 2.0**-16))
    return 10 / (n * n) * (exp(10 / n**1.2 * log(product)) - 1.0)


@bb.inlined
def _cat_sums(z: Floats) -> tuple[Lanes, Lanes, Lanes]:
    squares = total = per_point(z, 0.0)
    for i in steps(z):
        moved = at(z, i) - 1.0
        squares = plus(squares, moved * moved)
        total = plus(total, moved)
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
    total = per_point(z, 0.0)
    for i in steps(z):
        r = _valley(before(z, i), at(z, i))
        total = plus(total, r * r * (1 / 4000) + 2.0 * sin_pi_squared(r * TURNS_PER_RADIAN))
    return total


@bb.inlined
def _squared_length(a: Lanes, b: Lanes) -> Lanes:
    return multiply_add(a, a, b * b)


@bb.inlined
def schaffer6(z: Floats) -> Lanes:
    total = per_point(z, 0.0)
    for i in steps(z):
        square = _squared_length(before(z, i), at(z, i))
        damping = 1.0 + 0.001 * square
        total = plus(
            total, 0.5 + (sin_pi_squared(sqrt(square) * (1 / math.pi)) - 0.5) / (damping * damping)
        )
    return total


@bb.inlined
def schaffer7(z: Floats) -> Lanes:
    total, pairs = per_point(z, 0.0), len(z) - 1
    for i in steps(z, pairs):
        square = _squared_length(at(z, i), at(z, i + 1))
        wave = sin_pi_squared(50 / math.pi * exp(0.1 * log(square)))
        total = plus(total, sqrt(sqrt(square)) * (1.0 + wave))
    return total * total / (pairs * pairs)


@bb.inlined
def levy(z: Floats, optimum: float) -> Lanes:
    """With its minimum at z = `optimum`. The variable v is the usual w - 1."""
    total = sin_pi_squared(0.25 * (coordinate(z, 0) - optimum))
    head = z[:-1]
    for i in steps(head):
        v = 0.25 * (at(head, i) - optimum)
        total = plus(total, v * v * (1.0 + 10.0 * sin_pi_squared(v + 1 / math.pi)))
    last = 0.25 * (coordinate(z, len(z) - 1) - optimum)
    return total + last * last * (1.0 + sin_pi_squared(2.0 * last))


@bb.inlined
def lunacek(z: Floats) -> Lanes:
    """The first half of z is the vector t, and the second half is t rotated."""
    n = len(z) // 2
    depth = 1 - 1 / (2 * math.sqrt(n + 20) - 8.2)
    distance = 2.5 + math.sqrt(5.25 / depth)
    t = z[:n]
    near = far = per_point(z, 0.0)
    for i in steps(t):
        near = plus(near, at(t, i) * at(t, i))
        far = plus(far, (at(t, i) + distance) * (at(t, i) + distance))
    return minimum(near, n + depth * far) + 10.0 * _ripple(z[n:])
