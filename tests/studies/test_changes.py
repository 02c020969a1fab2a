"""A study after its optimizer was edited, after a crash, and after an upgrade."""

import shutil
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import baitball as bb
from support import BOX, Recorded, bowl, command, python

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def walker(step, late_step=None):
    def walk(search):
        late = late_step and search.used > 0.8 * search.budget
        search.evaluate(
            search.best + (late_step if late else step) * search.normal((5, search.dim))
        )

    return walk


def compare(optimizers, objectives, out, **changes):
    settings = {"runs": 3, "budget": 100, "seed": 1, "jobs": 1} | changes
    return bb.compare(optimizers, objectives, out=out, **settings)


def funs(study, label):
    frame = study.to_frame()
    return frame[frame["optimizer"] == label]["fun"].tolist()


@pytest.mark.parametrize("kind", ["python", "noisy", "named", "built in"])
def test_a_changed_optimizer_alone_is_computed_again(kind, tmp_path):
    rng = np.random.default_rng(1)
    recorded = Recorded(lambda x: bowl(x) + (kind == "noisy") * rng.normal())
    problem = {
        "named": bb.Objective(lambda c: recorded(np.array([c["a"]])), {"a": bb.Real(0, 5)}),
        "built in": "cec2022/f1",
    }.get(kind, bb.Objective(recorded, BOX))
    old = compare({"mine": walker(1), "random": "random"}, problem, tmp_path)
    before = {label: funs(old, label) for label in ("mine", "random")}
    compare({"mine": walker(1), "random": "random"}, problem, tmp_path)
    recorded.calls.clear()
    with pytest.warns(UserWarning, match=r"mine has changed.*kept as 'mine \(old 1\)'"):
        compare({"mine": walker(1, 0.1), "random": "random"}, problem, tmp_path)
    assert len(recorded.calls) <= 3 * 100 + (24 if kind == "noisy" else 4)
    study = bb.open_study(tmp_path)
    assert (funs(study, "mine (old 1)"), funs(study, "random")) == (
        before["mine"],
        before["random"],
    )
    if kind != "noisy":
        assert funs(study, "mine") == funs(compare({"mine": walker(1, 0.1)}, problem, None), "mine")


@pytest.mark.parametrize("first", ["cec2022/f1", bb.Objective(bowl, BOX)])
def test_a_change_is_found_by_runs_that_the_command_does_not_name(first, tmp_path):
    compare({"mine": walker(1)}, first, tmp_path)
    compare({"mine": walker(1)}, "cec2022/f2", tmp_path)
    with pytest.warns(UserWarning, match="mine has changed"):
        compare({"mine": walker(2)}, "cec2022/f3", tmp_path)
    frame = bb.open_study(tmp_path).to_frame()
    assert set(frame[frame["optimizer"] == "mine"]["objective"]) == {"cec2022/f3"}


def test_an_edit_that_changes_no_run_costs_nothing(tmp_path):
    def tidied(search):
        steps = search.normal((5, search.dim))
        search.evaluate(search.best + steps)

    recorded = Recorded()
    for optimizer in (walker(1), tidied):
        compare({"mine": optimizer}, bb.Objective(recorded, BOX), tmp_path)
    assert len(recorded.calls) == 3 * 100 + 3


def test_an_optimizer_with_its_own_randomness_is_known_by_its_code(tmp_path):
    def wild(search):
        search.evaluate(np.random.default_rng().uniform(-5, 5, (10, 3)))

    def edited(search):
        search.evaluate(np.random.default_rng().uniform(-4, 4, (10, 3)))

    problem = bb.Objective(bowl, BOX)
    first = funs(compare({"mine": wild}, problem, tmp_path), "mine")
    assert funs(compare({"mine": wild}, problem, tmp_path), "mine") == first
    with pytest.warns(UserWarning, match="mine has changed"):
        compare({"mine": edited}, problem, tmp_path)


def test_the_command_prints_where_the_old_runs_are(here):
    arguments = "compare --optimizers m.py:mine --objectives cec2022/f1 --runs 2 --budget 50"
    for size in (5, 7):
        source = f"def mine(search):\n search.evaluate(search.best + search.normal(({size}, 10)))"
        (here / "m.py").write_text(source)
        process = command(*arguments.split())
    assert "kept as 'mine (old 1)'" in process.stderr


KILLED = """
import os, time, baitball as bb

def slow(x):
    time.sleep(0.003)
    with open("paid", "a") as paid:
        if paid.tell() == 70 and not os.path.exists("killed"):
            open("killed", "w")
            os._exit(0)
        paid.write(".")
    return ((x - 1.5) ** 2).sum()

problem = bb.Objective(slow, [(-5, 5)] * 3, name="bowl")
bb.compare("de", problem, runs=2, budget=50, seed=1, out="out", jobs=1)
"""


def test_a_killed_study_loses_only_the_evaluation_under_way(here):
    python(KILLED)
    assert len((here / "paid").read_text()) == 70
    python(KILLED)
    assert len((here / "paid").read_text()) == 100 + 3
    unbroken = compare("de", bb.Objective(bowl, BOX), None, runs=2, budget=50)
    assert funs(bb.open_study("out"), "de") == funs(unbroken, "de")
    assert {path.name for path in (here / "out").iterdir()} == {"study.sqlite", "runs.csv"}


class Interrupted(Recorded):
    def __call__(self, x):
        if len(self.calls) == 42:
            raise KeyboardInterrupt
        return super().__call__(x)


@pytest.mark.parametrize(("offset", "step"), [(1, 1), (0, 2)])
def test_a_run_in_progress_is_not_continued_after_an_edit(offset, step, tmp_path):
    def problem(function):
        return bb.Objective(lambda x: function(x), BOX, name="bowl")

    interrupted = Interrupted()
    with pytest.raises(KeyboardInterrupt):
        compare({"mine": walker(1)}, problem(interrupted), tmp_path)
    interrupted.calls += [None]
    interrupted.function = lambda x: bowl(x) + offset
    if offset:
        with pytest.raises(bb.InputError, match="gave the value"):
            compare({"mine": walker(step)}, problem(interrupted), tmp_path)
    else:
        resumed, fresh = (
            compare({"mine": walker(step)}, problem(interrupted), out) for out in (tmp_path, None)
        )
        assert funs(resumed, "mine") == funs(fresh, "mine")


def test_seconds_leave_out_compiling():
    """Numba's compiler is made to take long, so that no clock need be precise."""
    from numba.core.compiler_lock import global_compiler_lock

    def compiles(search):
        with global_compiler_lock:
            time.sleep(1)
        search.evaluate(search.sample(100))

    study = compare(compiles, bb.Objective(bowl, BOX), None, runs=1)
    assert 0 < study.to_frame()["seconds"][0] < 1


def test_an_optimum_of_nan_is_unknown(tmp_path):
    compare("random", bb.Objective(bowl, BOX, optimum=float("nan")), tmp_path)
    assert bb.open_study(tmp_path).to_frame()["error"].isna().all()
    for optimum in (np.inf, "0"):
        with pytest.raises(bb.InputError, match="optimum must be a finite number"):
            bb.Objective(bowl, BOX, optimum=optimum)


def test_format_1_opens_whole_and_keeps_an_old_auto_apart(tmp_path):
    """Release 0.1.0 wrote the study and the table. Its `auto` stopped early in small units."""
    data = Path(__file__).parent / "data"
    shutil.copy(data / "study-1-auto.sqlite", tmp_path / "study.sqlite")
    released = pd.read_csv(data / "study-1-auto.csv", converters={"fun": float})
    columns = ["optimizer", "objective", "run", "seed", "fun"]
    assert bb.open_study(tmp_path).to_frame()[columns].equals(released[columns])

    def problems(unit):
        space = {"a": bb.Real(0, 5), "f": bb.Choice([abs, round])}
        return [
            bb.Objective(lambda x: unit * bowl(x), BOX, name="small", optimum=np.nan),
            bb.Objective(lambda c: c["f"](c["a"]), space, name="named"),
        ]

    with pytest.raises(bb.InputError, match=r"small at D=3 that gave the value"):
        compare(["auto", "de"], problems(1), tmp_path, runs=2, budget=1500)
    with warnings.catch_warnings(record=True, action="always") as said:
        compare(["auto", "de"], problems(1e-20), tmp_path, runs=2, budget=1500)
    assert [str(warning.message)[:16] for warning in said] == ["auto has changed"]
    study = bb.open_study(tmp_path)
    for label, now in (("de", "de"), ("auto", "auto (old 1)")):
        assert funs(study, now) == released[released["optimizer"] == label]["fun"].tolist()
    assert funs(study, "auto") == funs(
        compare("auto", problems(1e-20), None, runs=2, budget=1500), "auto"
    )
