"""A study's SQLite file. Each write is one transaction, so a crash loses only unwritten runs.

Format 1 lacks the column `constraints`, the probes and the traces, and has other identities.
"""

import contextlib
import itertools
import json
import math
import sqlite3
import weakref
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from baitball.engine.identity import CODE, from_format_1, identify
from baitball.errors import InputError
from baitball.study.records import STORED_FIELDS, Record

FILE_NAME = "study.sqlite"
_APPLICATION_ID = int.from_bytes(b"bait")
_VERSION = 2
_BUSY_SECONDS = 120
_SCHEMA = (
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {_VERSION}",
    # JSON values, in the order first stored: the seed, packages, optimizers and problems,
    # a few first evaluations on each problem (probes), and at most one trace per optimizer on it.
    # Also quoted results, former labels and fingerprints.
    "CREATE TABLE settings (kind TEXT, name TEXT, value TEXT, checksum, PRIMARY KEY (kind, name))",
    # Columns without a type keep each value exactly as it was given.
    f"CREATE TABLE runs ({', '.join(STORED_FIELDS)}, checksum,"
    " PRIMARY KEY (objective, dim, optimizer, run))",
)


class Database:
    """Settings and runs, each with a checksum. Without a folder it lives in memory."""

    def __init__(self, folder: Path | None, *, create: bool) -> None:
        self.folder = folder
        self._path = ":memory:" if folder is None else folder / FILE_NAME
        if not create and not Path(self._path).is_file():
            raise InputError(f"there is no study in {folder}")
        with self._explained():
            if folder is not None:
                folder.mkdir(parents=True, exist_ok=True)
            self._db = sqlite3.connect(
                self._path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            weakref.finalize(self, self._db.close)
        with self.transaction(writes=create):
            if create and not self._db.execute("SELECT 1 FROM sqlite_master").fetchone():
                self._create()
            self._verify()

    @property
    def in_transaction(self) -> bool:
        return self._db.in_transaction

    @contextlib.contextmanager
    def transaction(self, *, writes: bool = True) -> Iterator[None]:
        """One inside another is part of it."""
        if self.in_transaction:
            yield
            return
        with self._explained(), self._db:
            self._db.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
            yield

    def settings(self, kind: str) -> dict[str, Any]:
        query = "SELECT * FROM settings WHERE kind = ? ORDER BY rowid"
        return {name: json.loads(value) for _, name, value, _ in self._rows(query, kind)}

    def setting(self, kind: str, name: str) -> Any:
        query = "SELECT value FROM settings WHERE kind = ? AND name = ?"
        return next((json.loads(value) for (value,) in self._rows(query, kind, name)), None)

    def put_setting(self, kind: str, name: str, value: Any) -> None:
        self._db.execute(
            "INSERT INTO settings VALUES (?, ?, ?, ?) ON CONFLICT (kind, name)"
            " DO UPDATE SET value = excluded.value, checksum = excluded.checksum",
            _sealed((kind, name, json.dumps(value))),
        )

    @property
    def _version(self) -> int:
        return int(next(self._rows("PRAGMA user_version"))[0])

    def _insert(self, records: list[Record]) -> None:
        self._upgrade()
        columns = [*STORED_FIELDS, "checksum"]
        self._db.executemany(
            f"INSERT INTO runs ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
            " ON CONFLICT (objective, dim, optimizer, run) DO UPDATE"
            f" SET {', '.join(f'{name} = excluded.{name}' for name in columns)}"
            " WHERE failure IS NOT NULL",
            (_sealed(_without_nan(record[: len(STORED_FIELDS)])) for record in records),
        )

    def _entries(self, kind: str) -> dict[str, Any]:
        entries = self.settings(kind)
        for entry in entries.values() if self._version == 1 else ():
            entry["identity"] = from_format_1(entry["identity"])
            if kind == "optimizer":
                entry["identity"][CODE + "format 1"] = "unknown"
            elif math.isnan(entry["optimum"] or 0):
                entry["optimum"] = None
                entry["identity"] |= identify({"optimum": None})
        return entries

    def _upgrade(self) -> None:
        if self._version < _VERSION:
            for kind in ("optimizer", "problem"):
                for name, entry in self._entries(kind).items():
                    self.put_setting(kind, name, entry)
            self._db.execute("ALTER TABLE runs ADD COLUMN constraints")
            self._db.execute(f"PRAGMA user_version = {_VERSION}")

    def _runs(self, condition: str, *parameters: Any) -> Iterator[Any]:
        """The fields of records, and their checksums."""
        columns = ", ".join(STORED_FIELDS)
        if self._version == 1:
            columns = columns.replace("constraints", "NULL")
        return self._rows(f"SELECT {columns}, checksum FROM runs WHERE {condition}", *parameters)

    def _rows(self, query: str, *parameters: Any) -> Iterator[Any]:
        with self._explained():
            yield from self._db.execute(query, parameters)

    def _create(self) -> None:
        for name in ("runs.csv", "report.html") if self.folder else ():
            if (Path(self._path).parent / name).exists():
                raise InputError(
                    f"{self.folder} has a {name} but no study, or an emptied one. A new study"
                    " would overwrite that file: move it, or choose another folder."
                )
        for statement in _SCHEMA:
            self._db.execute(statement)

    def _verify(self) -> None:
        application, version, health = (
            self._db.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("application_id", "user_version", "integrity_check")
        )
        if application != _APPLICATION_ID:
            raise InputError(f"{self._path} is not a baitball study")
        if version not in (1, _VERSION):
            raise InputError(f"{self._path} has format {version}: upgrade baitball")
        rows = itertools.chain(self._rows("SELECT * FROM settings"), self._runs("TRUE"))
        if health != "ok" or not all(map(_is_whole, rows)):
            raise sqlite3.DatabaseError("it is damaged")

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise InputError(
                f"cannot use the study {self._path}: {error}. What it held is left as it was."
            ) from None


def _without_nan(row: tuple[Any, ...]) -> tuple[Any, ...]:
    """SQLite stores NaN as NULL."""
    return tuple(None if value != value else value for value in row)


def _is_whole(row: tuple[Any, ...]) -> bool:
    if row == _sealed(row[:-1]):
        return True
    # Format 1 sealed the error from an optimum of NaN before SQLite made it NULL.
    place = STORED_FIELDS.index("error")
    return row[-1:] == _sealed((*row[:place], math.nan, *row[place + 1 : -1]))[-1:]


def _sealed(row: tuple[Any, ...]) -> tuple[Any, ...]:
    """The row and its checksum. SQLite notices broken pages, but not a changed number."""
    checksum = 0
    for value in row[:-1] if row[-1] is None else row:  # As in format 1, without constraints.
        checksum = zlib.crc32(value if isinstance(value, bytes) else str(value).encode(), checksum)
    return *row, checksum
