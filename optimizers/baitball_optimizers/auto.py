"""The default optimizer. Its constants were chosen on CEC suites and synthetic tuning tasks."""

import math

import numpy as np

import baitball as bb
from baitball_optimizers.common import FourOrMore
from baitball_optimizers.evolution.cmaes import cmaes
from baitball_optimizers.evolution.evolution_strategy import (
    Strategy,
    first_mean,
    random_mean,
    scaled,
    usual_size,
)
from baitball_optimizers.evolution.jso import jso
from baitball_optimizers.evolution.lsrtde import lsrtde
from baitball_optimizers.models.archive import is_discrete
from baitball_optimizers.models.descent import improves
from baitball_optimizers.models.gp import gp
from baitball_optimizers.models.sqp import Descents
from baitball_optimizers.models.turns import Turns
from baitball_optimizers.noise import reserve, settle
from baitball_optimizers.open_bounds import roam, vast

_MOST_VARIABLES_FOR_CMA = 1000
_SURROGATE_BUDGET = 120
_MANY_DISCRETE, _MOST_VARIABLES_FOR_MODELS = 25, 60
_MODEST_BUDGET, _MODEST_FOR_MANY = 200, 20  # Per variable, as are the next four.
_FEW_UNDER_CONSTRAINTS = 30
_SMALL_BUDGET = 400
_LARGE_BUDGET = 3000
_SCOUT_BUDGET = 50
_MOST_SCOUTS = 500
_SCOUT_SHARE = 0.08
_CMA_SHARE = 0.46
_DE_SHARE = 0.4
_MOST_POPULATION = 5000
_HASTE = 3.0
_STEP = 0.15
_POLISH_STEP = 0.003
_STAGES = 4
_LAST_NARROWING = 0.3
_LOCAL_SHARE = 0.25
_LAST_LOCAL_SHARE = 0.8
_PATIENCE = 15
_MOST_CANDIDATES = 4


def _is_modest(dim: int, budget: int) -> bool:
    return dim <= _MOST_VARIABLES_FOR_MODELS and budget <= _MODEST_BUDGET * dim


def _suits_models(search: bb.Search) -> bool:
    """With many discrete variables, CMA-ES alone soon does better."""
    dim, budget = search.dim, search.budget
    if not _is_modest(dim, budget):
        return False
    return dim <= _MANY_DISCRETE or budget <= _MODEST_FOR_MANY * dim or not is_discrete(search)


def _is_compiled(dim: int, budget: int, constrained: bool) -> bool:
    """Models and descents are driven from Python."""
    return not constrained and not _is_modest(dim, budget)


@bb.traits(compiled=_is_compiled, constraints=True, open_bounds=True, remembers=True)
def auto(search: bb.Search, population: FourOrMore | None = None) -> None:
    """Models, CMA-ES and L-SRTDE, combined to suit the budget. Moving the box does not change it.

    Up to 200 evaluations per variable, `trust` and `gp` take turns for as long as each pays.
    BFGS finishes a long descent, and CMA-ES follows. With integers or choices `gp` leads.

    Below 3000 evaluations per variable it is one run of CMA-ES that learns three times as fast as
    usual, with a population that is sized to the budget and shrinks as it is spent. Below 400 it
    tries each step in both directions. A larger budget is shared among short scouting runs, such
    a run, and L-SRTDE, and the best point is then polished. Whatever is left goes to restarts.
    Above 1000 variables it is jSO.

    Under constraints, descents of `sqp` come before and after CMA-ES and jSO. With open or vast
    bounds, a descent from the starting point is followed by all this in boxes around the best.

    If the objective is noisy, the last tenth of the budget chooses the result and measures it.

    `population` fixes the first size in the long runs, and leaves out the models.
    """
    is_open = vast(search).any()
    learns = population is None and not is_open and _suits_models(search)
    if search.noisy:
        _through_noise(search, population, learns)
    elif is_open:
        _in_the_open(search, population)
    elif learns and not search.constrained:
        _learn(search)
    elif learns and search.budget <= _FEW_UNDER_CONSTRAINTS * search.dim:
        _learn_constraints(search)
    else:
        _in_a_box(search, population)


def _learn(search: bb.Search) -> None:
    """Models first. CMA-ES then overlooks the ripples that trap them, and they polish its gains."""
    turns = Turns(search)
    if turns.is_discrete or search.budget < 3 * search.dim:
        turns.explore(_SURROGATE_BUDGET)
    else:
        turns.alternate(_SURROGATE_BUDGET)
    turns.finish_descent()
    if turns.is_discrete and not search.done:
        _polish(search, 0.4 * (search.budget - search.used), _STEP)
    search.spend(0.6 * (search.budget - search.used), _converge, population=None)
    turns.finish_descent()
    if turns.is_discrete:
        search.spend(search.budget, _evolve, population=None)
    turns.restart()


def _learn_constraints(search: bb.Search) -> None:
    """The surrogate finds a feasible region sooner than a descent, which then adds the digits."""
    turns = Turns(search)
    turns.explore(1)
    if not search.equalities.any():  # No sample meets one.
        turns.explore(min(_SURROGATE_BUDGET, np.inf if turns.is_discrete else 8 * search.dim))
    if not search.done:
        Descents(search).descend(search.best, _STEP)
    search.spend(search.budget, _in_a_box, population=None)


def _through_noise(search: bb.Search, population: int | None, learns: bool) -> None:
    if learns and search.budget <= 2 * _SURROGATE_BUDGET:
        gp(search)
        return
    # The best draw is only the luckiest. The mean of a population averages the noise out.
    kept = reserve(search)
    means: list[bb.Floats] = []
    if vast(search).any():
        search.spend(search.budget - kept, _in_the_open, population=population)
    elif search.dim > _MOST_VARIABLES_FOR_CMA:
        search.spend(search.budget - kept, _evolve, population=population)
    else:
        search.spend(search.budget - kept, lambda _: means.append(_converge(search, population)))
    settle(search, [*means[-_MOST_CANDIDATES:], search.best.copy()])


def _in_the_open(search: bb.Search, population: int | None) -> None:
    if _can_descend(search):
        Descents(search).begin()
    else:
        search.evaluate(search.starts.copy())
    roam(search, _in_a_box, population=population)


def _can_descend(search: bb.Search) -> bool:
    return search.dim <= _MOST_VARIABLES_FOR_CMA and not search.noisy and not search.kinds.all()


def _in_a_box(search: bb.Search, population: int | None) -> None:
    if not search.constrained or search.noisy or search.dim > _MOST_VARIABLES_FOR_CMA:
        _evolve(search, population)
    elif search.kinds.all():
        _combine_for_integers(search, population)
    else:
        _combine(search, population)


def _combine_for_integers(search: bb.Search, population: int | None) -> None:
    """Populations, between which a model of the best point's neighbours proposes others."""
    first = _differentiate if search.budget >= _SMALL_BUDGET * search.dim else _converge
    search.spend(max(1, 0.85 * search.budget), first, population=population)
    Descents(search).descend(search.best)
    _polish(search, search.budget, _STEP / 3)
    search.spend(search.budget, _evolve, population=population)


def _combine(search: bb.Search, population: int | None) -> None:
    """Descents, then populations, whose gains are polished, then descents again."""
    descents, budget = Descents(search), search.budget
    descents.begin()
    descents.restart(_LOCAL_SHARE * budget - search.used, _PATIENCE)
    if search.equalities.any():  # A population seldom meets one, let alone moves along it.
        descents.restart(_LAST_LOCAL_SHARE * (budget - search.used), 4 * _PATIENCE)
    by_descents = search.best_score
    # A hasty CMA-ES collapses against a constraint, so this is the usual one.
    for stage, share in ((cmaes, 0.4), (_differentiate, 0.65)):
        before = search.best_score
        search.spend(share * (budget - search.used), stage, population=population)
        if search.best_score < before:
            descents.descend(search.best, _POLISH_STEP)
    if improves(search.best_score, by_descents):
        _polish(search, 0.6 * (budget - search.used))
    descents.restart(_LAST_LOCAL_SHARE * (budget - search.used), _PATIENCE)
    _polish(search, search.budget)
    search.spend(budget, _evolve, population=population)


def _evolve(search: bb.Search, population: int | None) -> None:
    if search.dim > _MOST_VARIABLES_FOR_CMA:
        usual = min(max(4, math.isqrt(search.budget) // 2), 200)
        jso(search, population or bb.fit_population(usual, search.budget, search.dim))
        return
    if search.budget >= _LARGE_BUDGET * search.dim:
        size, each = usual_size(search.dim), _SCOUT_BUDGET * search.dim
        for scout in range(min(_MOST_SCOUTS, int(_SCOUT_SHARE * search.budget / each))):
            mean = random_mean(search) if scout else first_mean(search)
            Strategy(mean, _STEP, _HASTE).advance(search, size, each)
        search.spend(_CMA_SHARE * search.budget, _converge, population=population)
        search.spend(_DE_SHARE * search.budget, _differentiate, population=population)
        _polish(search, search.budget)
    while not search.done:
        _converge(search, population)


def _polish(search: bb.Search, evaluations: float, step: float = _POLISH_STEP) -> None:
    polisher = Strategy(scaled(search, search.best), step, _HASTE)
    polisher.advance(search, usual_size(search.dim), evaluations)


def _converge(search: bb.Search, population: int | None) -> bb.Floats:
    """One run of CMA-ES, sized to converge as the budget ends. It gives its last mean."""
    dim, left = search.dim, search.budget - search.used
    last = bb.fit_population(usual_size(dim), search.budget)
    first = population or max(last, min(int(0.23 * left / dim), 50 * dim, _MOST_POPULATION))
    from_start = len(search.starts) > 0 and search.used == 0
    sample = search.sample(first)
    better_half = sample[np.argsort(search.evaluate(sample), kind="stable")[: first // 2]]
    mean = search.best if from_start else better_half.mean(axis=0)
    mirrored = left < _SMALL_BUDGET * dim
    strategy = Strategy(scaled(search, mean), _STEP, _HASTE, mirrored)
    for stage in range(_STAGES):
        if stage == _STAGES - 1:
            # Beyond a bound the value is flat, and a small, hasty population learns only noise.
            if not mirrored and strategy.reaches_a_bound():
                strategy.haste = 1.0
            strategy.step *= _LAST_NARROWING
        size = first - max(0, first - last) * stage // (_STAGES - 1)
        strategy.advance(search, size, (search.budget - search.used) / (_STAGES - stage))
    return strategy.centre(search)


def _differentiate(search: bb.Search, population: int | None) -> None:
    usual = min(max(4, int(search.budget / (45 * math.sqrt(search.dim)))), _MOST_POPULATION)
    # L-SRTDE is too greedy to follow a narrow feasible region.
    (jso if search.constrained else lsrtde)(search, population or usual)
