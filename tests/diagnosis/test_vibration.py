"""The KELM methods on a simulated bearing, at a speed that they have not seen."""

import dataclasses

import numpy as np
import pytest
from rigs import small_rig
from scipy import signal

from baitball_diagnosis import simulate_rig, storage
from baitball_diagnosis.data.noise import with_noise
from baitball_diagnosis.data.rig import take
from baitball_diagnosis.kelm import views
from baitball_diagnosis.kelm.columns import Columns
from baitball_diagnosis.kelm.weighting import weighted_views
from baitball_diagnosis.methods import ewt_kelm, kelm
from baitball_diagnosis.methods.common import Training
from baitball_diagnosis.methods.kelm_search import is_vibration

WINDOWS, SAMPLES = 20, 1024
RESONANCES = (None, 0.14, 0.2)  # A healthy bearing and two faults.


def bearing(speeds, seed):
    """Speed raises the level and the rate of impacts, and moves the shaft's tones."""
    random, time, recordings = np.random.default_rng(seed), np.arange(WINDOWS * SAMPLES), []
    for speed in speeds:
        for resonance in RESONANCES:
            values = signal.lfilter([0.03], [1, -0.95], random.normal(size=len(time)))
            values += 0.1 * np.sin(0.3 * speed * time)
            if resonance:
                impacts = (random.random(len(time)) < speed / 60) * 1.0
                values += signal.lfilter(
                    [1], [1, -1.8 * np.cos(2 * np.pi * resonance), 0.81], impacts
                )
            recordings.append(speed * values.reshape(WINDOWS, SAMPLES))
    codes = np.tile(np.repeat(range(3), WINDOWS), len(speeds))
    return {"A": np.vstack(recordings)}, codes, np.repeat(range(len(speeds)), 3 * WINDOWS)


def training(signals, codes, groups):
    return Training(signals, codes, groups, [], False, 1, "poa", 4, 1, None, False)


TRAIN, (TEST, TRUTH, _) = bearing([1, 1.4], 1), bearing([2], 2)


@pytest.fixture(scope="module")
def fitted():
    return kelm.fit(training(*TRAIN)).classifier


@pytest.mark.parametrize("decibels", [200, 15, 0])
def test_kelm_holds_at_a_new_speed_with_and_without_noise(fitted, decibels):
    noisy = with_noise(TEST, decibels, np.random.default_rng(1))
    assert np.mean(fitted.predict(noisy) == TRUTH) >= 0.95


def test_each_window_goes_to_the_model_for_its_noise_whatever_its_neighbours(fitted, tmp_path):
    ratios = np.resize([200, 15, 0], len(TRUTH))[:, None]
    mixed = with_noise(TEST, ratios, np.random.default_rng(1))
    assert np.mean(fitted.gate.predict(mixed) == np.arange(len(TRUTH)) % 3) > 0.9
    storage.save(tmp_path / "model", fitted)
    alone = [storage.load(tmp_path / "model").probabilities(take(mixed, [k])) for k in (30, 31, 32)]
    np.testing.assert_allclose(np.vstack(alone), fitted.probabilities(mixed)[30:33], atol=1e-5)


def test_a_clean_window_gets_the_mean_of_two_models(fitted):
    alone = dataclasses.replace(fitted, gate=None, say=0.0), fitted.noisy_models[0]
    clean = take(TEST, fitted.gate.predict(TEST) == 0)
    expected = np.mean([model.probabilities(clean) for model in alone], axis=0)
    np.testing.assert_allclose(fitted.probabilities(clean), expected)


def test_ewt_kelm_holds_at_a_new_speed(tmp_path):
    storage.save(tmp_path / "model", ewt_kelm.fit(training(*TRAIN)).classifier)
    assert np.mean(storage.load(tmp_path / "model").predict(TEST) == TRUTH) >= 0.9


@pytest.mark.parametrize("method", [kelm, ewt_kelm])
def test_a_slow_sensor_beside_vibration_counts_by_its_level(method):
    random, codes = np.random.default_rng(1), np.arange(120) % 2
    signals = {
        "A": random.normal(size=(120, 128)),
        "T": random.random((120, 1)) + 5 * codes[:, None],
    }
    model = method.fit(training(take(signals, slice(80)), codes[:80], np.arange(80) // 20))
    np.testing.assert_array_equal(
        model.classifier.predict(take(signals, slice(80, None))), codes[80:]
    )


def test_a_view_that_shifts_with_the_condition_counts_for_less():
    random, codes, folds = np.random.default_rng(1), np.arange(200) % 2, np.arange(200) // 100
    steady, shifting = random.normal(size=(2, 200, 1)) + 4 * codes[:, None]
    shifting += 3 * folds[:, None]
    columns = {"steady": Columns(steady, [0]), "shifting": Columns(shifting, [0])}
    weights = weighted_views(columns, codes, np.arange(200), folds).weights
    assert weights["steady"] / weights["shifting"] == pytest.approx(1 + 3**2, rel=0.3)


def test_views_that_err_together_count_for_less_than_their_number():
    random, codes, folds = np.random.default_rng(1), np.arange(400) % 2, np.arange(400) // 200
    common, own = random.normal(size=(2, 400, 1)) + 2 * codes[:, None]
    columns = {f"copy {k}": Columns(common, [0]) for k in range(9)} | {"own": Columns(own, [0])}
    weighted = weighted_views(columns, codes, np.arange(400), folds)
    shown = np.hstack([view(columns[name].rows) for name, view in weighted.views.items()])
    signs = np.sign(shown[codes == 1].mean(axis=0))
    parts = weighted.mixing @ weighted.mixing.T @ signs * signs
    assert parts[0] / parts[-1] == pytest.approx(1 / (0.85 + 0.15 * 9 / 1.3), rel=0.2)


def test_a_discriminant_looks_past_a_tilt_and_distrusts_one_sharp_column():
    random, codes, bands = np.random.default_rng(1), np.arange(200) % 2, np.linspace(-1, 1, 32)
    rows = random.normal(0, 0.1, (200, 32)) + codes[:, None] * (bands + np.cos(20 * bands))
    view = views.steady(rows, codes, np.zeros(32, int))
    moved = view(rows[codes == 0] + 3 * bands).mean()
    assert abs(moved - view(rows)[codes == 0].mean()) < abs(moved - view(rows)[codes == 1].mean())

    rows = random.normal(0, [0.01, 0.2, 0.2, 0.2], (200, 4)) + codes[:, None]
    for shift, state in [(0, 1), (1.5, 0)]:
        view = views.steady(rows, codes, None, shift)
        assert np.abs(view(np.eye(4)[:1]) - view(np.outer([0, 1], np.ones(4)))).argmin() == state


def test_a_model_of_format_2_gives_the_labels_that_it_gave(request):
    folder = request.path.parent / "data"
    model, saved = (
        storage.load(folder / "vibration-2.safetensors"),
        np.load(folder / "windows-2.npz"),
    )
    found = model.assess({"A": saved["windows"]})
    np.testing.assert_array_equal(found.labels, saved["labels"])
    np.testing.assert_allclose(found.confidence, saved["confidence"], atol=1e-3)


def test_a_state_seen_in_one_condition_only_is_learnt():
    signals, codes, groups = TRAIN
    kept = (codes == 0) | (groups == 0)
    model = kelm.fit(training(take(signals, kept), codes[kept], groups[kept])).classifier
    assert np.mean(model.predict(signals) == codes) >= 0.95


def test_cycles_with_a_course_in_time_are_not_vibration():
    assert is_vibration(training(*TRAIN))
    for rig in (small_rig(), simulate_rig(144)):
        assert not is_vibration(training(rig.signals, rig.states["pump"].astype(int), None))
