import threading

import numpy as np
import pytest

import baitball as bb
from support import BOX, bowl


@pytest.mark.parametrize("name", bb.objectives())
def test_every_registered_objective_keeps_the_contract(name):
    assert len(bb.check_objective(name, points=2 if name.startswith("diagnosis/") else 19)) == 5


def guarded(lock):
    return lambda x: lock.locked() + bowl(x)


@pytest.mark.parametrize(
    ("function", "keywords", "rule"),
    [
        (lambda x: x, {}, "one number per point"),
        (lambda x: np.random.default_rng().random(), {}, "same values again"),
        (lambda x: bowl(x) / len(x), {"vectorized": True}, "in any batch"),
        (lambda x: bowl(x) * (1 + 1e-15 * len(x)), {"vectorized": True}, "batch: .* by rounding"),
        (guarded(threading.Lock()), {}, "worker process"),
        (bowl, {"optimum": 1000}, "stated optimum"),
    ],
)
def test_a_faulty_objective_is_caught(function, keywords, rule):
    with pytest.raises(bb.ContractError, match=rule):
        bb.check_objective(bb.Objective(function, BOX, **keywords))


@pytest.mark.parametrize("given", [bowl, bb.Objective(bowl, [(0, None)])])
def test_what_cannot_be_checked_is_refused(given):
    with pytest.raises(bb.InputError, match="bounds"):
        bb.check_objective(given)


def unseeded(search):
    search.evaluate(np.random.default_rng().uniform(search.lower, search.upper))


def needs_two_variables(search):
    search.evaluate(search.sample(2) + search.lower[1])


@pytest.mark.parametrize(
    ("faulty", "rule"), [(unseeded, "repeats a seed"), (needs_two_variables, "one dimension")]
)
def test_a_faulty_optimizer_is_caught(faulty, rule):
    with pytest.raises(bb.ContractError, match=rule):
        bb.check_optimizer(faulty)


def drifting(search, iterations=0, share=1.0, poisoned_at=2.0):
    x = search.sample(30)
    for t in range(iterations or max(1, int(share * search.budget) // 30)):
        search.evaluate(x)
        x = search.best + search.normal(x.shape)
        if t * 30 > poisoned_at * search.budget:
            x *= np.nan


@pytest.mark.parametrize("optimizer", [drifting, bb.compiled(drifting)])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"iterations": 1000}, "returned after 30000 of 40000"),
        ({"share": 0.5}, "returned after 19980 of 40000"),
        ({"poisoned_at": 0.0}, "becoming NaN"),
        ({"poisoned_at": 0.7}, "becoming NaN"),
    ],
)
def test_a_port_that_returns_early_or_goes_nan_is_caught(optimizer, options, message):
    usual = {"iterations": 0, "share": 1.0, "poisoned_at": 2.0}  # One signature to compile.
    with pytest.raises(bb.ContractError, match=message):
        bb.check_optimizer(optimizer, usual | options)


def test_a_port_may_round_its_iterations_down():
    assert "runs until the search is done" in bb.check_optimizer(drifting)


def test_checkpoints_are_shares_of_the_budget():
    with pytest.raises(bb.InputError, match="shares of the budget"):
        bb.Objective(bowl, BOX, checkpoints=[100, 1000])
