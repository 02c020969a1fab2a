"""Delimited text, as people and spreadsheets save it."""

import csv
import io
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd

import baitball as bb

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "?", "-"}
_COUNTER_NAMES = {"", "#", "cycle", "cycles", "id", "index", "row"}
_FEWEST_COUNTED_ROWS = 5
_BATCH_CHARACTERS, _PARSERS = 2**25, 2
_CONTENT = re.compile(r'[^\s,;|"]')
_MAYBE_THOUSANDS = re.compile(r"\s*[+-]?([1-9]\d{0,2}(,\d{3})+|\d{1,3})\s*")


@dataclass
class Table:
    """The rows of a file that are not blank, each with its line number."""

    name: str
    lines: list[str]
    numbers: list[int]
    separator: str | None

    @classmethod
    def parse(cls, name: str, content: bytes, spaces_separate: bool = True) -> "Table":
        lines = content.decode("utf-8-sig", "replace").splitlines()
        if lines and "\0" in lines[0]:
            raise bb.InputError(f"{name} is not UTF-8 text: save it as UTF-8, or as CSV")
        numbers = [i + 1 for i, line in enumerate(lines) if _CONTENT.search(line)]
        if not numbers:
            raise bb.InputError(f"{name} is empty")
        lines = [lines[i - 1] for i in numbers]
        return cls(name, lines, numbers, _separator(lines[len(lines) // 2], spaces_separate))

    def cells(self, row: int) -> list[str]:
        line = self.lines[row]
        if self.separator is None:
            return line.split()
        try:
            cells = next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
        except csv.Error as error:
            raise self.fault(row, str(error)) from None
        return [cell.strip() for cell in cells]

    def fault(self, row: int, problem: str) -> bb.InputError:
        return bb.InputError(f"{self.name}, row {self.numbers[row]}: {problem}")

    def drop(self, count: int) -> None:
        del self.lines[:count], self.numbers[:count]


def as_number(cell: str) -> float | None:
    try:
        return None if "_" in cell or not cell.isascii() else float(cell.replace(",", "."))
    except ValueError:
        return None


def counts_rows(title: str | None, column: bb.Floats) -> bool:
    """Whether a column only numbers the cycles. It would tell a classifier the time."""
    rises_by_one = bool((np.diff(column) == 1).all()) and column[0] % 1 == 0
    named = title is not None and title.lower() in _COUNTER_NAMES
    return named or (rises_by_one and len(column) >= _FEWEST_COUNTED_ROWS)


def read_numbers(table: Table) -> bb.Floats | None:
    """The (cycles, samples) values below any title and header, or None if it is all prose."""
    rows = range(len(table.lines))
    first = next((row for row in rows if _is_data(table.cells(row))), None)
    if first is None:
        return None
    first += _is_axis(table, first)
    header = table.cells(first - 1) if first else []
    table.drop(first)
    values = _convert(table)
    title = header[0] if len(header) == values.shape[1] else None
    if values.shape[1] > 1 and counts_rows(title, values[:, 0]):
        return np.ascontiguousarray(values[:, 1:])
    if table.separator == "," and values.shape[1] == 2 and title is None:
        _refuse_if_decimal_commas(table)
    return values


def _separator(line: str, spaces_separate: bool) -> str | None:
    bare = re.sub('"[^"]*"', "x", line).strip(" ")
    for separator in "\t;|":
        if separator in bare:
            return separator
    if re.search(r"\d +[-+.\d]", bare) and (spaces_separate or not re.search("[a-zA-Z]", bare)):
        return None
    return ","


def _is_data(cells: list[str]) -> bool:
    """A row of numbers with a few bad cells is data, so that it is refused and not skipped."""
    filled = [cell for cell in cells if cell]
    numeric = sum(as_number(cell) is not None or cell.lower() in MISSING for cell in filled)
    return 2 * numeric > len(filled)


def _is_axis(table: Table, row: int) -> bool:
    """Whether a row numbers or times the samples, as 0, 1, 2 or 0.1, 0.2, 0.3 do."""

    def evenly_rising(cells: list[str]) -> bool:
        values = np.array([as_number(cell) for cell in cells if cell], float)
        steps = np.diff(values)
        return len(steps) > 1 and steps[0] > 0 and np.allclose(steps, steps.mean(), 0.05, 0)

    if row + 1 == len(table.lines):
        return False
    return bool(evenly_rising(table.cells(row)) and not evenly_rising(table.cells(row + 1)))


def _convert(table: Table) -> bb.Floats:
    lines, separator = table.lines, table.separator
    if any('"' in line for line in lines):
        lines, separator = ["\t".join(table.cells(row)) for row in range(len(lines))], "\t"
    if separator:
        lines = [line.rstrip(f"{separator} \t") for line in lines]
    if separator != "," and any("," in line for line in lines):
        _refuse_if_thousands(table)
        lines = [line.replace(",", ".") for line in lines]
    try:
        values = _parse(lines, separator)
    except ValueError as error:
        raise _first_fault(table) or bb.InputError(f"{table.name}: {error}") from None
    if not (np.abs(values) < 1e30).all():
        raise _first_fault(table) or bb.InputError(f"{table.name} holds values out of range")
    return values


def _parse(lines: list[str], separator: str | None) -> bb.Floats:
    """pandas parses over twice as fast as NumPy. Batches bound its memory and share cores."""

    def parse_batch(start: int) -> bb.Floats:
        # NumPy refuses a column of TRUE and FALSE, which pandas would take for samples.
        np.loadtxt([lines[start]], delimiter=separator, comments=None)
        text = io.BytesIO("\n".join(lines[start : start + size]).encode())
        frame = pd.read_csv(
            text,
            sep=separator or r"\s+",
            header=None,
            dtype=float,
            na_filter=False,
            quoting=csv.QUOTE_NONE,
            low_memory=False,
        )
        return np.ascontiguousarray(frame.to_numpy())

    size = 1 + _BATCH_CHARACTERS // len(lines[0])
    with ThreadPoolExecutor(_PARSERS) as threads:
        return np.vstack(list(threads.map(parse_batch, range(0, len(lines), size))))


def _first_fault(table: Table) -> bb.InputError | None:
    def filled(row: int) -> list[str]:
        cells = table.cells(row)
        while not cells[-1] and len(cells) > 1:
            cells.pop()
        return cells

    rows = range(len(table.lines))
    widths = [len(filled(row)) for row in rows[:9]]
    width = max(widths, key=lambda width: (widths.count(width), width))
    for row in rows:
        cells = filled(row)
        for column, cell in enumerate(cells, 1):
            number = as_number(cell)
            if number is None or not abs(number) < 1e30:
                problem = f"holds {cell[:40]!r}, not a usable number" if cell else "is empty"
                return table.fault(row, f"column {column} {problem}")
        if len(cells) != width:
            hint = f": column {len(cells) + 1} is empty" if len(cells) < width else ""
            return table.fault(row, f"{len(cells)} values where other rows have {width}{hint}")
    return None


def _refuse_if_thousands(table: Table) -> None:
    row = next(row for row, line in enumerate(table.lines) if "," in line)
    rows = range(len(table.lines))
    mixed = any("." in line for line in table.lines)
    # Semicolons imply decimal commas.
    if mixed or (
        table.separator != ";"
        and all(_MAYBE_THOUSANDS.fullmatch(c) for row in rows for c in table.cells(row) if c)
    ):
        cell = next((cell for cell in table.cells(row) if "," in cell), ",")
        raise table.fault(
            row,
            f"the comma in {cell[:40]!r} could mark decimals or thousands:"
            " save the file with decimal points and no thousands separator",
        )


def _refuse_if_decimal_commas(table: Table) -> None:
    if not any("." in line or '"' in line for line in table.lines):
        raise table.fault(
            0,
            f"{table.lines[0]!r} could be two values or one with a decimal comma:"
            " use decimal points, or a header",
        )
