"""The Styblinski-Tang function, in the three forms that an objective can take."""

from typing import Any

import numpy as np

import baitball as bb

LOWEST_PER_VARIABLE = -39.16616570377142


def scalar(x: bb.Floats) -> float:
    return float(np.sum(x**4 - 16 * x**2 + 5 * x) / 2)


def batch(points: bb.Floats) -> bb.Floats:
    return np.sum(points**4 - 16 * points**2 + 5 * points, axis=1) / 2


@bb.compiled(cache=True)
def kernel(points: bb.Floats, values: bb.Floats, data: bb.Floats) -> None:
    for i in range(len(points)):
        total = 0.0
        for x in points[i]:
            total += x**4 - data[0] * x**2 + data[1] * x
        values[i] = total / 2


def build(form: str, dim: int = 10) -> bb.Objective:
    forms: dict[str, Any] = {
        "scalar": scalar,
        "batch": batch,
        "compiled": bb.Kernel(kernel, [16.0, 5.0]),
    }
    return bb.Objective(
        forms[form], [(-5, 5)] * dim, vectorized=form == "batch", optimum=LOWEST_PER_VARIABLE * dim
    )
