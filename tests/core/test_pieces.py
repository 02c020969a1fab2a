"""Helpers have no machine code of their own, except where they need it."""

import gc
import itertools

import numpy as np
import pytest

import baitball as bb
from baitball.simd import on_stack


def is_even(n):
    if n == 0:
        return True
    return is_odd(n - 1)


@bb.inlined
def announce(n):
    print("got", n)


def is_odd(n):
    if n == 0:
        return False
    return is_even(n - 1)


@bb.inlined
def scratch_length(n):
    return len(on_stack(n))


@bb.inlined
def doubled(n):
    return 2 * n


def test_helpers_may_print_recur_and_take_constants(capsys):
    @bb.compiled
    def run(n):
        announce(n)
        return is_even(n), scratch_length(3), doubled(1) + doubled(2) + doubled(n)

    assert run(7) == (False, 3, 20)
    assert capsys.readouterr().out == "got 7\n"
    assert len(doubled.overloads) == 1


def test_a_helper_gets_machine_code_when_its_address_is_taken():
    @bb.inlined
    def first_coordinate(points, values, data):
        for i in range(len(points)):
            values[i] = points[i, 0]

    objective = bb.Objective(bb.Kernel(first_coordinate), [(2, 3)])
    result = bb.minimize(objective, optimizer="random", budget=20, seed=1)
    assert result.fun == result.x[0]


def test_a_failed_compilation_leaves_the_garbage_collector_on():
    with pytest.raises(bb.InputError):
        bb.compiled(lambda x: x.no_such_thing)(np.zeros(1))
    assert gc.isenabled()


def walk(grid, start, stop):
    total = 0.0
    for i in range(start, stop):
        grid[i, -1] = i
        total = 2 * total + grid[i, i] + grid[np.uint64(1), i]
    return total


def test_ranges_and_indices_mean_what_they_do_in_python():
    compiled_walk = bb.compiled(walk)
    for start, stop in itertools.product(range(-3, 4), repeat=2):
        ours, pythons = np.arange(12.0).reshape(3, 4), np.arange(12.0).reshape(3, 4)
        assert compiled_walk(ours, start, stop) == walk(pythons, start, stop)
        assert ours.tolist() == pythons.tolist()
    for start, stop in (-4, 0), (0, 4):
        with pytest.raises(IndexError, match=r"test_pieces\.py, line"):
            compiled_walk(ours, start, stop)
