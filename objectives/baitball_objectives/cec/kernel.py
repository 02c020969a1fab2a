"""The one compiled kernel behind the CEC functions. `warped` builds on its parts.

Each term of a function is a sum of basic functions on blocks of z = L (x - o). The matrix L holds
all that is linear: rotation, shuffle, scales and conditioning. Most of it is zero, so it is stored
in panels of four rows, each with just the columns that those rows use. A single point puts the
rows of L in the lanes instead, and reads a dense copy. Both sum a row from left to right.
"""

import math
from enum import IntEnum

import numpy as np

import baitball as bb
from baitball import Floats
from baitball.simd import (
    REGISTERS,
    WIDTH,
    Lanes,
    borrowed,
    coordinate,
    exp,
    load_tile,
    multiply_add,
    on_stack,
    per_point,
    set_coordinate,
    span_at,
    spans,
    sqrt,
    view_from,
    where,
)
from baitball_objectives import basics

MOST_VARIABLES = 100
MOST_BLOCKS = 6
PANEL_ROWS = 4
_ROWS_AT_ONCE = PANEL_ROWS if REGISTERS > PANEL_ROWS else 2  # Their sums must stay in registers.
_MOST_ROWS = 2 * MOST_VARIABLES  # Lunacek reads each variable twice.
_MOST_PANELS = _MOST_ROWS // PANEL_ROWS
_MOST_SCRATCH_ROWS = 2 * MOST_VARIABLES + _MOST_ROWS + PANEL_ROWS
MOST_PADDED_ROWS = _MOST_ROWS + WIDTH

# The kernel's data is a TERM for each linear map, then the dense strips, then the COLUMNs.
# A strip holds WIDTH rows of L, column by column.
TERM = np.dtype(
    [
        ("dim", "i8"),
        ("term_count", "i8"),
        ("bias", "f8"),
        ("shift", "f8", MOST_VARIABLES),
        ("falloff", "f8"),
        ("factor", "f8"),
        ("offset", "f8"),
        ("strips_start", "i8"),  # In floats.
        ("strip_count", "i8"),
        ("columns_start", "i8"),  # In bytes.
        ("panel_count", "i8"),
        ("panel_edges", "u4", _MOST_PANELS + 2),
        ("panel_rows", "u2", (_MOST_PANELS, PANEL_ROWS)),
        ("block_count", "i8"),
        ("block_edges", "i8", MOST_BLOCKS + 1),
        ("block_kinds", "i8", MOST_BLOCKS),
        # Only `warped` reads the rest.
        ("warp", "i8"),
        ("second_map", "i8"),  # The TERM that follows the warp, or 0.
        ("scale", "f8"),
        ("term_noise", "f8"),
        ("noise", "f8"),
        ("noisy", "?"),
        ("stepped", "?"),
        ("nearest_prevails", "?"),
    ],
    align=True,
)
COLUMN = np.dtype([("index", "i8"), ("entries", "f8", PANEL_ROWS)], align=True)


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
    DIFFPOW = 18  # These two are in `warped` only.
    LARGEST = 19


@bb.compiled(cache=True)
def evaluate(points: Floats, values: Floats, data: Floats) -> None:
    points, values, data = borrowed(points), borrowed(values), borrowed(data)
    terms, dim = terms_for(data, points), points.shape[1]
    columns = view_from(data, terms[0]["columns_start"], COLUMN)
    scratch = on_stack((_MOST_SCRATCH_ROWS, WIDTH))
    x, z = scratch[: 2 * dim], scratch[2 * dim :]
    for batch in spans(len(points)):
        load_tile(x, points, batch)
        values[batch] = _value(x, z, terms, columns)


@bb.compiled(cache=True)
def evaluate_few(points: Floats, values: Floats, data: Floats) -> None:
    points, values, strips = borrowed(points), borrowed(values), view_from(data, 0, np.float64)
    terms, z = terms_for(borrowed(data), points), on_stack(MOST_PADDED_ROWS)
    for i in range(len(points)):
        set_coordinate(values, i, _value(points[i], z, terms, strips))


@bb.inlined
def terms_for(data: Floats, points: Floats) -> Floats:
    terms = view_from(data, 0, TERM)
    if points.shape[1] != terms[0]["dim"]:
        raise ValueError("the points do not have this function's dimension")
    return terms


@bb.inlined
def _value(x: Floats, z: Floats, terms: Floats, matrices: Floats) -> Lanes:
    term_count = terms[0]["term_count"]
    weighted = weights = unweighted = distance_squared = per_point(z, 0.0)
    for k in range(term_count):
        term = terms[k]
        if z.ndim == 1:
            distance_squared = transform_point(z, x, term, matrices)
        else:
            distance_squared = transform_tile(z, x, term, matrices)
        value, edges = per_point(z, 0.0), term["block_edges"]
        for block in range(term["block_count"]):
            value += basic(term["block_kinds"][block], z[edges[block] : edges[block + 1]])
        value = multiply_add(term["factor"], value, term["offset"])
        unweighted += value
        if term_count > 1:
            weight = weight_of(distance_squared, term)
            weighted = multiply_add(weight, value, weighted)
            weights += weight
    if term_count > 1:
        unweighted = where(weights > 0.0, weighted / weights, unweighted / term_count)
    # An infinite or NaN coordinate would spread further through the dense matrix than the sparse.
    return where(distance_squared < math.inf, unweighted + terms[0]["bias"], distance_squared)


@bb.inlined
def weight_of(distance_squared: Lanes, term: np.void) -> Lanes:
    weight = exp(-distance_squared * term["falloff"]) / sqrt(distance_squared)
    return where(distance_squared == 0.0, 1e99, weight)


@bb.inlined
def transform_point(z: Floats, x: Floats, term: np.void, strips: Floats) -> Lanes:
    """Set z = L (x - o), and return the squared length of x - o."""
    size, distance_squared = len(x) * WIDTH, 0.0
    # Two strips at a time, since each sum waits for its last step.
    for strip in range(0, term["strip_count"], 2):
        start, paired = term["strips_start"] + strip * size, strip + 1 < term["strip_count"]
        a = b = distance_squared = 0.0
        for j in range(len(x)):
            v = coordinate(x, j) - term["shift"][j]
            distance_squared = multiply_add(v, v, distance_squared)
            a = multiply_add(strips[span_at(start + j * WIDTH)], v, a)
            if paired:
                b = multiply_add(strips[span_at(start + size + j * WIDTH)], v, b)
        z[span_at(strip * WIDTH)] = a
        if paired:
            z[span_at((strip + 1) * WIDTH)] = b
    return distance_squared


@bb.inlined
def transform_tile(z: Floats, x: Floats, term: np.void, columns: Floats) -> Lanes:
    """The same for a tile, in the first half of x. The second half takes x - o."""
    shifted, distance_squared = x[len(x) // 2 :], 0.0
    for j in range(len(shifted)):
        v = coordinate(x, j) - term["shift"][j]
        set_coordinate(shifted, j, v)
        distance_squared = multiply_add(v, v, distance_squared)
    edges, rows = term["panel_edges"], term["panel_rows"]
    for panel in range(term["panel_count"]):
        for first in range(0, PANEL_ROWS, _ROWS_AT_ONCE):
            a = b = c = d = 0.0
            for position in range(edges[panel], edges[panel + 1]):
                column = columns[position]
                u, entries = coordinate(shifted, column["index"]), column["entries"]
                a = multiply_add(entries[first], u, a)
                b = multiply_add(entries[first + 1], u, b)
                if _ROWS_AT_ONCE == 4:
                    c = multiply_add(entries[2], u, c)
                    d = multiply_add(entries[3], u, d)
            set_coordinate(z, rows[panel, first], a)
            set_coordinate(z, rows[panel, first + 1], b)
            if _ROWS_AT_ONCE == 4:
                set_coordinate(z, rows[panel, 2], c)
                set_coordinate(z, rows[panel, 3], d)
    return distance_squared


@bb.inlined
def basic(kind: int, z: Floats) -> Lanes:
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
