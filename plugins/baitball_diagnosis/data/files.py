"""Reading a rig from a folder or a zip: a file per sensor with a row per cycle, and a profile."""

import os
import warnings
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import baitball as bb
from baitball_diagnosis.data.cycles import read_sensor
from baitball_diagnosis.data.folders import File, listing, size, stem_and_suffix, warn_of_skipped
from baitball_diagnosis.data.formats import SUFFIXES
from baitball_diagnosis.data.ids import Rows, matched
from baitball_diagnosis.data.profile import read_profile
from baitball_diagnosis.data.rig import Rig, Signals
from baitball_diagnosis.data.tables import TABLES, NoNumbers, Table
from baitball_diagnosis.data.variables import VARIABLES

MOST_CYCLES = 20_000
MOST_BYTES = 2 * 10**9
MOST_VALUES = 400 * 10**6
PROFILE = "PROFILE"

_USUAL = {".txt", ".csv", ".tsv"}  # Files of other kinds may lie beside a rig for other reasons.
_PROSE = {"DESCRIPTION", "DOCUMENTATION", "README", "LICENSE", "NOTES"}
_MOST_READERS = 4


def read_rig(path: str | os.PathLike[str], sensors: Sequence[str] | None = None) -> Rig:
    """Read the profile, and the named sensors or all of them."""
    with listing(Path(path), deep=False) as everything:
        files = _by_name(everything)
        if PROFILE not in files:
            raise bb.InputError(
                f"{path} has no profile.txt or profile.csv. If each file is one recording, say"
                " where its labels are, as in --names '{fault}_{speed}.mat'"
            )
        states, profile = read_profile(Table(_find(path, files, PROFILE)))
        if (cycles := len(profile.lines)) > MOST_CYCLES:
            raise bb.InputError(
                f"{profile.file} has {cycles:,} cycles, and the limit is {MOST_CYCLES:,}"
            )
        if not sensors:
            known = {file.name for named in files.values() for file in named}
            others = [name for name, file in everything.items() if file.name not in known]
            others = [name for name in others if stem_and_suffix(name)[0].upper() not in _PROSE]
            warn_of_skipped(others, "as they are of no kind that holds a sensor")
        names = sensors or sorted(files.keys() - _PROSE - {PROFILE})
        signals, _ = _read_sensors(path, files, dict.fromkeys(names), profile, not sensors)
    if not signals:
        raise bb.InputError(f"{path} has no sensor files beside {profile.file}")
    source = Path(path).resolve().name
    return Rig(signals, states, source, profile=profile.file, profile_rows=profile.lines)


def read_cycles(
    path: str | os.PathLike[str], samples: Mapping[str, int]
) -> tuple[Signals, list[str] | None]:
    """Just these sensors, each with so many samples per cycle, and the cycles' ids if any."""
    with listing(Path(path), deep=False) as everything:
        signals, files = _read_sensors(path, _by_name(everything), samples, None, optional=False)
    return signals, next((rows.ids for rows in files if rows.ids), None)


def read_signals(path: str | os.PathLike[str], samples: Mapping[str, int]) -> Signals:
    if Path(path).is_file() and stem_and_suffix(str(path))[1] in SUFFIXES:
        raise bb.InputError(
            f"{path} is a single file, and cycles come as a folder or a zip. A model of recordings"
            " labels a file through `baitball predict`, or `predict([model], file)`"
        )
    return read_cycles(path, samples)[0]


def other_rate(found: int, expected: int) -> str:
    return (
        f"{found} samples per cycle, but the model was trained on {expected}:"
        " the sampling rate or the length of a cycle differs"
    )


def _by_name(files: Mapping[str, File]) -> dict[str, list[File]]:
    named: dict[str, list[File]] = {}
    for name, file in files.items():
        stem, suffix = stem_and_suffix(name)
        if suffix in TABLES or suffix in VARIABLES:
            named.setdefault(stem.upper(), []).append(file)
    return named


def _is_usual(file: File) -> bool:
    return Path(file.name).suffix.lower() in _USUAL


def _find(path: Any, files: dict[str, list[File]], name: str) -> File:
    if name not in files:
        raise bb.InputError(f"{path} has no {name}.txt or {name}.csv")
    best = list(filter(_is_usual, files[name])) or files[name]
    if len(best) > 1:
        raise bb.InputError(f"keep only one of {' and '.join(sorted(map(str, best)))}")
    warn_of_skipped([x.name for x in files[name] if x not in best], f"in favour of {best[0].name}")
    return best[0]


def _read_sensors(
    path: Any,
    files: dict[str, list[File]],
    samples: Mapping[str, int | None],
    profile: Rows | None,
    optional: bool,
) -> tuple[Signals, list[Rows]]:
    chosen = {name: _find(path, files, name) for name in samples}
    if (total := sum(map(size, chosen.values()))) > MOST_BYTES:
        raise bb.InputError(
            f"the files hold {total / 1e9:.1f} GB, and the limit is"
            f" {MOST_BYTES / 1e9:g} GB: use fewer sensors or cycles at a time"
        )
    cycles = len(profile.lines) if profile else None
    counts: list[int] = []

    def count(values: int) -> None:
        counts.append(values)
        if sum(counts) > MOST_VALUES:
            raise bb.InputError(f"{path} holds more than {MOST_VALUES:,} values, the limit")

    def read(name: str) -> tuple[bb.Floats, Rows] | bb.InputError:
        file = chosen[name]
        try:
            values, rows = read_sensor(file, cycles, samples[name], count)
            if profile and not _is_usual(file):
                matched([profile, rows])
        except bb.InputError as error:
            if optional and (isinstance(error, NoNumbers) or not _is_usual(file)):
                return error
            raise
        if (expected := samples[name]) and values.shape[1] != expected:
            raise rows.error(0, other_rate(values.shape[1], expected))
        return values, rows

    found = {}
    with ThreadPoolExecutor(min(bb.toolkit.job_count(-1), _MOST_READERS)) as threads:
        for name, result in zip(chosen, threads.map(read, chosen)):
            if isinstance(result, bb.InputError):
                warnings.warn(f"{chosen[name].name} is no sensor: {result}", stacklevel=2)
            else:
                found[name] = result
    rows = [rows for _, rows in found.values()]
    orders = matched([profile, *rows])[1:] if profile else matched(rows)
    return {
        name: values if order is None else values[order]
        for (name, (values, _)), order in zip(found.items(), orders)
    }, rows
