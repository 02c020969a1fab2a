"""Statistical tests and competition scores. Lower values are better throughout."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

from baitball.errors import InputError
from baitball.report import permutation
from baitball.typing import Floats

LEVEL = 0.05
_CEC2017_WEIGHTS = {10: 0.1, 30: 0.2, 50: 0.3, 100: 0.4}


def ranks_of(*keys: Floats) -> Floats:
    """Ranks from 1 by the first key, then by the next. Ties share the mean of their places."""
    _, codes = np.unique(np.column_stack(keys), axis=0, return_inverse=True)
    return np.asarray(stats.rankdata(codes))


def quantiles(losses: Floats, shares: Sequence[float]) -> Floats:
    """Along the first axis, between the two nearest runs. NumPy's give NaN beside an infinity."""
    ordered, rows = np.sort(losses, axis=0), []
    for share in shares:
        below, weight = divmod(share * (len(ordered) - 1), 1)
        low = ordered[int(below)]
        rows.append((1 - weight) * low + weight * ordered[int(below) + 1] if weight else low)
    return np.array(rows)


def rank_sum(sample: Floats, control: Floats) -> tuple[float, float]:
    """The two-sided p, and Vargha and Delaney's A: how often a run beats one of the control's.

    Lower is better. NaN is a failed run, and ranks last.
    """
    if not (len(sample) and len(control)):
        raise InputError("a rank-sum test needs at least one run on each side")
    sample, control = (np.fmin(np.asarray(runs, float), np.inf) for runs in (sample, control))
    if (np.r_[sample, control] == sample[0]).all():
        return 1.0, 0.5
    p = permutation.rank_sum_p(sample, control)
    if p is None:
        p = float(stats.mannwhitneyu(control, sample, method="asymptotic").pvalue)
    places = stats.rankdata(np.r_[sample, control])
    return p, pairwise_wins(places[: len(sample)], len(places)) / (len(sample) * len(control))


def holm(p_values: Floats) -> Floats:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def signed_rank(differences: Floats) -> tuple[float, float, float]:
    """R+, R- and the exact two-sided p, ties included. Zeros are dropped."""
    differences = differences[differences != 0]
    ranks = stats.rankdata(np.abs(differences))
    plus, minus = ranks[differences > 0].sum(), ranks[differences < 0].sum()
    return float(plus), float(minus), permutation.signed_rank_p(ranks, min(plus, minus))


def against_control(ranks: Floats, control: int) -> tuple[Floats, Floats, Floats]:
    """After Friedman's test: z, its two-sided p and Holm's, for each other column of the ranks."""
    means = ranks.mean(axis=0)
    z = (np.delete(means, control) - means[control]) / (math.sqrt(2) * _rank_error(*ranks.shape))
    p = 2 * stats.norm.sf(np.abs(z))
    return z, p, holm(p)


class Friedman(NamedTuple):
    """Friedman's test, and the difference in mean rank that Nemenyi's test finds significant."""

    statistic: float
    p: float
    critical_difference: float


def friedman(ranks: Floats) -> Friedman:
    """From (problems, optimizers) ranks. Unlike SciPy's, it takes two optimizers and full ties."""
    n, k = ranks.shape
    if k < 2 or not n:
        return Friedman(0.0, 1.0, math.inf)
    centred = ranks - (k + 1) / 2
    spread = (centred**2).sum()
    statistic = (k - 1) * (centred.sum(axis=0) ** 2).sum() / spread if spread else 0.0
    difference = stats.studentized_range.ppf(1 - LEVEL, k, np.inf) * _rank_error(n, k)
    p = permutation.friedman_p(ranks, float(stats.chi2.sf(statistic, k - 1)))
    return Friedman(float(statistic), p, float(difference))


def nemenyi(ranks: Floats) -> Floats:
    """The p of each pair of optimizers."""
    n, k = ranks.shape
    if k < 2 or not n:
        return np.ones((k, k))
    means = ranks.mean(axis=0)
    gaps = np.abs(means[:, None] - means) / _rank_error(n, k)
    return np.asarray(stats.studentized_range.sf(gaps, k, np.inf))


def _rank_error(n: int, k: int) -> float:
    return math.sqrt(k * (k + 1) / (12 * n))


def cec2017_score(mean_errors: Floats, ranks: Floats, dims: Sequence[int]) -> Floats:
    """Up to 50 each for the summed errors and ranks, both (problems, optimizers).

    A dimension outside the competition weighs as its smallest does.
    """
    weights = np.array([_CEC2017_WEIGHTS.get(dim, 0.1) for dim in dims])[:, None]
    score = np.zeros(ranks.shape[1])
    for values in (np.maximum(mean_errors, 0), ranks):
        sums = (weights * values).sum(axis=0)
        score += 50 * np.divide(sums.min(), sums, out=np.ones_like(sums), where=sums > sums.min())
    return score


def pairwise_wins(ranks: Floats, all_runs: int) -> float:
    """CEC2022's points, from an optimizer's ranks among all runs: its wins over others' runs."""
    return float((all_runs - ranks).sum() - len(ranks) * (len(ranks) - 1) / 2)
