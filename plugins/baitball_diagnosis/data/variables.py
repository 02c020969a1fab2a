"""Files of named arrays: MATLAB's and NumPy's."""

import contextlib
import functools
import gzip
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np

import baitball as bb
from baitball_diagnosis.data.folders import File, stem_and_suffix
from baitball_diagnosis.data.mapped import Mapped
from baitball_diagnosis.data.tables import decoding

VARIABLES = {".mat", ".npy", ".npz"}


@contextlib.contextmanager
def binary(file: File) -> Iterator[IO[bytes]]:
    with file.open("rb") as stream:
        unzipped: Any = gzip.open(stream) if file.name.lower().endswith(".gz") else stream  # noqa: SIM115
        yield unzipped


@contextlib.contextmanager
def opened(file: File) -> Iterator[dict[str, Any]]:
    """The arrays of real numbers, with a struct's fields as name.field. Slice one to read it."""
    from scipy import io

    from baitball_diagnosis.data import matlab

    suffix = stem_and_suffix(file.name)[1]
    with binary(file) as stream, contextlib.ExitStack() as stack:
        with decoding(file):
            tree: Any
            if suffix == ".npy":
                plain = isinstance(file, Path) and file.suffix.lower() == suffix
                mapping = functools.partial(np.load, str(file), "r")
                tree = {"signal": Mapped(mapping) if plain else np.load(stream)}
            elif suffix == ".npz":
                tree = np.load(stream)
            elif stream.read(4) == b"\x89HDF" or io.matlab.matfile_version(stream)[0] == 2:
                tree = stack.enter_context(_hdf5(file).File(stream))
            else:
                tree = matlab.variables(stream, stack)
            found = dict(_flat(tree, ""))
        yield found


def _hdf5(file: File) -> Any:
    """h5py has no wheel for the newest Python, and is not installed there."""
    try:
        import h5py
    except ImportError:
        raise bb.InputError(f"{file.name} is in MATLAB's v7.3 format: install h5py") from None
    return h5py


def described(arrays: Mapping[str, Any]) -> str:
    shapes = (f"{name} ({'x'.join(map(str, x.shape)) or 1})" for name, x in arrays.items())
    return ", ".join(shapes) or "no real numbers"


def matrix(file: File, samples: int | None) -> bb.Floats:
    """The file's one array, with a row per cycle."""
    with opened(file) as arrays, decoding(file):
        large = [x for x in arrays.values() if np.prod(x.shape) > 1] or list(arrays.values())
        if len(large) != 1 or len(large[0].shape) > 2:
            raise bb.InputError(f"{file.name} must hold one table, and has {described(arrays)}")
        values = np.asarray(large[0][...], float)
        if values.ndim < 2:
            values = values.reshape((1, -1) if (samples or 1) > 1 else (-1, 1))
        elif hasattr(large[0], "attrs") and "MATLAB_class" in large[0].attrs:
            values = values.T
    if len(bad := np.flatnonzero(~np.isfinite(values).all(axis=1))):
        raise bb.InputError(f"{file.name}, row {bad[0] + 1}: a value is NaN or infinite")
    return np.ascontiguousarray(values)


def _flat(node: Any, name: str) -> Iterator[tuple[str, Any]]:
    if isinstance(node, Mapping):
        for key in node:
            if not key.startswith(("__", "#")):
                yield from _flat(node[key], f"{name}.{key}" if name else key)
    elif isinstance(node, list) or (isinstance(node, np.ndarray) and node.dtype == object):
        for place, item in enumerate(node, 1):
            yield from _flat(item, f"{name}.{place}")
    elif getattr(node, "attrs", {}).get("MATLAB_class") != b"char":
        array = node if hasattr(node, "dtype") else np.asarray(node)
        if array.dtype.names:
            yield from _flat({field: array[field] for field in array.dtype.names}, name)
        elif array.dtype.kind in "fiu":
            yield name, array
