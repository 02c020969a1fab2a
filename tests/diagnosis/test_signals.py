import numpy as np
import pyewt
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pyewt import boundaries1d
from scipy import stats
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import baitball as bb
from baitball_diagnosis import (
    EWT,
    TimeFeatures,
    compare_rules,
    filter_bank,
    load_rig,
    reconstruction_errors,
)
from baitball_diagnosis.signals.boundaries import RULES, boundary_bins
from baitball_diagnosis.signals.features import window_means
from baitball_diagnosis.signals.scale_space import Curves, smoothing_steps, trace_minima
from support import shared

SIGNALS = arrays(float, st.tuples(st.just(2), st.integers(1, 80)), elements=st.floats(-1e3, 1e3))


def tones(samples, seed):
    """5, 17 and 33 Hz in noise, sampled at 100 Hz."""
    time = np.arange(samples) / 100
    noise = np.random.default_rng(seed).normal(0, 0.3, samples)
    return noise + np.sin(2 * np.pi * np.outer([5, 17, 33], time)).sum(axis=0)


def test_known_curves():
    curves = trace_minima(np.array([5, 1, 4, 3, 4, 9, 2, 2, 2, 8, 7, 6, 7, 3, 1, 0]), 6)
    assert (curves.starts.tolist(), curves.lengths.tolist()) == ([1, 3, 7, 11], [7, 4, 7, 3])
    assert smoothing_steps(3000, "extended") == 25_000


def test_known_filters():
    a, b, c = 0.707107, 0.999991, 0.004285
    expected = [
        [1, 1, a, 0, 0, 0, 0, 0, 0],
        [0, 0, a, b, a, c, 0, 0, 0],
        [0, 0, 0, c, a, b, 1, 1, 1],
    ]
    np.testing.assert_allclose(filter_bank([np.pi / 4, np.pi / 2], 16), expected, atol=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_curve_lengths_match_pyewt(seed):
    ewt = EWT("reference").fit([tones(600, seed)])
    lengths, starts = boundaries1d.lengthscalecurve(
        boundaries1d.plangaussianscalespace(ewt.spectrum_)
    )
    np.testing.assert_array_equal(ewt.lifetimes_, np.ravel(lengths))
    np.testing.assert_array_equal(ewt.minima_, np.ravel(starts))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("rule", ["otsu", "half-normal"])
def test_boundaries_and_coefficients_match_pyewt(rule, seed):
    signal = tones(250, seed)  # pyewt's merging of curves fails on longer signals.
    settings = pyewt.Default_Params() | {"typeDetect": rule.replace("-", "")}
    coefficients, _, boundaries = pyewt.ewt1d(signal, settings)
    ewt = EWT("reference", rule).fit([signal])
    np.testing.assert_allclose(ewt.boundaries_, boundaries)
    np.testing.assert_allclose(ewt.coefficients([signal])[0], np.real(coefficients), atol=1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_the_empirical_law_matches_pyewt_but_for_its_lower_threshold(seed):
    signal = tones(250, seed)
    theirs = pyewt.ewt1d(signal, pyewt.Default_Params() | {"typeDetect": "empiricallaw"})[2]
    ewt = EWT("reference", "empirical-law").fit([signal])
    runners_up = ewt.minima_[ewt.lifetimes_ == ewt.lifetimes_.max() - 1] * np.pi / 125
    np.testing.assert_allclose(ewt.boundaries_, np.setdiff1d(theirs.round(9), runners_up.round(9)))


def curves_of(lengths):
    """Curves that stay apart, with these lengths."""
    spectrum = np.tile([2.0, 0.0], len(lengths) + 2)
    return Curves(spectrum, 1, 1 + 2 * np.arange(len(lengths)), np.array(lengths))


@pytest.mark.parametrize("rule", ["k-means", "light-k-means", "dbscan", "otsu"])
def test_clustering_keeps_the_two_long_curves_of_the_papers_example(rule):
    lengths = np.random.default_rng(1).geometric(1 / 82.8, 957)
    lengths[[300, 700]] = 25_001, 16_950
    assert boundary_bins(curves_of(lengths), rule).tolist() == [601, 1401]


@given(st.lists(st.integers(1, 500), min_size=2, max_size=30).filter(lambda x: len(set(x)) > 1))
def test_k_means_is_exact(lengths):
    def inertia(kept):
        return sum(part.var() * len(part) for part in (lengths[kept], lengths[~kept]))

    lengths = np.array(lengths)
    best = min(inertia(lengths >= threshold) for threshold in np.unique(lengths)[1:])
    assert inertia(RULES["k-means"](curves_of(lengths))[0]) == pytest.approx(best)


@pytest.mark.parametrize("seed", range(3))
def test_counting_separates_three_tones(seed):
    low, high = EWT("count", bands=3).fit([tones(1000, seed)]).boundaries_ * 50 / np.pi
    assert 5 < low < 17 < high < 33


@given(SIGNALS, st.sampled_from(list(RULES)), st.sampled_from(["extended", "count"]), st.booleans())
def test_components_sum_to_the_signal(signals, rule, mode, mirror):
    ewt = EWT(mode, rule, mirror=mirror).fit(signals)
    np.testing.assert_allclose(ewt.inverse_transform(ewt.transform(signals)), signals, atol=1e-9)
    if not mirror:
        assert (ewt.coefficients(signals) ** 2).sum() == pytest.approx((signals**2).sum())


def test_components_of_real_cycles_sum_to_the_signal():
    signals = load_rig(shared("hydraulic-100hz"), "PS1").signals["PS1"]
    components = EWT().fit(signals).components(signals)
    assert components.shape[1] > 1
    np.testing.assert_allclose(components.sum(axis=1), signals, rtol=1e-12)


def test_a_spectrum_without_minima_is_one_band():
    assert EWT().fit(np.zeros((1, 50))).components(np.ones((1, 50))).shape == (1, 1, 50)
    with pytest.raises(bb.InputError, match="at most 40,000 samples"):
        EWT().fit(np.zeros((1, 50_000)))


def test_known_features():
    expected = [40, 1.044077, 4, 1, 2.607681, 6.8, 7, 1.513856, 2, 2.581989, 5]
    expected += [1.290994, 1.936492, 2.5, 3.302823, 0.444795, 1.920415]
    features = TimeFeatures().fit_transform([[1, -2, 3, 0, -1, 5], [0] * 6])
    np.testing.assert_allclose(features, [expected, [0] * 17], atol=1e-6)


def test_features_of_bands_match_scipy():
    signals = np.array([100 + tones(301, seed) for seed in range(3)])
    pipeline = make_pipeline(EWT("count", bands=3), TimeFeatures(segments=3))
    features = pipeline.fit_transform(signals).reshape(3, 3, 17)
    bands = pipeline[0].components(signals)
    np.testing.assert_allclose(features[..., 1], stats.entropy(bands**2, axis=2))
    np.testing.assert_allclose(features[..., 15], stats.skew(bands, axis=2), atol=1e-9)
    np.testing.assert_allclose(features[..., 16], stats.kurtosis(bands, axis=2, fisher=False))
    assert not features[:, 1:, 3].any()  # Not even rounding noise.


def test_uneven_windows():
    assert window_means(np.arange(7.0)[None], 3).tolist() == [[0.5, 2.5, 5]]


def test_reconstruction_errors():
    errors = reconstruction_errors([1, 1, 4, 0], [1, 4, 4, 1])
    assert errors == {"mae": 1, "mse": 2.5, "mape": 1, "wmape": 4 / 6, "frechet": 1}
    table = compare_rules(tones(400, 1))
    assert list(table.index) == list(RULES)
    assert table["frechet"].max() < 1e-12


@pytest.mark.parametrize("transformer", [EWT(), TimeFeatures()], ids=str)
def test_transformers_keep_scikit_learns_contract(transformer):
    check_estimator(transformer, on_skip=None)
