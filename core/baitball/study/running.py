"""Bringing a store up to a plan: check that they belong together, then run what is missing."""

import contextlib
import functools
import importlib.metadata
import itertools
import json
import platform
from collections.abc import Callable, Generator, Iterator
from typing import Any

from baitball.engine.fingerprint import changed, fingerprint, unchanged
from baitball.engine.run import checked_seed
from baitball.errors import InputError
from baitball.progress import ProgressBar
from baitball.study import workers
from baitball.study.plan import Job, Plan, evaluations_at
from baitball.study.records import Record
from baitball.study.store import Store, StoredOptimizer, StoredProblem

Entry = StoredOptimizer | StoredProblem

_MOST_UNSAVED_SECONDS = 0.5  # Of computing. A transaction per run would cost more than short runs.


def complete(
    store: Store, plan: Plan, seed: int | None, jobs: int, scheduler: Any, progress: bool | None
) -> list[Record]:
    """Run and store the plan's missing runs. Return those that failed."""
    entries = _entries(plan)
    with store.transaction():
        done = store.cells(failed=False)
        seed = _agreed_seed(store, seed)
        _register(store, entries, done)
    missing = functools.partial(plan.jobs, seed, done)
    count = len(plan) - sum(1 for _ in missing())
    failures: list[Record] = []
    unsaved: list[Record] = []
    first_save = True

    def save(last: bool) -> None:
        nonlocal first_save
        with store.transaction():
            store.add(unsaved)
            if first_save or last:
                store.put_setting("packages", json.dumps(_versions()), _versions())
                _forget_changing_values(store, entries, _entries(plan))
        unsaved.clear()
        first_save = False

    if count == len(plan):
        return failures
    with ProgressBar("runs", len(plan), progress) as bar:
        try:
            with contextlib.closing(_batches(missing, jobs, scheduler)) as batches:
                for batch in batches:
                    unsaved += batch
                    failures += [record for record in batch if record.failure]
                    if sum(record.seconds or 0.1 for record in unsaved) > _MOST_UNSAVED_SECONDS:
                        save(last=False)
                    count += len(batch)
                    bar.update(count, f"{len(failures)} failed" if failures else "")
        finally:
            save(last=True)
    return failures


def _batches(
    missing: Callable[[], Iterator[Job]], count: int, scheduler: Any
) -> Generator[list[Record], None, None]:
    if scheduler is not None:
        from baitball.study.cluster import on_cluster

        yield from on_cluster(missing(), scheduler)
        return
    yield from workers.in_threads(filter(workers.is_compiled, missing()), count)
    if not all(map(workers.is_compiled, missing())):
        yield from workers.in_processes(
            itertools.filterfalse(workers.is_compiled, missing()), count
        )


def _agreed_seed(store: Store, seed: int | None) -> int:
    stored = store.seed
    seed = checked_seed(stored if seed is None else seed)
    if stored not in (None, seed):
        raise _refusal(store, f"has the seed {stored}, not {seed}")
    store.put_setting("study", "seed", seed)
    return seed


def _entries(plan: Plan) -> dict[Any, Entry]:
    entries: dict[Any, Entry] = {}
    for label, optimizer in plan.optimizers.items():
        options = {name: repr(value) for name, value in optimizer.options.items()}
        entries[label] = StoredOptimizer(
            label, optimizer.name, options, fingerprint(optimizer.identity())
        )
    for key, problem in plan.problems.items():
        objective = problem.objective
        entries[key] = StoredProblem(
            *key,
            problem.budget,
            problem.identity()["optimum"],
            bool(objective.maximize),
            problem.is_twin,
            problem.marks.tolist(),
            evaluations_at(objective.checkpoints, problem.budget).tolist(),
            fingerprint(problem.identity() | {"checkpoints": objective.checkpoints}),
        )
    return entries


def _stored(store: Store) -> dict[Any, Entry]:
    return {**store.optimizers(), **store.problems()}


def _register(store: Store, entries: dict[Any, Entry], done: dict[Any, Any]) -> None:
    stored = _stored(store)
    # What has only failed so far may be mended in place.
    mendable = _parts(store.cells(failed=True)) - _parts(done)
    for key, entry in entries.items():
        if key not in stored or key in mendable:
            store.put(entry)
        elif differences := changed(stored[key].identity, entry.identity):
            name = key if isinstance(key, str) else f"{key[0]} at D={key[1]}"
            raise _refusal(store, f"has a {name} that differs in {', '.join(differences[:5])}")
    for key, problem in store.problems().items():
        if problem.is_twin and not getattr(entries.get(key), "is_twin", True):
            store.put(problem._replace(is_twin=False))  # Now asked for in its own right.


def _parts(cells: dict[Any, Any]) -> set[Any]:
    return {part for label, name, dim in cells for part in (label, (name, dim))}


def _forget_changing_values(store: Store, before: dict[Any, Entry], now: dict[Any, Entry]) -> None:
    stored = _stored(store)
    for key, entry in before.items():
        kept = unchanged(entry.identity, now[key].identity)
        if kept != entry.identity:
            store.put(stored[key]._replace(identity=unchanged(stored[key].identity, kept)))


def _refusal(store: Store, difference: str) -> InputError:
    return InputError(
        f"the study in {store.folder} {difference}. Restore that, or choose another folder."
    )


@functools.cache
def _versions() -> dict[str, str]:
    packages = {name: importlib.metadata.version(name) for name in ("baitball", "numba", "numpy")}
    return packages | {"python": platform.python_version()}
