"""Runnable contracts: what baitball expects of an optimizer and of an objective."""

import functools
import pickle
from collections.abc import Callable, Mapping
from typing import Any

import cloudpickle
import numpy as np

from baitball import registry
from baitball.engine.options import Optimizer
from baitball.engine.result import Result
from baitball.errors import InputError
from baitball.interfaces.ask_tell import AskTell
from baitball.interfaces.minimize import minimize
from baitball.jit import checked
from baitball.jit.explaining import CompileError
from baitball.native.search import Search
from baitball.problem.objective import Objective
from baitball.typing import Floats

_BOX = [(-3.0, 7.0), (10.0, 11.0), (-50.0, -20.0)]
_CENTRE = np.array([1.0, 10.2, -41.0])
_LONG_BUDGET = 40_000  # More than the customary 1000 iterations of 30.
_LONG_SECONDS = 2.0
_WIDE_BOX = [(-100.0, 80.0)] * 8


class ContractError(AssertionError):
    """An optimizer or an objective broke its contract."""


def check_optimizer(
    optimizer: str | Callable[..., Any], options: Mapping[str, Any] | None = None
) -> list[str]:
    """Return the rules that the optimizer keeps, or raise `ContractError` with one it breaks."""
    chosen = Optimizer(optimizer, options)  # A wrong name or option is the caller's error.
    settings: dict[str, Any] = {"optimizer": optimizer, "options": options}

    def trace(
        function: Callable[[Floats], Floats] = _bowl,
        bounds: Any = _BOX,
        budget: int = 400,
        seed: int = 1,
    ) -> tuple[Floats, Result]:
        seen = []

        def recorded(points: Floats) -> Floats:
            seen.append(points)
            return function(points)

        result = minimize(recorded, bounds, vectorized=True, budget=budget, seed=seed, **settings)
        return np.vstack(seen), result

    def spends(
        budget: int, bounds: Any = _BOX, function: Callable[[Floats], Floats] = _bowl
    ) -> bool:
        points, _ = trace(function, bounds, budget)
        lower, upper = np.transpose(bounds)
        return len(points) == budget and bool(((lower <= points) & (points <= upper)).all())

    def ask_tell_agrees() -> bool:
        search = AskTell(_BOX, budget=400, seed=1, **settings)
        while not search.done:
            search.tell(_bowl(search.ask()))
        return np.array_equal(search.result.history, trace()[1].history)

    def flat(points: Floats) -> Floats:
        return np.zeros(len(points))

    def holed(points: Floats) -> Floats:
        return np.where(points[:, 0] > 2, np.nan, _bowl(points))

    long_run = functools.cache(lambda: _long_run(chosen))
    awkward = [(2.0, 2.0), (0.0, 1e-9), (1e9, 2e9)]
    return _check(
        {
            "spends any budget exactly": lambda: all(map(spends, (1, 2, 7, 1001))),
            "works in one dimension": lambda: spends(200, _BOX[:1], lambda x: x[:, 0]),
            "works with fixed, tiny and far ranges": lambda: spends(400, awkward),
            "works on a plateau": lambda: spends(2000, function=flat),
            "works where some values are NaN": lambda: trace(holed)[1].success,
            "works where all values are NaN": lambda: spends(400, _BOX, lambda x: flat(x) * np.nan),
            "repeats a seed (draw random numbers from the search alone)": (
                lambda: np.array_equal(trace()[0], trace()[0])
            ),
            "gives the same result through ask and tell": ask_tell_agrees,
            "runs until the search is done": lambda: _runs_to_the_end(*long_run()),
            "keeps its positions from becoming NaN": lambda: _stays_a_number(long_run()[0]),
        }
    )


def _long_run(optimizer: Optimizer) -> tuple[Floats, bool]:
    """The points of one call, cut short if it is slow, and whether it returned by itself."""
    seen, returned = [np.empty((0, len(_WIDE_BOX)))], False

    def recorded(points: Floats) -> Floats:
        seen.append(points)
        return np.asarray(((points - 7.0) ** 2).sum(axis=1))

    def once(search: Search) -> None:
        nonlocal returned
        checked(optimizer.function)(search, **optimizer.options_for(search.budget, search.dim))
        returned = not search.done
        search.stop()

    limits: dict[str, Any] = {"budget": _LONG_BUDGET, "max_seconds": _LONG_SECONDS}
    minimize(recorded, _WIDE_BOX, vectorized=True, optimizer=once, seed=1, **limits)
    return np.vstack(seen), returned


def _runs_to_the_end(points: Floats, returned: bool) -> bool:
    # Rounding the number of iterations down leaves a few evaluations, which does no harm.
    if returned and len(points) < 0.95 * _LONG_BUDGET:
        raise ContractError(
            f"it returned after {len(points)} of {_LONG_BUDGET} evaluations, and would be started "
            "again. Loop with `for t, T in search.iterations(cost)`, or restart on purpose within "
            "`while not search.done`"
        )
    return True


def _stays_a_number(points: Floats) -> bool:
    """The engine moves a NaN to its lower bound, and that corner is the long run's worst point."""
    cornered = (points == _WIDE_BOX[0][0]).all(axis=1)
    if cornered[len(points) * 3 // 4 :].mean() > 0.5:
        raise ContractError(
            "most of its last points were the box's lower corner, where NaN is put. "
            "Look for 0 / 0, inf - inf, or a root or logarithm of a negative number"
        )
    return True


def check_objective(objective: Objective | str, points: int = 5) -> list[str]:
    """Return the rules that the objective keeps, or raise `ContractError` with one it breaks.

    It is evaluated about six times at each of `points` random points.
    """
    problem = registry.objective(objective) if isinstance(objective, str) else objective
    if not isinstance(problem, Objective):
        raise InputError(f"{problem!r} is no objective: wrap it in bb.Objective(function, bounds)")
    if not problem.space.is_finite:
        raise InputError("the check draws points from the box, so give it finite bounds")
    lower, upper = problem.bounds.T
    sample = np.random.default_rng(1).uniform(lower, upper, (points, problem.dim))
    values = np.empty(points)

    def gives_numbers() -> bool:
        values[:] = problem(sample)
        return bool(np.isfinite(values).any())

    def agrees(other: Any) -> bool:
        return problem.noisy or np.array_equal(other, values, equal_nan=True)

    def ignores_its_batch() -> bool:
        others = [problem(x) for x in sample], problem(sample[::-1])[::-1]
        if all(map(agrees, others)):
            return True
        if np.allclose(others, values, rtol=1e-9, atol=0, equal_nan=True):
            raise ContractError(
                "the values differ by rounding, as those of `@` on a batch do. A run then depends"
                " on `jobs` as well as on its seed; np.einsum rounds each point alike"
            )
        return False

    def respects_optimum() -> bool:
        best = minimize(problem, optimizer="random", budget=points, seed=1)
        if problem.optimum is None or not best.success:
            return best.nfev > 0
        return problem.error(best.fun) >= -1e-9 * max(1, abs(problem.optimum))

    return _check(
        {
            "gives one number per point, not all NaN": gives_numbers,
            "gives the same values again (or say noisy=True)": lambda: agrees(problem(sample)),
            "gives a point the same value in any batch": ignores_its_batch,
            "can be sent to a worker process": (
                lambda: agrees(pickle.loads(cloudpickle.dumps(problem))(sample))
            ),
            "can be searched, and does not beat its stated optimum": respects_optimum,
        }
    )


def _bowl(points: Floats) -> Floats:
    return np.asarray(((points - _CENTRE) ** 2).sum(axis=1))


def _check(rules: Mapping[str, Callable[[], bool]]) -> list[str]:
    for rule, holds in rules.items():
        try:
            kept = holds()
        except ContractError as error:
            raise ContractError(f"broken rule: {rule}: {error}") from None
        except CompileError:
            raise
        except Exception as error:
            raise ContractError(f"broken rule: {rule}: {type(error).__name__}: {error}") from error
        if not kept:
            raise ContractError(f"broken rule: {rule}")
    return list(rules)
