import dataclasses
import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal

from baitball_diagnosis import Model, assess, diagnose, load_models, predict, simulate_rig
from baitball_diagnosis.data.noise import with_noise
from baitball_diagnosis.data.rig import take
from baitball_diagnosis.novelty import Novelty, Spectra

pytestmark = pytest.mark.filterwarnings("ignore:these labels come from a model of a simulated")


def machine(cycles, seed, loudness=1.0):
    """Two thermometers that warm together, a pressure, and two accelerometers that ring."""
    random = np.random.default_rng(seed)
    heat, time = random.uniform(35, 58, (cycles, 1)), np.linspace(0, 1, 60)

    def ringing(frequency):
        shocks = random.normal(size=(cycles, 1024))
        return loudness * signal.lfilter(*signal.iirpeak(frequency, 3), shocks) + 0.03 * shocks

    return {
        "TS1": heat + random.normal(0, 0.1, (cycles, 60)),
        "TS2": heat + random.normal(3, 0.1, (cycles, 60)),
        "PS1": 150 + 20 * (time > 0.3) + random.normal(0, 0.5, (cycles, 60)),
        "DE": ringing(0.3),
        "FE": ringing(0.4),
    }


def learnt(signals):
    cycles = np.arange(len(next(iter(signals.values()))))
    return Novelty.fit(signals, cycles % 2, cycles // 10, seed=0)


NOVELTY, NEW = learnt(machine(200, 0)), machine(100, 1)


def blamed(signals):
    strangeness, suspects = NOVELTY(signals)
    assert (strangeness > 1).all()
    return {name for name, flags in suspects.items() if flags.any()}


@pytest.mark.parametrize("loudness", [0.75, 1, 1.4])
def test_ordinary_cycles_pass_under_another_load(loudness):
    assert NOVELTY(machine(200, 2, loudness))[0].max() < 1


@pytest.mark.parametrize("decibels", [-4, 0, 10])
@pytest.mark.parametrize("sensors", [list(NEW), ["DE", "TS1"]], ids=["all", "some"])
def test_noise_is_not_unknown(decibels, sensors):
    noisy = with_noise({name: NEW[name] for name in sensors}, decibels, np.random.default_rng(1))
    assert NOVELTY(NEW | noisy)[0].max() < 1


@pytest.mark.parametrize("name", NEW)
def test_a_dead_or_stuck_sensor_is_named(name):
    assert blamed(NEW | {name: 0 * NEW[name]}) == {name}
    assert blamed(NEW | {name: 0 * NEW[name] + NEW[name].mean(axis=1, keepdims=True)}) == {name}


@pytest.mark.parametrize(
    ("names", "factor", "offset"),
    [
        (["TS1", "TS2"], 1.8, 32),
        (["PS1"], 14.5, 0),
        (["DE", "FE"], 9.81, 0),
        (["DE"], 1 / 9.81, 0),
        (list(NEW), 0, 0),
    ],
)
def test_other_units_are_named(names, factor, offset):
    assert blamed(NEW | {name: NEW[name] * factor + offset for name in names}) == set(names)


@pytest.mark.parametrize(
    ("a", "b"), [*itertools.combinations(["TS1", "TS2", "PS1"], 2), ("DE", "FE")]
)
def test_swapped_sensors_are_named(a, b):
    assert set() < blamed(NEW | {a: NEW[b], b: NEW[a]}) <= {a, b}


def test_thermometers_may_part_a_little_while_a_rig_warms_up():
    assert NOVELTY(NEW | {"TS2": NEW["TS2"] - 0.4})[0].max() < 1


def test_a_sensor_that_rests_in_training_may_rest():
    signals = machine(100, 0)
    signals["PS1"][::2] = 0
    assert learnt(signals)(NEW | {"PS1": 0 * NEW["PS1"]})[0].max() < 1


def test_but_not_in_a_state_in_which_it_never_did():
    signals = machine(200, 0)
    signals["PS1"][signals["TS1"][:, 0] > 47] = 0
    strangeness, suspects = learnt(signals)(NEW | {"PS1": 0 * NEW["PS1"]})
    heat = NEW["TS1"][:, 0]
    assert suspects["PS1"][heat < 42].all()
    assert strangeness[heat > 47].max() < 1


def test_a_quiet_fault_in_other_units_does_not_pass_for_a_loud_one():
    quiet, loud = machine(100, 0)["DE"], 9.81 * machine(100, 2)["FE"]
    novelty = learnt({"A": np.vstack([quiet, loud])})
    assert novelty({"A": 2 * NEW["DE"] / 1.5})[0].max() < 1
    assert dataclasses.replace(novelty, rests=None)({"A": 9.81 * NEW["DE"]})[0].max() < 1
    assert novelty({"A": 9.81 * NEW["DE"]})[0].min() > 1


def test_distances_agree_with_a_slow_twin():
    known, new = np.random.default_rng(1).lognormal(size=(2, 9, 4))
    shares = [0, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 2.5]
    noisy = [row + share * row.mean() for row in known for share in shares]
    expected = [min(np.mean(np.log(row / other) ** 2) ** 0.5 for other in noisy) for row in new]
    np.testing.assert_allclose(Spectra(known, 64, 0.0).distances(new), expected)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(1, 40), st.floats(-9, 9), st.floats(-100, 100))
def test_the_units_of_training_do_not_matter(samples, exponent, offset):
    old, new = np.random.default_rng(samples).normal(size=(2, 2, 30, samples))
    new[:, :5] *= 50

    def strangeness(convert):
        return learnt({"A": convert(old[0]), "B": old[1]})({"A": convert(new[0]), "B": new[1]})[0]

    plain, converted = strangeness(lambda x: x), strangeness(lambda x: (x + offset) * 10**exponent)
    np.testing.assert_array_equal(plain > 1, converted > 1)


@pytest.fixture(scope="module")
def trained():
    rig = simulate_rig(144, {"PS1": 48, "FS1": 24})
    model = diagnose(rig, "pump", optimizer="none", jobs=1)["pump"].model
    return dataclasses.replace(model, novelty=learnt(rig.signals)), rig.signals


def half_dead(signals):
    return signals | {"FS1": signals["FS1"] * (np.arange(144) % 2)[:, None]}


def test_a_saved_model_labels_and_warns(trained, tmp_path):
    model, signals = trained
    model.save(tmp_path / "model")
    with pytest.warns(UserWarning, match=r"pump: 72 of 144 .* 'unknown'.* of FS1 \(72\)$"):
        labels = predict(tmp_path / "model", half_dead(signals))["pump"]
    assert set(labels[::2]) == {"unknown"}
    np.testing.assert_array_equal(labels[1::2], model.predict(signals)[1::2])


def test_the_nearest_label_is_the_classifiers_and_confidence_falls(trained):
    model, signals = trained
    with pytest.warns(UserWarning, match="unlike"):
        found = assess([model], half_dead(signals))["pump"]
    unguarded = dataclasses.replace(model, novelty=None)
    np.testing.assert_array_equal(found.nearest, unguarded.predict(half_dead(signals)))
    assert found.confidence[::2].max() < 0.01
    assert 0.8 < np.median(found.confidence[1::2]) <= 1
    alone = model.assess(take(half_dead(signals), [3]))
    assert alone.confidence == pytest.approx(found.confidence[3])


def test_a_state_called_unknown_stays_apart(trained):
    model, signals = trained
    model = dataclasses.replace(model, classes=["Unknown", "unknown?", "worn"])
    found = model.assess(half_dead(signals))
    assert set(found.labels[::2]) == {"unknown??"}
    assert set(found.labels[1::2]) == set(model.classes)


def test_a_model_of_format_1_flags_nothing(request):
    [model] = load_models(request.path.parent / "data" / "kelm-1.safetensors")
    assert isinstance(model, Model)
    zeros = {name: np.zeros((2, count)) for name, count in model.samples.items()}
    assert set(model.predict(zeros)) <= set(model.classes)
