import copy
import csv
import dataclasses
import json
import os
from pathlib import Path

import numpy as np
import pytest
from rigs import METHODS, small_rig, write_rig

import baitball as bb
from baitball_diagnosis import Rig, ablate, diagnose, load_models, predict, storage
from baitball_diagnosis.ablation import tables
from baitball_diagnosis.data.rig import take
from baitball_diagnosis.methods import cnn_bilstm
from baitball_diagnosis.network import objective
from support import cli, python

RIG = small_rig()
DATA = Path(__file__).parent / "data"


@pytest.fixture(autouse=True)
def brief_training(monkeypatch):
    monkeypatch.setattr(cnn_bilstm, "_FINAL", {"members": 2, "steps": 60})
    monkeypatch.setattr(objective, "STEPS", 12)


def quickly(rig, method="kelm", component="pump", **keywords):
    return diagnose(rig, component, method=method, budget=4, jobs=1, **keywords)[component]


def saved_bytes(result, path):
    result.model.save(path)
    return path.read_bytes()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("split", "noise"), [("grouped", None), ("paper", 10)])
def test_the_test_cycles_leave_no_trace_in_the_model(method, split, noise, tmp_path):
    first = quickly(RIG, method, split=split, train_noise=noise)
    changed = copy.deepcopy(RIG)
    for values in changed.signals.values():
        values[first.split.test] = 1e3 * np.random.default_rng(1).random(values.shape[1])
    second = quickly(changed, method, split=split, train_noise=noise)
    assert saved_bytes(first, tmp_path / "a") == saved_bytes(second, tmp_path / "b")
    assert second.accuracy == pytest.approx(1 / 3)
    assert first.accuracy > 0.5


@pytest.mark.parametrize("method", METHODS)
def test_shuffled_labels_score_at_chance(method):
    """Each cycle is recorded four times, which any leak across the split would exploit."""
    shuffled = RIG.states | {"pump": np.random.default_rng(1).permutation(RIG.states["pump"])}
    copies = np.repeat(np.arange(RIG.cycles), 4)
    result = quickly(Rig(take(RIG.signals, copies), take(shuffled, copies)), method)
    assert result.accuracy < 1 / 3 + 0.2  # 2.5 standard errors for 36 distinct test cycles.


@pytest.mark.parametrize("method", METHODS)
def test_the_folder_holds_metrics_a_report_and_a_model_for_a_new_process(method, tmp_path):
    out = tmp_path / "out"
    result = quickly(RIG, method, out=out)
    labels = result.model.predict(RIG)
    metrics = json.loads((out / "pump" / "metrics.json").read_text())
    right = (labels == RIG.states["pump"])[result.split.test]
    assert metrics["accuracy"] == right.mean() == np.trace(metrics["confusion"]) / len(right)
    assert metrics["simulated"]
    assert list(metrics["noise_accuracy"]) == ["0", "5", "10"]
    expected = {
        "kelm": ["(C, gamma)"],
        "ewt-kelm": ["(C, gamma)", "scale space", "boundaries", "components", "Selected features"],
        "cnn-bilstm": ["importance", "Training curves", "t-SNE", "scatter"],
    }
    page = (out / "report.html").read_text()
    assert all(t in page for t in ["Simulated", "Confusion", "Convergence", *expected[method]])
    assert sorted(os.listdir(out)) == ["pump", "report.html"]

    needed = Rig({name: RIG.signals[name] for name in result.model.samples})
    process = cli("predict", out, "--data", write_rig(needed, tmp_path / "new"))
    rows = [f"{cycle},{label}" for cycle, label in enumerate(labels, 1)]
    assert process.stdout.splitlines() == ["cycle,pump", *rows]
    assert "simulated" in process.stderr


@pytest.mark.parametrize("method", METHODS)
def test_a_model_of_format_1_still_opens(method):
    with np.load(DATA / "cycles-1.npz") as cycles:
        [model] = load_models(DATA / f"{method}-1.safetensors")
        np.testing.assert_array_equal(model.predict(cycles), cycles[method])


@pytest.mark.parametrize("method", METHODS)
def test_a_constant_sensor_changes_nothing(method, tmp_path):
    padded = dataclasses.replace(RIG, signals={"DEAD": np.full((144, 9), 0.1), **RIG.signals})
    plain, other = (quickly(rig, method, optimizer="none") for rig in (RIG, padded))
    assert saved_bytes(plain, tmp_path / "a") == saved_bytes(other, tmp_path / "b")


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.filterwarnings("ignore:too few state combinations")
def test_the_smallest_rig_works(method, tmp_path):
    values = np.repeat([[0.0], [9.0]], 4, axis=0) + np.random.default_rng(1).random((8, 1))
    rig = Rig({"x": values}, {"seal": np.repeat(["new", "old"], 4)})
    assert quickly(rig, method, "seal", out=tmp_path).accuracy == 1


@pytest.mark.filterwarnings("ignore:too few state combinations")
def test_a_fault_that_only_changes_a_frequency_is_found():
    random, labels = np.random.default_rng(1), np.repeat([0, 1, 2], 40)
    phases = random.uniform(0, 7, (120, 1)) + np.outer(1.5 + 0.3 * labels, np.arange(1200))
    rig = Rig({"vibration": np.sin(phases) + random.normal(size=phases.shape)}, {"gear": labels})
    assert quickly(rig, component="gear").accuracy == 1


def test_the_wavelet_model_keeps_only_the_sensors_that_it_chose():
    noise = np.random.default_rng(1).random((144, 24))
    signals = {"A": noise, "B": noise + 9 * RIG.states["pump"].astype(float)[:, None]}
    result = quickly(Rig(signals, RIG.states), "ewt-kelm")
    assert (list(result.model.samples), result.accuracy) == (["B"], 1)


def test_users_names_stay_text(tmp_path):
    name, states = "../<b>$x^$", np.array(["=1+1", "<i>$\\a$", "-5"])
    rig = Rig(RIG.signals, {name: states[RIG.states["pump"].astype(int)], "v": RIG.states["valve"]})
    quickly(rig, component=name, out=tmp_path / "out")
    assert os.listdir(tmp_path) == ["out"]
    page = (tmp_path / "out" / "report.html").read_text()
    assert "&lt;i&gt;" in page
    assert "<i>" not in page
    assert set(predict(tmp_path / "out", rig)[name]) == set(states)
    printed = cli("predict", tmp_path / "out", "--data", write_rig(RIG, tmp_path / "new")).stdout
    assert {row[1] for row in csv.reader(printed.splitlines())} == {name, "'=1+1", *states[1:]}
    quoted = [bb.toolkit.spreadsheet_text(x) for x in ("=1+1", "-5", "-1+cmd", "@a")]
    assert quoted == ["'=1+1", "-5", "'-1+cmd", "'@a"]


def test_new_cycles_must_suit_the_model(tmp_path):
    model = quickly(RIG).model
    folder = write_rig(Rig(RIG.signals | {"FS1": RIG.signals["PS1"]}), tmp_path)
    with pytest.raises(bb.InputError, match=r"FS1\.txt, row 1: 24 samples .* trained on 12"):
        model.predict(folder)
    with pytest.raises(bb.InputError, match="FS1 has 24 samples"):
        model.predict(RIG.signals | {"FS1": RIG.signals["PS1"]})
    (folder / "TS1.txt").unlink()
    with pytest.raises(bb.InputError, match=r"has no TS1\.txt"):
        model.predict(folder)
    assert model.predict(take(RIG.signals, [7])) == model.predict(RIG)[7]


def test_a_failed_save_leaves_the_old_model(tmp_path, monkeypatch):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    before = saved_bytes(quickly(RIG), tmp_path / "model")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(bb.InputError, match="No space left"):
        quickly(RIG, seed=2).model.save(tmp_path / "model")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_damaged_and_newer_models_are_refused(tmp_path, monkeypatch):
    (tmp_path / "cut").write_bytes((DATA / "kelm-1.safetensors").read_bytes()[:-9])
    with pytest.raises(bb.InputError, match="damaged"):
        load_models(tmp_path / "cut")
    with pytest.raises(bb.InputError, match="no model"):
        load_models(tmp_path)
    monkeypatch.setattr(storage, "_VERSION", 0)
    with pytest.raises(bb.InputError, match="format 1: upgrade"):
        load_models(DATA / "kelm-1.safetensors")


def test_an_interrupted_search_resumes_but_not_on_other_data(tmp_path, monkeypatch):
    calls, evaluate = [], objective.Candidates.__call__

    def counted(self, point):
        calls.append(point)
        if len(calls) in (3, 7):
            raise KeyboardInterrupt
        return evaluate(self, point)

    expected = saved_bytes(quickly(RIG, "cnn-bilstm"), tmp_path / "a")
    monkeypatch.setattr(objective.Candidates, "__call__", counted)
    monkeypatch.setattr(cnn_bilstm, "t_sne", lambda rows: rows[:, :2])
    for rig in (RIG, small_rig(seed=1)):
        with pytest.raises(KeyboardInterrupt):
            quickly(rig, "cnn-bilstm", out=tmp_path / "out")
    assert calls[3] == calls[0]
    resumed = quickly(RIG, "cnn-bilstm", out=tmp_path / "out")
    assert len(calls) == 9
    assert saved_bytes(resumed, tmp_path / "b") == expected


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"component": "pmp"}, "Did you mean 'pump'"),
        ({"method": "svm"}, "unknown method"),
        ({"optimizer": "pelican"}, "unknown optimizer"),
        ({"split": "half"}, "unknown split"),
        ({"sensors": "PS1,PS7"}, "PS7 is missing"),
        ({"train_noise": float("nan")}, "train_noise"),
        ({"out": __file__}, "cannot write"),
    ],
)
def test_bad_settings_are_refused(keywords, message):
    with pytest.raises(bb.InputError, match=message):
        diagnose(RIG, **keywords)


def test_the_command_line_from_files_to_labels(here):
    write_rig(RIG, here / "rig")
    (here / "diagnosis").mkdir()
    lines = cli("diagnose", "--data", "rig", "--budget", 3).stdout.splitlines()
    assert [line.partition(":")[0] for line in lines] == [*RIG.states, "report"]
    assert not os.listdir("diagnosis")
    rows = list(csv.DictReader(cli("predict", "diagnosis-2", "--data", "rig").stdout.splitlines()))
    for name, labels in RIG.states.items():
        assert np.mean([row[name] for row in rows] == labels) > 0.9
    assert "no folder" in cli("diagnose", "--data", "elsewhere", status=2).stderr


def test_without_torch_only_the_network_is_refused():
    program = """
        import sys
        class NoTorch:
            def find_spec(self, name, *_):
                if name == "torch":
                    raise ModuleNotFoundError(name)
        sys.meta_path.insert(0, NoTorch())
        import baitball as bb
        from baitball_diagnosis import diagnose
        diagnose("simulated", "pump", method="ewt-kelm", budget=1)
        try:
            diagnose("simulated", method="cnn-bilstm")
        except bb.InputError as error:
            print(error)
    """
    assert "baitball[torch]" in python(program)


def test_the_ablation_repeats_single_runs_and_keeps_them(tmp_path, monkeypatch):
    monkeypatch.setattr(cnn_bilstm, "_FINAL", {"members": 1, "steps": 20})
    settings = {"seeds": 2, "budget": 4, "jobs": 1, "sensors": "PS1", "out": tmp_path}
    runs = ablate(RIG, "pump", **settings)
    tuned = ["random-cnn-bilstm", "tso-cnn-bilstm", "itso-cnn-bilstm", "auto-cnn-bilstm"]
    assert list(runs["variant"]) == ["cnn-lstm", "cnn-bilstm", *tuned] * 2
    single = quickly(RIG, "cnn-bilstm", seed=2, sensors="PS1").metrics
    assert runs[["f1", "accuracy at 0 dB"]].iloc[-2].tolist() == [
        single["f1"],
        single["noise_accuracy"]["0"],
    ]
    assert "simulated" in tables(runs)
    monkeypatch.setattr(cnn_bilstm, "fit", None)
    assert ablate(RIG, "pump", **settings).equals(runs)
