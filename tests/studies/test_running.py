import contextlib
import os
import random
import shutil
import socket
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import distributed
import numpy as np
import pandas as pd
import pytest

import baitball as bb
from support import BOX, Recorded, bowl, cli, command, python

BOWL = bb.Objective(bowl, BOX, optimum=0)


def results(study):
    return study.to_frame().drop(columns="seconds")


def assert_same_runs(a, b):
    pd.testing.assert_frame_equal(results(a), results(b))


def small(out=None, **changes):
    settings = {"optimizers": ["tso"], "objectives": [BOWL], "runs": 2, "budget": 50, "seed": 1}
    return bb.compare(**settings | {"jobs": 1} | changes, out=out)


def stored_runs(folder):
    try:
        with contextlib.closing(
            sqlite3.connect(f"file:{folder}/study.sqlite?mode=rw", uri=True)
        ) as db:
            return db.execute("SELECT count(*) FROM runs").fetchone()[0]
    except sqlite3.Error:
        return 0


def test_each_row_is_a_run_that_minimize_repeats_whatever_the_workers():
    objectives = {"cec2017/f5": bb.objective("cec2017/f5"), "bowl": BOWL}
    one, two = (
        bb.compare(["tso", "auto"], objectives.values(), runs=3, budget=500, seed=1, jobs=jobs)
        for jobs in (1, 2)
    )
    assert_same_runs(one, two)
    frame = results(one)
    assert frame["seed"].nunique() == len(frame) == 12
    for row in frame.itertuples():
        problem = objectives[row.objective]
        fun = bb.minimize(problem, optimizer=row.optimizer, budget=500, seed=row.seed).fun
        assert (row.fun, row.error, row.nfev) == (fun, fun - problem.optimum, 500)


def test_only_what_is_missing_is_computed(tmp_path):
    recorded = Recorded()
    problems = [bb.Objective(recorded, BOX, name="bowl", optimum=0)]
    seed = small(tmp_path, objectives=problems, seed=None).seed
    small(tmp_path, objectives=problems, seed=None)
    assert len(recorded.calls) == 2 * 50 + 3
    extended = small(tmp_path, objectives=problems, seed=None, runs=3, optimizers=["poa", "tso"])
    assert len(recorded.calls) == 6 * 50 + 2 * 3
    assert_same_runs(extended, small(seed=seed, runs=3, optimizers=["poa", "tso"]))
    assert_same_runs(bb.open_study(tmp_path), small(seed=seed, runs=3, optimizers=["tso", "poa"]))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 2}, "has the seed 1, not 2"),
        ({"budget": 51}, "bowl at D=3 that differs in budget"),
        ({"objectives": bb.Objective(np.sum, BOX, name="bowl", optimum=0)}, "gave the value"),
        ({"objectives": bb.Objective(bowl, BOX, optimum=1)}, "differs in optimum"),
        ({"optimizers": {"tso": bb.Variant("tso", {"memory": False})}}, "differs in options"),
    ],
)
def test_changed_settings_never_mix_with_stored_runs(change, message, tmp_path):
    small(tmp_path, optimizers={"tso": "tso"})
    stored = (tmp_path / "study.sqlite").read_bytes()
    with pytest.raises(bb.InputError, match=message):
        small(tmp_path, **change)
    assert (tmp_path / "study.sqlite").read_bytes() == stored


def test_another_shift_of_a_built_in_objective_is_a_change(tmp_path):
    small(tmp_path, objectives=bb.objective("classical/f1", shift=1))
    small(tmp_path, objectives=bb.suite("classical", shift=1)[:2])
    with pytest.raises(bb.InputError, match="gave the value"):
        small(tmp_path, objectives=bb.objective("classical/f1", shift=2))


def test_a_shifted_twin_is_kept_apart_until_it_is_asked_for(tmp_path):
    study = small(tmp_path, objectives="classical/f1")
    assert set(study.to_frame()["objective"]) == {"classical/f1"}
    assert set(study.to_frame(shifted=True)["objective"]) == {"classical/f1-shifted"}
    small(tmp_path, objectives=bb.objective("classical/f1", shift=1))
    study = bb.open_study(tmp_path)
    assert (len(study.to_frame()), study.has_shifted) == (4, False)


def crashes_at_times(search):
    if search.used == 0 and search.random() < 0.5:
        raise RuntimeError("out of fish")
    search.evaluate(search.sample(10))


def test_a_failing_run_is_recorded_and_ranks_last(tmp_path):
    with pytest.warns(UserWarning, match="(?s)of 20 runs failed.*out of fish"):
        study = small(tmp_path, optimizers=["random", crashes_at_times], runs=10)
    frame = study.to_frame()
    failed = frame[frame["failure"].notna()]
    assert len(frame) == 20
    assert set(failed["failure"]) == {"RuntimeError: out of fish"}
    row = study.analysis().summary.iloc[1]
    assert (row["runs"], row["valid"], row["worst"], row["rank"]) == (
        10,
        10 - len(failed),
        np.inf,
        2,
    )
    assert "out of fish" in study.report().read_text()


def test_a_function_that_only_ever_failed_may_be_mended(tmp_path):
    with pytest.warns(UserWarning, match="ZeroDivisionError"):
        small(tmp_path, objectives=bb.Objective(lambda x: 1 / 0, BOX, name="bowl"))
    assert_same_runs(small(tmp_path), small())


STUDY = """
import baitball as bb, sys
problems = bb.suite("cec2022", dim=10)
bb.minimize(problems[0], optimizer="tso", budget=100)
print(flush=True)
bb.compare(["tso", "de"], problems, runs=int(sys.argv[1]), seed=1, out="out", jobs=2)
"""


def start_study(runs):
    process = subprocess.Popen([sys.executable, "-c", STUDY, str(runs)], stdout=subprocess.PIPE)
    process.stdout.readline()
    return process


def test_a_study_killed_twenty_times_equals_an_unbroken_one(here):
    moments, counts = random.Random(1), []
    for kill in range(20):
        # Each start has more to do than it has time for.
        with start_study(runs=stored_runs("out") // 24 + 12) as process:
            time.sleep(moments.uniform(0, 0.05 if kill < 3 else 0.6))
            process.kill()
        counts.append(stored_runs("out"))
    assert counts == sorted(counts)
    runs = stored_runs("out") // 24 + 12
    with start_study(runs) as process:
        assert process.wait() == 0
    assert_same_runs(bb.open_study("out"), bb.compare(["tso", "de"], "cec2022", runs=runs, seed=1))


def test_two_processes_on_one_folder_do_no_harm(here):
    with start_study(3) as first, start_study(4) as second:
        assert (first.wait(), second.wait()) == (0, 0)
    assert_same_runs(bb.open_study("out"), bb.compare(["tso", "de"], "cec2022", runs=4, seed=1))
    assert len(pd.read_csv("out/runs.csv")) >= 72


def test_a_cluster_that_loses_a_worker_gives_the_same_runs(here):
    def slow(x):
        # The first worker to get here dies, with work in hand.
        with contextlib.suppress(FileExistsError):
            if distributed.get_worker().state.executed_count >= 2:
                (here / "died").touch(exist_ok=False)
                os._exit(1)
        return ((x - 1.5) ** 2).sum(axis=-1)

    settings = {"optimizers": ["tso", "poa"], "runs": 8, "budget": 300, "seed": 1}
    cluster = distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    problems = ["cec2017/f5", bb.Objective(slow, BOX, name="bowl", optimum=0)]
    with cluster, distributed.Client(cluster) as client:
        by_client = bb.compare(objectives=problems, scheduler=client, **settings)
        arguments = "--optimizers tso,poa --objectives cec2017/f5 --runs 8 --budget 300 --seed 1"
        command("compare", *arguments.split(), "--scheduler", cluster.scheduler_address)
    assert (here / "died").exists()
    assert_same_runs(by_client, bb.compare(objectives=["cec2017/f5", BOWL], jobs=1, **settings))
    assert_same_runs(bb.open_study("results"), bb.compare(objectives="cec2017/f5", **settings))


def test_an_absent_scheduler_is_named(here):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        env = os.environ | {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "1s"}
        process = cli("compare", "--scheduler", address, status=2, env=env)
    assert f"cannot reach the scheduler {address}" in process.stderr


def test_a_full_disk_destroys_nothing(here):
    before = small("out", objectives="cec2017/f1")
    table = (here / "out/runs.csv").read_bytes()
    printed = python("""
        import os, resource, baitball as bb
        bb.minimize("cec2017/f1", optimizer="tso", budget=50)
        resource.setrlimit(resource.RLIMIT_FSIZE, (os.path.getsize("out/study.sqlite"),) * 2)
        try:
            bb.compare("tso", "cec2017/f1", runs=200, budget=50, out="out")
        except bb.InputError as error:
            print(error)
    """)
    assert "cannot use the study" in printed
    assert (here / "out/runs.csv").read_bytes() == table
    assert_same_runs(bb.open_study("out"), small(objectives="cec2017/f1"))
    assert len(before.to_frame()) == 2


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: b"Dear diary" * 500,
        lambda data: data[:5000] + bytes(len(data) - 5000),
        lambda data: data.replace(
            np.array(small().to_frame()["fun"][0], ">f8").tobytes(), b"@" * 8
        ),
    ],
)
def test_a_damaged_store_is_refused_and_left_alone(damage, tmp_path):
    small(tmp_path)
    path = tmp_path / "study.sqlite"
    path.write_bytes(damage(path.read_bytes()))
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    for call in (small, bb.open_study):
        with pytest.raises(bb.InputError, match="study"):
            call(tmp_path)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_format_1_opens_and_extends(tmp_path):
    shutil.copy(Path(__file__).parent / "data" / "study-1.sqlite", tmp_path / "study.sqlite")
    stored = bb.open_study(tmp_path).to_frame()
    assert (len(stored), stored["seed"][0]) == (
        2,
        small(optimizers="random", objectives="cec2022/f1").to_frame()["seed"][0],
    )
    extended = small(tmp_path, optimizers="random", objectives="cec2022/f1", runs=3)
    pd.testing.assert_frame_equal(extended.to_frame()[:2], stored)
    assert extended.report().exists()


def test_the_bare_command_is_a_labelled_demonstration(here):
    assert "Demonstration" in cli("compare").stdout
    runs = pd.read_csv("results/demonstration/runs.csv")
    assert set(runs["optimizer"]) == {"tso", "itso", "poa", "soa"}
    assert (runs["nfev"] == 100_000).all()


def test_a_file_and_options_describe_the_same_study(here):
    (here / "plans").mkdir()
    (here / "plans/study.toml").write_text("""
        optimizers = ["tso", {name = "itso", label = "no p1", options = {p1_factor = false}}]
        objectives = ["cec2022/f1", {name = "cec2017/f1", dims = [10, 30]}]
        runs = 2
        budget = 1e2
        seed = 5
        out = "out"
    """)
    command("compare", "plans/study.toml", "--seed", 1)
    common = ["--optimizers", "tso, no p1=itso(p1_factor=false)", "--runs", 2, "--budget", 100]
    command("compare", *common, "--objectives", "cec2022/f1", "--seed", 1)
    command("compare", *common, "--objectives", "cec2017/f1", "--dim", "10,30")
    assert_same_runs(bb.open_study("plans/out"), bb.open_study("results"))
    (here / "typo.toml").write_text("budgett = 5")
    assert "Did you mean 'budget'" in command("compare", "typo.toml", status=2).stderr
