"""Four constrained design problems, in their usual continuous forms.

Each model returns its cost, then its constraints, which are met where they are at most 0.
"""

import math
from typing import NamedTuple

import baitball as bb
from baitball import Floats


class Design(NamedTuple):
    bounds: list[tuple[float, float]]
    constraint_count: int
    best_known: float


_DESIGNS = {
    "pressure-vessel": Design([(0, 99), (0, 99), (10, 200), (10, 200)], 4, 5885.3327736),
    "tension-spring": Design([(0.05, 2), (0.25, 1.3), (2, 15)], 4, 0.012665232788),
    "welded-beam": Design([(0.1, 2), (0.1, 10), (0.1, 10), (0.1, 2)], 7, 1.7248523086),
    "speed-reducer": Design(
        [(2.6, 3.6), (0.7, 0.8), (17, 28), (7.3, 8.3), (7.3, 8.3), (2.9, 3.9), (5, 5.5)],
        11,
        2994.4710661,
    ),
}


def objective(name: str) -> bb.Objective:
    design, model = _DESIGNS[name], list(_DESIGNS).index(name)
    outputs = range(design.constraint_count + 1)
    cost, *constraints = (bb.Kernel(_evaluate, [model, output]) for output in outputs)
    return bb.Objective(
        cost, design.bounds, constraints=constraints, optimum=design.best_known, budget=50_000
    )


@bb.compiled(cache=True)
def _evaluate(points: Floats, values: Floats, data: bb.Integers) -> None:
    model, output = data
    for i in range(len(points)):
        if model == 0:
            values[i] = _pressure_vessel(points[i])[output]
        elif model == 1:
            values[i] = _tension_spring(points[i])[output]
        elif model == 2:
            values[i] = _welded_beam(points[i])[output]
        else:
            values[i] = _speed_reducer(points[i])[output]


@bb.inlined
def _pressure_vessel(x: Floats) -> tuple[float, ...]:
    shell, head, radius, length = x
    return (
        0.6224 * shell * radius * length
        + 1.7781 * head * radius**2
        + 3.1661 * shell**2 * length
        + 19.84 * shell**2 * radius,
        0.0193 * radius - shell,
        0.00954 * radius - head,
        1 - math.pi * radius**2 * (length + 4 / 3 * radius) / 1_296_000,
        length - 240,
    )


@bb.inlined
def _tension_spring(x: Floats) -> tuple[float, ...]:
    wire, coil, turns = x
    shear = (4 * coil**2 - wire * coil) / (12566 * (coil * wire**3 - wire**4))
    return (
        (turns + 2) * coil * wire**2,
        1 - coil**3 * turns / (71785 * wire**4),
        shear + 1 / (5108 * wire**2) - 1,
        1 - 140.45 * wire / (coil**2 * turns),
        (wire + coil) / 1.5 - 1,
    )


@bb.inlined
def _welded_beam(x: Floats) -> tuple[float, ...]:
    weld, joint, height, thickness = x
    load, overhang, young, rigidity = 6000.0, 14.0, 30e6, 12e6
    arm = math.sqrt(joint**2 + (weld + height) ** 2) / 2
    polar_moment = 2 * math.sqrt(2) * weld * joint * (joint**2 / 12 + (weld + height) ** 2 / 4)
    direct = load / (math.sqrt(2) * weld * joint)
    torsional = load * (overhang + joint / 2) * arm / polar_moment
    shear = math.sqrt(direct**2 + direct * torsional * joint / arm + torsional**2)
    bending = 6 * load * overhang / (thickness * height**2)
    deflection = 4 * load * overhang**3 / (young * height**3 * thickness)
    buckling = 4.013 * young * height * thickness**3 / 6 / overhang**2
    buckling *= 1 - height / (2 * overhang) * math.sqrt(young / (4 * rigidity))
    bar_cost = 0.04811 * height * thickness * (overhang + joint)
    return (
        1.10471 * weld**2 * joint + bar_cost,
        shear / 13_600 - 1,
        bending / 30_000 - 1,
        weld - thickness,
        0.10471 * weld**2 + bar_cost - 5,
        0.125 - weld,
        deflection / 0.25 - 1,
        1 - buckling / load,
    )


@bb.inlined
def _speed_reducer(x: Floats) -> tuple[float, ...]:
    face, module, teeth, length_1, length_2, diameter_1, diameter_2 = x
    pitch = module * teeth
    return (
        0.7854 * face * module**2 * (3.3333 * teeth**2 + 14.9334 * teeth - 43.0934)
        - 1.508 * face * (diameter_1**2 + diameter_2**2)
        + 7.4777 * (diameter_1**3 + diameter_2**3)
        + 0.7854 * (length_1 * diameter_1**2 + length_2 * diameter_2**2),
        27 / (face * module * pitch) - 1,
        397.5 / (face * pitch**2) - 1,
        1.93 * length_1**3 / (pitch * diameter_1**4) - 1,
        1.93 * length_2**3 / (pitch * diameter_2**4) - 1,
        math.sqrt((745 * length_1 / pitch) ** 2 + 16.9e6) / (110 * diameter_1**3) - 1,
        math.sqrt((745 * length_2 / pitch) ** 2 + 157.5e6) / (85 * diameter_2**3) - 1,
        pitch / 40 - 1,
        5 * module / face - 1,
        face / (12 * module) - 1,
        (1.5 * diameter_1 + 1.9) / length_1 - 1,
        (1.1 * diameter_2 + 1.9) / length_2 - 1,
    )
