"""The authors' programs decide about the twins, and the twins about the compiled optimizers."""

import csv

import numpy as np
import pytest
from scipy import stats

import baitball as bb
import twins
from support import Recorded, assert_same_result, bowl, shared

# Evaluations and best value, from the authors' MATLAB programs on the stream of seed 1.
KNOWN_ANSWERS = {
    "tso": {8: 6660.671124660894, 80: 1123.7254269347063, 320: 161.8924921553441},
    "poa": {152: 3164.5269121884235, 632: 635.9472109314763},
    "soa": {80: 6660.671124660894, 320: 284.89213466997796},
    "gwo": {80: 1411.922904266667, 320: 1.3192571128014796},
    "woa": {80: 2565.378138775268, 320: 1016.0504052155568},
}
# Medians of 30 runs of independent programs on the shifted functions below.
SHIFTED_MEDIANS = {
    "tso": (5.7, 792, 125, 16.8),
    "itso": (4.91, 1.1e3, 128, 17.7),
    "poa": (1.87e4, 3.33e7, 194, 18.9),
    "soa": (1.08e4, 8.38e6, 202, 17.6),
    "gwo": (1.32e3, 5.02e5, 97.2, 8.72),
    "woa": (2.48e3, 1.56e6, 230, 19.5),
    "de": (0.602, 1.17e3, 160, 1.16),
    "pso": (0.000215, 83.8, 84.1, 3.25),
    "random": (5.29e4, 1.81e8, 400, 20.3),
}


def sphere(z):
    return (z**2).sum(axis=1)


def rosenbrock(z):
    return (100 * (z[:, 1:] - z[:, :-1] ** 2) ** 2 + (z[:, :-1] - 1) ** 2).sum(axis=1)


def rastrigin(z):
    return (z**2 - 10 * np.cos(2 * np.pi * z) + 10).sum(axis=1)


def ackley(z):
    funnel = -20 * np.exp(-0.2 * np.sqrt((z**2).mean(axis=1)))
    return funnel - np.exp(np.cos(2 * np.pi * z).mean(axis=1)) + 20 + np.e


def known_answer_curve(name, seed):
    problem = twins.Problem(lambda x: ((x - [13.5, -41, 7, 62, -28]) ** 2).sum(), [(-100, 100)] * 5)
    getattr(twins, name)(problem, twins.AuthorsStream(seed), 8, 40)
    return np.minimum.accumulate(problem.values)


@pytest.mark.parametrize("name", KNOWN_ANSWERS)
def test_twin_gives_the_known_answers(name):
    curve = known_answer_curve(name, seed=1)
    for evaluations, best in KNOWN_ANSWERS[name].items():
        assert curve[evaluations - 1] == pytest.approx(best, rel=1e-9)


@pytest.mark.parametrize("name", KNOWN_ANSWERS)
def test_twin_gives_the_further_known_answers(name):
    with shared("optimizers/measured/known_answers.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["algorithm"] == name.upper()]
    assert len(rows) == 12
    for row in rows:
        best = known_answer_curve(name, int(row["rng_seed"]))[int(row["evaluations"]) - 1]
        assert best == pytest.approx(float(row["best_value"]), rel=1e-9)


def test_chebyshev_orbit_gives_the_known_answer():
    c = 0.7
    orbit = [c := twins.chebyshev(c) for _ in range(3)]
    assert orbit == pytest.approx([0.9992, -0.9872255836192765, -0.8020702722275623])


@pytest.mark.parametrize("dim", [1, 5, 37])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("tso", {}),
        ("tso", {"restart": "vector"}),
        ("tso", {"memory": False}),
        ("itso", {"chebyshev_start": False}),
        ("itso", {"chebyshev_start": False, "sine_weights": False}),
        ("itso", {"chebyshev_start": False, "p1_factor": False}),
        ("poa", {}),
        ("poa", {"prey": "uniform", "r": "vector"}),
        ("soa", {}),
        ("soa", {"variant": "equations"}),
        ("gwo", {}),
        ("woa", {}),
        ("de", {}),
        ("pso", {}),
        ("pso", {"neighbourhood": "ring"}),
        ("random", {}),
    ],
)
def test_compiled_optimizer_evaluates_what_its_twin_does(name, options, dim):
    bounds = [(-10 - j, 20 + j) for j in range(dim)]
    twin, recorded = twins.Problem(bowl, bounds), Recorded()
    getattr(twins, name)(twin, twins.EngineStream(dim), 8, 25, **options)
    options = {"population": 8, **options}
    bb.minimize(
        recorded, bounds, optimizer=name, budget=len(twin.values), seed=dim, options=options
    )
    # Sorted, since POA's two phases are batches here and interleaved there.
    np.testing.assert_allclose(np.sort(bowl(recorded.points)), np.sort(twin.values), 1e-6, 1e-9)


def test_itso_starts_on_the_chebyshev_orbit():
    # Rounding errors grow fourfold a step, so compare step by step.
    recorded = Recorded()
    bb.minimize(recorded, [(-1, 1)] * 7, optimizer="itso", budget=300, seed=3)
    orbit = np.r_[twins.EngineStream(3).u(), recorded.points[:30].ravel()]
    np.testing.assert_allclose(orbit[1:], twins.chebyshev(orbit[:-1]), atol=1e-13)


def test_itso_without_its_changes_is_tso():
    off = {"chebyshev_start": False, "sine_weights": False, "p1_factor": False}
    problem = bb.objective("cec2017/f5")
    assert_same_result(
        bb.minimize(problem, optimizer="itso", options=off, budget=3000, seed=1),
        bb.minimize(problem, optimizer="tso", budget=3000, seed=1),
    )


@pytest.mark.parametrize("name", SHIFTED_MEDIANS)
def test_medians_on_shifted_functions_agree_with_independent_programs(name):
    cases = ((sphere, 100), (rosenbrock, 30), (rastrigin, 5.12), (ackley, 32))
    for (function, radius), median in zip(cases, SHIFTED_MEDIANS[name]):
        shifts = np.random.default_rng(1).uniform(-0.8 * radius, 0.8 * radius, (30, 30))
        values = [
            bb.minimize(
                lambda x, function=function, shift=shift: function(x - shift),
                [(-radius, radius)] * 30,
                optimizer=name,
                options={"population": 30},
                vectorized=True,
                budget=15_000,
                seed=seed,
            ).fun
            for seed, shift in enumerate(shifts)
        ]
        # How many of 30 runs fall below the median of 30 others from the same distribution.
        low, high = stats.betabinom(30, 15.5, 15.5).interval(0.999)
        assert low <= sum(value < median for value in values) <= high, function.__name__
