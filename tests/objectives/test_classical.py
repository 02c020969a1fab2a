import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

import baitball as bb
from support import shared


def penalty(x, limit):
    return np.sum(100 * np.maximum(abs(x) - limit, 0) ** 4)


def penalized_1(x):
    y = 1 + (x + 1) / 4
    inner = np.sum((y[:-1] - 1) ** 2 * (1 + 10 * np.sin(np.pi * y[1:]) ** 2))
    ends = 10 * np.sin(np.pi * y[0]) ** 2 + (y[-1] - 1) ** 2
    return np.pi / len(x) * (inner + ends) + penalty(x, 10)


def penalized_2(x):
    inner = np.sum((x[:-1] - 1) ** 2 * (1 + np.sin(3 * np.pi * x[1:]) ** 2))
    ends = np.sin(3 * np.pi * x[0]) ** 2 + (x[-1] - 1) ** 2 * (1 + np.sin(2 * np.pi * x[-1]) ** 2)
    return 0.1 * (inner + ends) + penalty(x, 5)


def ackley(x):
    funnel = -20 * np.exp(-0.2 * np.sqrt(np.mean(x**2)))
    return funnel - np.exp(np.mean(np.cos(2 * np.pi * x))) + 20 + np.e


TEXTBOOK = {
    1: lambda x: x @ x,
    2: lambda x: abs(x).sum() + abs(x).prod(),
    3: lambda x: np.sum(np.cumsum(x) ** 2),
    4: lambda x: abs(x).max(),
    5: optimize.rosen,
    6: lambda x: np.sum((x + 0.5) ** 2),
    8: lambda x: -x @ np.sin(np.sqrt(abs(x))),
    9: lambda x: np.sum(x**2 - 10 * np.cos(2 * np.pi * x) + 10),
    10: ackley,
    11: lambda x: x @ x / 4000 - np.prod(np.cos(x / np.sqrt(np.arange(1, len(x) + 1)))) + 1,
    12: penalized_1,
    13: penalized_2,
}


@pytest.mark.parametrize("dim", [2, 30, 131])
@pytest.mark.parametrize("number", TEXTBOOK)
def test_values_are_the_textbooks(number, dim):
    problem = bb.objective(f"classical/f{number}", dim=dim)
    points = np.random.default_rng(number).uniform(*problem.bounds.T, (20, dim))
    points = np.vstack([points, problem.bounds.T])
    np.testing.assert_allclose(problem(points), [TEXTBOOK[number](x) for x in points], rtol=1e-11)


def test_the_quartics_noise_is_uniform():
    points = np.random.default_rng(1).normal(0, 0.1, (5000, 3))
    noise = bb.objective("classical/f7", dim=3)(points) - points**4 @ [1, 2, 3]
    assert stats.kstest(noise, "uniform").pvalue > 0.001


@pytest.mark.parametrize("shift", [None, 4])
def test_the_stated_optima_are_the_lowest_values_found(shift):
    for problem in bb.suite("classical", dim=3, shift=shift):
        best = min(bb.minimize(problem, budget=50_000, seed=seed).fun for seed in range(3))
        tolerance = 0.01 if "f7" in problem.name else 1e-8
        assert -1e-12 < problem.error(best) < tolerance, problem


def test_a_shift_is_seeded_and_moves_each_coordinate_its_own_way():
    first, again, other = (
        bb.minimize(bb.objective("classical/f1", dim=5, shift=shift), seed=1).x
        for shift in (1, 1, 2)
    )
    np.testing.assert_array_equal(first, again)
    assert len({*first.round(2), *other.round(2)}) == 10
    assert abs(first).max() < 80
    same_box = bb.minimize(bb.objective("classical/f6", dim=5, shift=1), seed=1).x
    assert abs(same_box - first).min() > 1


def test_gwo_agrees_with_an_independent_program_on_the_fixed_dimensions():
    table = pd.read_csv(shared("optimizers/measured/classical23.csv"))
    for row in table[(table["algorithm"] == "GWO") & (table["dim"] < 30)].itertuples():
        problem = bb.objective(f"classical/{row.function}")
        assert problem.bounds.tolist() == [[row.lower, row.upper]] * row.dim
        ours = bb.compare("gwo", problem, seed=1).to_frame()["fun"]
        assert ours.min() == pytest.approx(row.min, rel=1e-3)
