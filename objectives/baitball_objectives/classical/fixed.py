"""F14 to F23, each of a fixed dimension."""

import math

import numpy as np

import baitball as bb
from baitball import Floats
from baitball.simd import ALL, Lanes, cos_turns, exp, new_tile, spans
from baitball_objectives.basics import TURNS_PER_RADIAN
from baitball_objectives.classical.scalable import load_shifted

# fmt: off
_KOWALIK_A = np.array(
    [0.1957, 0.1947, 0.1735, 0.16, 0.0844, 0.0627, 0.0456, 0.0342, 0.0323, 0.0235, 0.0246]
)
_KOWALIK_B = 1 / np.array([0.25, 0.5, 1, 2, 4, 6, 8, 10, 12, 14, 16])
_HARTMANN_DEPTHS = np.array([1, 1.2, 3, 3.2])
_HARTMANN_3 = np.array([  # Steepness, then centre.
    [[3, 10, 30], [0.1, 10, 35], [3, 10, 30], [0.1, 10, 35]],
    [[0.3689, 0.117, 0.2673], [0.4699, 0.4387, 0.747],
     [0.1091, 0.8732, 0.5547], [0.03815, 0.5743, 0.8828]],
])
_HARTMANN_6 = np.array([
    [[10, 3, 17, 3.5, 1.7, 8], [0.05, 10, 17, 0.1, 8, 14],
     [3, 3.5, 1.7, 10, 17, 8], [17, 8, 0.05, 10, 0.1, 14]],
    [[0.1312, 0.1696, 0.5569, 0.0124, 0.8283, 0.5886],
     [0.2329, 0.4135, 0.8307, 0.3736, 0.1004, 0.9991],
     [0.2348, 0.1415, 0.3522, 0.2883, 0.3047, 0.665],
     [0.4047, 0.8828, 0.8732, 0.5743, 0.1091, 0.0381]],
])
_SHEKEL_CENTRES = np.array([
    [4, 4, 4, 4], [1, 1, 1, 1], [8, 8, 8, 8], [6, 6, 6, 6], [3, 7, 3, 7],
    [2, 9, 2, 9], [5, 5, 3, 3], [8, 1, 8, 1], [6, 2, 6, 2], [7, 3.6, 7, 3.6],
])
_SHEKEL_WIDTHS = np.array([0.1, 0.2, 0.2, 0.4, 0.4, 0.6, 0.3, 0.7, 0.5, 0.5])
# fmt: on


@bb.compiled(cache=True)
def evaluate(points: Floats, values: Floats, data: Floats) -> None:
    """`data` is the function's number, then the shift."""
    number, x = int(data[0]), new_tile(len(data) - 1)
    for batch in spans(len(points)):
        load_shifted(x, points, batch, data[1:])
        match number:
            case 14:
                values[batch] = _foxholes(x[0, ALL], x[1, ALL])
            case 15:
                values[batch] = _kowalik(x)
            case 16:
                values[batch] = _camel(x[0, ALL], x[1, ALL])
            case 17:
                values[batch] = _branin(x[0, ALL], x[1, ALL])
            case 18:
                values[batch] = _goldstein_price(x[0, ALL], x[1, ALL])
            case 19 | 20:
                values[batch] = _hartmann(x, _HARTMANN_3 if number == 19 else _HARTMANN_6)
            case _:
                values[batch] = _shekel(x, (5, 7, 10)[number - 21])


@bb.inlined
def _foxholes(a: Lanes, b: Lanes) -> Lanes:
    total = 1 / 500
    for hole in range(25):
        u, v = a - 16 * (hole % 5 - 2), b - 16 * (hole // 5 - 2)
        u, v = u * u * u, v * v * v
        total += 1.0 / (hole + 1 + u * u + v * v)
    return 1.0 / total


@bb.inlined
def _kowalik(x: Floats) -> Lanes:
    total = 0.0
    for a, b in zip(_KOWALIK_A, _KOWALIK_B):
        miss = a - x[0, ALL] * (b * b + b * x[1, ALL]) / (b * b + b * x[2, ALL] + x[3, ALL])
        total += miss * miss
    return total


@bb.inlined
def _camel(a: Lanes, b: Lanes) -> Lanes:
    return a * a * (4 + a * a * (a * a / 3 - 2.1)) + a * b + 4 * b * b * (b * b - 1)


@bb.inlined
def _branin(a: Lanes, b: Lanes) -> Lanes:
    valley = b - 5.1 / (4 * math.pi**2) * a * a + 5 / math.pi * a - 6
    return valley * valley + 10 * (1 - 1 / (8 * math.pi)) * cos_turns(a * TURNS_PER_RADIAN) + 10


@bb.inlined
def _goldstein_price(a: Lanes, b: Lanes) -> Lanes:
    s, t = a + b + 1, 2 * a - 3 * b
    first = 1 + s * s * (19 - 14 * a + 3 * a * a - 14 * b + 6 * a * b + 3 * b * b)
    return first * (30 + t * t * (18 - 32 * a + 12 * a * a + 48 * b - 36 * a * b + 27 * b * b))


@bb.inlined
def _hartmann(x: Floats, wells: Floats) -> Lanes:
    total = 0.0
    for well in range(len(_HARTMANN_DEPTHS)):
        distance = 0.0
        for j in range(len(x)):
            gap = x[j, ALL] - wells[1, well, j]
            distance += wells[0, well, j] * gap * gap
        total -= _HARTMANN_DEPTHS[well] * exp(-distance)
    return total


@bb.inlined
def _shekel(x: Floats, wells: int) -> Lanes:
    total = 0.0
    for well in range(wells):
        distance = _SHEKEL_WIDTHS[well]
        for j in range(len(x)):
            gap = x[j, ALL] - _SHEKEL_CENTRES[well, j]
            distance += gap * gap
        total -= 1.0 / distance
    return total
