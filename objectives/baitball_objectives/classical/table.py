"""Each function's box and optimum. The first 13 take any dimension."""

from typing import NamedTuple


class Entry(NamedTuple):
    title: str
    lower: float
    upper: float
    minimiser: float | tuple[float, ...] = 0.0  # One number stands for every coordinate.
    minimum: float = 0.0  # Per variable, where the dimension is free.


FUNCTIONS = {
    1: Entry("sphere", -100, 100),
    2: Entry("Schwefel 2.22", -10, 10),
    3: Entry("Schwefel 1.2", -100, 100),
    4: Entry("Schwefel 2.21", -100, 100),
    5: Entry("Rosenbrock", -30, 30, 1.0),
    6: Entry("step, without its rounding", -100, 100, -0.5),
    7: Entry("quartic with noise", -1.28, 1.28),
    8: Entry("Schwefel 2.26", -500, 500, 420.9687462275036, -418.9828872724338),
    9: Entry("Rastrigin", -5.12, 5.12),
    10: Entry("Ackley", -32, 32),
    11: Entry("Griewank", -600, 600),
    12: Entry("penalized 1", -50, 50, -1.0),
    13: Entry("penalized 2", -50, 50, 1.0),
    14: Entry("Shekel's foxholes", -65.536, 65.536, (-31.97833, -31.97833), 0.99800383779445),
    15: Entry("Kowalik", -5, 5, (0.192833, 0.190836, 0.123117, 0.135766), 3.07485987806e-4),
    16: Entry("six-hump camel", -5, 5, (0.089842, -0.712656), -1.03162845348988),
    17: Entry("Branin", -5, 5, (3.141593, 2.275), 0.397887357729738),
    18: Entry("Goldstein-Price", -2, 2, (0.0, -1.0), 3.0),
    19: Entry("Hartmann 3", 0, 1, (0.114614, 0.555649, 0.852547), -3.86278214782076),
    20: Entry(
        "Hartmann 6",
        0,
        1,
        (0.201708, 0.146781, 0.476745, 0.275342, 0.311652, 0.657275),
        -3.32199517158424,
    ),
    21: Entry("Shekel 5", 0, 10, (4.000037, 4.000133, 4.000037, 4.000133), -10.1531996790582),
    22: Entry("Shekel 7", 0, 10, (4.000573, 4.000689, 3.99949, 3.999606), -10.4029405668187),
    23: Entry("Shekel 10", 0, 10, (4.000747, 4.000593, 3.999663, 3.99951), -10.536409816692),
}
