import numpy as np
import pytest
from scipy.stats import multivariate_normal

from baitball_diagnosis import diagnose, load_models, simulate_rig
from baitball_diagnosis.data.noise import with_noise
from baitball_diagnosis.data.rig import take
from baitball_diagnosis.kelm.noisy_cycles import NoisyCycles, _noise

RIG = simulate_rig(288, {"PS1": 60, "PS2": 60, "FS1": 48, "TS1": 6})
RANDOM = np.random.default_rng(1)


@pytest.fixture(scope="module")
def result():
    return diagnose(RIG, "pump", optimizer="none", jobs=1)["pump"]


def test_the_shares_match_a_mixture_of_gaussians():
    """With an axis per column nothing is dropped, and the likelihood is the plain one."""
    codes, sensors = np.arange(90) % 3, np.repeat([0, 1], 16)
    rows = RANDOM.normal(size=(90, 32)) + codes[:, None]
    model = NoisyCycles.fit(rows, codes, sensors, np.arange(90) % 5)
    new = rows[:1] + RANDOM.normal(size=32) * np.array([9, 20])[sensors]
    excess = _noise(new - model.centre, sensors, model.quiet)[0] - model.usual
    axes = model.axes * model.scale[sensors, None]
    covariance = axes @ model.blur @ axes.T + np.diag(excess[sensors])
    densities = multivariate_normal(new[0], covariance).pdf(rows)
    expected = np.bincount(codes, densities) / densities.sum()
    np.testing.assert_allclose(model.probabilities(new)[0], expected, rtol=1e-6)


def test_near_copies_get_the_blur_of_their_own_steps():
    """Two sensors have a level for each run, and the classes of the runs are arbitrary."""
    random, runs, folds = np.random.default_rng(1), np.arange(300) // 5, np.arange(300) % 5
    rows, codes = random.normal(size=(60, 2))[runs] + random.normal(0, 0.01, (300, 2)), runs % 3
    model = NoisyCycles.fit(rows, codes, np.arange(2), folds)
    others = (model.cycles[(codes == code) & (folds != fold)] for code, fold in zip(codes, folds))
    nearest = sorted(((x - y) ** 2).sum(axis=1).min() for x, y in zip(others, model.cycles))
    assert np.trace(model.blur) == pytest.approx(np.mean(nearest[:240]))


def test_one_noisy_sensor_leaves_the_answer_to_the_others(result, tmp_path):
    result.model.save(tmp_path / "model")
    [model] = load_models(tmp_path / "model")
    test = take(RIG.signals, result.split.test)
    test |= with_noise({"PS1": test["PS1"]}, -10, RANDOM)
    truth = RIG.states["pump"][result.split.test].astype(int)
    assert np.mean(model.classifier.predict(test) == truth) > 0.9
    assert np.mean(model.classifier._own(test).argmax(axis=1) == truth) < 0.7


def test_clean_cycles_stay_with_the_kelm(result):
    classifier, test = result.model.classifier, take(RIG.signals, result.split.test)
    np.testing.assert_array_equal(classifier.probabilities(test), classifier._own(test))
