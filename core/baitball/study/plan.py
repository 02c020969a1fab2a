"""Which runs a study consists of."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from baitball import registry
from baitball.engine.objective import Objective
from baitball.engine.options import Optimizer
from baitball.engine.run import budget_for
from baitball.errors import InputError, whole_number

USUAL_RUNS = 30
MOST_RUNS = 100_000


class Problem(NamedTuple):
    objective: Objective
    budget: int
    runs: int

    @property
    def key(self) -> tuple[str, int]:
        return self.objective.name, self.objective.dim


class Job(NamedTuple):
    label: str
    optimizer: Optimizer
    problem: Problem
    run: int
    seed: int


class Plan:
    def __init__(
        self, optimizers: Any, objectives: Any, runs: int | None, budget: int | None
    ) -> None:
        variants = [Optimizer(optimizer) for optimizer in _listed(optimizers)]
        _require_distinct("optimizer", [variant.name for variant in variants])
        self.variants = {variant.name: variant for variant in variants}
        self.problems = [
            Problem(objective, budget_for(objective, budget), _runs_for(objective, runs))
            for objective in _objectives(objectives)
        ]
        _require_distinct("objective", [problem.key for problem in self.problems])

    def __len__(self) -> int:
        return len(self.variants) * sum(problem.runs for problem in self.problems)

    def jobs(self, seed: int) -> Iterator[Job]:
        for problem in self.problems:
            for label, optimizer in self.variants.items():
                for run in range(1, problem.runs + 1):
                    yield Job(
                        label, optimizer, problem, run, run_seed(seed, label, *problem.key, run)
                    )


def run_seed(*identity: object) -> int:
    """48 bits, which a spreadsheet holds exactly, from the study's seed and the run's identity."""
    return int.from_bytes(hashlib.blake2b(repr(identity).encode(), digest_size=6).digest())


def _listed(items: Any) -> list[Any]:
    several = isinstance(items, Iterable) and not isinstance(items, str | Mapping)
    return list(items) if several else [items]


def _objectives(items: Any) -> Iterator[Objective]:
    for item in _listed(items):
        if isinstance(item, Objective):
            yield item
        elif isinstance(item, str):
            is_suite = item.lower() in registry.suites()
            yield from registry.suite(item) if is_suite else [registry.objective(item)]
        elif isinstance(item, list | tuple):
            yield from _objectives(item)
        else:
            raise InputError(f"{item!r} is no objective: wrap it in bb.Objective(function, bounds)")


def _runs_for(objective: Objective, runs: int | None) -> int:
    usual = objective.runs or USUAL_RUNS
    return whole_number("runs", usual if runs is None else runs, most=MOST_RUNS)


def _require_distinct(kind: str, names: list[Any]) -> None:
    if not names:
        raise InputError(f"a study needs at least one {kind}")
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise InputError(f"the {kind} {name!r} appears {count} times: give each its own name")
