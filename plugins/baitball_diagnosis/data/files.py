"""Reading a rig from a folder or a zip: a file per sensor with a row per cycle, and a profile."""

import contextlib
import os
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

import baitball as bb
from baitball_diagnosis.data.profile import read_profile
from baitball_diagnosis.data.rig import Rig, Signals
from baitball_diagnosis.data.text import Table, read_numbers

MOST_CYCLES = 20_000
MOST_BYTES = 2 * 10**9
MOST_VALUES = 400 * 10**6

_PROFILE = "PROFILE"
_SUFFIXES = {".txt", ".csv", ".tsv"}
_PROSE = {"DESCRIPTION", "DOCUMENTATION", "README", "LICENSE", "NOTES"}

File = Path | zipfile.Path


def read_rig(path: str | os.PathLike[str], sensors: Sequence[str] | None = None) -> Rig:
    """Read the profile, and the named sensors or all of them."""
    with _listing(Path(path)) as files:
        profile = _table(_find(path, files, _PROFILE, "profile"), spaces_separate=False)
        states = read_profile(profile)
        if (cycles := len(profile.lines)) > MOST_CYCLES:
            raise bb.InputError(
                f"{profile.name} has {cycles:,} cycles, and the limit is {MOST_CYCLES:,}"
            )
        found = sorted(files.keys() - _PROSE - {_PROFILE})
        signals = _read_sensors(path, files, sensors or found, {}, profile, optional=not sensors)
    if not signals:
        raise bb.InputError(f"{path} has no sensor files beside {profile.name}")
    source = Path(path).resolve().name
    return Rig(signals, states, source, profile=profile.name, profile_rows=profile.numbers)


def read_signals(path: str | os.PathLike[str], samples: Mapping[str, int]) -> Signals:
    """Read just these sensors, each of which must have so many samples per cycle."""
    with _listing(Path(path)) as files:
        return _read_sensors(path, files, list(samples), samples, None, optional=False)


def other_rate(found: int, expected: int) -> str:
    return (
        f"{found} samples per cycle, but the model was trained on {expected}:"
        " the sampling rate or the length of a cycle differs"
    )


@contextlib.contextmanager
def _listing(path: Path) -> Iterator[dict[str, list[File]]]:
    try:
        if path.is_dir():
            yield _by_name([file for file in path.iterdir() if file.is_file()])
        elif path.exists():
            with zipfile.ZipFile(path) as archive:
                yield _by_name([zipfile.Path(archive, name) for name in archive.namelist()])
        else:
            raise bb.InputError(f"there is no folder or zip file {path}")
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise bb.InputError(f"{path} is neither a folder nor a readable zip: {error}") from None
    except OSError as error:
        raise bb.InputError(f"cannot read {error.filename or path}: {error.strerror}") from None


def _by_name(files: Sequence[File]) -> dict[str, list[File]]:
    named: dict[str, list[File]] = {}
    for file in files:
        name = PurePosixPath(file.name)
        if name.suffix.lower() in _SUFFIXES and not file.name.startswith((".", "~$")):
            named.setdefault(name.stem.upper(), []).append(file)
    return named


def _find(path: Any, files: dict[str, list[File]], name: str, stem: str) -> File:
    if name not in files:
        raise bb.InputError(f"{path} has no {stem}.txt or {stem}.csv")
    if len(files[name]) > 1:
        raise bb.InputError(f"keep only one of {' and '.join(sorted(map(str, files[name])))}")
    return files[name][0]


def _size(file: File) -> int:
    return file.stat().st_size if isinstance(file, Path) else file.root.getinfo(file.at).file_size


def _check_size(files: Sequence[File]) -> None:
    if (size := sum(map(_size, files))) > MOST_BYTES:
        raise bb.InputError(
            f"the files hold {size / 1e9:.1f} GB of text, and the limit is"
            f" {MOST_BYTES / 1e9:g} GB: use fewer sensors or cycles at a time"
        )


def _table(file: File, spaces_separate: bool = True) -> Table:
    _check_size([file])
    return Table.parse(file.name, file.read_bytes(), spaces_separate)


def _read_sensors(
    path: Any,
    files: dict[str, list[File]],
    names: Sequence[str],
    samples: Mapping[str, int],
    reference: Table | None,
    optional: bool,
) -> Signals:
    chosen = {name: _find(path, files, name, name) for name in names}
    _check_size(list(chosen.values()))
    signals: Signals = {}
    for name, file in chosen.items():
        table = _table(file)
        promised = len(table.lines) * len(table.cells(-1))
        if promised + sum(values.size for values in signals.values()) > MOST_VALUES:
            raise bb.InputError(f"{file.name} takes the rig past {MOST_VALUES:,} values, the limit")
        values = read_numbers(table)
        if values is None:
            if not optional:
                raise table.fault(0, "neither this row nor any below it holds numbers")
            warnings.warn(f"{file.name} holds no rows of numbers: it is no sensor", stacklevel=2)
            continue
        if values.shape[1] != samples.get(name, values.shape[1]):
            raise table.fault(0, other_rate(values.shape[1], samples[name]))
        reference = reference or table
        _check_cycles(table, reference)
        signals[name] = values
    return signals


def _check_cycles(table: Table, reference: Table) -> None:
    short, long = sorted((table, reference), key=lambda table: len(table.numbers))
    if (count := len(short.numbers)) != len(long.numbers):
        raise long.fault(
            count,
            f"no such cycle in {short.name}, which has {count} cycles, not {len(long.numbers)}",
        )
