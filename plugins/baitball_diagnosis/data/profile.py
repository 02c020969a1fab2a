"""The profile file: the state of each component in each cycle."""

import re
import warnings
from collections import Counter

import numpy as np
from numpy.typing import NDArray

import baitball as bb
from baitball_diagnosis.data.text import MISSING, Table, as_number, counts_rows

Labels = NDArray[np.str_]

_UCI_COLUMNS = ["cooler", "valve", "pump", "accumulator", "stable"]
_FLAG = re.compile(r"stable([ _-]?flag)?", re.IGNORECASE)


def read_profile(table: Table) -> dict[str, Labels]:
    """Each component's labels, as the user spelled them. The header is dropped from `table`."""
    for row, line in enumerate(table.lines):
        if "\ufffd" in line:
            raise table.fault(row, "this is not UTF-8 text: save the file as UTF-8")
    rows = [table.cells(row) for row in range(len(table.lines))]
    width = Counter(map(_filled_width, rows)).most_common(1)[0][0]
    first = _first_cycle(rows, width)
    header = rows[first - 1][:width] if first and _filled_width(rows[first - 1]) == width else []
    table.drop(first)
    for row, cells in enumerate(rows[first:]):
        if _filled_width(cells) > width:
            raise table.fault(row, f"{_filled_width(cells)} values where other rows have {width}")
        for column, cell in enumerate([*cells, *[""] * width][:width], 1):
            if cell.lower() in MISSING:
                raise table.fault(row, f"column {column} is empty" + f" ({cell!r})" * bool(cell))
    columns = [[cells[column] for cells in rows[first:]] for column in range(width)]
    numbers = np.array([as_number(cell) for cell in columns[0]], float)
    if width > 1 and counts_rows(header[0] if header else None, numbers):
        header, columns = header[1:], columns[1:]
    states = {}
    for name, labels in zip(_names(table, header, len(columns)), columns):
        if len(set(labels)) > max(len(labels) // 2, 10):
            warnings.warn(f"{table.name}: {name} is no state, as it hardly repeats", stacklevel=2)
        elif not _FLAG.fullmatch(name):
            states[name] = _one_spelling(labels)
    return states


def in_order(labels: Labels) -> list[str]:
    """The distinct labels, numbers by their value."""

    def key(label: str) -> list[tuple[float, str]]:
        parts = label.split("+")
        return [(np.inf if (x := as_number(part)) is None else x, part) for part in parts]

    return sorted(set(labels.tolist()), key=key)


def _filled_width(cells: list[str]) -> int:
    return max((i + 1 for i, cell in enumerate(cells) if cell), default=0)


def _first_cycle(rows: list[list[str]], width: int) -> int:
    """Labels are numbers or come again further down; titles and names do neither."""
    counts = Counter(pair for cells in rows for pair in enumerate(cells))
    for row, cells in enumerate(rows):
        filled = [(column, cell) for column, cell in enumerate(cells) if cell]
        numbered = [cell for _, cell in filled] == [str(i) for i in range(max(len(filled), 4))]
        labels = sum(counts[pair] > 1 or as_number(pair[1]) is not None for pair in filled)
        if 2 * labels >= max(len(filled), width - 1, 1) and not (numbered and row == 0):
            return row
    return min(1, len(rows) - 1)


def _names(table: Table, header: list[str], count: int) -> list[str]:
    if all(name.isdigit() for name in header):
        if count in (4, 5):
            return _UCI_COLUMNS[:count]
        raise bb.InputError(f"{table.name} needs a header row that names its {count} column(s)")
    for name, uses in Counter(name.casefold() for name in header).items():
        if uses > 1 or not name:
            problem = f"names {name!r} twice" if name else "leaves a column without a name"
            raise bb.InputError(f"the header of {table.name} {problem}")
    return header


def _one_spelling(column: list[str]) -> Labels:
    """100 and 100.0 are one state, and so are OK and ok."""
    spellings: dict[float | str, str] = {}
    labels = []
    for cell in column:
        number = as_number(cell)
        key, label = (cell.casefold(), cell) if number is None else (number, cell.replace(",", "."))
        labels.append(spellings.setdefault(key, label))
    return np.array(labels)
