import importlib.util
import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize

import baitball as bb
import baitball_bridges
from baitball import registry
from baitball.cli import study_file
from support import BOX, Recorded, assert_same_result, bowl, python

mealpy = pytest.importorskip("mealpy", reason="mealpy, of the dev extra, is not installed")
pytest.importorskip("minionpy", reason="minionpy, of the dev extra, is not installed")

ONE_OF_EACH = ["mealpy:OriginalSSA", "minionpy:IMODE", "scipy:dual_annealing"]
DRAW_FROM_SCIPY = ["mealpy:JADE", "mealpy:L_SHADE", "mealpy:OriginalPSS"]


def run(name, function=bowl, bounds=BOX, budget=400, seed=1, **keywords):
    return bb.minimize(function, bounds, optimizer=name, budget=budget, seed=seed, **keywords)


@pytest.mark.parametrize("name", [*ONE_OF_EACH, "minionpy:NelderMead"])
def test_contract(name, capfd):
    assert bb.check_optimizer(name)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("library", ["minionpy", "scipy"])
@settings(max_examples=6)
@given(budget=st.integers(1, 300), dim=st.integers(1, 4))
def test_every_member_spends_the_budget_inside_the_box(library, budget, dim):
    for name in registry.family(library):
        function = Recorded()
        run(name, function, [(2, 2), *[(-3, 4)] * dim], budget)
        assert len(function.points) == budget
        assert ((function.points >= -3) & (function.points <= 4)).all()
        assert (function.points[:, 0] == 2).all()


@pytest.mark.parametrize(("name", "budget"), [("NLSHADE_RSP", 7), ("LSRTDE", 100)])
def test_a_population_that_passes_the_budget_does_not_crash(name, budget):
    assert run(f"minionpy:{name}", budget=budget).nfev == budget


@pytest.mark.parametrize("name", ONE_OF_EACH + DRAW_FROM_SCIPY)
def test_the_seed_alone_decides_and_the_global_generator_is_untouched(name):
    results = []
    for state in (1, 2):
        np.random.seed(state)  # noqa: NPY002
        results.append(run(name))
        assert np.random.random() == np.random.RandomState(state).random()  # noqa: NPY002
    assert_same_result(*results)
    assert not np.array_equal(run(name, seed=2).history, results[0].history)


@pytest.mark.parametrize("name", ["mealpy:JADE", "minionpy:IMODE"])
def test_two_searches_in_turn_do_not_disturb_each_other(name):
    searches = [bb.AskTell(BOX, optimizer=name, budget=400, seed=seed) for seed in (1, 2)]
    while running := [search for search in searches if not search.done]:
        for search in running:
            search.tell(bowl(search.ask()))
    assert_same_result(searches[0].result, run(name, vectorized=True))


@pytest.fixture
def seed_of_7(monkeypatch):
    monkeypatch.setattr("baitball_bridges.common.Task.seed", lambda _: 7)


@pytest.mark.usefixtures("seed_of_7")
@pytest.mark.parametrize(
    ("name", "epochs"), [("OriginalGWO", 59), ("OriginalPOA", 29), ("OriginalSSA", 29)]
)
def test_at_a_steady_cost_mealpy_takes_its_own_course(name, epochs):
    theirs, ours = Recorded(), Recorded()
    problem = {"obj_func": theirs, "bounds": mealpy.FloatVar([-5] * 3, [5] * 3), "log_to": None}
    mealpy.get_optimizer_by_class(name)(epoch=epochs, pop_size=10).solve(problem, seed=7)
    run(f"mealpy:{name}", ours, budget=len(theirs.calls), options={"population": 10})
    np.testing.assert_array_equal(ours.points, theirs.points)


@pytest.mark.usefixtures("seed_of_7")
def test_scipy_takes_its_own_course():
    theirs, ours = Recorded(), Recorded()
    optimize.dual_annealing(theirs, BOX, maxfun=300, visit=2.0, seed=np.random.default_rng(7))
    run("scipy:dual_annealing", ours, budget=300, options={"visit": 2})
    np.testing.assert_array_equal(ours.points, theirs.points[:300])


@pytest.mark.parametrize("function", [bowl, lambda x: 0.0], ids=["bowl", "plateau"])
def test_at_a_varying_cost_the_schedule_ends_with_the_budget(function, monkeypatch):
    function, seen, evolve = Recorded(function), [], mealpy.HHO.OriginalHHO.evolve

    def watched(self, epoch):
        if function.calls:  # Not the rehearsal.
            seen.append((epoch / self.epoch, len(function.calls) / 3000))
        evolve(self, epoch)

    monkeypatch.setattr(mealpy.HHO.OriginalHHO, "evolve", watched)
    run("mealpy:OriginalHHO", function, budget=3000, options={"pop_size": 10})
    assert len(function.calls) == 3000
    schedule, budget = np.transpose(seen)
    assert schedule[-1] > 0.99
    np.testing.assert_allclose(schedule, budget, atol=0.015)


@pytest.mark.parametrize("name", ONE_OF_EACH)
def test_starts_target_and_errors_reach_the_caller(name):
    assert run(name, x0=[[0, 0, 0], [1.5] * 3], budget=50).fun == 0
    assert run(name, target=5, budget=10_000).nfev < 1000
    calls = itertools.count()
    with pytest.raises(ZeroDivisionError):
        run(name, lambda x: 1 / (150 - next(calls)))


def test_a_library_sees_a_failed_point_as_a_large_number(monkeypatch):
    seen = []
    monkeypatch.setattr(optimize, "direct", lambda func, bounds: seen.append(func([0, 0, 0])))
    run("scipy:direct", lambda x: np.nan, budget=2)
    assert seen == [1e300, 1e300]


def test_minionpy_options_are_typed_and_take_effect():
    function = Recorded()
    options = {"population": "12", "mutation_rate": 1}
    run("minionpy:DE", function, vectorized=True, options=options)
    assert len(function.calls[0]) == 12
    other = run("minionpy:DE", options=options | {"mutation_rate": 0.3})
    assert other.fun != bowl(function.points).min()


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("mealpy:SSA", {}, "'DevSSA' or 'OriginalSSA'"),
        ("mealpy", {}, "is a family"),
        ("mealpy:", {}, "baitball list mealpy"),
        ("scipy:dual_anealing", {}, "Did you mean 'dual_annealing'"),
        ("mealpy:OriginalSSA", {"st": 0.7}, "Did you mean 'ST'"),
        ("mealpy:OriginalSSA", {"ST": "high"}, "expected a number"),
        ("mealpy:OriginalSSA", {"ST": 7}, "cannot start at D=3: 'ST' .* range"),
        ("mealpy:OriginalSSA", {"population": 20, "pop_size": 30}, "give one"),
        ("minionpy:IMODE", {"memory_sise": 5}, "Did you mean 'memory_size'"),
        ("minionpy:IMODE", {"memory_size": 2.5}, "integer"),
        ("minionpy:LSHADE", {"population": 2}, "at least 4"),
        ("minionpy:LSHADE", {"memory_size": 0}, "at least 1"),
        ("scipy:differential_evolution", {"strategy": "best"}, "cannot start .*strategy"),
    ],
)
def test_bad_input_is_refused_before_any_evaluation(name, options, message):
    function = Recorded()
    with pytest.raises(bb.InputError, match=message):
        run(name, function, options=options)
    assert not function.calls


def test_a_missing_library_says_what_to_install(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda _: None)
    with pytest.raises(bb.InputError, match="pip install minionpy"):
        baitball_bridges._optimizers.__wrapped__("minionpy")


def test_listing_imports_no_library():
    source = """
        import sys
        from baitball.cli.catalogue import list_names
        list_names()
        assert not {"mealpy", "minionpy", "scipy.optimize"} & sys.modules.keys()
    """
    assert "scipy:dual_annealing" in python(source)


def test_a_study_is_the_same_in_workers():
    names = "mealpy:jade(pop_size=20),imode=minionpy:IMODE,scipy:dual_annealing(visit=2)"
    described = study_file.describe(None, {"optimizers": study_file.optimizer_entries(names)})
    objective = bb.Objective(lambda x: ((x - 1.5) ** 2).sum(), BOX, name="bowl")
    one, two = (
        bb.compare(described.variants(), [objective], runs=2, budget=200, seed=1, jobs=jobs)
        .to_frame()
        .set_index(["optimizer", "run"])
        .sort_index()["fun"]
        for jobs in (1, 2)
    )
    assert one.equals(two)
    labels = {"mealpy:JADE(pop_size=20)", "imode", "scipy:dual_annealing(visit=2)"}
    assert {label for label, _ in one.index} == labels
