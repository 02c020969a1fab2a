import pandas as pd
import pytest

import baitball as bb
from baitball.report import tables
from support import command

SETTINGS = {"objectives": ["cec2017/f1", "cec2017/f5"], "runs": 3, "budget": 60, "seed": 1}


def broken(search):
    raise RuntimeError("no <fish>\n  in this sea")


def compare(optimizers, **settings):
    with pytest.warns(UserWarning, match="runs failed"):
        return bb.compare(optimizers, jobs=1, **SETTINGS, **settings)


@pytest.mark.parametrize("control", [None, "broken"])
def test_an_optimizer_that_always_crashed_changes_no_statistic(control):
    analysis = compare([broken, "random", "de"]).analysis(control)
    without = bb.compare(["random", "de"], jobs=1, **SETTINGS).analysis()
    assert analysis.crashed == {"broken": "RuntimeError: no <fish> in this sea"}
    pd.testing.assert_frame_equal(analysis.summary, without.summary)
    pd.testing.assert_frame_equal(analysis.ranking, without.ranking)
    assert analysis.friedman == without.friedman
    assert tables.findings(analysis)[0] == "The control is random, as broken crashed."


def test_the_page_and_the_terminal_show_the_exception(here):
    compare(["random", broken], out="out")
    said = "broken crashed in every run, and is left out of the ranks and tests: RuntimeError: no "
    assert f"{said}<fish> in this sea" in command("report", "out").stdout
    assert f"{said}&lt;fish&gt; in this sea" in (here / "out/report.html").read_text()


def test_a_study_in_which_every_run_crashed_has_a_page(tmp_path):
    page = compare([broken]).report(tmp_path).read_text()
    assert "nothing to rank" in page
    assert "no &lt;fish&gt;" in page
