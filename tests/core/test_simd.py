import mpmath
import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import baitball as bb
from baitball import simd
from support import BOX
from twins import EngineStream

RNG = np.random.default_rng(1)
SPECIAL = [0.0, -0.0, 1.0, -1.0, np.inf, -np.inf, np.nan, 5e-324, 1.7e308, -1.7e308]


def mapped(function, x):
    @bb.compiled
    def apply(x, y):
        for j in simd.spans(len(x)):
            y[j] = function(x[j])

    y = np.empty_like(x)
    apply(x, y)
    return y


@pytest.mark.parametrize(
    ("ours", "exact"),
    [
        (simd.cos_turns, lambda t: mpmath.cospi(2 * t)),
        (simd.sin_turns, lambda t: mpmath.sinpi(2 * t)),
        (simd.sin_pi_squared, lambda t: mpmath.sinpi(t) ** 2),
    ],
)
def test_sines_over_their_whole_range(ours, exact):
    t = np.r_[RNG.uniform(-2, 2, 2000), RNG.normal(size=2000) * 10 ** RNG.uniform(-20, 20, 2000)]
    values = mapped(ours, np.r_[t, np.nan, np.inf])
    np.testing.assert_allclose(values[:-2], [float(exact(v)) for v in t], rtol=0, atol=2e-15)
    assert np.isnan(values[-2:]).all()


@np.errstate(all="ignore")
def test_exp_and_log_over_their_whole_range():
    x = np.r_[RNG.uniform(-760, 720, 10**5), RNG.normal(size=10**4), SPECIAL]
    np.testing.assert_allclose(mapped(simd.exp, x), np.exp(x), rtol=5e-16, atol=5e-324)
    x = np.r_[np.exp(x), 1 + RNG.normal(0, 1e-9, 1000), SPECIAL]
    np.testing.assert_allclose(mapped(simd.log, x), np.log(x), rtol=7e-16)


@bb.compiled
def number_and_sum(x, count):
    total = 0.0
    for j in simd.spans(count):
        total += x[1, j]
        x[1, j] = simd.positions(j)
    return simd.total(total)


@given(st.integers(0, 70))
def test_a_span_touches_nothing_beyond_its_end(count):
    x = np.ones((3, 70))
    expected = x.copy()
    expected[1, :count] = range(count)
    assert number_and_sum(x, count) == count
    np.testing.assert_array_equal(x, expected)


def test_a_span_refuses_a_strided_array():
    with pytest.raises(Exception, match="C-contiguous float64"):
        number_and_sum(np.ones((3, 70))[:, ::2], 5)


def test_random_numbers():
    drawn = {}

    def draw(search):
        drawn["uniform"] = np.r_[search.random(), search.random(37), search.random((2, 3)).ravel()]
        drawn["normal"] = search.normal(200_001)
        search.evaluate(search.sample(1))

    bb.minimize(np.sum, BOX, optimizer=draw, budget=1, seed=5)
    np.testing.assert_array_equal(drawn["uniform"], EngineStream(5).u(44))
    assert stats.kstest(drawn["normal"], "norm").pvalue > 0.001
    assert abs(np.corrcoef(drawn["normal"][:100_000], drawn["normal"][100_000:-1])[0, 1]) < 0.015


@bb.inlined
def _cubes(lanes):
    return simd.total(lanes * lanes * lanes)


def totals(x):
    direct = helped = counted = squares = twice = fading = largest = running = 0.0
    for j in simd.spans(len(x)):
        direct += simd.total(simd.exp(x[j]))
        helped += _cubes(x[j] + 1)
        counted += simd.where(x[j] < 0.5, 1.0, 0.0)
        squares += (x[j] - 1) * (x[j] - 1)
        running = simd.total(squares)
        for _ in range(2):
            twice = twice + simd.positions(j)
        fading = 0.5 * fading + x[j]
        largest = simd.maximum(largest, 2 - x[j])
    sums = simd.total(counted), simd.total(squares), simd.total(twice)
    return direct, helped, running, *sums, simd.total(fading), simd.total(largest)


@pytest.mark.parametrize("prepare", [bb.compiled, numba.njit])
def test_total_ignores_padding(prepare):
    function = prepare(totals)
    for count in range(50):
        x = RNG.random(count)
        lanes = [x[k :: simd.WIDTH] for k in range(min(count, simd.WIDTH))]
        squares = ((x - 1) ** 2).sum()
        expected = [np.exp(x).sum(), ((x + 1) ** 3).sum(), squares, (x < 0.5).sum(), squares]
        expected += [count * (count - 1), sum(np.polyval(lane, 0.5) for lane in lanes)]
        np.testing.assert_allclose(function(x), [*expected, sum(2 - min(lane) for lane in lanes)])


@bb.compiled
def tile_and_count(points, start):
    tile, positive = simd.on_stack((9, 16)), 0
    for batch in simd.spans_between(start, len(points)):
        simd.load_tile(tile, points, batch)
    for j in simd.spans(points.size):
        positive += simd.count(points.ravel()[j] >= 0.0)  # So is the padding.
    return tile[: points.shape[1]].copy(), positive


@pytest.mark.parametrize("dim", range(1, 10))
def test_a_tile_is_its_points_transposed_and_a_count_ignores_padding(dim):
    for count in range(1, simd.WIDTH + 1):
        points = RNG.normal(size=(2 + count, dim))
        tile, positive = tile_and_count(points, 2)
        assert tile.tolist() == points[2 + np.minimum(range(simd.WIDTH), count - 1)].T.tolist()
        assert positive == (points >= 0).sum()
