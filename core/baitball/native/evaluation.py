"""Evaluation of a batch. Every guarantee about bounds, budget and the best point is kept here."""

import math

import numpy as np

from baitball.jit import compiled, inlined
from baitball.native.calls import as_batch, call_address, call_python, opaque_array
from baitball.native.kernel import code_for
from baitball.native.rows import MOST_ROUNDING, reduced, score_of
from baitball.native.state import State, writable
from baitball.simd import borrowed, maximum, minimum, spans, where
from baitball.typing import Floats

__baitball_checks__ = False


class SearchOver(Exception):
    """An optimizer asked for an evaluation after the end of its run."""


@compiled(cache=True)
def evaluate_batch(state: State, points: Floats, scores: Floats) -> None:
    """Move `points` into the box, then score as many as the run allows; the rest score inf."""
    _evaluate(state, points, scores, True)


@compiled(cache=True)
def evaluate_plain(state: State, points: Floats, scores: Floats) -> None:
    """The same for a run with no constraints, known rows or rounding. It compiles sooner."""
    _evaluate(state, points, scores, None)


@inlined
def _evaluate(state: State, points: Floats, scores: Floats, extras: bool | None) -> None:
    """Numba leaves out what stands under ``extras is not None``, where it is None."""
    points, scores = borrowed(points), borrowed(scores)
    if state.done:
        raise SearchOver
    first = 0
    if extras is not None and state.known_taken < state.known_count:
        first = _hand_over(state, points, scores)
    repair(state, points[first:])
    while first < len(points) and not state.done:
        allowed = min(state.budget - state.used, state.next_pause - state.nfev)
        count = min(len(points) - first, state.capacity, allowed)
        chunk = points[first : first + count]
        if extras is not None and state.kernel_count:
            _run_kernels(state, chunk)
        elif state.kernel_count:
            _run_kernel(state, 0, chunk, state.values[:count])
        else:
            _copy_rows(state.staged, chunk, count)
            count = call_python(state.on_points, count)
            _copy_rows(chunk, state.staged, count)  # Python replaces repeated configurations.
        first += _record(state, chunk, scores[first:], count, extras)
        if state.nfev >= state.next_pause:
            call_python(state.on_pause, 0)
    for i in range(first, len(points)):
        scores[i] = math.inf
    if state.on_batch:
        call_python(state.on_batch, 0)


@inlined
def _copy_rows(destination: Floats, source: Floats, count: int) -> None:
    for i in range(count):
        for j in spans(source.shape[1]):
            destination[i, j] = source[i, j]


@inlined
def _hand_over(state: State, points: Floats, scores: Floats) -> int:
    """Put in the starts whose rows are known, at no cost. Return how many."""
    rows = state.known_rows[state.known_taken :]
    count = min(len(points), len(rows))
    _copy_rows(points, state.starts[state.known_taken :], count)
    for i in range(count):
        scores[i] = score_of(state, *reduced(state, rows, i))
        if state.handled and scores[i] < state.best_score:
            _lead(state, points, i, scores[i])
    state.known_taken += count
    state.free_points += count
    return count


@inlined
def repair(state: State, points: Floats) -> None:
    due = state.known_count + state.nfev - state.starts_from
    if due < state.start_count:
        starts = state.starts[due:]
        _copy_rows(points, starts, min(len(points), len(starts)))
    lower, upper = state.lower, state.upper
    for i in range(len(points)):
        for j in spans(state.dim):
            points[i, j] = minimum(maximum(points[i, j], lower[j]), upper[j])  # NaN becomes lower.


@inlined
def _run_kernels(state: State, points: Floats) -> None:
    """The first kernel is the objective, and any others are constraints."""
    rows, count = state.rows, len(points)
    if state.rounds:
        points = _rounded(state, points)
    column = 0
    for k in range(state.kernel_count):
        if k == 0 and state.returned_width > 1:
            _run_kernel(state, k, points, state.returned[:count])
            _copy_rows(rows, state.returned, count)
            column += state.returned_width
        else:
            values = state.values[:count]
            _run_kernel(state, k, points, values)
            for i in range(count if state.constrained else 0):
                rows[i, column] = values[i]
            column += 1


@inlined
def _run_kernel(state: State, k: int, points: Floats, values: Floats) -> None:
    kernels = state.kernels
    data = opaque_array(kernels[k, 1], kernels[k, 2], kernels[k, 3])
    call_address(code_for(kernels[k, 0], len(points)), (points, values, data))


@inlined
def _rounded(state: State, points: Floats) -> Floats:
    """A copy: an optimizer makes progress by steps that rounding would undo."""
    rounded, kinds = state.staged[: len(points)], state.kinds
    for i in range(len(points)):
        for j in range(state.dim):
            rounded[i, j] = np.rint(points[i, j]) + 0.0 if kinds[j] else points[i, j]
    return rounded


@inlined
def _record(state: State, points: Floats, scores: Floats, count: int, extras: bool | None) -> int:
    """Score points in order, up to the one that ends the run. Return how many counted."""
    rows, marks, constrained, logs = state.rows, state.marks, state.constrained, state.logs
    sign, handled = state.sign, state.handled
    for i in range(count):
        value, violation = sign * rows[i, 0], 0.0
        score = value if abs(value) < math.inf else math.inf
        if extras is not None and constrained:
            _note_sizes(state, i)
            value, violation = reduced(state, rows, i)
            score = score_of(state, value, violation)
        scores[i] = score
        if logs:
            place = state.nfev % state.log_size
            _copy_rows(state.logged_points[place:], points[i:], 1)
            _copy_rows(state.logged_rows[place:], rows[i:], 1)
            state.logged_violations[place] = violation
        state.used += 1
        state.nfev += 1
        if score <= state.best_score or handled:
            _consider(state, points, i, value, violation, score)
        if state.marks_passed < state.mark_count and state.nfev == marks[state.marks_passed]:
            feasible = state.best_violation == 0.0
            state.history[state.marks_passed] = state.best_value if feasible else math.inf
            state.marks_passed += 1
        if state.used == state.budget or state.stopped:
            state.done = True
            return i + 1
    return count


@inlined
def _note_sizes(state: State, i: int) -> None:
    """Those of row i's constraints. They may show that the best point's was only rounding.

    A size is negated once its constraint has been negative.
    """
    rows, sizes = state.rows, state.sizes
    numbers = rows[i, 1:]
    for j in spans(len(sizes)):
        size, before = abs(numbers[j]), abs(sizes[j])
        size = where(size < math.inf, maximum(size, before), before)
        sizes[j] = where(sizes[j] < 0.0, -size, where(numbers[j] < 0.0, -size, size))
    if 0.0 < state.best_violation <= MOST_ROUNDING * state.constraint_count:
        state.best_ranked, state.best_violation = reduced(state, state.best_row, 0)
        if not state.handled:
            state.best_score = score_of(state, state.best_ranked, state.best_violation)


@inlined
def _consider(
    state: State, points: Floats, i: int, value: float, violation: float, score: float
) -> None:
    """The answer is the best by the feasibility rule, whatever the optimizer is led by."""
    usable = abs(value) < math.inf and violation < math.inf
    improves = usable and (
        violation < state.best_violation
        or (violation == state.best_violation and value < state.best_ranked)
    )
    if improves or state.nfev == 1:
        _copy_rows(as_batch(state.answer), points[i:], 1)
        _copy_rows(state.best_row, state.rows[i:], 1)
        state.best_at = state.nfev
    if state.handled and (score < state.best_score or state.nfev == 1):
        _lead(state, points, i, score)
    if improves:
        state.best_ranked, state.best_violation = value, violation
        state.best_value = value = state.sign * state.rows[i, 0]
        if not state.handled:
            state.best_score = score
        if violation == 0.0 and value <= state.target and not state.target_met_at:
            state.target_met_at = state.nfev
            state.stopped = state.stops_at_target


@inlined
def _lead(state: State, points: Floats, i: int, score: float) -> None:
    _copy_rows(as_batch(writable(state.best)), points[i:], 1)
    state.best_score = score
