"""CEC2019, the 100-digit challenge."""

from baitball_objectives.cec.definitions import Function, Special, single

FUNCTIONS: dict[int, Function | Special] = {
    1: Special("chebyshev", dim=9, radius=8192),
    2: Special("hilbert", dim=16, radius=16384),
    3: Special("cluster", dim=18, radius=4),
    4: single(1, "rastrigin"),
    5: single(1, "griewank"),
    6: single(1, "weierstrass"),
    7: single(1, "schwefel"),
    8: single(1, "schaffer6"),
    9: single(1, "happycat"),
    10: single(1, "ackley"),
}
