"""Carrying out a study's runs on a dask.distributed cluster."""

import contextlib
import itertools
from collections.abc import Generator, Iterator
from typing import Any

import cloudpickle

from baitball.errors import InputError
from baitball.study.plan import Job
from baitball.study.records import Record, failed, perform
from baitball.study.workers import is_compiled

_EVALUATIONS_PER_TASK = 3_000_000  # Of compiled runs: enough to hide the cost of sending them.
_TASKS_IN_FLIGHT = 2000


def on_cluster(jobs: Iterator[Job], scheduler: Any) -> Generator[list[Record], None, None]:
    """`scheduler` is an address or a Client. Dask repeats the tasks of a lost worker."""
    try:
        import distributed
    except ImportError:
        raise InputError('a cluster needs the extra: pip install ".[dask]"') from None

    with contextlib.ExitStack() as resources:
        client = scheduler
        if isinstance(scheduler, str):
            try:
                client = resources.enter_context(
                    distributed.Client(scheduler, set_as_default=False)
                )
            except (OSError, ValueError) as error:
                raise InputError(f"cannot reach the scheduler {scheduler}: {error}") from None
        tasks = _tasks(jobs)
        waiting = distributed.as_completed(loop=client.loop)
        sent: dict[Any, list[Job]] = {}
        resources.callback(sent.clear)  # Dask cancels the tasks that nobody waits for.
        while True:
            for task in itertools.islice(tasks, _TASKS_IN_FLIGHT - len(sent)):
                future = client.submit(_Task(task), pure=False)
                sent[future] = task
                waiting.add(future)
            if not sent:
                return
            future = next(waiting)
            task = sent.pop(future)
            try:
                yield future.result()
            except distributed.KilledWorker as error:
                yield [failed(job, f"KilledWorker: {error}") for job in task]
            except Exception as error:
                raise InputError(f"the cluster could not run a task: {error!r}") from error


class _Task:
    """Holds its jobs as bytes, so that the scheduler need not import what they refer to."""

    def __init__(self, jobs: list[Job]) -> None:
        self._jobs = cloudpickle.dumps(jobs)

    def __call__(self) -> list[Record]:
        return [perform(job) for job in cloudpickle.loads(self._jobs)]


def _tasks(jobs: Iterator[Job]) -> Iterator[list[Job]]:
    for _, group in itertools.groupby(jobs, lambda job: (job.label, job.problem.key)):
        cell = list(group)
        size = (
            max(1, _EVALUATIONS_PER_TASK // cell[0].problem.budget) if is_compiled(cell[0]) else 1
        )
        yield from (cell[start : start + size] for start in range(0, len(cell), size))
