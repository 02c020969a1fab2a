import functools
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import baitball as bb
from baitball.engine.fingerprint import changed, fingerprint
from support import BOX, Recorded, assert_same_result, bowl

KILLED_SEARCH = """
import os, sys, baitball as bb

def costly(x):
    with open("paid", "a+") as paid:
        if paid.tell() == int(os.environ["KILL_AT"]):
            os.kill(os.getpid(), 9)
        paid.write(".")
    return ((x - 1.5) ** 2).sum()

r = bb.minimize(costly, [(-5, 5)] * 3, optimizer=sys.argv[1], budget=200, checkpoint="search")
print(r.seed, repr(r.fun))
"""


def test_a_killed_search_resumes_without_paying_twice(optimizer, here, monkeypatch):
    for kill_at, status in ((87, -signal.SIGKILL), (-1, 0)):
        monkeypatch.setenv("KILL_AT", str(kill_at))
        process = subprocess.run(
            [sys.executable, "-c", KILLED_SEARCH, optimizer], capture_output=True
        )
        assert process.returncode == status, process.stderr
    seed, fun = process.stdout.split()
    assert float(fun) == bb.minimize(bowl, BOX, optimizer=optimizer, budget=200, seed=int(seed)).fun
    assert len((here / "paid").read_text()) == 200


def shifted(offset):
    return lambda x: bowl(x - offset)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"fun": shifted(2)}, "objective.offset"),
        ({"fun": bowl}, "objective"),
        ({"bounds": [(-5, 6)] * 3}, "bounds"),
        ({"budget": 41}, "budget"),
        ({"seed": 2}, "seed"),
        ({"maximize": True}, "maximize"),
        ({"options": {"population": 7}}, "options"),
        ({"constraints": lambda x: x[0]}, "constraints"),
        ({"x0": [0, 0, 0]}, "x0"),
    ],
)
def test_another_search_is_refused_and_the_file_untouched(optimizer, change, named, tmp_path):
    path = tmp_path / "search"
    call = {"fun": shifted(1), "bounds": BOX, "budget": 40, "seed": 1, "optimizer": optimizer}
    bb.minimize(**call, checkpoint=path)
    stored = path.read_bytes()
    with pytest.raises(bb.InputError, match=f"another search, which differs in {named}"):
        bb.minimize(**call | change, checkpoint=path)
    assert path.read_bytes() == stored


def test_a_foreign_file_is_refused_and_untouched(tmp_path):
    path = tmp_path / "thesis.txt"
    path.write_text("Chapter 1")
    with pytest.raises(bb.InputError, match="not a baitball checkpoint"):
        bb.minimize(bowl, BOX, checkpoint=path)
    assert path.read_text() == "Chapter 1"


@pytest.mark.parametrize("vectorized", [False, True])
def test_only_torn_slots_are_paid_again(tmp_path, vectorized):
    recorded, path = Recorded(), tmp_path / "search"
    call = functools.partial(
        bb.minimize, recorded, BOX, budget=100, seed=1, checkpoint=path, vectorized=vectorized
    )
    expected = call()
    stored = bytearray(path.read_bytes()[:-5])
    stored[-500] ^= 1
    path.write_bytes(stored)
    assert_same_result(call(), expected)
    assert len(recorded.points) == 102


def test_a_search_may_resume_with_other_workers_and_stop_rules(tmp_path):
    space = {"n": bb.Integer(1, 50), "f": bb.Choice([abs, lambda n: -n])}
    call = functools.partial(bb.minimize, lambda c: c["f"](c["n"]), space, budget=60, seed=1)
    call(checkpoint=tmp_path / "search", jobs=2, callback=lambda result: result.nfev > 20)
    assert_same_result(call(checkpoint=tmp_path / "search"), call())


def test_format_1_opens(tmp_path):
    path = tmp_path / "search"
    path.write_bytes((Path(__file__).parent / "data" / "checkpoint-1").read_bytes())
    search = bb.AskTell(BOX, optimizer="random", budget=20, checkpoint=path)
    assert (search.done, search.result.seed) == (True, 7)
    assert search.result.fun == bb.minimize(bowl, BOX, optimizer="random", budget=20, seed=7).fun


def defined(source):
    scope = {"__name__": "__main__", "np": np}
    exec(source, scope)
    return fingerprint({"f": scope["f"]})


@pytest.mark.parametrize(
    "template",
    [
        "def f(x): return x + {}",
        "k = {}\ndef f(x): return x + k",
        "k = dict(a=np.full(3, {}))\ndef f(x): return x + k['a']",
        "def g(x): return x + {}\ndef f(x): return [g(v) for v in x]",
        "def f(x, k={}): return x + k",
        "class F:\n def __call__(self, x): return x + {}\nf = F()",
        "class F:\n def m(self, x): return x + self.k\no = F(); o.k = {}; f = o.m",
        "import functools\nf = functools.partial(np.add, {})",
        "import numba\nk = {}\nf = numba.njit(lambda x: x + k)",
    ],
)
def test_a_fingerprint_sees_edits_but_not_comments(template):
    original = defined(template.format(1))
    assert changed(original, defined(template.format(2)))
    assert not changed(original, defined("# A comment\n\n" + template.format(1)))
