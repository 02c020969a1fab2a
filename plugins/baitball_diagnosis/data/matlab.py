"""MATLAB's files before v7.3. SciPy reads a variable whole, so large ones go to temporary files."""

import contextlib
import functools
import io
import struct
import tempfile
import zlib
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
from scipy.io import loadmat, matlab

from baitball_diagnosis.data.mapped import Mapped

LARGE = 2**24  # Bytes of a variable in the file.
_HEADER, _CHUNK, _COMPRESSED = 128, 2**18, 15
_NUMBERS, _COMPLEX = range(6, 16), 0x800
_TYPES = {
    1: "i1",
    2: "u1",
    3: "i2",
    4: "u2",
    5: "i4",
    6: "u4",
    7: "f4",
    9: "f8",
    12: "i8",
    13: "u8",
}


def variables(stream: IO[bytes], stack: contextlib.ExitStack) -> dict[str, Any]:
    """As `loadmat` gives them, with large matrices `Mapped` until the stack closes."""
    if matlab.matfile_version(stream)[0] != 1:
        return dict(loadmat(stream, simplify_cells=True))
    header = stream.read(_HEADER)
    if header[-2:] != b"IM":  # Of a big-endian machine.
        return dict(loadmat(stream, simplify_cells=True))
    found: dict[str, Any] = {}
    while tag := stream.read(8):
        kind, size = struct.unpack("<2I", tag)
        file: IO[bytes] = io.BytesIO()
        if size > LARGE:
            file = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        file.write(header + tag * (kind != _COMPRESSED))
        file.writelines(_contents(stream, size, kind == _COMPRESSED))
        file.flush()
        found |= (size > LARGE and _matrix(file)) or loadmat(file, simplify_cells=True)
    return found


def _contents(stream: IO[bytes], size: int, compressed: bool) -> Iterator[bytes]:
    inflater = zlib.decompressobj()
    for start in range(0, size, _CHUNK):
        if len(chunk := stream.read(wanted := min(_CHUNK, size - start))) < wanted:
            raise EOFError("it is cut short")
        yield inflater.decompress(chunk) if compressed else chunk


def _matrix(file: IO[bytes]) -> dict[str, Mapped]:
    """The file's one variable, if that is a matrix of real numbers."""
    [(name, shape, _)] = matlab.whosmat(file)
    file.seek(_HEADER + 16)
    [flags] = struct.unpack("<I", file.read(4))
    if flags & 0xFF not in _NUMBERS or flags & _COMPLEX:
        return {}
    file.seek(_HEADER + 8)
    for _ in ("flags", "shape", "name"):
        kind, size = struct.unpack("<2I", file.read(8))
        file.seek(0 if kind >> 16 else size + -size % 8, io.SEEK_CUR)  # A short one is in its tag.
    kind, _ = struct.unpack("<2I", file.read(8))
    layout = ("<" + _TYPES[kind], "r", file.tell(), tuple(n for n in shape if n != 1), "F")
    return {name: Mapped(functools.partial(np.memmap, file, *layout))}
