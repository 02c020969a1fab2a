import pytest

from baitball_objectives.audit import audit
from support import command


@pytest.mark.parametrize("name", ["tso", "itso", "poa", "soa", "gwo", "woa"])
def test_the_swarms_favour_the_origin(name):
    assert audit(name).favours("origin")


@pytest.mark.parametrize(
    "name", ["de", "pso", "lshade", "jso", "lsrtde", "cmaes", "auto", "random"]
)
def test_the_baselines_are_cleared(name):
    found = audit(name)
    assert not found.favours("origin")
    assert not found.favours("diagonal")


def test_a_ratio_that_is_not_significant_is_no_gain():
    found = audit("random", dim=2, budget=200, runs=10)
    assert any(row["origin"] != row["random"] for row in found.medians.values())
    assert found.gains == {"origin": 1, "diagonal": 1, "random": 1}


def test_a_users_optimizer_that_searches_the_diagonal_is_found_out(here):
    (here / "mine.py").write_text(
        "def line(search):\n"
        "    width = search.upper - search.lower\n"
        "    search.evaluate(search.lower + search.random((100, 1)) * width)"
    )
    printed = command("audit", "mine.py:line", "--budget", 1000).stdout
    assert "biased toward the origin and the diagonal" in printed
