"""Rows, SciPy's forms, integers, open bounds and the ways of handling constraints."""

import functools
import json
import shutil
from pathlib import Path

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, NonlinearConstraint

import baitball as bb
from support import BOX, Recorded, assert_same_result, bowl

run = functools.partial(bb.minimize, optimizer="de", budget=600, seed=1)


def limits(x):
    return np.stack([x[..., 0] + x[..., 1] - 2, 1 - x[..., 2] - x[..., 0]], axis=-1)


def simulator(x):
    return bowl(x), limits(x)


@numba.njit
def compiled_simulator(x):
    return ((x - 1.5) ** 2).sum(), np.array([x[0] + x[1] - 2]), 1 - x[2] - x[0]


@bb.compiled
def kernel(points, rows, data):
    for i, x in enumerate(points):
        rows[i, 0], rows[i, 1], rows[i, 2] = (
            ((x - 1.5) ** 2).sum(),
            x[0] + x[1] - 2,
            1 - x[2] - x[0],
        )


MATRIX = np.array([[1, 1, 0], [1, 0, 1]])
FORMS = {
    "several functions": {"constraints": [lambda x: limits(x)[0], lambda x: limits(x)[1]]},
    "vectorized": {"constraints": limits, "vectorized": True},
    "linear": {"constraints": LinearConstraint(MATRIX, [-np.inf, 1], [2, np.inf])},
    "sparse": {
        "constraints": LinearConstraint(sparse.csr_array(MATRIX), [-np.inf, 1], [2, np.inf])
    },
    "nonlinear": {"constraints": NonlinearConstraint(limits, -np.inf, 0), "vectorized": True},
    "dict": {"constraints": {"type": "ineq", "fun": lambda x, k: k * limits(x), "args": (-1,)}},
    "args": {"fun": lambda x, k: ((x - k) ** 2).sum(), "args": (1.5,), "constraints": limits},
    "compiled args": {
        "fun": numba.njit(lambda x, k: ((x - k) ** 2).sum()),
        "args": 1.5,
        "constraints": [
            numba.njit(lambda x: x[0] + x[1] - 2),
            numba.njit(lambda x: 1 - x[2] - x[0]),
        ],
    },
    "returned": {"fun": simulator, "constraints": bb.Returned(2)},
    "returned at once": {"fun": simulator, "constraints": bb.Returned(2), "vectorized": True},
    "returned by workers": {"fun": simulator, "constraints": bb.Returned(2), "jobs": 2},
    "returned and called": {
        "fun": lambda x: [bowl(x), limits(x)[0]],
        "constraints": [lambda x: limits(x)[1], bb.Returned(1)],
    },
    "returned, compiled": {"fun": compiled_simulator, "constraints": bb.Returned(2)},
    "kernel": {"fun": bb.Kernel(kernel, width=3), "constraints": bb.Returned(2)},
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_is_the_same_problem(form):
    expected = run(bowl, BOX, constraints=limits)
    result = run(**{"fun": bowl, "bounds": BOX} | form)
    assert result.x.tolist() == expected.x.tolist()
    assert result.constraints == pytest.approx(limits(result.x), abs=1e-14)
    assert (result.success, result.fun) == (True, pytest.approx(0.5, abs=0.2))


def test_a_simulator_is_called_once_per_point_and_may_be_told():
    recorded = Recorded(simulator)
    expected = run(recorded, BOX, constraints=bb.Returned(2))
    assert len(recorded.calls) == 600
    search = bb.AskTell(BOX, optimizer="de", budget=600, seed=1, constraints=bb.Returned(2))
    while not search.done:
        search.tell([simulator(x) for x in search.ask()])
    assert_same_result(search.result, expected)
    problem = bb.Objective(simulator, BOX, constraints=bb.Returned(2))
    x = expected.x
    assert [problem(x), *(g(x) for g in problem.constraints)] == [bowl(x), *limits(x)]


def at(x, **keywords):
    return run(np.sum, [(-1e3, 1e3)] * len(x), x0=x, budget=1, **keywords)


LIMITS = st.sampled_from([(-np.inf, 1), (1, np.inf), (-1, 1), (1, 1), (-np.inf, np.inf)])


@given(st.lists(st.tuples(st.sampled_from([-3, 0, 1, 1 + 1e-7, 2.5]), LIMITS), min_size=1))
def test_the_violation_is_the_distance_from_scipys_limits(cases):
    x, (low, high) = np.array([c[0] for c in cases]), np.array([c[1] for c in cases]).T
    distance = abs(x - x.clip(low, high))
    distance[(low == high) & (distance <= 1e-6)] = 0
    for constraint in (NonlinearConstraint(lambda x: x, low, high), Bounds(low, high)):
        result = at(x, constraints=constraint)
        assert result.violation == pytest.approx(distance.sum(), rel=1e-12, abs=0)
        assert len(result.broken) == np.count_nonzero(distance)


def test_the_tolerance_of_equalities_can_be_set():
    equality = {"type": "eq", "fun": lambda x: x[0] - 1}
    assert not at([1 + 1e-5], constraints=equality).success
    assert at([1 + 1e-5], constraints=equality, tolerance=1e-4).success


def test_rounding_is_no_violation_but_small_units_are_no_rounding():
    def on_the_plane(x):
        return abs(x.sum() - 0.6)

    start = [0.1, 0.2, 0.3]
    assert on_the_plane(np.array(start)) > 0
    assert run(bowl, BOX, x0=start, constraints=on_the_plane, budget=5).success
    result = run(bowl, BOX, constraints=lambda x: 1e-20 * limits(x))
    assert limits(result.x).max() < 1e-12


def test_a_constraint_whose_terms_all_vanish_is_still_broken():
    def needs_depth(x):
        return 8.94 * x[0] - x[0] * x[1]

    starts = [[50, 9], [2.3e-13, 1], [1e-23, 1], [50, 1]]
    result = run(np.sum, [(0, 100)] * 2, x0=starts, constraints=needs_depth, budget=4)
    assert result.x.tolist() == [50, 9]
    for equality in lambda x: abs(needs_depth(x)), [needs_depth, lambda x: -needs_depth(x)]:
        result = run(np.sum, [(0, 100)] * 2, x0=starts, constraints=equality, budget=4)
        assert (result.success, result.x.tolist()) == (True, [1e-23, 1])


def test_contradictory_constraints_are_named():
    constraints = [lambda x: -9 - x[1], lambda x: x[0] + 1, lambda x: 2 * (1 - x[0])]
    result = run(bowl, BOX, constraints=constraints, budget=3000)
    assert (result.success, result.violation) == (False, pytest.approx(2, abs=1e-6))
    assert 1 in result.broken
    assert 0 not in result.broken
    assert "constraints[1] = 2" in result.message


def uneven(x):
    return np.nan if x[0] < 0 else [x[0] - 1] + [x[1] - 1] * int(x[1] > 0)


def test_a_constraint_may_fail_or_return_more_values_later(tmp_path):
    call = functools.partial(
        run, bowl, BOX, x0=[-1, 0, 0], constraints=[uneven, lambda x: x[2] - 1]
    )
    result = call(checkpoint=tmp_path / "search")
    assert result.constraints.tolist() == (result.x - 1).tolist()
    assert_same_result(call(checkpoint=tmp_path / "search"), result)


def rows_twin(search):
    while not search.done:
        x = search.sample(1500)
        scores, rows = search.evaluate_rows(x)
        wrong = np.isnan(rows[-1, 0]) != search.done
        wrong |= search.equalities[0] or not search.equalities[1]
        for i in range(search.used - (search.used - 1) // 1500 * 1500):
            row = -((x[i] - 1.5) ** 2).sum(), x[i, 0] + x[i, 1] - 2, 1 - x[i, 2] - x[i, 0]
            wrong |= np.abs(rows[i] - np.array(row)).max() > 1e-12
            wrong |= (scores[i] < 1e150) != (row[1] <= 0 and abs(row[2]) <= search.tolerance)
        if wrong:  # pytest's assert cannot be compiled.
            raise AssertionError


@pytest.mark.parametrize(
    "optimizer", [rows_twin, bb.compiled(rows_twin)], ids=["plain", "compiled"]
)
def test_an_optimizer_gets_rows(optimizer):
    python = [lambda x: limits(x)[0], {"type": "eq", "fun": lambda x: limits(x)[1]}]
    for function, constraints in ((compiled_simulator, bb.Returned(1, 1)), (bowl, python)):
        settings = {"optimizer": optimizer, "budget": 2000, "maximize": True, "tolerance": 0.5}
        assert run(function, BOX, constraints=constraints, **settings).success


@pytest.mark.parametrize("function", [bowl, numba.njit(lambda x: ((x - 1.5) ** 2).sum())])
def test_integer_variables_are_whole_and_get_equal_shares(function):
    bounds, whole = [(-5, 5), (1.7, 4.2), (-3, 1)], [False, True, True]
    result = run(function, bounds, integrality=whole, budget=3000)
    assert (result.x[1:].tolist(), result.fun) == ([2, 1], pytest.approx(0.5))
    recorded = Recorded()
    run(recorded, bounds, integrality=whole, optimizer="random", budget=3000)
    values, counts = np.unique(recorded.points[:, 1], return_counts=True)
    assert (values.tolist(), counts) == ([2, 3, 4], pytest.approx([1000] * 3, rel=0.1))


@pytest.mark.parametrize("name", ["de", "gwo"])
@pytest.mark.parametrize("rule", ["feasibility", "penalty", 50, "epsilon"])
def test_each_handling_returns_the_best_feasible_point(name, rule):
    recorded = Recorded()
    options = {"constraint_handling": rule}
    result = run(recorded, BOX, constraints=limits, optimizer=name, options=options, budget=6000)
    feasible = recorded.points[limits(recorded.points).max(axis=1) <= 1e-12]
    assert (len(recorded.calls), result.success) == (6000, True)
    assert result.fun == pytest.approx(bowl(feasible).min(), rel=2e-9)
    assert result.fun == pytest.approx(0.5, abs=0.01)


def test_a_penalty_leads_the_optimizer_but_not_the_result():
    def two_points(search):
        scores = search.evaluate(np.array([[0.0, 0, 1.5], [1.5, 1.5, 1.5]]))
        assert (scores.tolist(), search.best[0]) == ([4.5, 0.25], 1.5)

    options = {"constraint_handling": 0.25}
    assert run(bowl, BOX, constraints=limits, optimizer=two_points, options=options).fun == 4.5


def test_epsilon_levels_follow_an_equality_that_the_feasibility_rule_sticks_on():
    def errors(rule):
        plane, options = LinearConstraint(np.ones(6), 2, 2), {"constraint_handling": rule}
        call = functools.partial(run, lambda x: (x * x).sum(axis=1), [(0, 1)] * 6, vectorized=True)
        settings = {"constraints": plane, "optimizer": "pso", "options": options, "budget": 30_000}
        return np.median([call(seed=seed, **settings).fun - 2 / 3 for seed in range(5)])

    assert errors("epsilon") < errors("feasibility") / 10


def test_a_study_keeps_the_constraints_values_and_replays_them(tmp_path):
    constraints = [limits, {"type": "eq", "fun": lambda x: x[2] - 1}]
    problem = bb.Objective(bowl, BOX, constraints=constraints, tolerance=0.1, integrality=[0, 1, 0])
    variant = bb.Variant("de", {"constraint_handling": "epsilon", "population": 5})
    for _ in range(2):
        study = bb.compare(variant, problem, runs=1, budget=400, seed=1, out=tmp_path, jobs=1)
    store = study._store
    (record,) = store.records(store.problems()["bowl", 3])
    x = np.array(json.loads(record.x))
    assert json.loads(record.constraints) == [*limits(x), x[2] - 1]


def test_format_1_with_constraints_carries_on(tmp_path):
    """Release 0.1.0 wrote it: the first 100 evaluations of this search."""
    path = shutil.copy(Path(__file__).parent / "data" / "checkpoint-1-constrained", tmp_path)
    with pytest.raises(bb.InputError, match="gave the constraint value"):
        run(bowl, BOX, constraints=lambda x: limits(x) + 9, checkpoint=path)
    recorded = Recorded()
    for _ in range(2):
        result = run(recorded, BOX, constraints=limits, checkpoint=path)
        assert_same_result(result, run(bowl, BOX, constraints=limits))
    assert len(recorded.calls) == 500 + 2 * 3


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"bounds": [(0, None)] * 3}, "de needs a box"),
        ({"bounds": [(0.2, 0.8)] * 3, "integrality": True}, "around no integer"),
        ({"integrality": [True, False]}, "each of the 3 variables"),
        ({"constraints": {"type": "equal", "fun": sum}}, "Did you mean 'eq'|Choose from"),
        ({"constraints": {"type": "eq", "func": sum}}, "Did you mean 'fun'"),
        ({"constraints": LinearConstraint([1, 1], 0, 1)}, "2 columns for 3 variables"),
        ({"constraints": NonlinearConstraint(limits, 1, 0)}, "reversed"),
        ({"constraints": NonlinearConstraint(limits, [0, 0, 0], 1)}, "3 limits, but returned 2"),
        ({"fun": simulator}, "bb.Returned"),
        ({"fun": simulator, "constraints": bb.Returned(3)}, "3 for its constraints, not 3 numbers"),
        ({"fun": compiled_simulator, "constraints": bb.Returned(1)}, "one number for each"),
        ({"tolerance": -1}, "tolerance"),
        ({"options": {"constraint_handling": "death"}}, "feasibility, penalty, epsilon"),
    ],
)
def test_a_mistake_is_named(keywords, message):
    with pytest.raises(bb.InputError, match=message):
        run(**{"fun": bowl, "bounds": BOX} | keywords)
