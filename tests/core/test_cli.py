import json
import os

import pandas as pd
import pytest

import baitball as bb
from support import cli, command, python

LOCAL_FILE = """
import baitball as bb

def jitter(s, population=10):
    while not s.done:
        s.evaluate(s.best + s.normal((population, s.dim)))

def valley(dim=2):
    return bb.Objective(lambda x: abs(x - 1).sum(), [(-5, 5)] * dim, optimum=0)

ridge = bb.Objective(lambda x: -abs(x).sum(), [(-5, 5)] * 4, maximize=True)
"""


def test_run_gives_what_minimize_does():
    arguments = "run tso cec2017/f5 --dim 30 --budget 1e3 --seed 1 -o restart=vector --json"
    printed = json.loads(cli(*arguments.split()).stdout)
    problem, options = bb.objective("cec2017/f5", dim=30), {"restart": "vector"}
    expected = bb.minimize(problem, optimizer="tso", budget=1000, seed=1, options=options)
    assert (printed["fun"], printed["x"]) == (expected.fun, expected.x.tolist())
    assert (printed["error"], printed["nfev"]) == (expected.fun - 500, 1000)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run tos cec2017/f5", "Did you mean 'tso'"),
        ("run tso f5", "Did you mean 'bbob/f5' or 'cec2005/f5'"),
        ("run tso cec2017/f5 --dim 7", "no dimension 7"),
        ("run tso cec2017/f5 -o population", "expected NAME=VALUE"),
        ("run tso cec2017/f5 --set dimm=3", "Did you mean 'dim'"),
        ("run tso missing.py:f", "there is no file"),
        ("compare --suite cec217", "Did you mean 'cec2017'"),
        ("compare --runs 0", "runs must be at least 1"),
        ("compare --optimizers tso,TSO", "appears twice"),
        ("check nonsense", "unknown optimizer or objective"),
    ],
)
def test_bad_input_gets_a_message(arguments, message, here):
    assert message in command(*arguments.split(), status=2).stderr


def test_a_local_file_serves_every_command(here):
    (here / "mine.py").write_text(LOCAL_FILE)
    assert "ok  repeats a seed" in command("check", "mine.py:jitter").stdout
    assert "population = 10" in command("list", "mine.py:jitter").stdout
    assert "ok  can be sent" in command("check", "mine.py:ridge").stdout
    assert "ok  can be sent" in command("check", "mine.py:valley").stdout
    printed = json.loads(command("run", "mine.py:jitter", "mine.py:ridge", "--json").stdout)
    assert (printed["error"], printed["dim"]) == (None, 4)
    arguments = "--optimizers tso,mine.py:jitter --objectives mine.py:valley --dim 3 --runs 2"
    command("compare", *arguments.split(), "--budget", 200, "--out", "out")
    runs = pd.read_csv("out/runs.csv")
    assert runs["optimizer"].tolist() == ["tso", "tso", "jitter", "jitter"]
    assert set(zip(runs["objective"], runs["dim"], runs["nfev"])) == {("valley", 3, 200)}


def test_listing_imports_nothing_heavy():
    printed = python("""
        import sys
        from baitball.cli.app import build
        build()(["list"], standalone_mode=False)
        assert not {"numba", "numpy", "sklearn", "torch"} & set(sys.modules)
    """)
    assert "\n  cec2022 " in printed
    assert "engineering/i-beam" in printed
    assert "cec2022/f12" not in printed
    assert "cec2022/f12" in command("list", "cec2022").stdout
    assert "Rastrigin" in command("list", "classical/f9").stdout
    assert "restart = 'scalar'" in command("list", "tso").stdout


@pytest.mark.parametrize(
    "source",
    [
        "import no_such_module",
        "import baitball as bb\n@bb.hookimpl\ndef baitball_optimizers(): return 1 / 0",
    ],
)
def test_a_broken_plugin_is_named_and_the_rest_work(source, here):
    (here / "rotten.py").write_text(source)
    metadata = here / "rotten-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: rotten\nVersion: 1")
    (metadata / "entry_points.txt").write_text("[baitball]\nrotten = rotten")
    process = cli("list", env=os.environ | {"PYTHONPATH": str(here)})
    assert "the plugin rotten is broken" in process.stderr
    assert "itso" in process.stdout
