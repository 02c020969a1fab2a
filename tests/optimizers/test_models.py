"""`gp`, `trust` and `auto` on small budgets, against known answers and NumPy's linear algebra."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern
from threadpoolctl import threadpool_limits

import baitball as bb
from baitball_optimizers.models.algebra import product, whitener
from baitball_optimizers.models.archive import Archive
from baitball_optimizers.models.process import Process
from baitball_optimizers.models.trust import TrustRegion
from support import BOX, Recorded, bowl

seeds = st.integers(0, 10_000)
by_surrogate = pytest.mark.parametrize("name", ["auto", "gp"])
by_quadratics = pytest.mark.parametrize("name", ["auto", "trust"])
by_models = pytest.mark.parametrize("name", ["auto", "gp", "trust"])


@given(seeds, st.integers(1, 40), st.integers(1, 40))
def test_the_algebra_is_numpys(seed, rows, columns):
    a = np.random.default_rng(seed).normal(size=(rows, columns))
    covariance = a @ a.T + np.eye(rows)
    np.testing.assert_allclose(product(a, a.T), a @ a.T, atol=1e-12)
    inverse_factor = np.linalg.inv(np.linalg.cholesky(covariance))
    np.testing.assert_allclose(whitener(covariance), inverse_factor, atol=1e-12)


def test_a_repeated_row_is_left_out():
    np.testing.assert_array_equal(whitener(np.full((2, 2), 4.0)), [[0.5, 0], [0, 0]])


def test_the_process_predicts_as_scikit_learns():
    points, others = np.random.default_rng(1).random((2, 20, 4))
    values = np.sin(4 * points).sum(axis=1)
    process = Process(np.zeros(4, bool), noisy=False)
    process.fit(points, values[:, None])
    kernel = Matern(0.5, "fixed", nu=2.5)
    weights = np.linalg.solve(kernel(points) + 1e-3 * np.eye(20), np.ones(20))
    level = weights @ values / weights.sum()
    twin = GaussianProcessRegressor(kernel, alpha=1e-3).fit(points, values - level)
    (means, deviations), expected = process.predict(others), twin.predict(others, return_std=True)
    np.testing.assert_allclose(means[:, 0], level + expected[0], atol=1e-7)
    assert np.ptp(deviations[:, 0] / expected[1]) < 1e-6


def test_a_choice_has_no_order():
    process = Process(np.array([True]), noisy=False)
    process.fit(np.array([[0.1], [0.9]]), np.array([[0.0], [1.0]]))
    means, _ = process.predict(np.array([[0.3], [0.7]]))
    np.testing.assert_allclose(means, 0.5)


@by_quadratics
def test_a_tilted_ellipsoid_takes_few_evaluations(name):
    axes = np.linalg.qr(np.random.default_rng(0).normal(size=(5, 5)))[0] * np.logspace(0, 2, 5)
    result = bb.minimize(
        lambda x: (((x - 1) @ axes) ** 2).sum(), [(-5, 5)] * 5, optimizer=name, budget=120, seed=1
    )
    assert result.fun < 1e-8


@pytest.mark.parametrize("seed", range(3))
def test_the_cluster_of_an_earlier_descent_does_not_blow_a_model_up(seed):
    def fit_again_and_again(search, population=None):
        archive, axes = Archive(search), np.eye(20)
        spreads = np.geomspace(1e-13, 1e-8, 100)[:, None]
        cluster = 1e-8 * search.normal(20) + spreads * search.normal((100, 20))
        archive.evaluate(0.5 + np.vstack([np.zeros(20), cluster, 1e-3 * search.normal((60, 20))]))
        region = TrustRegion(archive, 0, 1e-5)
        sizes = [np.abs(region._fit(1e-5 * axes, 1e5 * axes).curvature).max() for _ in range(15)]
        assert sizes[-1] < 2 * sizes[0]
        search.evaluate(search.sample(1))

    box = [(-1, 1)] * 20
    bb.minimize(lambda x: x @ x, box, optimizer=fit_again_and_again, budget=162, seed=seed)


@by_quadratics
def test_an_optimum_on_a_side(name):
    def beyond(x):
        return (x[0] - 7) ** 2 + (x[1] - x[0] / 2) ** 2 + x[2]

    result = bb.minimize(beyond, [(-5, 5)] * 3, optimizer=name, budget=50, seed=1)
    np.testing.assert_allclose(result.x, [5, 2.5, -5], atol=1e-5)


@by_models
def test_a_corner_is_paid_for_once(name):
    recorded = Recorded(np.sum)
    assert bb.minimize(recorded, [(0, 1)] * 2, optimizer=name, budget=40, seed=1).fun == 0
    assert len(np.unique(recorded.points, axis=0)) == 40


@by_surrogate
def test_terraces_failures_and_outliers_in_a_mixed_space(name):
    def loss(p):
        if p["rate"] > 10:
            return np.nan if p["kind"] == "a" else 1e300
        return round(2 * abs(np.log10(p["rate"]) + 2)) + abs(p["depth"] - 7) + (p["kind"] != "c")

    space = {
        "rate": bb.Real(1e-6, 1e3, log=True),
        "depth": bb.Integer(1, 30),
        "kind": bb.Choice(list("abcde")),
    }
    assert bb.minimize(loss, space, optimizer=name, budget=50, seed=1).fun == 0


@by_surrogate
def test_a_small_feasible_region_is_found(name):
    disc = lambda x: ((x - 3) ** 2).sum() - 0.25  # noqa: E731
    result = bb.minimize(np.sum, [(-5, 5)] * 2, constraints=disc, optimizer=name, budget=50, seed=1)
    assert result.success
    assert result.fun == pytest.approx(6 - 0.5**0.5, abs=0.1)


@pytest.mark.parametrize(("name", "budget"), [("gp", 40), ("auto", 40), ("auto", 1000)])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_noisy_result_is_the_mean_of_fresh_draws(name, budget, sign):
    random, values = np.random.default_rng(0), []

    def noisy(x):
        values.append(sign * (bowl(x) + random.normal()))
        return values[-1]

    result = bb.minimize(
        noisy, BOX, optimizer=name, noisy=True, maximize=sign < 0, budget=budget, seed=1
    )
    assert result.fun == pytest.approx(np.mean(values[-(4 if budget == 40 else 50) :]))
    assert bowl(result.x) < 1


@by_models
def test_every_worker_gets_a_point(name):
    search, sizes = bb.AskTell(BOX, optimizer=name, budget=41, jobs=4, seed=1), []
    while not search.done:
        points = np.array(search.ask())
        sizes.append(len(points))
        search.tell(bowl(points))
    assert np.median(sizes) >= 4


@by_models
def test_blas_threads_change_no_point(name):
    courses = []
    for threads in (1, 4):
        recorded = Recorded(lambda x: np.abs(np.cumsum(x - 1)).sum())
        with threadpool_limits(threads):
            bb.minimize(recorded, [(-5, 5)] * 25, optimizer=name, budget=110, seed=1)
        courses.append(recorded.points)
    np.testing.assert_array_equal(*courses)


@pytest.mark.parametrize(("name", "dim"), [("gp", 101), ("trust", 61)])
def test_too_many_variables_are_refused(name, dim):
    with pytest.raises(bb.InputError, match="at most"):
        bb.minimize(np.sum, [(0, 1)] * dim, optimizer=name, budget=10)
