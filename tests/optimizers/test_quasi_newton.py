"""Descents without constraints, against least squares in a box and known optima."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import lsq_linear

import baitball as bb


def tilted_axes(dim, condition, seed=0):
    rotation = np.linalg.qr(np.random.default_rng(seed).normal(size=(dim, dim)))[0]
    return rotation * np.geomspace(1, condition**0.5, dim)


@given(st.integers(0, 10_000), st.integers(1, 12))
def test_least_squares_in_a_box(seed, dim):
    matrix = tilted_axes(dim, 1e4, seed).T
    wanted = matrix @ np.random.default_rng(seed).uniform(-2, 2, dim)
    least = 2 * lsq_linear(matrix, wanted, (-1, 1), method="bvls").cost
    result = bb.minimize(
        lambda x: ((matrix @ x - wanted) ** 2).sum(),
        [(-1, 1)] * dim,
        optimizer="sqp",
        budget=60 * dim,
        seed=seed,
    )
    assert result.fun == pytest.approx(least, rel=1e-8, abs=1e-8)


@pytest.mark.parametrize("name", ["auto", "sqp"])
@pytest.mark.parametrize("dim", [20, 40])
def test_a_narrow_bowl_that_is_no_quadratic(name, dim):
    axes = tilted_axes(dim, 1e6)

    def lopsided(x):
        z = (x - 1) @ axes
        return (np.where(z > 0, 2, 1) * z * z).sum()

    result = bb.minimize(lopsided, [(-5, 5)] * dim, optimizer=name, budget=5 * dim**2, seed=1)
    assert result.fun < 1e-8


@pytest.mark.filterwarnings("error")
def test_the_largest_float_as_a_penalty():
    def fenced(x):
        return np.finfo(float).max if x[0] > 1.5 else ((x - 1) ** 4).sum()

    assert bb.minimize(fenced, [(-5, 5)] * 4, optimizer="sqp", budget=1000, seed=1).fun < 1e-8


def test_variables_without_effect_are_no_plateau():
    axes = tilted_axes(6, 1e4)
    result = bb.minimize(
        lambda x: (((x[:6] - 1) @ axes) ** 2).sum(), [(-5, 5)] * 12, budget=500, seed=1
    )
    assert result.fun < 1e-8


def test_values_with_few_digits_stay_with_the_trust_region():
    axes = tilted_axes(10, 1e4)

    def printed(x):
        return float(f"{(((x - 1) @ axes) ** 2).sum():.6g}")

    assert bb.minimize(printed, [(-5, 5)] * 10, budget=400, seed=1).fun < 1e-8
