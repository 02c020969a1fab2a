"""The diagnosis plugin, beside scikit-learn and pyewt, and whole runs against their targets."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import cross_val_predict

import baitball as bb
import baitball_diagnosis as bd
from baitball_diagnosis.data.simulation import FULL_SIZE

FULL = pytest.mark.full
METHODS = ["kelm", "ewt-kelm", pytest.param("cnn-bilstm", marks=FULL)]
UCI = Path(__file__).parents[2] / "shared" / "hydraulic"
RIDGE = KernelRidge(alpha=1 / 2, kernel="rbf", gamma=1 / 4**2)


def table(rows):
    y = np.arange(rows) % 4
    return np.random.default_rng(1).normal(size=(rows, 17)) + y[:, None], y


@pytest.mark.parametrize(("rows", "target"), [(250, 5), (1650, 4)])
@pytest.mark.parametrize("side", ["baitball", "scikit-learn"])
def test_kelm_objective(race, side, rows, target):
    X, y = table(rows)
    problem, targets = bb.objective("diagnosis/kelm", X=X, y=y), np.eye(4)[y]
    calls = {
        "baitball": lambda: problem({"C": 2, "gamma": 4}),
        "scikit-learn": lambda: cross_val_predict(RIDGE, X, targets, cv=5),
    }
    case = f"KELM, five folds of {rows} rows"
    race(case, side, calls[side], target=target, rounds=10_000 // rows)


@pytest.mark.parametrize("side", ["baitball", "scikit-learn"])
def test_kelm_fit_and_predict(race, side):
    X, y = table(1650)
    calls = {
        "baitball": lambda: bd.KELMClassifier().fit(X, y).predict(X),
        "scikit-learn": lambda: RIDGE.fit(X, np.eye(4)[y]).predict(X).argmax(axis=1),
    }
    race("KELM, fit and predict 1650 rows", side, calls[side])


@pytest.mark.parametrize("side", ["baitball", "scikit-learn"])
def test_forward_selection(race, side):
    X, y = table(250)
    theirs = SequentialFeatureSelector(bd.KELMClassifier(), n_features_to_select=3)
    selector = bd.ForwardSelector(most_features=3) if side == "baitball" else theirs
    race("forward selection, 3 of 17 features", side, lambda: selector.fit(X, y))


@pytest.mark.parametrize("samples", [600, pytest.param(6000, marks=FULL)])
@pytest.mark.parametrize("side", ["baitball", "pyewt"])
def test_ewt(race, side, samples):
    import pyewt

    signal = bd.simulate_rig(1, {"PS1": samples}).signals["PS1"]
    case, target = f"EWT of {samples} samples, reference mode", 200 if samples == 6000 else None
    if side == "baitball":
        race(case, side, lambda: bd.EWT("reference", "otsu").fit(signal).coefficients(signal))
        return
    settings = pyewt.Default_Params()
    race(
        case, side, lambda: pyewt.ewt1d(signal[0], settings), target=target, rounds=1, warm_up=False
    )


def test_extended_ewt(race):
    signal = bd.simulate_rig(1, {"PS1": 6000}).signals["PS1"]
    race("EWT of 6000 samples, extended mode", "baitball", lambda: bd.EWT().fit_transform(signal))


@pytest.mark.parametrize("method", METHODS)
def test_diagnose_a_small_rig(race, method):
    def call():
        bd.diagnose("simulated", "pump", method=method)

    race(f"`diagnose`, {method}, 288 cycles", "baitball", call, rounds=1)


@pytest.mark.parametrize("method", METHODS)
def test_predict_from_python(race, method):
    rig = bd.simulate_rig()
    model = bd.diagnose(rig, "pump", method=method, optimizer="none")["pump"].model
    race(f"`predict`, {method}, 288 cycles", "baitball", lambda: model.predict(rig))


@pytest.fixture(scope="module")
def full_size(tmp_path_factory):
    """2205 cycles of 43,680 values, as text."""
    folder = tmp_path_factory.mktemp("rig")
    for name, samples in FULL_SIZE.items():
        rig = bd.simulate_rig(2205, {name: samples})
        np.savetxt(folder / f"{name}.txt", rig.signals[name], "%.2f", "\t")
    np.savetxt(folder / "profile.txt", np.transpose(list(rig.states.values())), "%s", "\t")
    return folder


def peak_gigabytes(*arguments):
    """Run baitball, and return the peak of the memory that it and its workers hold."""
    command = [sys.executable, "-m", "baitball", *map(str, arguments)]
    process, peak = subprocess.Popen(command, stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        family = ["ps", "-o", "rss=", "-p", str(process.pid), "--ppid", str(process.pid)]
        peak = max(peak, sum(map(int, subprocess.run(family, capture_output=True).stdout.split())))
        time.sleep(0.2)
    assert process.returncode == 0
    return peak * 1024 / 1e9


@FULL
def test_loading_a_full_size_rig(race, benchmark, full_size):
    race(
        "load a full-size rig", "baitball", lambda: bd.load_rig(full_size), rounds=1, warm_up=False
    )
    assert benchmark.stats["min"] < 5


@FULL
@pytest.mark.skipif(sys.platform != "linux", reason="uses the ps of Linux")
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("rig", ["UCI", "full-size"])
def test_a_component_from_the_command_line(race, benchmark, request, tmp_path, rig, method):
    data = UCI if rig == "UCI" else request.getfixturevalue("full_size")
    if not data.exists():
        pytest.skip("the reference material ../shared/hydraulic is not there")
    options = ["--data", data, "--component", "accumulator", "--method", method, "--out", tmp_path]
    case = f"`baitball diagnose`, {method}, {rig} rig"
    peak = race(
        case, "baitball", lambda: peak_gigabytes("diagnose", *options), rounds=1, warm_up=False
    )
    start = time.perf_counter()
    peak_gigabytes("predict", tmp_path, "--data", data)
    print(f"{case}: {peak:.2f} GB; predict: {time.perf_counter() - start:.1f} s")
    assert benchmark.stats["min"] < (300 if method == "cnn-bilstm" else 30)
    assert peak < 3


def test_ten_times_the_cycles_are_refused_at_once(race, benchmark, tmp_path):
    rig = bd.simulate_rig(22_050, {"PS1": 1})
    np.savetxt(tmp_path / "profile.txt", np.transpose(list(rig.states.values())), "%s", "\t")

    def refuse():
        with pytest.raises(bb.InputError, match="limit"):
            bd.diagnose(tmp_path)

    race("refuse 22,050 cycles", "baitball", refuse)
    assert benchmark.stats["min"] < 1
