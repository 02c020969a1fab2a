"""Acronyms, families, and the keywords of an objective's factory."""

import pytest

import baitball as bb
from baitball import registry
from baitball.cli import parsing, study_file
from support import BOX, bowl

FACTORY = """
import baitball as bb

def tilted(dim=2, flip=False, scale=1.0, version="1.0", sizes=(1, 2), other=None):
    made = bb.Objective(sum, [(0, 1)] * dim)
    made.got = flip, scale, version, sizes, other
    return made

def bare(x):
    return sum(x)

def sized(dim=2):
    return [bb.Objective(sum, [(0, 1)] * dim, name=name) for name in "ab"]

fixed = sized(3)
one = fixed[0]
"""


@pytest.fixture
def offer(monkeypatch):
    real = registry.registered

    def offer(kind, entries):
        monkeypatch.setattr(registry, "registered", lambda k: entries if k == kind else real(k))

    return offer


@pytest.mark.parametrize(
    ("name", "offered"),
    [("SSA", ["salp", "sparrow"]), ("coa", ["coati"]), ("csa", ["cs"]), ("sparow", ["sparrow"])],
)
def test_an_acronym_offers_every_optimizer_with_those_initials(offer, name, offered):
    summaries = {
        "salp": "Salp swarm algorithm (Mirjalili et al. 2017)",
        "sparrow": "Sparrow search (Xue and Shen 2020)",
        "coati": "Coati optimization (Dehghani et al. 2023)",
        "cs": "Cuckoo search (Yang and Deb 2009)",
        "so": "Snake optimizer (Hashim and Hussien 2022)",
    }
    offer("optimizers", {key: bb.Lazy("", summary) for key, summary in summaries.items()})
    with pytest.raises(bb.InputError) as error:
        bb.minimize(bowl, BOX, optimizer=name)
    assert [key for key in summaries if repr(key) in str(error.value)] == offered


def test_a_family_is_loaded_only_when_named(offer):
    calls = []

    def members():
        calls.append(1)
        return {"Blind": lambda search: search.evaluate(search.sample(search.budget))}

    offer("families", {"own": members})
    bb.minimize(bowl, BOX, optimizer="random", budget=5)
    assert not calls
    assert bb.minimize(bowl, BOX, optimizer="OWN:blind", budget=5).nfev == 5
    assert registry.short_name("OWN:blind") == "own:Blind"
    assert calls == [1]


@pytest.fixture
def tilted(here):
    (here / "tilted.py").write_text(FACTORY)
    return "tilted.py:tilted"


def test_keywords_take_the_type_of_their_defaults(tilted):
    texts = ["flip=no", "scale=2", "version=1.10", "sizes=3,4", "other=5"]
    study = study_file.describe(None, {"objectives": [tilted], "set": parsing.assignments(texts)})
    for made in (
        bb.objective(tilted, **parsing.objective_keywords(3, texts)),
        bb.objective(tilted, flip="no", scale=2, version="1.10", sizes=[3, 4], other=5),
        *study.problems(),
    ):
        assert repr(made.got) == "(False, 2.0, '1.10', (3, 4), 5)"


@pytest.mark.parametrize("text", ["flip=maybe", "scale=big", "sizes=1,x"])
def test_a_keyword_of_another_type_is_refused(tilted, text):
    with pytest.raises(bb.InputError, match=f"keyword {text.partition('=')[0]}=.*expected"):
        bb.objective(tilted, **parsing.objective_keywords(None, [text]))


def test_a_suite_reads_its_keywords_too():
    made = bb.suite("classical", **parsing.objective_keywords(2, ["shift=7"]))[0]
    assert made.recipe == bb.suite("classical", dim=2, shift=7)[0].recipe


def test_a_file_may_hold_a_suite(tilted, here):
    (here / "plans").mkdir()
    (here / "plans/s.toml").write_text("suites = ['../tilted.py:sized', '../tilted.py:fixed']")
    suites = study_file.describe(here / "plans/s.toml", {"dims": [5]}).problems()
    made = [(each.name, each.dim) for suite in suites for each in suite]
    assert made == [("a", 5), ("b", 5), ("a", 3), ("b", 3)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bb.objective("tilted.py:fixed"), "A list of them is a suite"),
        (lambda: bb.objective("tilted.py:bare"), r"name a bb.Objective\(function, bounds\)"),
        (lambda: bb.objective("cec2017"), "cec2017 is a suite"),
        (lambda: bb.suite("tilted.py:tilted"), "must be a list of bb.Objective"),
        (lambda: bb.suite("tilted.py:one"), "must be a list of bb.Objective"),
        (lambda: bb.suite("cec2017", dim=[10, 30]), "dim"),
        (lambda: bb.compare("de", {"cec2017/f5": bb.Objective(bowl, BOX)}), "as a list"),
    ],
)
def test_one_kind_in_place_of_another_is_named(tilted, call, message):
    with pytest.raises(bb.InputError, match=message):
        call()
