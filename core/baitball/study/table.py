"""A study's runs as rows."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from baitball.files import write_csv
from baitball.study.records import Record
from baitball.study.store import Store

COLUMNS = Record._fields[: Record._fields.index("failure") + 1]


def rows(store: Store, *, twins: bool) -> Iterator[tuple[Any, ...]]:
    """Of a failure, only the last line. An infeasible point has no error."""
    for problem in store.problems().values():
        for record in store.records(problem) if problem.is_twin == twins else ():
            failure = record.failure and record.failure.splitlines()[-1]
            error = None if record.violation else record.error
            yield record._replace(failure=failure, error=error)[: len(COLUMNS)]


def write_runs(store: Store, folder: Path) -> None:
    write_csv(folder / "runs.csv", COLUMNS, rows(store, twins=False))
    if any(problem.is_twin for problem in store.problems().values()):
        write_csv(folder / "runs-shifted.csv", COLUMNS, rows(store, twins=True))
