"""Sorting scores."""

import numpy as np

import baitball as bb
from baitball.simd import WIDTH, positions, spans_between, where

_RUN = 128


@bb.compiled(cache=True)
def ranking(scores: bb.Floats) -> bb.Integers:
    """Indices from the best score to the worst, ties in order. No score may be NaN.

    Short runs are ranked by counting each score's betters, which is vectorized and takes no
    branches, and then merged. This is faster than np.argsort, and far faster to compile.
    """
    count = len(scores)
    order, spare, places = np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count)
    for start in range(0, count, _RUN):
        stop = min(start + _RUN, count)
        first = start
        for i in spans_between(start, stop):
            own, index, place = scores[i], positions(i), float(start)
            after = min(first + WIDTH, stop)
            # Only within the span can a tie go either way. Joining masks is slow without AVX-512.
            for k in range(start, first):
                place += where(scores[k] <= own, 1.0, 0.0)
            for k in range(first, after):
                place += where(scores[k] == own, where(k < index, 1.0, 0.0), 0.0)
            for k in range(first, stop):
                place += where(scores[k] < own, 1.0, 0.0)
            places[i], first = place, after
    for k in range(count):
        order[int(places[k])] = k
    width = _RUN
    while width < count:
        for start in range(0, count, 2 * width):
            _merge(
                scores,
                order,
                spare,
                start,
                min(start + width, count),
                min(start + 2 * width, count),
            )
        order, spare, width = spare, order, 2 * width
    return order


@bb.inlined
def _merge(
    scores: bb.Floats, order: bb.Integers, merged: bb.Integers, left: int, middle: int, stop: int
) -> None:
    """Each step waits for the last, so its indices are unsigned: those never count from the end."""
    k, right = left, middle
    while (left < middle) & (right < stop):
        a, b = order[np.uint64(left)], order[np.uint64(right)]
        take_left = scores[np.uint64(a)] <= scores[np.uint64(b)]
        merged[k] = a if take_left else b
        k, left, right = k + 1, left + take_left, right + 1 - take_left
    rest = left if left < middle else right
    for step in range(stop - k):
        merged[k + step] = order[rest + step]
