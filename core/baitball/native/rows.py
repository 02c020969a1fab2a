"""From a row, which is a value and each constraint's value, to the score that ranks it."""

import math

from baitball.jit import compiled, inlined
from baitball.native.state import State
from baitball.typing import Floats

__baitball_checks__ = False

# Under constraints one number ranks all points: values stay below the first limit, and
# violations are scaled to lie above it.
FEASIBLE_SCORE_LIMIT = 1e150
_VIOLATION_SCALE = 1e200
# An inequality is met up to this share of the largest size that it has had, within a fixed limit.
_ROUNDING = 2.0**-46
MOST_ROUNDING = 1e-9
_RESIDUE_BITS = 24
# A point that needs this allowance must be better by this share, or runs would end just outside.
_HANDICAP = 1e-9


@inlined
def excess(state: State, rows: Floats, i: int, j: int) -> float:
    """By how much row i breaks constraint j: 0 if it is met, and NaN if it failed."""
    number = rows[i, j + 1]
    if state.equalities[j]:
        return 0.0 if abs(number) <= state.tolerance else abs(number)
    if 0.0 < number <= MOST_ROUNDING and _is_rounding(state, rows, i, j):
        return 0.0
    return 0.0 if number <= 0.0 else number


@inlined
def _is_rounding(state: State, rows: Floats, i: int, j: int) -> bool:
    """Terms that cancel leave few bits. A number with more is small because its terms are.

    That will do only for an equality in disguise: one that is never negative, or one of a pair.
    """
    number, size = rows[i, j + 1], state.sizes[j]
    digits = math.frexp(number)[0] * 2.0**_RESIDUE_BITS
    excused = digits == math.floor(digits) or size > 0.0
    for k in range(state.constraint_count):
        excused |= rows[i, k + 1] == -number
    return excused and number <= _ROUNDING * abs(size)


@inlined
def reduced(state: State, rows: Floats, i: int) -> tuple[float, float]:
    """The value by which row i ranks, in the sign that is minimized, and its violation."""
    value, violation, outside = state.sign * rows[i, 0], 0.0, False
    for j in range(state.constraint_count):
        violation += excess(state, rows, i, j)
        outside |= (rows[i, j + 1] > 0.0) & (not state.equalities[j])
    return value + _HANDICAP * abs(value) if outside and violation == 0.0 else value, violation


@inlined
def score_of(state: State, value: float, violation: float) -> float:
    usable = abs(value) < math.inf
    if not state.constrained:
        return value if usable else math.inf
    if violation == 0.0 and not usable:
        return math.inf
    if usable and violation <= state.tolerated:
        return min(value + state.penalty * violation, FEASIBLE_SCORE_LIMIT)
    if violation < math.inf:
        return _VIOLATION_SCALE * min(max(violation, 1e-40), 1e100)
    return math.inf


@compiled(cache=True)
def judge(state: State, rows: Floats, excesses: Floats, scores: Floats) -> None:
    """For Python: the excess of each constraint and the score, of rows in the user's sign."""
    for i in range(len(rows)):
        for j in range(state.constraint_count):
            excesses[i, j] = excess(state, rows, i, j)
        scores[i] = score_of(state, *reduced(state, rows, i))


@compiled(cache=True)
def copy_latest(
    state: State, taken: int, number: int, latest: Floats, scores: Floats, rows: Floats
) -> None:
    """Copy the `latest` scores and their rows, of a batch that began at this `known_taken` and
    `nfev`. Its first points may have been known."""
    free = state.known_taken - taken
    for i in range(free + state.nfev - number):
        scores[i] = latest[i]
        for j in range(state.width):
            if i < free:
                rows[i, j] = state.known_rows[taken + i, j]
            else:
                rows[i, j] = state.logged_rows[(number + i - free) % state.log_size, j]
        rows[i, 0] *= state.sign
