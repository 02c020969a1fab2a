"""Building CEC objectives and suites."""

import functools
from pathlib import Path

import numpy as np

import baitball as bb
from baitball_objectives.cec import kernel
from baitball_objectives.cec.packing import Constants, pack
from baitball_objectives.cec.tables import SUITES

DATA = Path(__file__).parent / "data"
_CHECKPOINTS_UNTIL_2017 = (0.01, 0.02, 0.03, 0.05, *(tenth / 10 for tenth in range(1, 11)))


def suite(name: str, dim: int = 10) -> list[bb.Objective]:
    table = SUITES[name]
    return [objective(name, n, dim) for n in table.defined(dim) if n not in table.withdrawn]


def objective(name: str, number: int, dim: int = 10) -> bb.Objective:
    table = SUITES[name]
    if dim not in list(table.budgets):
        official = ", ".join(map(str, table.budgets))
        raise bb.InputError(f"{name} has no dimension {dim!r}; choose from {official}")
    dim = int(dim)
    if number not in table.defined(dim):
        raise bb.InputError(f"{name}/f{number} is undefined at dimension {dim}")
    checkpoints = [dim ** (k / 5 - 3) for k in range(16)]
    return bb.Objective(
        _kernel(name, number, dim),
        [(-100, 100)] * dim,
        name=f"{name}/f{number}",
        optimum=float(table.functions[number].bias),
        budget=table.budgets[dim],
        runs=table.runs,
        checkpoints=_CHECKPOINTS_UNTIL_2017 if table.year <= 2017 else checkpoints,
    )


@functools.cache
def _kernel(name: str, number: int, dim: int) -> bb.Kernel:
    table = SUITES[name]
    with np.load(DATA / f"cec{table.year}_d{dim}.npz") as arrays:
        parts = [arrays[f"f{number}_{part}"] for part in Constants._fields]
    return bb.Kernel(
        kernel.evaluate, pack(table.functions[number], [Constants(*row) for row in zip(*parts)])
    )
