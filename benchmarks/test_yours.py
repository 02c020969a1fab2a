"""Any objective: pytest benchmarks/test_yours.py --objective mine/ridge (or FILE.py:NAME)"""

import numpy as np
import pytest

import baitball as bb
import peers


@pytest.fixture
def problem(request):
    return bb.objective(request.config.getoption("--objective"))


@pytest.mark.parametrize("count", [1, 30, 1000])
def test_evaluation(race, problem, count):
    points = np.random.default_rng(1).uniform(*problem.bounds.T, (count, problem.dim))
    race(
        f"{problem.name}, batch of {count}",
        "baitball",
        lambda: problem(points),
        units=count,
        rounds=10,
    )


@pytest.mark.parametrize("name", ["random", "auto"])
def test_run(race, problem, name):
    race(
        f"`{name}`, {problem.name}",
        "baitball",
        peers.baitball(name, problem, problem.budget or 10_000),
    )
