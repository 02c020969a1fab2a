"""Checkpoints: a journal of evaluations, which a seeded run replays to resume.

Format 1 is a line of JSON, then a line with a 0 or 1 for each entry of its "identity" (1: the
objective itself changes this value, so it is not compared), then a slot per evaluation. A slot
holds the value, the violation and the point as little-endian doubles, and their CRC-32. Slots may
be filled in any order; a torn one counts as empty.
"""

import json
import os
import struct
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from baitball.engine.fingerprint import changed, fingerprint
from baitball.errors import InputError
from baitball.typing import Floats

_FORMAT = "baitball checkpoint"
_VERSION = 1
_OUTCOME = struct.Struct("<dd")
_CHECKSUM_SIZE = 4
_LONGEST_HEADER = 2**26


class Journal:
    """Opens or starts a checkpoint. One of another problem is refused, and left as it is."""

    def __init__(
        self, path: str | os.PathLike[str], problem: Mapping[str, Any], seed: int, seed_given: bool
    ) -> None:
        self._path, self._problem = Path(path), problem
        self._identity = fingerprint(problem)
        self._written = 0
        try:
            if not self._path.exists() or not self._path.stat().st_size:
                self._create(seed)
            self._file = open(self._path, "r+b")  # noqa: SIM115 - closed by close()
        except OSError as error:
            raise InputError(f"cannot use the checkpoint {path}: {error.strerror}") from None
        try:
            self.seed = self._read_header(seed if seed_given else None)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        with self._file:
            if self._written:
                self._note_changing_values()

    def read(self, number: int, point: Floats) -> tuple[float, float] | None:
        """The value and violation of evaluation `number`, if it has been paid for."""
        size = self._seek(number, point)
        slot = self._file.read(size)
        content = slot[:-_CHECKSUM_SIZE]
        if len(slot) < size or slot != _sealed(content):
            return None
        if content[_OUTCOME.size :] != point.astype("<f8").tobytes():
            raise self._refusal(f"took another course at evaluation {number + 1}")
        value, violation = _OUTCOME.unpack_from(content)
        return value, violation

    def write(self, number: int, point: Floats, value: float, violation: float) -> None:
        self._seek(number, point)
        self._file.write(_sealed(_OUTCOME.pack(value, violation) + point.astype("<f8").tobytes()))
        self._file.flush()
        self._written += 1
        if self._written == 1:
            self._note_changing_values()

    def _seek(self, number: int, point: Floats) -> int:
        size = _OUTCOME.size + point.nbytes + _CHECKSUM_SIZE
        self._file.seek(self._slots_start + number * size)
        return size

    def _note_changing_values(self) -> None:
        """Call counters, caches and logs are state, not part of the problem."""
        now = fingerprint(self._problem)
        self._flags |= {
            name: "1" for name in self._flags if now.get(name) != self._identity.get(name)
        }
        self._file.seek(self._flags_start)
        self._file.write("".join(self._flags.values()).encode())
        self._file.flush()

    def _create(self, seed: int) -> None:
        header = {"format": _FORMAT, "version": _VERSION, "seed": seed, "identity": self._identity}
        self._path.parent.mkdir(parents=True, exist_ok=True)
        draft = self._path.with_name(f"{self._path.name}.{os.getpid()}.tmp")
        draft.write_bytes(f"{json.dumps(header)}\n{'0' * len(self._identity)}\n".encode())
        draft.replace(self._path)

    def _read_header(self, seed: int | None) -> int:
        try:
            header = json.loads(self._file.readline(_LONGEST_HEADER))
            if header["format"] != _FORMAT:
                raise ValueError
            version = header["version"]
            if version == _VERSION:
                self._flags_start = self._file.tell()
                flags = self._file.readline(_LONGEST_HEADER).decode().rstrip("\n")
                self._flags = dict(zip(header["identity"], flags, strict=True))
                stored_seed = int(header["seed"])
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{self._path} is not a baitball checkpoint, or is damaged") from None
        if version != _VERSION:
            raise InputError(f"the checkpoint {self._path} has format {version}: upgrade baitball")
        self._slots_start = self._file.tell()
        fixed = {
            name: part for name, part in header["identity"].items() if self._flags[name] == "0"
        }
        differences = changed(fixed, self._identity) + ["seed"] * (seed not in (None, stored_seed))
        if differences:
            raise self._refusal(f"differs in {', '.join(differences[:5])}")
        return stored_seed

    def _refusal(self, difference: str) -> InputError:
        return InputError(
            f"the checkpoint {self._path} is from another search, which {difference}."
            " Restore that, or choose another file."
        )


def _sealed(content: bytes) -> bytes:
    return content + zlib.crc32(content).to_bytes(_CHECKSUM_SIZE, "little")
