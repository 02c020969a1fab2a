"""Does an optimizer owe its results to where the optimum lies?"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

import baitball as bb
from baitball_objectives.classical.build import placed
from baitball_objectives.classical.table import FUNCTIONS

PLACES = ("origin", "diagonal", "random")
_FUNCTIONS = (1, 5, 9, 10, 11)
_SMALLEST_ERROR = 1e-8
_LEVEL = 0.001
_BIASED_FROM = 10.0


class Audit(NamedTuple):
    """Median errors by function and place, and how many times smaller they are than at random.

    A gain is the geometric mean over the functions. A ratio that is not significant counts as 1.
    """

    medians: dict[str, dict[str, float]]
    gains: dict[str, float]

    def favours(self, place: str) -> bool:
        return self.gains[place] >= _BIASED_FROM


def audit(
    optimizer: str | Callable[..., Any],
    options: Mapping[str, Any] | None = None,
    *,
    dim: int = 30,
    budget: int = 15_000,
    runs: int = 20,
    seed: int = 1,
) -> Audit:
    """Run five functions with the optimum at the origin, on the diagonal, and at random."""
    dim, runs = (
        bb.toolkit.whole_number("dim", dim, 2, 10**6),
        bb.toolkit.whole_number("runs", runs, 10),
    )
    rng = np.random.default_rng(bb.toolkit.whole_number("seed", seed, 0))

    def error(number: int, place: str) -> float:
        shares = {"origin": np.zeros(dim), "diagonal": np.full(dim, 0.4)}
        minimiser = shares.get(place, rng.uniform(-0.8, 0.8, dim)) * FUNCTIONS[number].upper
        result = bb.minimize(
            placed(number, minimiser),
            optimizer=optimizer,
            options=options,
            budget=budget,
            seed=int(rng.integers(2**48)),
            progress=False,
        )
        return max(result.fun, _SMALLEST_ERROR)

    errors = np.empty((len(_FUNCTIONS), len(PLACES), runs))
    with bb.toolkit.ProgressBar("runs", errors.size, None) as bar:
        for done, (function, place, run) in enumerate(np.ndindex(errors.shape), 1):
            errors[function, place, run] = error(_FUNCTIONS[function], PLACES[place])
            bar.update(done)
    medians = np.median(errors, axis=2)
    p_values = [[bb.rank_sum(sample, row[-1])[0] for sample in row] for row in errors]
    significant = np.less(p_values, _LEVEL)
    gains = stats.gmean(np.where(significant, medians[:, -1:] / medians, 1))
    titles = [FUNCTIONS[number].title for number in _FUNCTIONS]
    return Audit(
        {title: dict(zip(PLACES, row)) for title, row in zip(titles, medians.tolist())},
        dict(zip(PLACES, gains.tolist())),
    )
