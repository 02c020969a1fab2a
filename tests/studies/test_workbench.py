import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import baitball as bb
from baitball.study.store import Store
from support import BOX, bowl, command

F5 = "cec2017/f5"


def compare(optimizers, objectives=F5, out="ours", **settings):
    usual = {"runs": 2, "budget": 100, "seed": 1, "jobs": 1}
    return bb.compare(optimizers, objectives, out=out, **usual | settings)


def runs(study):
    return study.to_frame().drop(columns="seconds")


def stored(folder="ours"):
    return Path(folder, "study.sqlite").read_bytes()


def walker(step):
    def walk(search):
        while search.nfev < search.budget:
            search.evaluate(step * search.sample(10))

    return walk


def shifted(shift):
    return bb.Objective(lambda x: bowl(x - shift), BOX, name="mine")


pytestmark = pytest.mark.usefixtures("here")


def test_a_part_is_analysed_as_if_it_were_the_whole():
    names = ["cec2017/f1", F5, "classical/f9", "classical/f1"]
    problems = [bb.objective(name, dim=dim) for name in names for dim in (10, 30)]
    whole = compare(["random", "de", "tso"], problems)
    part = whole.select(["TSO", "random"], ["classical/f1", "F5"], 30)
    alone = compare(["tso", "random"], [problems[7], problems[3]], None)
    for twins in (False, True):
        ours, theirs = (each.analysis(shifted=twins).summary for each in (part, alone))
        pd.testing.assert_frame_equal(ours, theirs)
    assert set(whole.select(objectives="cec2017").to_frame()["objective"]) == set(names[:2])
    for wrong in {"optimizers": "ds"}, {"objectives": "f2"}, {"dims": 50}, {"optimizers": []}:
        with pytest.raises(bb.InputError):
            whole.select(**wrong)


def test_curves_and_best_points_are_those_of_the_runs():
    seen = []
    hill = bb.Objective(
        lambda x: seen.append(7 - bowl(x)) or seen[-1], BOX, name="=hill", maximize=True, optimum=7
    )
    study = compare("random", hill, None, runs=1)
    curves = study.curves("curves.csv")
    assert list(curves) == ["optimizer", "objective", "dim", "run", "nfev", "fun", "error"]
    best = np.maximum.accumulate(seen[-100:])[curves["nfev"] - 1]
    np.testing.assert_array_equal(curves[["fun", "error"]].T, [best, 7 - best])
    (point,) = study.best_points("points.csv").itertuples()
    assert point.fun == best[-1] == 7 - bowl(np.array(point.x))
    saved = pd.read_csv("points.csv", dtype=str).iloc[0]
    assert ([float(saved[f"x{n}"]) for n in (1, 2, 3)], saved["objective"]) == (point.x, "'=hill")
    assert pd.read_csv("curves.csv", converters={"fun": float})["fun"].tolist() == list(best)


def test_a_renamed_optimizer_extends_under_either_label():
    expected = runs(compare(["de", "tso"], out=None, runs=4)).replace({"de": "DE"})
    compare(["de", "tso"]).rename({"de": "first"})
    bb.open_study("ours").rename({"first": "DE"})
    compare({"DE": "de", "tso": "tso"}, runs=3)
    with pytest.warns(UserWarning, match="de goes by its new label, 'DE'"):
        assert runs(compare(["de", "tso"], runs=4)).equals(expected)
    assert runs(bb.open_study("ours")).equals(expected)


def test_another_algorithm_may_take_over_an_old_label():
    study = compare({"mine": walker(1)})
    study.rename({"mine": "v1"})
    before = runs(study)
    after = runs(compare({"mine": walker(0.5)}))
    assert runs(bb.open_study("ours").select("v1")).equals(before)
    assert set(after["seed"]).isdisjoint(before["seed"])


def test_labels_swap_and_move_but_never_collide():
    study = compare(["de", "tso", "random"])
    funs = runs(study)["fun"].tolist()
    study.rename({"de": "tso", "tso": "de"})
    assert (study.labels, runs(study)["fun"].tolist()) == (["tso", "de", "random"], funs)
    study.reorder("random")
    assert study.labels == bb.open_study("ours").labels == ["random", "tso", "de"]
    before = stored()
    for wrong in {"de": "random"}, {"de": "x", "tso": "x"}, {"de": ""}, {"none": "x"}:
        with pytest.raises(bb.InputError):
            study.rename(wrong)
    assert stored() == before


@pytest.mark.parametrize("format_1", [False, True])
def test_removing_is_undone_by_adding(format_1):
    if format_1:
        Path("ours").mkdir()
        shutil.copy(Path(__file__).parent / "data/study-1-auto.sqlite", "ours/study.sqlite")
    else:
        compare({"auto": walker(1), "de": "de"}, shifted(1))
    study = bb.open_study("ours")
    before = study.to_frame(), study.curves(), study.best_points()
    kept = study.remove("de")
    assert set(pd.read_csv("ours/runs.csv")["optimizer"]) == {"auto"}
    study = bb.open_study("ours", add=kept)
    for old, new in zip(before, (study.to_frame(), study.curves(), study.best_points())):
        pd.testing.assert_frame_equal(old, new)


def test_merged_parts_are_the_whole_study():
    mine, problems = {"mine": walker(1)}, [shifted(1), F5, "classical/f1"]
    whole = compare(mine | {"de": "de"}, problems, None)
    compare(mine, problems[:2])
    compare({"mine": walker(1), "de": "de"}, problems[2:], "a")
    compare("de", [shifted(1), F5], "b")
    before = stored("a")
    merged = bb.open_study("new", add=["ours", "a", "b", "a"])
    assert runs(merged).equals(runs(whole))
    assert merged.curves(shifted=True).equals(whole.curves(shifted=True))
    assert merged.best_points().equals(whole.best_points())
    assert stored("a") == before
    old, new = (Store(Path(folder), create=False) for folder in ("ours", "new"))
    assert new.probes(("mine", 3)) == old.probes(("mine", 3)) != []
    assert new.trace(("mine", 3), "mine") == old.trace(("mine", 3), "mine") is not None
    assert compare(mine | {"de": "de"}, problems, "new").to_frame().equals(merged.to_frame())


def test_runs_from_another_seed_are_further_runs():
    study, other = compare("de"), compare("de", out="other", seed=2, runs=3)
    seeds = {*runs(study)["seed"], *runs(other)["seed"]}
    frame = runs(bb.open_study("ours", add=["other", "other"]))
    assert (frame["run"].tolist(), set(frame["seed"])) == ([1, 2, 3, 4, 5], seeds)


def test_format_1_merges_and_is_left_as_it_was():
    Path("old").mkdir()
    shutil.copy(Path(__file__).parent / "data/study-1.sqlite", "old/study.sqlite")
    before, old = stored("old"), bb.open_study("old")
    (name, dim), problem = next(iter(old._store.problems().items()))
    compare({"new": "random"}, bb.objective(name, dim=dim), budget=problem.budget)
    merged = bb.open_study("ours", add="old").select(old.labels)
    assert merged.curves().equals(old.curves())
    assert stored("old") == before


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize(
    ("optimizers", "objective", "budget", "message"),
    [
        ({"de": "tso"}, F5, 100, "its de takes another course"),
        ({"de": "de(population=6)"}, F5, 100, "its de differs in options"),
        ({"mine": walker(0.5)}, F5, 100, "its mine cannot be shown"),
        ("tso", F5, 200, "differs in budget"),
        ("tso", shifted(2), 100, "its mine at D=3 cannot be shown"),
        ("tso", bb.objective("classical/f9", shift=2), 100, "f9-shifted at D=30 gave other values"),
    ],
)
def test_a_conflict_changes_nothing(optimizers, objective, budget, message, seed):
    compare({"de": "de", "mine": walker(1)}, [F5, shifted(1), "classical/f9"])
    compare("random", out="fine")
    compare(optimizers, objective, "other", budget=budget, seed=seed)
    before = stored()
    with pytest.raises(bb.InputError, match=message):
        bb.open_study("ours").add("fine", "other")
    assert stored() == before


def test_functions_at_hand_are_called_to_settle_a_doubt():
    study = compare({"mine": walker(1)}, shifted(1))
    compare({"mine": walker(1.0)}, shifted(1.0), "same", seed=2)
    compare("de", shifted(2), "other")
    study.add("same")
    assert len(bb.open_study("ours").to_frame()) == 4
    with pytest.raises(bb.InputError, match="gave the value"):
        study.add("other")


def test_a_new_folder_takes_its_problems_from_the_file():
    expected = compare(["de", "tso"], [F5, shifted(1)]).analysis().summary
    with pytest.warns(UserWarning, match="such as mine are not baitball's"):
        study = bb.open_study("new", add="ours/runs.csv")
    pd.testing.assert_frame_equal(study.analysis().summary, expected)
    Path("bad.csv").write_text("optimizer,objective,dim,error\nx,cec2017/f55,10,1")
    with pytest.raises(bb.InputError, match="line 2: unknown objective"):
        bb.open_study("newer", add="bad.csv")
    assert not Path("newer").exists()


def test_the_command_edits_selects_and_exports():
    compare(["random", "de", "tso(population=[5,8])"], [F5, "cec2017/f1"])
    edits = "--remove random --rename tso(population=5)=small,de=DE --order small"
    shown = "--only tso(population=8),DE --objectives F5 --dim 10 --out paper --curves c.csv"
    shown += " --floor 1e9 --plus control --no-holm"
    printed = command(
        "report", "ours", *edits.split(), *shown.split(), "--best-points", "p.csv"
    ).stdout
    assert "Errors up to 1e+09 count as 0" in printed
    assert "To undo: baitball report ours --add ours/removed/1" in printed
    assert bb.open_study("ours").labels == ["small", "DE", "tso(population=8)"]
    for name in "paper/summary.csv", "c.csv", "p.csv":
        frame = pd.read_csv(name)[["optimizer", "objective"]].drop_duplicates()
        assert frame.to_numpy().tolist() == [["tso(population=8)", F5], ["DE", F5]]


@pytest.mark.parametrize(
    "wrong", ["--rename de=tso", "--order none", "--only random", "--dim 30", "--control none"]
)
def test_a_command_that_is_refused_makes_none_of_its_edits(wrong):
    compare(["random", "de", "tso"])
    compare("pso", out="other")
    before = stored(), Path("ours/runs.csv").read_bytes()
    command("report", "ours", "--add", "other", "--remove", "random", *wrong.split(), status=2)
    assert (stored(), Path("ours/runs.csv").read_bytes()) == before
    assert not list(Path("ours").glob("removed/*"))


def test_the_control_is_named_as_any_other_optimizer():
    assert compare(["de", "tso(population=5)"]).analysis("TSO(population = 5)").control == (
        "tso(population=5)"
    )
