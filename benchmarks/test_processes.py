"""Start-up, memory and the use of a second core."""

import os
import subprocess
import sys
import tempfile

import pytest

import baitball as bb

FIRST_RESULT = "import baitball as bb; bb.minimize(bb.objective('cec2017/f5'), budget=1000)"
FIRST_OWN_RESULT = "import baitball as bb; bb.minimize(lambda x: x @ x, [(-5, 5)] * 5, budget=5000)"


def launch(*arguments, cold=False):
    with tempfile.TemporaryDirectory() as folder:
        env = os.environ | ({"NUMBA_CACHE_DIR": folder} if cold else {})
        command = [sys.executable, *arguments]
        return subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True).stdout


@pytest.mark.parametrize(
    ("case", "arguments", "cold", "most_seconds"),
    [
        ("`baitball --help`", ("-m", "baitball", "--help"), False, 0.5),
        ("`baitball list`", ("-m", "baitball", "list"), False, 0.5),
        ("first result, warm cache", ("-c", FIRST_RESULT), False, 1.5),
        ("first result on a CEC function, cold cache", ("-c", FIRST_RESULT), True, 10),
        ("first result on a Python function, cold cache", ("-c", FIRST_OWN_RESULT), True, 10),
        ("bare `baitball compare`, cold cache", ("-m", "baitball", "compare"), True, 60),
    ],
)
def test_start(race, benchmark, case, arguments, cold, most_seconds):
    rounds = 1 if cold else 3
    race(case, "baitball", lambda: launch(*arguments, cold=cold), rounds=rounds, warm_up=not cold)
    assert benchmark.stats["min"] < most_seconds


@pytest.mark.parametrize(("side", "jobs"), [("baitball", 2), ("one core", 1)])
def test_two_cores(race, side, jobs):
    problems = bb.suite("cec2017", dim=30)

    def study():
        bb.compare(["tso", "poa"], problems, runs=2, seed=1, jobs=jobs)

    race("`compare` on two cores", side, study, target=1.8, rounds=2)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_memory_does_not_grow_with_the_budget():
    def peak_kilobytes(budget):
        program = FIRST_RESULT.replace("1000", budget) + "; print(open('/proc/self/status').read())"
        return int(launch("-c", program).split(b"VmHWM:")[1].split()[0])

    peak_kilobytes("1e5")  # May compile.
    small, large = peak_kilobytes("1e5"), peak_kilobytes("1e8")
    print(f"peak memory: {small} kB at 1e5 evaluations, {large} kB at 1e8")
    assert large < small * 1.01
