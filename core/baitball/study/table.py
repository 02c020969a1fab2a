"""A study's runs as rows."""

import itertools
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from baitball.files import write_csv
from baitball.study.records import Record
from baitball.study.selection import Selection

COLUMNS = Record._fields[: Record._fields.index("failure") + 1]
_LONGEST_EXCEPTION = 500


def rows(selection: Selection, *, twins: bool) -> Iterator[tuple[Any, ...]]:
    """Of a failure, only the exception. An infeasible point has no error."""
    for problem in selection.problems(twins=twins):
        for record in selection.records(problem):
            failure = record.failure and exception_of(record.failure)
            error = None if record.violation else record.error
            yield record._replace(failure=failure, error=error)[: len(COLUMNS)]


def exception_of(failure: str) -> str:
    """The last exception of a traceback, on one line. Its message may have had several."""
    lines = failure.splitlines()
    frames = [place for place, line in enumerate(lines) if line.startswith('  File "')]
    after = itertools.dropwhile(lambda line: line[:1] == " ", lines[max(frames, default=0) :])
    return textwrap.shorten(" ".join(after), _LONGEST_EXCEPTION) or lines[-1].strip()


def write_runs(selection: Selection, folder: Path) -> list[Path]:
    """In the study's own folder the tables hold every stored run, whatever is selected."""
    if selection.store.folder and folder.resolve() == selection.store.folder.resolve():
        selection = Selection(selection.store)
    paths = [folder / "runs.csv"]
    write_csv(paths[0], COLUMNS, rows(selection, twins=False))
    if selection.problems(twins=True):
        paths.append(folder / "runs-shifted.csv")
        write_csv(paths[1], COLUMNS, rows(selection, twins=True))
    return paths
