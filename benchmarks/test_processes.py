"""Start-up and memory."""

import pytest

from launching import launch, peak_kilobytes

FIRST_RESULT = "import baitball as bb; bb.minimize(bb.objective('cec2017/f5'))"
FIRST_OWN_RESULT = "import baitball as bb; bb.minimize(lambda x: x @ x, [(-5, 5)] * 5)"


@pytest.mark.parametrize(
    ("case", "arguments", "cold", "most_seconds"),
    [
        ("`baitball --help`", ("-m", "baitball", "--help"), False, 0.5),
        ("`baitball list`", ("-m", "baitball", "list"), False, 0.5),
        ("first result, warm cache", ("-c", FIRST_RESULT), False, 1.5),
        ("first result on a CEC function, cold cache", ("-c", FIRST_RESULT), True, 10),
        ("first result on a Python function, cold cache", ("-c", FIRST_OWN_RESULT), True, 10),
        pytest.param(
            "bare `baitball compare`, cold cache",
            ("-m", "baitball", "compare"),
            True,
            60,
            marks=pytest.mark.full,
        ),
    ],
)
def test_start(race, benchmark, case, arguments, cold, most_seconds):
    rounds = 1 if cold else 3
    race(
        case,
        "baitball",
        lambda: launch(*arguments, cold=cold),
        units=1,
        rounds=rounds,
        warm_up=not cold,
    )
    assert benchmark.stats["min"] < most_seconds


@pytest.mark.full
def test_memory_does_not_grow_with_the_budget():
    run = "bb.minimize('cec2017/f5', budget={}, optimizer='tso')".format
    peak_kilobytes(run("1e5"))  # May compile.
    small, large = peak_kilobytes(run("1e5")), peak_kilobytes(run("1e8"))
    print(f"peak memory: {small} kB at 1e5 evaluations, {large} kB at 1e8")
    assert large < small * 1.01
