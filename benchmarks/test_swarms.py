"""Whole runs of the swarm optimizers, at equal budgets, against mealpy on opfunu's functions."""

import mealpy
import opfunu
import pytest

import baitball as bb

PEERS = {
    "tso": mealpy.TSO.OriginalTSO,
    "poa": mealpy.POA.OriginalPOA,
    "soa": mealpy.SOA.OriginalSOA,
}


@pytest.mark.parametrize("side", ["baitball", "mealpy"])
@pytest.mark.parametrize("index", range(29))
@pytest.mark.parametrize("dim", [10, 30])
@pytest.mark.parametrize("name", PEERS)
def test_run(race, full, name, dim, index, side):
    budget = 15_030 if full else 3030
    case = f"`{name}`, cec2017 D={dim}, per point"
    if side == "baitball":
        problem = bb.suite("cec2017", dim=dim)[index]
        result = race(
            case, side, lambda: bb.minimize(problem, optimizer=name, budget=budget, seed=1),
            member=index, units=budget,
        )  # fmt: skip
        assert result.nfev == budget
        return
    function = getattr(opfunu.cec_based.cec2017, f"F{index + 1}2017")(ndim=dim)
    bounds = mealpy.FloatVar(function.lb, function.ub)
    problem = {"obj_func": function.evaluate, "bounds": bounds, "minmax": "min", "log_to": None}
    peer = PEERS[name](epoch=(budget - 30) // (60 if name == "poa" else 30), pop_size=30)
    race(
        case, side, lambda: peer.solve(problem, seed=1),
        member=index, units=budget, target=300 if dim == 30 else 200, rounds=1, warm_up=False,
    )  # fmt: skip
    assert function.n_fe == pytest.approx(budget, abs=2)
