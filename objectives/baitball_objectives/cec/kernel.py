"""The one compiled kernel behind every CEC function.

Each term of a function is a sum of basic functions on blocks of z = L (x - o). The matrix L holds
all that is linear: rotation, shuffle, scales and conditioning. Most of it is zero, so it is stored
in panels of four rows, each with just the columns that those rows use.
"""

from enum import IntEnum

import numpy as np

import baitball as bb
from baitball import Floats
from baitball.simd import ALL, Lanes, exp, load_tile, new_tile, spans, sqrt, where
from baitball_objectives import basics

MOST_VARIABLES = 100
MOST_TERMS = 6
MOST_BLOCKS = 6
PANEL_ROWS = 4
_MOST_PANELS = 2 * MOST_VARIABLES // PANEL_ROWS  # Lunacek reads each variable twice.

# The kernel's data is MOST_TERMS of TERM, then any number of COLUMN.
TERM = np.dtype(
    [
        ("dim", "i8"),
        ("term_count", "i8"),
        ("bias", "f8"),
        ("shift", "f8", MOST_VARIABLES),
        ("falloff", "f8"),
        ("factor", "f8"),
        ("offset", "f8"),
        ("panel_count", "i8"),
        ("panel_edges", "u4", _MOST_PANELS + 2),
        ("panel_rows", "u2", (_MOST_PANELS, PANEL_ROWS)),
        ("block_count", "i8"),
        ("block_edges", "i8", MOST_BLOCKS + 1),
        ("block_kinds", "i8", MOST_BLOCKS),
    ],
    align=True,
)
COLUMN = np.dtype([("index", "i8"), ("entries", "f8", PANEL_ROWS)], align=True)
_TERMS_SIZE = MOST_TERMS * TERM.itemsize


class Kind(IntEnum):
    SPHERE = 0
    POWERS = 1
    ZAKHAROV = 2
    ROSENBROCK = 3
    RASTRIGIN = 4
    ACKLEY = 5
    WEIERSTRASS = 6
    GRIEWANK = 7
    SCHWEFEL = 8
    KATSUURA = 9
    HAPPYCAT = 10
    HGBAT = 11
    GRIEROSEN = 12
    SCHAFFER6 = 13
    SCHAFFER7 = 14
    LEVY17 = 15
    LEVY22 = 16
    LUNACEK = 17


@bb.compiled(cache=True)
def evaluate(points: Floats, values: Floats, data: Floats) -> None:
    terms, columns = data[:_TERMS_SIZE].view(TERM), data[_TERMS_SIZE:].view(COLUMN)
    dim, term_count = terms[0]["dim"], terms[0]["term_count"]
    if points.shape[1] != dim:
        raise ValueError("the points do not have this function's dimension")
    scratch = new_tile(4 * dim + PANEL_ROWS)
    x, shifted, z = scratch[:dim], scratch[dim : 2 * dim], scratch[2 * dim :]
    for batch in spans(len(points)):
        load_tile(x, points, batch)
        weighted, weights, unweighted = 0.0, 0.0, 0.0
        for k in range(term_count):
            term = terms[k]
            distance_squared = 0.0
            for j in range(dim):
                difference = x[j, ALL] - term["shift"][j]
                shifted[j, ALL] = difference
                distance_squared += difference * difference
            _transform(z, shifted, term, columns)
            value, edges = 0.0, term["block_edges"]
            for block in range(term["block_count"]):
                value += _basic(term["block_kinds"][block], z[edges[block] : edges[block + 1]])
            value = term["factor"] * value + term["offset"]
            unweighted += value
            if term_count > 1:
                weight = exp(-distance_squared * term["falloff"]) / sqrt(distance_squared)
                weight = where(distance_squared == 0.0, 1e99, weight)
                weighted += weight * value
                weights += weight
        if term_count > 1:
            unweighted = where(weights > 0.0, weighted / weights, unweighted / term_count)
        values[batch] = unweighted + terms[0]["bias"]


@bb.inlined
def _transform(z: Floats, shifted: Floats, term: np.void, columns: Floats) -> None:
    edges, rows = term["panel_edges"], term["panel_rows"]
    for panel in range(term["panel_count"]):
        a = b = c = d = 0.0
        for position in range(edges[panel], edges[panel + 1]):
            column = columns[position]
            v, entries = shifted[column["index"], ALL], column["entries"]
            a += entries[0] * v
            b += entries[1] * v
            c += entries[2] * v
            d += entries[3] * v
        z[rows[panel, 0], ALL] = a
        z[rows[panel, 1], ALL] = b
        z[rows[panel, 2], ALL] = c
        z[rows[panel, 3], ALL] = d


@bb.inlined
def _basic(kind: int, z: Floats) -> Lanes:
    match kind:
        case Kind.SPHERE:
            return basics.sphere(z)
        case Kind.POWERS:
            return basics.powers(z)
        case Kind.ZAKHAROV:
            return basics.zakharov(z)
        case Kind.ROSENBROCK:
            return basics.rosenbrock(z)
        case Kind.RASTRIGIN:
            return basics.rastrigin(z)
        case Kind.ACKLEY:
            return basics.ackley(z)
        case Kind.WEIERSTRASS:
            return basics.weierstrass(z)
        case Kind.GRIEWANK:
            return basics.griewank(z)
        case Kind.SCHWEFEL:
            return basics.schwefel(z)
        case Kind.KATSUURA:
            return basics.katsuura(z)
        case Kind.HAPPYCAT:
            return basics.happycat(z)
        case Kind.HGBAT:
            return basics.hgbat(z)
        case Kind.GRIEROSEN:
            return basics.grierosen(z)
        case Kind.SCHAFFER6:
            return basics.schaffer6(z)
        case Kind.SCHAFFER7:
            return basics.schaffer7(z)
        case Kind.LEVY17 | Kind.LEVY22:
            return basics.levy(z, 1.0 if kind == Kind.LEVY17 else 0.0)
        case _:
            return basics.lunacek(z)
