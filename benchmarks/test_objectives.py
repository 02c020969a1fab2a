"""Time per point of the CEC functions."""

import numpy as np
import pygmo
import pytest

import baitball as bb
import peers

SIZES = [("cec2017", 10), ("cec2017", 30), ("cec2022", 20)]
FURTHER_SIZES = [("cec2017", 100), ("cec2014", 30), ("cec2020-nov", 5), ("cec2022", 2)]
PROBLEMS = [
    pytest.param(p, id=f"{p.name}-{dim}", marks=[pytest.mark.full] * ((suite, dim) not in SIZES))
    for suite, dim in SIZES + FURTHER_SIZES
    for p in bb.suite(suite, dim=dim)
]


@pytest.mark.parametrize("side", ["baitball", "minionpy"])
@pytest.mark.parametrize("problem", PROBLEMS)
def test_batch(race, problem, side):
    """Our batches of 30 against minionpy at its best, on a list of 600."""
    suite, peer = problem.name.partition("/")[0], peers.in_minionpy(problem)
    points = np.random.default_rng(1).uniform(*problem.bounds.T, (600, problem.dim))
    batches, as_list = np.split(points, 20), points.tolist()
    call = {"baitball": lambda: list(map(problem, batches)), "minionpy": lambda: peer(as_list)}
    case = f"{suite} D={problem.dim}, batch of 30"
    target = 6 if suite == "cec2017" else None
    race(case, side, call[side], member=problem.name, units=600, target=target, rounds=7)


@pytest.mark.parametrize("side", ["baitball", "minionpy"])
@pytest.mark.parametrize("problem", PROBLEMS)
def test_one_point(race, problem, side):
    suite, peer = problem.name.partition("/")[0], peers.in_minionpy(problem)
    points = np.random.default_rng(1).uniform(*problem.bounds.T, (100, problem.dim))
    function, arguments = (
        (problem, list(points)) if side == "baitball" else (peer, points[:, None].tolist())
    )
    case = f"{suite} D={problem.dim}, one `p(x)`"
    race(
        case,
        side,
        lambda: list(map(function, arguments)),
        member=problem.name,
        units=100,
        target=2,
        rounds=7,
    )


@pytest.mark.parametrize("side", ["baitball", "pygmo"])
@pytest.mark.parametrize("batch", [30, 1])
@pytest.mark.parametrize("number", range(1, 29))
def test_cec2013(race, number, batch, side):
    """pygmo's problem takes one point at a time."""
    problem = bb.objective(f"cec2013/f{number}", dim=30)
    points = np.random.default_rng(1).uniform(-100, 100, (300, 30))
    function, arguments = pygmo.problem(pygmo.cec2013(number, 30)).fitness, list(points)
    if side == "baitball":
        function, arguments = problem, np.split(points, 10) if batch > 1 else arguments
    case, target = ("batch of 30", 8) if batch > 1 else ("one `p(x)`", None)
    race(
        f"cec2013 D=30, {case}",
        side,
        lambda: list(map(function, arguments)),
        member=problem.name,
        units=300,
        target=target,
    )
