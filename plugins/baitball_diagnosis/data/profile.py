"""The profile file: the state of each component in each cycle."""

import re
import warnings
from collections import Counter

import numpy as np
from numpy.typing import NDArray

import baitball as bb
from baitball_diagnosis.data.ids import Rows, identified, is_counter
from baitball_diagnosis.data.tables import (
    Table,
    as_number,
    filled_width,
    is_key,
    is_no_label,
)

Labels = NDArray[np.str_]

_UCI_COLUMNS = ["cooler", "valve", "pump", "accumulator", "stable"]
_FLAG = re.compile(r"stable([ _-]?flag)?", re.IGNORECASE)


def read_profile(table: Table) -> tuple[dict[str, Labels], Rows]:
    """Each component's labels, as the user spelled them, and what identifies the cycles."""
    lines, rows = map(list, zip(*table.rows(ragged=True)))
    width = Counter(map(filled_width, rows)).most_common(1)[0][0]
    first = _first_cycle(rows, width)
    header = rows[first - 1][:width] if first and filled_width(rows[first - 1]) == width else []
    for line, cells in zip(lines[first:], rows[first:]):
        if filled_width(cells) > width:
            raise table.error(line, f"{filled_width(cells)} values where other rows have {width}")
        for column, cell in enumerate([*cells, *[""] * width][:width], 1):
            if is_no_label(cell):
                raise table.error(line, f"column {column} is empty" + f" ({cell!r})" * bool(cell))
    columns = [[cells[column] for cells in rows[first:]] for column in range(width)]
    # A component may be called T or row, but its states come again.
    keys = [k for k, title in enumerate(header) if is_key(title) and _hardly_repeats(columns[k], 1)]
    titles = {k: header[k] for k in keys}
    if not keys and width > 1 and is_counter(np.array(list(map(as_number, columns[0])), float)):
        titles = {0: "id"}
    cycles = identified(table.name, lines[first:], titles, columns.__getitem__)
    header = [title for k, title in enumerate(header) if k not in titles]
    columns = [column for k, column in enumerate(columns) if k not in titles]
    states = {}
    for name, labels in zip(_names(table, header, len(columns)), columns):
        if _hardly_repeats(labels, 10):
            warnings.warn(f"{table.name}: {name} is no state, as it hardly repeats", stacklevel=2)
        elif not _FLAG.fullmatch(name):
            states[name] = one_spelling(labels)
    return states, cycles


def in_order(labels: Labels) -> list[str]:
    """The distinct labels, numbers by their value."""

    def key(label: str) -> list[tuple[float, str]]:
        parts = label.split("+")
        return [(np.inf if (x := as_number(part)) is None else x, part) for part in parts]

    return sorted(set(labels.tolist()), key=key)


def _hardly_repeats(labels: list[str], allowed: int) -> bool:
    return len(set(labels)) > max(len(labels) // 2, allowed)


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


def one_spelling(column: list[str]) -> Labels:
    """100 and 100.0 are one state, and so are OK and ok."""
    spellings: dict[float | str, str] = {}
    labels = []
    for cell in column:
        number = as_number(cell)
        key, label = (cell.casefold(), cell) if number is None else (number, cell.replace(",", "."))
        labels.append(spellings.setdefault(key, label))
    return np.array(labels)
