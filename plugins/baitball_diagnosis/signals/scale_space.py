"""Following the minima of a spectrum through ever more smoothing (Gilles and Heal, 2014)."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ive

import baitball as bb

MODES = ("reference", "extended", "count")
_TAPS = ive(np.arange(4), 0.16)  # Half of a discrete Gaussian of variance 0.16.
_MARGIN = 3
_MOST_BINS = 20_000


@dataclass(frozen=True)
class Curves:
    """A curve per minimum of the spectrum: the bin where it starts, and the levels it lasts."""

    spectrum: bb.Floats
    steps: int
    starts: bb.Integers
    lengths: bb.Integers

    def positions(self, level: int) -> bb.Integers:
        """Where each curve is at a level, or where it ended."""
        return np.asarray(_follow(self.spectrum, _TAPS, level, -1)[2])


def trace_minima(spectrum: bb.Floats, steps: int, until_live: int = -1) -> Curves:
    """Smooth `steps` times, or until no more than `until_live` distinct curves go on."""
    if len(spectrum) > _MOST_BINS:
        raise bb.InputError(
            f"the scale space takes at most {2 * _MOST_BINS:,} samples per signal: resample it"
        )
    spectrum = np.ascontiguousarray(spectrum, np.float64)
    starts, lengths, _, taken = _follow(spectrum, _TAPS, steps, until_live)
    return Curves(spectrum, taken, starts, lengths)


def smoothing_steps(bins: int, mode: str) -> int:
    """`extended` gives the paper's 25,000 steps for its 6000 samples."""
    if mode not in MODES:
        raise bb.toolkit.unknown("scale-space mode", mode, MODES)
    longer = {"reference": 0, "extended": bins**2 / 360, "count": bins**2 / 20}[mode]
    return math.ceil(max(bins / 3, longer))


@bb.inlined
def _is_minimum(level: bb.Floats, i: int) -> bool:
    """A flat valley counts once, in its middle."""
    last = len(level) - 2
    if i < 1 or i > last:
        return False
    left = right = i
    while left > 0 and level[left - 1] == level[i]:
        left -= 1
    while right <= last and level[right + 1] == level[i]:
        right += 1
    if left < 1 or left >= last or right > last or (left + right + 1) // 2 != i:
        return False
    return bool(level[left - 1] > level[i] and level[right + 1] > level[i])


@bb.inlined
def _smooth(padded: bb.Floats, smoothed: bb.Floats, taps: bb.Floats) -> None:
    g0, g1, g2, g3 = taps[0], taps[1], taps[2], taps[3]
    for i in range(len(smoothed)):
        outer = g3 * (padded[i] + padded[i + 6]) + g2 * (padded[i + 1] + padded[i + 5])
        smoothed[i] = outer + g1 * (padded[i + 2] + padded[i + 4]) + g0 * padded[i + 3]


@bb.compiled(cache=True)
def _follow(
    spectrum: bb.Floats, taps: bb.Floats, steps: int, until_live: int
) -> tuple[bb.Integers, bb.Integers, bb.Integers, int]:
    bins = len(spectrum)
    current, spare = np.zeros(bins + 2 * _MARGIN), np.zeros(bins + 2 * _MARGIN)
    found, count = np.empty(bins, np.int64), 0
    for i in range(bins):
        current[i + _MARGIN] = spectrum[i]
        if _is_minimum(spectrum, i):
            found[count] = i
            count += 1
    starts = found[:count]
    positions, lengths, live = starts.copy(), np.ones(count, np.int64), np.arange(count)
    distinct = count
    for step in range(steps):
        if distinct <= until_live:
            return starts, lengths, positions, step
        if count == 0:
            break
        level = spare[_MARGIN : _MARGIN + bins]
        _smooth(current, level, taps)
        current, spare = spare, current
        before, count, distinct, previous = count, 0, 0, -1
        for curve in live[:before]:
            for shift in (0, -1, 1):
                if _is_minimum(level, positions[curve] + shift):
                    positions[curve] += shift
                    lengths[curve] += 1
                    distinct += positions[curve] != previous
                    previous, live[count] = positions[curve], curve
                    count += 1
                    break
    return starts, lengths, positions, steps
