"""Each recording's labels and conditions, from the files' names or from a table."""

import itertools
import os
import re
import string
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import baitball as bb
from baitball_diagnosis.data.folders import File, stem_and_suffix, warn_of_skipped
from baitball_diagnosis.data.formats import RATE, SUFFIXES
from baitball_diagnosis.data.tables import TABLES, Table, filled_width, is_key, is_no_label

Fields = dict[str, str]

_KINDS = {"d": r"-?\d+(?:[.,]\d+)?", "l": r"[^\W\d_]+"}
_BETWEEN_WORDS = r"(?!(?<=\d)\d)(?!(?<=[^\W\d_])[^\W\d_])"
_SUFFIX = r"\.(?!gz$)[a-z]\w*(?:\.gz)?"
_QUANTITY = re.compile(r"[-+]?\d[\d.,]*[a-z%]*", re.IGNORECASE)
_GROUPED = re.compile(r"[1-9]\d{0,2}[.,]\d00")  # 12.000 and 51,200 hardly mean 12 and 51.2.
_FILE_TITLE = re.compile(r"((file|recording)[ _-]?(name|path)?|name|path)s?", re.IGNORECASE)


def labels_table(names: Iterable[str]) -> str | None:
    """A table called labels, which needs no `--names`."""
    parts = {name: stem_and_suffix(name) for name in names}
    return next((x for x, (a, b) in parts.items() if a.lower() == "labels" and b in TABLES), None)


def labelled_files(
    path: str | os.PathLike[str], files: Mapping[str, File], names: str | None
) -> dict[str, Fields]:
    """The fields of each recording. `names` is a pattern, or else the path of a table."""
    readable = [name for name in files if stem_and_suffix(name)[1] in SUFFIXES]
    warn_of_skipped(files.keys() - readable, "as they are of no kind that holds a recording")
    names = names or labels_table(files) or ""
    if "{" in names:
        fields, reason = fields_in_names(names, readable), f"named like {names}"
    else:
        table = files.get(names) or Path(names)
        if not table.is_file():
            raise bb.InputError(
                f"--names takes a pattern such as '{{fault}}_{{speed}}.mat' or a table with a row"
                f" per file, and there is no file {names!r}"
            )
        own = [
            x for x in readable if os.path.realpath(str(files[x])) == os.path.realpath(str(table))
        ]
        readable = [name for name in readable if name not in own]
        fields, reason = fields_in_table(Table(table), readable), f"listed in {table.name}"
    if not fields:
        examples = ", ".join(list(files)[:3]) or "nothing"
        raise bb.InputError(f"no recording in {path} is {reason}: it has {examples}")
    warn_of_skipped(set(readable) - fields.keys(), f"as they are not {reason}")
    return fields


def fields_in_table(table: Table, paths: Sequence[str]) -> dict[str, Fields]:
    """A table has a header, and a column of the files' paths, names, or names less the suffix."""
    rows = list(table.rows(ragged=True))
    spelt: dict[str, set[str]] = {}
    for path in paths:
        plain = unicodedata.normalize("NFC", path).casefold()  # As the table's cells are.
        folders, stem = plain.split("/"), stem_and_suffix(plain)[0]
        for start, name in itertools.product(range(len(folders)), (folders[-1], stem)):
            spelt.setdefault("/".join([*folders[start:-1], name]), set()).add(path)

    def meant(cell: str) -> set[str]:
        parts = cell.casefold().replace("\\", "/").split("/")
        ends = ("/".join(parts[start:]) for start in range(len(parts)))
        return next((spelt[end] for end in ends if end in spelt), set())

    width = max(filled_width(row.cells) for row in rows)
    rows = list(itertools.dropwhile(lambda row: filled_width(row.cells) < min(width, 2), rows))
    rows = [row._replace(cells=[*row.cells, *[""] * width][:width]) for row in rows]
    above = itertools.takewhile(lambda row: not any(map(meant, row.cells)), rows)
    named = (k for k, row in enumerate(above) if any(map(_FILE_TITLE.fullmatch, row.cells)))
    header, *body = rows[next(named, 0) :]
    titles = header.cells
    if any(map(meant, titles)) or width < 2:
        raise table.error(header.line, "it needs a header that names its columns, as in file,fault")
    column = max(
        range(width),
        key=lambda k: (
            bool(_FILE_TITLE.fullmatch(titles[k])),
            len(set().union(*(meant(row.cells[k]) for row in body))),
        ),
    )
    kept = [k for k, title in enumerate(titles) if k != column and not is_key(title)]
    if len({titles[k].casefold() for k in kept}) < len(kept) or not kept:
        raise table.error(header.line, "each column of labels needs a name of its own")
    for k in (k for k in kept if RATE.fullmatch(titles[k])):
        for line, cells in (row for row in body if _GROUPED.fullmatch(row.cells[k])):
            raise table.error(line, f"the rate {cells[k]} is ambiguous: write it without a mark")
    fields: dict[str, Fields] = {}
    absent = []
    for line, cells in (row for row in body if row.cells != titles):
        if not (found := sorted(meant(cells[column]))):
            absent.append(cells[column] or f"row {line}")
            continue
        if len(found) > 1 or found[0] in fields:
            problem = f"may be {' or '.join(found)}" if len(found) > 1 else "is listed twice"
            raise table.error(line, f"{cells[column]} {problem}")
        fields[found[0]] = {titles[k]: "" if is_no_label(cells[k]) else cells[k] for k in kept}
    warn_of_skipped(absent, f"as {table.name} lists them but they are not there")
    return {path: fields[path] for path in paths if path in fields}


def fields_in_names(pattern: str, paths: Sequence[str]) -> dict[str, Fields]:
    """The fields of each path that ends like `pattern`, such as ``{speed}/{fault}_*.mat``.

    A name such as inner_race_600 can be cut in two ways. The one that gives more numbers wins.
    """
    readings = []
    for greedy in (False, True):
        expression, names = _expression(pattern, greedy)
        matches = {path: re.fullmatch(expression, path, re.IGNORECASE) for path in paths}
        readings.append({path: dict(zip(names, m.groups())) for path, m in matches.items() if m})
    worse, better = sorted(readings, key=_quantities)
    if worse != better and _quantities(worse) == _quantities(better):
        path = next(path for path in better if better[path] != worse[path])
        raise bb.InputError(
            f"{pattern!r} can read {path} as {worse[path]} or as {better[path]}: mark a field as"
            " a number, {name:d}, as letters, {name:l}, or by its length, {name:3}"
        )
    return better


def _quantities(reading: dict[str, Fields]) -> int:
    values = (value for fields in reading.values() for value in fields.values())
    return sum(bool(_QUANTITY.fullmatch(value)) for value in values)


def _expression(pattern: str, greedy: bool) -> tuple[str, list[str]]:
    pattern = pattern.removesuffix(".*")
    try:
        parts = list(string.Formatter().parse(pattern.replace("\\", "/").removeprefix("./")))
    except ValueError as error:
        raise bb.InputError(f"cannot read the pattern {pattern!r}: {error}") from None
    expression = "(?:.*/)?"
    names: list[str] = []
    for (text, name, kind, _), following in itertools.zip_longest(parts, parts[1:]):
        expression += re.escape(text).replace(r"\*", "[^/]*").replace(r"\?", "[^/]")
        if name is None:
            continue
        if not kind:
            separated = following is not None and following[0]
            # Only text after a field may end it in the middle of a word.
            field = "[^/]+" + "?" * (not (greedy and separated)) + _BETWEEN_WORDS * (not separated)
        elif kind.isdigit():
            field = f"[^/]{{{kind}}}"
        elif kind in _KINDS:
            field = _KINDS[kind]
        else:
            raise bb.InputError(f"{{{name}:{kind}}} needs d, l or a length after its colon")
        if name in names:
            expression += f"(?:\\{names.index(name) + 1})"
        elif name:
            expression += f"({field})"
            names.append(name)
        else:
            expression += field
    if not names:
        raise bb.InputError(f"the pattern {pattern!r} has no field, such as {{fault}}")
    has_suffix = stem_and_suffix(pattern)[1] in SUFFIXES or pattern.endswith(".{}")
    return expression + (r"(?:\.gz)?" if has_suffix else _SUFFIX), names
