import pandas as pd
import pytest

import baitball as bb
from support import command

SETTINGS = {"budget": 100, "seed": 1, "jobs": 1}


@pytest.fixture
def first(here):
    problems = [bb.objective("cec2017/f5", dim=dim) for dim in (10, 30)] + ["classical/f1"]
    return bb.compare(["random", "de"], problems, runs=4, out="results", **SETTINGS)


def test_a_result_does_not_depend_on_what_else_the_folder_holds(first, here):
    named = (["tso", "de"], ["cec2017/f1", "cec2017/f5"])
    second, alone = (bb.compare(*named, runs=2, out=out, **SETTINGS) for out in ("results", None))
    frames = [study.to_frame().drop(columns="seconds") for study in (second, alone)]
    pd.testing.assert_frame_equal(*frames)
    pd.testing.assert_frame_equal(second.analysis().summary, alone.analysis().summary)
    assert (second.analysis().control, second.has_shifted) == ("tso", False)
    assert (second.runs_left_out, alone.runs_left_out) == (4 * 2 * 4 - 2, 0)
    assert "random</" not in second.report("paper").read_text()
    assert len(pd.read_csv("paper/runs.csv")) == 8

    whole = bb.open_study("results")
    assert whole.analysis().labels == ["random", "de", "tso"]
    assert len(whole.to_frame()) == len(pd.read_csv("results/runs.csv")) == 24 + 6
    assert len(first.to_frame()) == 24


@pytest.mark.parametrize("wrong", ["--format jpg", "--width 1", "--floor -1"])
def test_a_wrong_setting_of_the_report_is_refused_before_any_run(wrong, here):
    command("compare", "--objectives", "cec2017/f1", "--budget", 50, *wrong.split(), status=2)
    assert not list(here.iterdir())


def test_the_command_reports_what_it_named_and_added(first, here):
    (here / "theirs.csv").write_text("optimizer,objective,dim,error\n" + "theirs,f5,10,1\n" * 3)
    arguments = "--optimizers de,tso --objectives cec2017/f5 --runs 2 --budget 100 --add theirs.csv"
    printed = command("compare", *arguments.split()).stdout
    assert "against de" in printed
    assert "Other runs in the folder: 30." in printed
    summary = pd.read_csv("results/summary.csv")
    assert summary[["optimizer", "runs"]].to_numpy().tolist() == [
        ["de", 2],
        ["tso", 2],
        ["theirs", 3],
    ]


def test_a_report_leaves_no_file_of_the_one_before_and_all_of_the_users(here):
    study = bb.compare("de", ["classical/f1", "cec2017/f5"], runs=2, **SETTINGS)
    study.select(objectives="classical").report("paper", format="svg")
    assert len(list(here.glob("paper/*-shifted.csv"))) == 3
    own = [here / "paper/mine-shifted.csv", here / "outside.csv"]
    for path in own:
        path.touch()
    with (here / "paper/.written").open("a") as listing:
        listing.write("\n../outside.csv")
    study.select(objectives="cec2017").report("paper", format="svg")
    assert [*here.glob("paper/**/*shifted*"), *here.glob("*.csv")] == own
