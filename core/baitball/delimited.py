"""Reading a table of text as users save it: its separator, title rows and decimal mark."""

import contextlib
import csv
import gzip
import io
import itertools
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from baitball.errors import InputError
from baitball.typing import Floats, Integers

LARGEST_FILE = 500_000_000
LARGEST_NUMBER = 1e30
MISSING = ("", "nan", "na", "n/a", "#n/a", "null")
_SEPARATORS = ",;\t|"
_MOST_TITLE_LINES = 50
_BATCH_CHARACTERS = 2**18  # The memory of larger batches goes back to the system each time.
_MOST_MARKS_CHECKED = 2000
_MAY_BE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?(\d+(\.\d*|,\d+)?|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)
_CONTENT = re.compile(r'[^\s,;|"]')


class Row(NamedTuple):
    line: int
    cells: list[str]


class Delimited:
    """A table of UTF-8 text, gzipped or not, which is read as it is needed.

    Its header is the first line that `is_header` accepts under any separator, and `expected`
    describes it for the error. Without `is_header` the table starts at the top, until `start` says
    otherwise, and its separator is the first of tab, semicolon and bar that its rows contain, else
    spaces between numbers, else the comma. `content` stands in for the file's bytes.
    """

    def __init__(
        self,
        path: Path | zipfile.Path,
        is_header: Callable[[list[str]], bool] | None = None,
        expected: str = "",
        *,
        content: bytes | None = None,
    ) -> None:
        self.path, self._content = path, content
        self.header: list[str] = []
        self.empty_rows: list[int] = []  # The lines of mere separators that `numbers` has passed.
        self._start = 0
        with self._text() as text:
            self._head = list(itertools.islice(text, 2 * _MOST_TITLE_LINES))
        if is_header is None:
            self.separator = self._separator_of_rows()
            return
        if isinstance(path, Path) and path.stat().st_size > LARGEST_FILE:
            raise InputError(f"{path} is over the limit of {LARGEST_FILE // 10**6} MB")
        for start, self.separator in itertools.product(range(_MOST_TITLE_LINES), _SEPARATORS):
            for row in self._split(self._head[start : start + 1], start, strict=False):
                if is_header(row.cells):
                    self.titles = "".join(self._head[:start])
                    self.start(row.line + 1, row.cells)
                    return
        raise InputError(f"{path} has no header with {expected}")

    def start(self, line: int, header: list[str]) -> None:
        """Let the rows begin at this line, under this header."""
        self._start, self.header = line - 1, header

    def rows(self, *, ragged: bool = False) -> Iterator[Row]:
        """Those below the header, less empty ones and repeats of the header.

        Some may be short, and with `ragged` long.
        """
        with self._text(self._start) as text:
            for line, cells in self._split(text, self._start):
                if not ragged and any(cells[len(self.header) :]):
                    raise self.error(line, "it has more cells than the header")
                if any(cells) and cells != self.header:
                    yield Row(line, cells if ragged else cells[: len(self.header)])

    def top(self, count: int, skip: int = 0) -> list[Row]:
        """Some of the first hundred lines that are not empty, each split on its own."""
        filled = [(i, line) for i, line in enumerate(self._head) if _CONTENT.search(line)]
        chosen = filled[skip:][:count]
        return [next(self._split([line], i, strict=False)) for i, line in chosen]

    def numbers(self, width: int, columns: Sequence[int]) -> Iterator[tuple[Integers, Floats]]:
        """Blocks of line numbers and of the numbers in these columns, of rows `width` cells wide.

        Any of these cells that is no finite number is refused.
        """
        marks: set[str] = set()
        chosen: Any = slice(None) if len(columns) == width else list(columns)
        for block, (places, lines) in enumerate(self._batches()):
            if not block:
                self._check_first_marks(places, lines, columns)
            values = self._parse(lines, self.separator, width, marks)
            if values is None:
                yield places, self._parse_by_cell(places, lines, width, columns, marks)
            else:
                yield places, values[:, chosen]

    def cells(self, column: int) -> list[str]:
        """One column of the rows that `numbers` reads."""
        found = []
        for places, lines in self._batches():
            for place, line in zip(places, lines):
                if self.separator == " " or '"' in line:
                    found.append(self._cells(place, line)[column])
                else:
                    found.append(line.split(self.separator, column + 1)[column].strip())
        return found

    def check_numbers(self, columns: Iterable[int]) -> None:
        """Refuse the file unless the one mark in these columns is surely a decimal mark."""
        places = list(columns)
        self.check_marks(
            (line, cells[place])
            for line, cells in self.rows()
            for place in places
            if place < len(cells)
        )

    def check_marks(self, numbers: Iterable[tuple[int, str]]) -> None:
        """The same for these numbers, each with its line."""
        marks, doubt, settled = set(), None, False
        for line, cell in numbers:
            if found := {mark for mark in ".," if mark in cell}:
                marks |= found
                if len(marks) > 1:
                    raise self._mixed(line)
                # Semicolons come from the countries where a point groups thousands.
                if _MAY_BE_THOUSANDS.fullmatch(cell) and ("," in cell or self.separator == ";"):
                    doubt = doubt or (line, cell)
                else:
                    settled = True
        if doubt and not settled:
            line, cell = doubt
            ways = f"{re.sub('[.,]', '', cell)}, or {cell}0 if it has decimals"
            cause = "its mark may stand for decimals or thousands"
            raise self.error(line, f"{cell} is ambiguous: write {ways} ({cause})")

    def error(self, line: int, cause: object) -> InputError:
        return InputError(f"{self.path}, line {line}: {cause}")

    @staticmethod
    def number(cell: str) -> float | None:
        """The value of a plain number, with either decimal mark. None for any other text."""
        return _float(cell) if _NUMBER.fullmatch(cell) else None

    def _mixed(self, line: int) -> InputError:
        cause = "the numbers mix points and commas, which may mark decimals or thousands"
        return self.error(line, cause)

    @contextlib.contextmanager
    def _text(self, skip: int = 0) -> Iterator[IO[str]]:
        try:
            if self._content is None and not self.path.is_file():
                self._content = self.path.read_bytes()  # A pipe can be read only once.
            raw: Any = self.path.open("rb") if self._content is None else io.BytesIO(self._content)
            zipped = self.path.name.lower().endswith(".gz")
            with raw, io.TextIOWrapper(gzip.open(raw) if zipped else raw, "utf-8-sig") as text:
                for _ in itertools.islice(text, skip):
                    pass
                yield text
        except UnicodeDecodeError:
            raise self._not_text() from None
        except (OSError, EOFError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"cannot read {self.path}: {cause}") from None

    def _not_text(self) -> InputError:
        return InputError(f"{self.path} is not UTF-8 text: save it as CSV in UTF-8")

    def _separator_of_rows(self) -> str:
        filled = [line for line in self._head if _CONTENT.search(line)]
        if not filled:
            raise InputError(f"{self.path} is empty")
        if "\0" in filled[0]:
            raise self._not_text()
        row = re.sub('"[^"]*"', "0", filled[3 * len(filled) // 4]).strip(" \n")
        words = row.split(maxsplit=20)
        spaced = len(words) > 1 and 2 * sum(map(bool, map(_NUMBER.fullmatch, words))) > len(words)
        return next((mark for mark in "\t;|" if mark in row), " " if spaced else ",")

    def _split(self, lines: Iterable[str], start: int, *, strict: bool = True) -> Iterator[Row]:
        if self.separator == " ":
            lines = map(str.strip, lines)
        lines = (unicodedata.normalize("NFC", line) for line in lines)  # An é has two spellings.
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=strict)
        try:
            for cells in reader:
                yield Row(start + reader.line_num, list(map(str.strip, cells)))
        except csv.Error as error:
            raise self.error(start + reader.line_num, error) from None

    def _cells(self, place: int, line: str) -> list[str]:
        return next(self._split([line], place - 1)).cells

    def _batches(self) -> Iterator[tuple[Integers, list[str]]]:
        """The lines that have content, less the separators at their ends, and their numbers."""
        first, ends = self._start + 1, f"{self.separator} \t\n"
        repeat = self._head[self._start - 1].rstrip(ends) if self.header else ""
        self.empty_rows = []
        with self._text(self._start) as text:
            while raw := text.readlines(_BATCH_CHARACTERS):
                lines = [line.rstrip(ends) for line in raw]
                places = np.arange(first, first + len(lines))
                first += len(lines)
                if '"' in lines[0] or any(odd in lines for odd in ("", '""', repeat)):
                    kept = np.array([x != repeat and bool(_CONTENT.search(x)) for x in lines])
                    empty = [i for i in np.flatnonzero(~kept) if not _CONTENT.search(raw[i])]
                    self.empty_rows += [places[i] for i in empty if raw[i].strip(" \n")]
                    places, lines = places[kept], list(itertools.compress(lines, kept))
                if lines:
                    yield places, lines

    def _check_first_marks(
        self, places: Integers, lines: list[str], columns: Sequence[int]
    ) -> None:
        rows = ((place, self._cells(place, line)) for place, line in zip(places, lines))
        cells = ((place, row[k]) for place, row in rows for k in columns if k < len(row))
        first = list(itertools.islice(cells, _MOST_MARKS_CHECKED))
        # Between semicolons, a mark in every single number is that of a fixed number of decimals.
        if self.separator != ";" or not all("." in cell or "," in cell for _, cell in first):
            self.check_marks(first)

    def _parse(
        self, lines: list[str], separator: str, width: int, marks: set[str]
    ) -> Floats | None:
        """All cells, or None if a row is out of shape or a cell is not plainly a number.

        Arrow is slow on thousands of columns, so it gets one, in which `inf` ends each row.
        """
        import pyarrow as pa
        import pyarrow.csv

        text = "\ninf\n".join([*lines, ""])
        found = marks | {mark for mark in ".," if mark != separator and mark in text}
        if len(found) > 1:
            return None
        data = np.frombuffer(text.encode(), np.uint8)
        data = data - (data == ord(separator)) * np.uint8((ord(separator) - ord("\n")) % 256)
        try:
            [column] = pyarrow.csv.read_csv(
                pa.BufferReader(pa.py_buffer(data)),
                pyarrow.csv.ReadOptions(
                    use_threads=False, block_size=len(data), column_names=["x"]
                ),
                pyarrow.csv.ParseOptions(
                    delimiter="\x1f", quote_char=False, ignore_empty_lines=separator == " "
                ),
                pyarrow.csv.ConvertOptions(
                    column_types={"x": pa.float64()},
                    null_values=[],
                    decimal_point="," if "," in found else ".",
                ),
            )
        except pa.ArrowInvalid:
            return None
        if len(column) != len(lines) * (width + 1):
            return None
        values: Floats = column.to_numpy().reshape(len(lines), -1)[:, :-1]
        if not -LARGEST_NUMBER < values.min() <= values.max() < LARGEST_NUMBER:
            return None
        marks |= found
        return values

    def _parse_by_cell(
        self,
        places: Integers,
        lines: list[str],
        width: int,
        columns: Sequence[int],
        marks: set[str],
    ) -> Floats:
        """For quoted cells and columns of text, and to say what is wrong."""
        rows = [self._cells(place, line) for place, line in zip(places, lines)]
        for place, cells in zip(places, rows):
            while len(cells) > width and not cells[-1]:
                cells.pop()
            if len(cells) > width or len(cells) <= max(columns):
                hint = f": column {len(cells) + 1} is empty" * (len(cells) < width)
                raise self.error(place, f"{len(cells)} values where other rows have {width}{hint}")
        plain = ["\t".join([cells[k] for k in columns]) for cells in rows]
        plain = [line.replace("\N{MINUS SIGN}", "-") for line in plain]
        if (values := self._parse(plain, "\t", len(columns), marks)) is not None:
            return values
        for (place, cells), column in itertools.product(zip(places, rows), columns):
            cell = cells[column]
            marks |= {mark for mark in ".," if mark in cell and re.fullmatch(r"[-+\d.,eE]+", cell)}
            if len(marks) > 1:
                raise self._mixed(place)
            if (value := self.number(cell)) is None or not abs(value) < LARGEST_NUMBER:
                problem = f"holds {cell[:40]!r}, not a usable number" if cell else "is empty"
                raise self.error(place, f"column {column + 1} {problem}")
        raise self.error(places[0], "the numbers from here on cannot be read")


def number(name: str, cell: str) -> float | None:
    """A cell that `check_numbers` has passed, or None if it is missing."""
    if cell.lower() in MISSING:
        return None
    try:
        return _float(cell)
    except ValueError:
        raise InputError(f"{name} is {cell!r}, which is not a plain number") from None


def _float(cell: str) -> float:
    return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
