"""Tables in text, Excel and Parquet files: where the values start, and which columns are keys."""

import contextlib
import csv
import io
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

import baitball as bb
from baitball_diagnosis.data.folders import File, stem_and_suffix, warn_of_skipped

TEXT = {".txt", ".csv", ".tsv", ".dat", ".asc"}
EXCEL = {".xlsx", ".xlsm", ".xls", ".ods"}
PARQUET = {".parquet", ".pq"}
TABLES = TEXT | EXCEL | PARQUET

_UNIT = r"(\W*[ _(\[/](s|secs?|seconds|ms|[uµ]s|ns|min|h|utc)[)\]]?)?"
ID = re.compile(r"#|(cycle|sample|row)s?([ _-]?(id|no\.?|nr|number|index|#))?|id|no\.?|nr", re.I)
INDEX = re.compile(r"|index|idx|unnamed: \d+|__index_level_\d+__", re.I)
TIME = re.compile(
    rf"(t|(start|end|elapsed|unix|date)?[ _-]?time([ _-]?stamp)?|date|seconds|epoch){_UNIT}", re.I
)
_NO_VALUE = re.compile(r"#?n/?a|nan|null|none|[-+]?inf|[?-]|#[A-Z/0]+[!?]", re.I)
_COLUMNS_LOOKED_AT = 40

as_number = bb.toolkit.Delimited.number


def is_missing(cell: str) -> bool:
    return not cell or bool(_NO_VALUE.fullmatch(cell))


def is_no_label(cell: str) -> bool:
    """A fault may be called none."""
    return is_missing(cell) and cell.lower() != "none"


def is_key(title: str) -> bool:
    """Whether a column's title says that it tells when or which, and not what was measured."""
    return any(pattern.fullmatch(title) for pattern in (ID, INDEX, TIME))


def counts_by_one(column: bb.Floats) -> bool:
    return bool(column[0] % 1 == 0 and (np.diff(column) == 1).all())


def filled_width(cells: Sequence[str]) -> int:
    return next((i for i in range(len(cells), 0, -1) if cells[i - 1]), 0)


@contextlib.contextmanager
def decoding(file: File) -> Iterator[None]:
    """Each library has its own errors for a damaged file."""
    try:
        yield
    except (bb.InputError, MemoryError, Warning):
        raise
    except Exception as error:
        kind = stem_and_suffix(file.name)[1]
        raise bb.InputError(f"cannot read {file.name} as a {kind} file: {error}") from None


class Table(bb.toolkit.Delimited):
    """A sheet or a Parquet file is read as the text that it would be saved as."""

    def __init__(self, file: File) -> None:
        self.name, suffix = file.name, stem_and_suffix(file.name)[1]
        with decoding(file):
            content = _sheet(file) if suffix in EXCEL else None
            content = _parquet(file) if suffix in PARQUET else content
        super().__init__(file, content=content)

    def error(self, line: int, cause: object) -> bb.InputError:
        return bb.InputError(f"{self.name}, row {line}: {cause}")


class NoNumbers(bb.InputError):
    pass


class NumberTable(Table):
    """Rows of numbers, perhaps with some columns of text, below any titles and a header.

    `above` holds the rows of titles and names, `first` the first two rows of values, and `body`
    the cells of a typical one.
    """

    def __init__(self, file: File) -> None:
        super().__init__(file)
        last = [row.cells for row in self.top(3, skip=-3)]
        body = max(last, key=lambda cells: (len(_numeric(cells)), filled_width(cells)))
        if not (numeric := _numeric(body)):
            raise NoNumbers(f"{self.name} holds no rows of numbers")
        self.above: list[Any] = []
        while not _holds_values(row := self.top(1, len(self.above))[0], numeric):
            self.above.append(row)
        first = self.top(5, len(self.above))
        widths = [filled_width(row.cells) for row in first]
        self.first, self.width = first[:2], max(widths, key=lambda x: (widths.count(x), x))
        self.body = body
        self.start(self.above[-1].line + 1 if self.above else 1, [])
        self.names: list[str] = []
        # Of several rows of names, the later ones give units.
        for above in reversed(self.above):
            filled = filled_width(above.cells)
            if filled < self.width - 1 or (filled > self.width and self.names):
                break
            if len(above.cells) >= self.width and all(above.cells[1 : self.width]):
                self.names = above.cells[: self.width]
                self.header = self.names if above is self.above[-1] else self.header
            if self.width < 3:
                break
        if self._first_row_is_a_header():
            self.take_header()

    def take_header(self) -> None:
        """The first row of numbers only names the columns."""
        row = self.first.pop(0)
        self.names = row.cells[: self.width]
        self.start(row.line + 1, [])

    def text_columns(self) -> list[int]:
        rows = zip(self.body[: self.width], *(row.cells for row in self.first))
        return [k for k, cells in enumerate(rows) if all(map(_is_words, cells))]

    def is_numbered_briefly(self) -> bool:
        """Whether the first row is what pandas calls one or two columns. It may be values too."""
        numbered = self.first[0].cells[: self.width] in (["0"], ["0", "1"])
        return numbered and not self.names and len(self.first) > 1

    def first_row_rises_evenly(self) -> bool:
        """As a header of times does, and the next row does not."""
        rising = [_rises_evenly(row.cells) for row in self.first]
        return not self.names and self.width > 2 and rising == [True, False]

    def _first_row_is_a_header(self) -> bool:
        cells = self.first[0].cells[: self.width]
        if len(self.first) < 2 or (self.names and not is_key(cells[0])):
            return False
        keys = next((k for k, cell in enumerate(cells) if not is_key(cell)), 0)
        if keys:
            return _rises_evenly(cells[keys:]) or cells[keys:] in (["0"], ["1"])
        numbered = any(cells == list(map(str, range(k, k + len(cells)))) for k in (0, 1))
        return numbered and len(cells) > 2 and not _rises_evenly(self.first[1].cells)


def _numeric(cells: Sequence[str]) -> list[int]:
    return [k for k, cell in enumerate(cells[:_COLUMNS_LOOKED_AT]) if as_number(cell) is not None]


def _is_text(cell: str) -> bool:
    return as_number(cell) is None and not is_missing(cell)


def _is_words(cell: str) -> bool:
    return cell[:1].isalpha() and _is_text(cell)


def _holds_values(row: tuple[int, list[str]], numeric: list[int]) -> bool:
    """A row of numbers with a few bad cells holds values, so that it is refused and not skipped."""
    cells = [row[1][k] for k in numeric if k < len(row[1]) and row[1][k]]
    if not cells or (_is_text(row[1][0]) and filled_width(row[1]) <= numeric[-1]):
        return False
    texts, numbers = sum(map(_is_text, cells)), len(_numeric(cells))
    return not texts or numbers > texts or (is_key(row[1][0]) and numbers > 0 and texts == 1)


def _rises_evenly(cells: Sequence[str]) -> bool:
    if len(cells) > _COLUMNS_LOOKED_AT and not _rises_evenly(cells[:_COLUMNS_LOOKED_AT]):
        return False
    steps = np.diff(np.array([as_number(cell) for cell in cells if cell], float))
    return bool(len(steps) and steps[0] > 0 and np.allclose(steps, steps.mean(), 0.05, 0))


def _sheet(file: File) -> bytes:
    from python_calamine import CalamineWorkbook

    book = CalamineWorkbook.from_filelike(io.BytesIO(file.read_bytes()))
    sheets = {
        name: book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names
    }
    filled = [name for name, sheet in sheets.items() if sheet.height] or book.sheet_names
    chosen = max(filled, key=lambda name: sheets[name].height)
    warn_of_skipped(set(filled) - {chosen}, f"as only the longest sheet of {file.name} is read")
    text = io.StringIO()
    csv.writer(text, delimiter="\t").writerows(
        [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row]
        + [""]
        for row in sheets[chosen].to_python(skip_empty_area=False)
    )
    return text.getvalue().encode()


def _parquet(file: File) -> bytes:
    import pyarrow.csv
    import pyarrow.parquet

    text = io.BytesIO()
    with file.open("rb") as stream:
        pyarrow.csv.write_csv(pyarrow.parquet.read_table(stream), text)
    return text.getvalue()
