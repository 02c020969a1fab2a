"""The adaptive optimizers, against published results and other implementations.

minionpy's runs take minutes, so their errors are stored. To compute them again:
``PYTHONPATH=tests python tests/optimizers/test_champions.py``
"""

import json
from pathlib import Path

import cma
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import baitball as bb
from baitball_optimizers.ranking import ranking
from support import shared


@given(st.integers(0, 1500), st.integers(1, 2000), st.integers(0, 2**32))
def test_ranking_is_a_stable_argsort(count, levels, seed):
    scores = np.random.default_rng(seed).integers(levels, size=count).astype(float)
    scores[scores == 0] = np.inf
    np.testing.assert_array_equal(ranking(scores), np.argsort(scores, kind="stable"))


# Neither the sequential algorithm nor minionpy's port of it gives the authors' errors here.
NOT_REPRODUCED = [("lsrtde", 10, 18), ("lsrtde", 10, 19), ("lsrtde", 30, 11), ("lsrtde", 30, 19)]
LSHADE_FUNCTIONS = (5, 7, 10, 12, 17, 21)
MINIONPY_ERRORS = Path(__file__).with_name("minionpy_errors.json")


def minionpy_errors(optimizer, dim, number):
    return json.loads(MINIONPY_ERRORS.read_text())[f"{optimizer} D={dim} f{number}"]


def store_minionpy_errors():
    import minionpy

    cases = [("LSRTDE", dim, number, 15) for _, dim, number in NOT_REPRODUCED]
    cases += [("LSHADE", 10, number, 10) for number in LSHADE_FUNCTIONS]
    stored = {"version": minionpy.__version__}
    for name, dim, number, runs in cases:
        problem, optimizer = minionpy.CEC2017Functions(number, dim), getattr(minionpy, name)
        stored[f"{name} D={dim} f{number}"] = [
            optimizer(problem, problem.bounds, maxevals=10_000 * dim, seed=seed).optimize().fun
            - problem.f_opt
            for seed in range(runs)
        ]
    MINIONPY_ERRORS.write_text(json.dumps(stored, indent=1) + "\n")


def errors(optimizer, problem, runs):
    frame = bb.compare([optimizer], [problem], runs=runs, seed=1).to_frame()
    return frame["error"].where(frame["error"] > 1e-8, 0).to_numpy()


@pytest.mark.parametrize("dim", [10, 30])
@pytest.mark.parametrize(("optimizer", "published_as"), [("jso", "jSO"), ("lsrtde", "L-SRTDE")])
def test_mean_errors_agree_with_the_published_ones(optimizer, published_as, dim):
    table = pd.read_csv(shared("cec/published/cec2017.csv"))
    rows = table[
        (table["algorithm"] == published_as) & (table["dim"] == dim) & table["note"].isna()
    ]
    p_values = {}
    for row in rows.itertuples():
        if (optimizer, dim, row.function) in NOT_REPRODUCED:
            continue
        ours = errors(optimizer, bb.objective(f"cec2017/f{row.function}", dim=dim), row.runs)
        # The tables have eight digits.
        if ours.mean() != pytest.approx(row.mean, rel=1e-7):
            p_values[row.function] = stats.ttest_ind_from_stats(
                ours.mean(),
                ours.std(ddof=1),
                len(ours),
                row.mean,
                row.std,
                row.runs,
                equal_var=False,
            ).pvalue
    assert min(p_values.values()) > 0.05 / len(rows), p_values


@pytest.mark.parametrize(("dim", "number"), [case[1:] for case in NOT_REPRODUCED])
def test_where_lsrtde_misses_the_published_errors_it_agrees_with_minionpys(dim, number):
    ours = errors("lsrtde", bb.objective(f"cec2017/f{number}", dim=dim), 25)
    theirs = np.round(minionpy_errors("LSRTDE", dim, number), 8)
    assert stats.mannwhitneyu(ours, theirs).pvalue > 0.05 / len(NOT_REPRODUCED)


def test_lshade_is_no_worse_than_minionpys():
    for number in LSHADE_FUNCTIONS:
        theirs = minionpy_errors("LSHADE", 10, number)
        ours = errors("lshade", bb.objective(f"cec2017/f{number}"), 30)
        p = stats.mannwhitneyu(ours, theirs, alternative="greater").pvalue
        assert p > 0.05 / len(LSHADE_FUNCTIONS)


@pytest.mark.parametrize(("function", "start"), [("sphere", 1), ("elli", 1), ("rosen", 0)])
def test_cmaes_needs_as_many_evaluations_as_pycma(function, start):
    function, x0 = getattr(cma.ff, function), np.full(10, float(start))
    ours = [
        bb.minimize(
            function,
            [(-100, 100)] * 10,
            optimizer="cmaes",
            options={"step": 0.5 / 200},
            x0=x0,
            target=1e-8,
            seed=seed,
        ).nfev
        for seed in range(21)
    ]
    theirs = []
    for seed in range(1, 12):
        options = {"ftarget": 1e-8, "seed": seed, "verbose": -9}
        result = cma.CMAEvolutionStrategy(x0, 0.5, options).optimize(function).result
        theirs.append(result.evals_best if result.fbest <= 1e-8 else np.inf)
    assert np.median(ours) == pytest.approx(np.median(theirs), rel=0.15)


@pytest.mark.parametrize("restarts", ["ipop", "bipop"])
def test_restarts_solve_rastrigin(restarts):
    problem, options = bb.objective("classical/f9", dim=10, shift=1), {"restarts": restarts}
    for seed in range(5):
        result = bb.minimize(problem, optimizer="cmaes", options=options, budget=10**6, seed=seed)
        assert result.fun < 1e-8


@pytest.mark.parametrize(("optimizer", "tolerance"), [("cmaes", 1e-6), ("auto", 1e-4)])
@pytest.mark.parametrize("seed", range(1, 21))
@pytest.mark.parametrize("optimum", [[9] * 10, [9] * 5 + [1] * 5], ids=["corner", "face"])
def test_an_optimum_on_the_boundary_is_found(optimizer, tolerance, optimum, seed):
    def function(x):
        return ((x - optimum) ** 2).sum(axis=1)

    result = bb.minimize(
        function, [(-5, 5)] * 10, optimizer=optimizer, vectorized=True, budget=9000, seed=seed
    )
    np.testing.assert_allclose(result.x, np.minimum(optimum, 5), atol=tolerance)


@pytest.mark.parametrize("problem", bb.suite("engineering")[:4], ids=lambda problem: problem.name)
def test_auto_reaches_the_best_known_designs(problem):
    for seed in range(10):
        result = bb.minimize(problem, budget=50_000, seed=seed)
        assert all(g(result.x[None]) <= 0 for g in problem.constraints)
        assert result.fun == pytest.approx(problem.optimum, rel=1e-4)


@pytest.mark.parametrize("optimizer", ["auto", "de", "pso", "lshade", "jso", "lsrtde", "cmaes"])
def test_moving_the_box_with_the_optimum_changes_nothing(optimizer):
    def best(offset):
        def function(x):
            return ((x - offset - 1) ** 2).sum()

        bounds = [(offset - 5, offset + 5)] * 6
        return bb.minimize(function, bounds, optimizer=optimizer, budget=300, seed=1).fun

    assert best(64) == pytest.approx(best(0), rel=1e-6)


if __name__ == "__main__":
    store_minionpy_errors()
