"""Which runs a study consists of."""

import functools
import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from baitball import registry
from baitball.engine.arguments import budget_for
from baitball.engine.identity import Identity, identify, identify_objective
from baitball.engine.options import Optimizer
from baitball.errors import InputError, whole_number
from baitball.problem.objective import Objective
from baitball.study.variants import labelled, listed
from baitball.typing import Integers

Key = tuple[str, int]  # An objective's name and dimension.

USUAL_RUNS = 30
MOST_RUNS = 100_000
LONGEST_LABEL = 200
_LABEL = re.compile(rf"[^\x00-\x1f\x7f-\x9f]{{1,{LONGEST_LABEL}}}")
# The shares of the budget at which every run's best value is kept, besides its suite's own.
CURVE_SHARES = np.union1d(np.geomspace(1e-4, 0.02, 20), np.linspace(0.02, 1, 50))


class Problem(NamedTuple):
    objective: Objective
    budget: int
    runs: int
    is_twin: bool  # The shifted twin of an objective that the user asked for.

    @property
    def key(self) -> Key:
        return self.objective.name, self.objective.dim

    @property
    def marks(self) -> Integers:
        return _marks(self.budget, self.objective.checkpoints)

    def identity(self) -> Identity:
        objective = self.objective
        protocol = {"optimum": objective.optimum, "checkpoints": objective.checkpoints}
        return identify_objective(objective) | identify({"budget": self.budget} | protocol)

    def is_same(self, other: "Problem") -> bool:
        mine, theirs = (
            (p.objective.recipe or p.objective.functions, p.identity()) for p in (self, other)
        )
        return mine == theirs


class Job(NamedTuple):
    label: str
    optimizer: Optimizer
    problem: Problem
    run: int
    seed: int
    journal: Path | None = None
    traced: bool = False


class Plan:
    def __init__(
        self, optimizers: Any, objectives: Any, runs: int | None, budget: int | str | None
    ) -> None:
        self.optimizers: dict[str, Optimizer] = {}
        for label, optimizer in labelled(optimizers):
            if self.optimizers.setdefault(checked_label(label), optimizer) is not optimizer:
                raise InputError(f"the optimizer {label!r} appears twice: give each a label")
        self.seed_labels: dict[str, str] = {}  # Where a renamed optimizer keeps its seeds.
        self.problems: dict[Key, Problem] = {}
        asked = list(_objectives(objectives))
        twins = [objective.shifted for objective in asked if objective.shifted]
        for place, objective in enumerate(asked + twins):
            usual = objective.runs or USUAL_RUNS
            count = whole_number("runs", usual if runs is None else runs, most=MOST_RUNS)
            self._add_problem(
                Problem(objective, budget_for(objective, budget), count, place >= len(asked))
            )

    def __len__(self) -> int:
        return len(self.optimizers) * sum(problem.runs for problem in self.problems.values())

    def jobs(self, seed: int, done: Mapping[tuple[str, str, int], set[int]]) -> Iterator[Job]:
        """The runs that are not yet `done`, by label, objective and dimension."""
        for key, problem in self.problems.items():
            for label, optimizer in self.optimizers.items():
                finished = done.get((label, *key), ())
                seeded = seed, self.seed_labels.get(label, label), *key
                for run in range(1, problem.runs + 1):
                    if run not in finished:
                        yield Job(label, optimizer, problem, run, _run_seed(*seeded, run))

    def _add_problem(self, problem: Problem) -> None:
        checked_label(problem.objective.name)
        # A suite in two dimensions repeats its functions of fixed dimension, which is harmless.
        first = self.problems.setdefault(problem.key, problem)
        if first is not problem and not problem.is_twin and not first.is_same(problem):
            raise InputError(f"two objectives are called {problem.key[0]!r}: give each a name")


def witnesses(budgets: Iterable[tuple[Key, int]]) -> set[Key]:
    """The first and last problem of each dimension and budget, by which an optimizer is known."""
    alike: dict[tuple[int, int], list[Key]] = {}
    for key, budget in budgets:
        alike.setdefault((key[1], budget), []).append(key)
    return {key for keys in alike.values() for key in (keys[0], keys[-1])}


def checked_label(label: Any) -> str:
    if not isinstance(label, str) or not _LABEL.fullmatch(label):
        raise InputError(
            f"a name is one line of 1 to {LONGEST_LABEL} characters, not {label!r:.80}"
        )
    return str(label)


def evaluations_at(shares: Any, budget: int) -> Integers:
    return np.asarray(np.maximum(np.multiply(shares, budget) + 1e-6, 1), np.int64)


@functools.lru_cache(maxsize=64)
def _marks(budget: int, checkpoints: tuple[float, ...]) -> Integers:
    return np.unique(evaluations_at([*CURVE_SHARES, *checkpoints], budget))


def _run_seed(*identity: object) -> int:
    """48 bits, which a spreadsheet holds exactly, from the study's seed and the run's identity."""
    return int.from_bytes(hashlib.blake2b(repr(identity).encode(), digest_size=6).digest())


def _objectives(items: Any) -> Iterator[Objective]:
    if isinstance(items, Mapping):  # Its keys would be run in place of its values.
        raise InputError("give the objectives as a list, each with its own name=")
    for item in listed(items):
        if isinstance(item, Objective):
            yield item
        elif isinstance(item, str):
            is_suite = item.lower() in registry.suites()
            yield from registry.suite(item) if is_suite else [registry.objective(item)]
        elif isinstance(item, list | tuple):
            yield from _objectives(item)
        else:
            raise InputError(f"{item!r} is no objective: wrap it in bb.Objective(function, bounds)")
