import csv
import dataclasses
import itertools
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import baitball as bb
from baitball_diagnosis import Rig, commands, diagnose, label_recordings, predict
from baitball_diagnosis.data import formats
from baitball_diagnosis.data.plan import planned
from baitball_diagnosis.data.rig import Windows

TONES = {"ok": 0.5, "worn": 1.3, "cracked": 2.2}
QUICK = {"names": "{fault}_{speed}.npy", "window": 256, "optimizer": "none", "jobs": 1}


def hum(fault, seed, samples=4096):
    noise = np.random.default_rng(seed).normal(0, 0.5, samples)
    return np.sin(TONES[fault] * np.arange(samples)) + noise


def record(folder, speeds):
    folder.mkdir()
    for (k, fault), speed in itertools.product(enumerate(TONES), speeds):
        np.save(folder / f"{fault}_{speed}.npy", hum(fault, [k, speed]))
    return folder


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    return record(tmp_path_factory.mktemp("recordings") / "rig", [600, 900, 1200])


@pytest.fixture(scope="module")
def result(rig):
    return diagnose(rig, out=rig.parent / "out", **QUICK)["fault"]


def windowed(rows, hop=8, count=40):
    """A rig with a recording for each (fault, load), in windows of 8."""
    faults, loads = (np.repeat(column, count) for column in zip(*rows))
    names = np.repeat(np.arange(len(rows)).astype(str), count)
    windows = Windows(names, np.tile(hop * np.arange(count), len(rows)), hop, None)
    signals = {"x": np.random.default_rng(1).random((len(names), 8))}
    return Rig(signals, {"fault": faults, "load": loads}, windows=windows)


@given(
    st.lists(st.lists(st.integers(0, 3), min_size=1, max_size=4), min_size=2, max_size=4),
    st.integers(2, 9),
)
def test_no_sample_is_on_both_sides_of_any_split(loads, hop):
    rig = windowed([(fault, load) for fault, own in enumerate(loads) for load in own], hop)
    names, starts, labels = rig.windows.recordings, rig.windows.starts, rig.states["fault"]
    for split in planned(rig, "fault", "grouped", 1).splits:
        sides = [(w, split.groups[w]) for w in split.train] + [(w, -1) for w in split.test]
        owners = {}
        for (window, side), offset in itertools.product(sides, range(8)):
            assert owners.setdefault((names[window], starts[window] + offset), side) == side
        for name in set(names[split.train]) & set(names[split.test]):
            assert len(loads[int(labels[names == name][0])]) == 1
        for label in set(labels):
            assert len(set(split.groups[split.train][labels[split.train] == label])) > 1


def test_whole_conditions_are_held_out_and_a_state_of_one_condition_is_kept():
    rig = windowed([*itertools.product("ab", range(3)), ("normal", 0)])
    plan, loads = planned(rig, "fault", "grouped", 1), rig.states["load"]
    assert [split.description for split in plan.splits] == ["load=0", "load=1", "load=2"]
    assert plan.one_stretch == ["normal"]
    for load, split in enumerate(plan.splits):
        assert split.test.tolist() == np.flatnonzero(loads[:240] == str(load)).tolist()
        faulty = split.train[split.train < 240]
        assert len(set(zip(loads[faulty], split.groups[faulty]))) == 2


def test_each_condition_is_reported_and_the_saved_model_learns_from_all(result):
    metrics = json.loads((result.folder / "metrics.json").read_text())
    assert list(metrics["conditions"]) == ["speed=600", "speed=900", "speed=1200"]
    assert (metrics["accuracy"], metrics["test_cycles"], metrics["train_cycles"]) == (1, 144, 144)
    assert (metrics["one_stretch"], metrics["caveats"]) == ([], [])
    assert "speed=900" in (result.folder.parent / "report.html").read_text()


def test_holding_out_a_speed_is_testing_on_its_folder(rig, tmp_path):
    first = diagnose(rig, hold_out="speed=1200.0", **QUICK)["fault"]
    train, test = record(tmp_path / "a", [600, 900]), record(tmp_path / "b", [1200])
    second = diagnose(train, test_data=test, **QUICK)["fault"]
    for key in ("train_cycles", "test_cycles", "confusion"):
        assert first.metrics[key] == second.metrics[key]
    assert first.metrics["test_cycles"] == 48
    with pytest.raises(bb.InputError, match="same as others"):
        diagnose(train, test_data=train, **QUICK)
    with pytest.raises(bb.InputError, match="unknown speed '1000'"):
        diagnose(rig, hold_out="speed=1000", **QUICK)


def test_the_headline_says_when_a_fault_may_be_drift(here, capsys):
    with pytest.warns(UserWarning, match="drift"):
        commands.diagnose(str(record(here / "rig", [600])), **QUICK)
    headline = capsys.readouterr().out.splitlines()[0]
    assert "no split can tell a fault from drift" in headline
    assert "grouped" not in headline
    metrics = json.loads(Path("diagnosis/fault/metrics.json").read_text())
    assert metrics["one_stretch"] == sorted(TONES)


@pytest.mark.parametrize("block", [100, 1000, 10_000])
def test_windows_are_labelled_alike_wherever_blocks_end(result, monkeypatch, block):
    monkeypatch.setattr(formats, "_BLOCK", block)
    signal = np.r_[hum("ok", 1, 1024), hum("worn", 2, 2100)]
    model = dataclasses.replace(result.model, hop=100)
    [recording] = label_recordings(model, signal)
    assert recording.starts.tolist() == list(range(0, len(signal) - 255, 100))
    expected = model.assess({"signal": [signal[k : k + 256] for k in recording.starts]})
    np.testing.assert_array_equal(recording.windows["fault"].labels, expected.labels)
    assert recording.labels == {"fault": "worn"}


def test_predict_prints_each_window_and_each_recording(result, here, capsys):
    np.savetxt("a.csv", np.r_[hum("cracked", 5, 768), np.zeros(256)], header="g", comments="")
    with pytest.warns(UserWarning, match="1 of 4 .* unlike"):
        commands.predict(result.folder, "a.csv", confidence=True)
    rows = list(csv.DictReader(capsys.readouterr().out.splitlines()))
    assert [row["fault"] for row in rows] == ["cracked"] * 3 + ["unknown"]
    last = [rows[3][key] for key in ("start", "fault_recording", "fault_suspect")]
    assert last == ["768", "cracked", "SIGNAL"]
    np.save("b.npy", np.ones(100))
    with pytest.warns(UserWarning, match=r"unlike|b\.npy is not labelled") as said:
        commands.predict(result.folder, ".", summary=True)
    assert (capsys.readouterr().out.split()[1:], len(said)) == (["a.csv,4,cracked,0.750"], 2)
    with pytest.raises(bb.InputError, match="needs 1000"):
        predict(dataclasses.replace(result.model, rate=1000), "a.csv", rate=500)


def test_a_model_labels_a_recording_as_predict_does(result, here):
    values = np.r_[hum("worn", 1, 512), np.zeros(256)]
    np.save("new.npy", values)
    for data in ("new.npy", values):
        assert result.model.assess(data).labels.tolist() == ["worn", "worn", "unknown"]
    with pytest.warns(UserWarning, match="1 of 3") as said:
        assert result.model.predict("new.npy").tolist() == ["worn", "worn", "unknown"]
    assert len(said) == 1


def test_a_killed_run_is_taken_up_by_the_same_run_alone(rig, here):
    def kill(_):
        raise KeyboardInterrupt

    settings = QUICK | {"out": True, "hold_out": "speed=900"}
    with pytest.raises(KeyboardInterrupt):
        diagnose(rig, callback=kill, **settings)
    other = record(here / "other", [300, 900, 1200])
    folders = [diagnose(data, **settings)["fault"].folder.parent.name for data in (other, rig)]
    assert folders == ["diagnosis-2", "diagnosis"]


def test_the_search_takes_an_optimizer_from_a_file(rig, here):
    Path("mine.py").write_text("from baitball_optimizers.swarms.pso import pso as Mine\n")
    settings = QUICK | {"optimizer": "mine.py:Mine(population=4)", "hold_out": "speed=900"}
    metrics = diagnose(rig, budget=8, **settings)["fault"].metrics
    assert metrics["search"]["evaluations"][-1] <= 8
    assert metrics["optimizer"] == settings["optimizer"]
