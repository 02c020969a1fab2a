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
            middle, stop = min(start + width, count), min(start + 2 * width, count)
            left, right = start, middle
            for k in range(start, stop):
                a, b = order[min(left, middle - 1)], order[min(right, stop - 1)]
                take_left = (right == stop) | ((left < middle) & (scores[a] <= scores[b]))
                spare[k] = a if take_left else b
                left, right = left + take_left, right + 1 - take_left
        order, spare, width = spare, order, 2 * width
    return order
