"""`Objective`: a function together with its space."""

import copy
import functools
import numbers
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from baitball.errors import InputError
from baitball.native.kernel import Kernel
from baitball.problem.constraints import Constraint, Returned, Simulator, as_constraint, listed
from baitball.problem.functions import Function, WithArguments, as_numbers
from baitball.problem.space import NamedSpace, as_space
from baitball.typing import Floats

Constraints = Any  # One or several: functions, SciPy's forms, or `Returned`.
USUAL_TOLERANCE = 1e-6

# Looked up once: a call on one point takes well under a microsecond.
_contiguous, _FLOAT = np.ascontiguousarray, np.dtype(np.float64)


class Objective:
    """A problem to optimize.

    Parameters
    ----------
    function
        A Python or Numba function of one point, or of (n, d) points if `vectorized`; or a
        `Kernel`. In a named space it takes a dict, or a list of dicts if `vectorized`.
    bounds
        A (lower, upper) pair per variable, a `scipy.optimize.Bounds`, or a dict of `Real`,
        `Integer` and `Choice`. None or an infinity leaves a side open.
    args, integrality
        As in SciPy: further arguments of `function`, and which variables are integers.
    constraints
        Functions g that take what `function` takes and are met where g <= 0; SciPy's
        `LinearConstraint`, `NonlinearConstraint` and dicts; or `Returned`.
    tolerance
        How far an equality may be from 0.
    optimum
        The best value, or None or NaN if it is unknown. Studies report errors from it.
    budget, runs, checkpoints
        The official protocol, if there is one: evaluations per run, runs per study, and the
        fractions of the budget at which results are recorded.
    noisy
        Whether one point can give different values.
    key
        Any text, by which you vouch for the function. Checkpoints and studies then compare keys,
        and neither evaluate stored points again nor look at the code.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        bounds: Any,
        *,
        name: str | None = None,
        vectorized: bool = False,
        maximize: bool = False,
        args: Any = (),
        integrality: Any = None,
        constraints: Constraints = (),
        tolerance: float = USUAL_TOLERANCE,
        optimum: float | None = None,
        budget: int | None = None,
        runs: int | None = None,
        checkpoints: Sequence[float] = (),
        noisy: bool = False,
        key: str | None = None,
    ) -> None:
        self.space = as_space(bounds, integrality)
        self.function = function
        given = listed(constraints)
        self.returned = next((c for c in given if isinstance(c, Returned)), None)
        arguments = WithArguments.of(function, args), vectorized, not self.is_named
        if self.returned:
            self.caller: Function = Simulator(*arguments, 1 + len(self.returned.flags))
            given.remove(self.returned)
        else:
            self.caller = Function(*arguments)
        self.constraint_callers = self._constraint_callers(given, vectorized)
        self.tolerance = _checked_tolerance(tolerance)
        self.name: str = name or str(getattr(function, "__name__", "objective"))
        self.maximize, self.optimum, self.noisy = maximize, _checked_optimum(optimum), noisy
        self.budget, self.runs, self.checkpoints = budget, runs, tuple(checkpoints)
        if not all(isinstance(c, numbers.Real) and 0 <= float(c) <= 1 for c in self.checkpoints):
            raise InputError(f"checkpoints are shares of the budget up to 1, not {checkpoints!r}")
        # If the optimum sits at the origin: a twin with it elsewhere, which studies run as well.
        self.shifted: Objective | None = None
        # For one of baitball's own: the name and keywords that build it.
        self.recipe: dict[str, Any] = {}
        self.key = key
        self.can_be_called = True  # Not so where the caller tells the values.
        self._dim = self.dim
        self._direct = self._direct_kernel()

    def __repr__(self) -> str:
        return f"<Objective {self.name}, dim={self.dim}>"

    @property
    def dim(self) -> int:
        return self.space.dim

    @property
    def bounds(self) -> Floats:
        """(d, 2) lower and upper bounds. Named variables are encoded on [-1, 1]."""
        return self.space.bounds

    @property
    def constraints(self) -> list[Callable[..., Any]]:
        """A function for each returned value and each constraint, which takes what ours does."""
        column = getattr(self.caller, "column", None)
        returned = [functools.partial(column, k) for k in range(1, self.caller.width) if column]
        return [*returned, *(caller.as_function() for caller in self.constraint_callers)]

    @property
    def functions(self) -> list[Any]:
        return [self.function, *(caller.original for caller in self.constraint_callers)]

    @property
    def is_constrained(self) -> bool:
        return bool(self.returned or self.constraint_callers)

    @property
    def is_named(self) -> bool:
        return isinstance(self.space, NamedSpace)

    @property
    def kernels(self) -> list[Kernel]:
        """The function and the constraints if all are compiled, and otherwise nothing."""
        callers = [self.caller, *self.constraint_callers]
        kernels = [caller.kernel for caller in callers if caller.kernel and caller.is_native]
        return kernels if len(kernels) == len(callers) else []

    def __call__(self, x: Any) -> Any:
        """The value of a point (d,) or a dict, or the (n,) values of points (n, d)."""
        kernel = self._direct
        if kernel is None and isinstance(x, Mapping):
            return float(np.ravel(self.caller.one(dict(x)))[0])
        points = _contiguous(x, _FLOAT)
        if kernel is not None and points.ndim == 1 and len(points) == self._dim:
            return kernel.at_point(points)
        if points.ndim > 2 or points.shape[-1] != self._dim:
            raise InputError(
                f"{self.name} takes shape ({self.dim},) or (n, {self.dim}), not {points.shape}"
            )
        if kernel is None:
            values = self.caller.many(self.space.decode(np.atleast_2d(points)))
            values = values[:, 0] if self.returned else values
            return values if points.ndim == 2 else values.item()
        values = np.empty(len(points))
        kernel.fill(points, values, kernel.data)
        return values

    def error(self, value: float) -> float:
        """How far a value falls short of the optimum; NaN if that is unknown."""
        if self.optimum is None:
            return np.nan
        return self.optimum - value if self.maximize else value - self.optimum

    def settings(self) -> dict[str, Any]:
        """What stored results rest on, besides the functions."""
        return {
            "bounds": self.bounds,
            **(self.space.settings() if isinstance(self.space, NamedSpace) else {"space": []}),
            "maximize": bool(self.maximize),
            "the number of constraints": len(self.constraint_callers) + self.caller.width - 1,
            "integrality": self.space.kinds,
            "tolerance": self.tolerance,
            "equalities": [
                self.returned.equalities if self.returned else 0,
                *(caller.equalities(1) for caller in self.constraint_callers),
            ],
            **({} if self.key is None else {"key": self.key}),
        }

    def adjusted(
        self,
        bounds: Any = None,
        constraints: Constraints = (),
        vectorized: bool = False,
        maximize: bool | None = None,
        integrality: Any = None,
        tolerance: float | None = None,
        key: str | None = None,
        noisy: bool = False,
    ) -> "Objective":
        """A copy with further constraints, and with what else is given in place of its own."""
        adjusted = copy.copy(self)
        if bounds is not None or integrality is not None:
            own = self.space.kinds if self.space.has_integers else None
            adjusted.space = as_space(
                getattr(self.space, "variables", self.bounds) if bounds is None else bounds,
                own if integrality is None else integrality,
            )
            if (adjusted.dim, adjusted.is_named) != (self.dim, self.is_named):
                raise InputError(f"the bounds do not fit the {self.dim} variables of {self.name}")
        further = self._constraint_callers(listed(constraints), vectorized)
        adjusted.constraint_callers = self.constraint_callers + further
        adjusted.maximize = self.maximize if maximize is None else maximize
        adjusted.tolerance = self.tolerance if tolerance is None else _checked_tolerance(tolerance)
        adjusted.key = self.key if key is None else key
        adjusted.noisy = self.noisy or noisy
        adjusted._direct = adjusted._direct_kernel()
        return adjusted

    def _constraint_callers(self, given: list[Any], vectorized: bool) -> list[Constraint]:
        return [as_constraint(each, vectorized, not self.is_named, self.dim) for each in given]

    def _direct_kernel(self) -> Kernel | None:
        """The kernel, if it takes points as they are and gives only their values."""
        return None if self.returned or self.space.has_integers else self.caller.kernel


def _checked_tolerance(tolerance: Any) -> float:
    if not isinstance(tolerance, numbers.Real) or not 0 <= float(tolerance) < np.inf:
        raise InputError(f"tolerance must be a number that is not negative, not {tolerance!r}")
    return float(tolerance)


def _checked_optimum(optimum: Any) -> float | None:
    if optimum is None:
        return None
    value = as_numbers(optimum, "optimum") if hasattr(optimum, "__float__") else np.array(np.inf)
    if value.size != 1 or np.isinf(value):
        raise InputError(f"optimum must be a finite number, or None if unknown, not {optimum!r}")
    return None if np.isnan(value) else float(value.item())
