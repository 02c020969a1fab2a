import json
import zipfile

import numpy as np
import pytest

import baitball as bb
from baitball_bridges.commands import export_ioh
from baitball_bridges.iohanalyzer import export
from support import BOX, bowl


def read(folder):
    """Each function's description, with every run's logged rows under "rows"."""
    for path in sorted(folder.rglob("*.json")):
        about = json.loads(path.read_text())
        for scenario in about["scenarios"]:
            blocks = (path.parent / scenario["path"]).read_text().split("evaluations raw_y\n")[1:]
            for run, block in zip(scenario["runs"], blocks, strict=True):
                run["rows"] = np.loadtxt(block.splitlines(), ndmin=2)
        yield about


def unpacked(path):
    with zipfile.ZipFile(path) as archive:
        archive.extractall(path.with_suffix(""))
    return list(read(path.with_suffix("")))


def test_the_export_says_what_the_logger_of_ioh_says_of_the_same_points(here):
    ioh = pytest.importorskip("ioh")
    points = np.random.default_rng(1).uniform(-5, 5, (40, 2))

    def fixed(search):
        search.evaluate(points.copy())

    problems = [bb.objective("bbob/f3", dim=2, instance=instance) for instance in (1, 2)]
    bb.compare(fixed, problems, runs=1, budget=40, jobs=1, out="study")
    export_ioh(here / "study")
    logger = ioh.logger.Analyzer(root=str(here), folder_name="theirs", algorithm_name="fixed")
    for instance in (1, 2):
        problem = ioh.get_problem(3, instance, 2)
        problem.attach_logger(logger)
        problem(points)
        problem.reset()
    logger.close()

    [ours], [theirs] = unpacked(here / "study" / "ioh.zip"), read(here / "theirs")
    assert ours.keys() == theirs.keys()
    for key in ("function_id", "maximization", "attributes"):
        assert ours[key] == theirs[key]
    for a, b in zip(ours["scenarios"][0]["runs"], theirs["scenarios"][0]["runs"], strict=True):
        assert a["best"] == b["best"] | {"y": pytest.approx(b["best"]["y"])}
        assert (a["instance"], a["evals"]) == (b["instance"], b["evals"])
        b["rows"][:, 1] = np.minimum.accumulate(b["rows"][:, 1])
        np.testing.assert_allclose(a["rows"], b["rows"])


def test_any_study_keeps_its_labels_directions_and_functions_apart(here):
    hill = bb.Objective(lambda x: -bowl(x), BOX, name="../hill", maximize=True, vectorized=True)
    labels = ["../鱼", "../鸟"]
    problems = [hill, "cec2017/f1", "cec2022/f1"]
    study = bb.compare(dict.fromkeys(labels, "poa"), problems, runs=2, budget=30_000, jobs=1)
    found = unpacked(export(study, "all.zip"))
    assert [(a["function_id"], a["maximization"]) for a in found] == [
        *[(1, True), (2, False), (3, False)] * 2
    ]
    finals = study.to_frame().set_index(["optimizer", "objective", "run"])
    for about in found:
        for number, run in enumerate(about["scenarios"][0]["runs"], 1):
            final = finals.loc[about["algorithm"]["name"], about["function_name"], number]
            value = final["fun" if about["maximization"] else "error"]
            assert run["rows"][-1].tolist() == [30_000, value]
            assert run["rows"][0].tolist() == [1, -np.inf if about["maximization"] else np.inf]
    with pytest.raises(bb.InputError, match="must end in"):
        export(study, "runs.csv")


def test_a_run_without_a_feasible_value_is_left_out(here):
    problem = bb.Objective(bowl, BOX, constraints=lambda x: x[0])
    study = bb.compare("random", problem, runs=12, budget=1, seed=1, jobs=1)
    feasible = study.to_frame().query("violation == 0")["fun"].tolist()
    (about,) = unpacked(export(study, "some.zip"))
    assert 0 < len(feasible) < 12
    assert [run["best"]["y"] for run in about["scenarios"][0]["runs"]] == feasible
