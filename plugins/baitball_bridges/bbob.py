"""The 24 noiseless BBOB functions, computed by ioh."""

from collections.abc import Sequence
from typing import Any

import numpy as np

import baitball as bb
from baitball_bridges import BBOB, imported

_MOST_VARIABLES = 640  # A rotation takes cubic time to build.


class _Function:
    """ioh's problems cannot be pickled, so a worker builds its own."""

    def __init__(self, number: int, instance: int, dim: int) -> None:
        self._arguments = number, instance, dim
        self.problem = imported("ioh").problem.BBOB.create(*self._arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments

    def __call__(self, points: bb.Floats) -> bb.Floats:
        return np.array(self.problem(points) if len(points) else [], float)


def objective(number: int, /, dim: int = 10, instance: int = 1) -> bb.Objective:
    dim = bb.toolkit.whole_number("dim", dim, 2, _MOST_VARIABLES)
    instance = bb.toolkit.whole_number("instance", instance, 1, 65_535)
    function = _Function(number, instance, dim)
    return bb.Objective(
        function,
        [(-5, 5)] * dim,
        name=f"bbob/f{number}" + (f"-i{instance}" if instance > 1 else ""),
        vectorized=True,
        optimum=function.problem.optimum.y,
        runs=15,
    )


def suite(dim: int = 10, instances: Sequence[int] | int = (1,)) -> list[bb.Objective]:
    chosen = np.ravel(instances).tolist()
    return [objective(n, dim, instance) for n in range(1, len(BBOB) + 1) for instance in chosen]
