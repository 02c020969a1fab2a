"""CEC2017, numbered as in the organisers' code."""

from baitball_objectives.cec.definitions import composition, hybrid, single, unrotated

HYBRIDS = {
    11: hybrid(zakharov=0.2, rosenbrock=0.4, rastrigin=0.4),
    12: hybrid(elliptic=0.3, schwefel=0.3, cigar=0.4),
    13: hybrid(cigar=0.3, rosenbrock=0.3, lunacek=0.4),
    14: hybrid(elliptic=0.2, ackley=0.2, schaffer7=0.2, rastrigin=0.4),
    15: hybrid(cigar=0.2, hgbat=0.2, rastrigin=0.3, rosenbrock=0.3),
    16: hybrid(schaffer6=0.2, hgbat=0.2, rosenbrock=0.3, schwefel=0.3),
    17: hybrid(katsuura=0.1, ackley=0.2, grierosen=0.2, schwefel=0.2, rastrigin=0.3),
    18: hybrid(elliptic=0.2, ackley=0.2, rastrigin=0.2, hgbat=0.2, discus=0.2),
    19: hybrid(cigar=0.2, rastrigin=0.2, grierosen=0.2, weierstrass=0.2, schaffer6=0.2),
    20: hybrid(hgbat=0.1, katsuura=0.1, ackley=0.2, rastrigin=0.2, schwefel=0.2, schaffer7=0.2),
}

FUNCTIONS = {
    1: single(100, "cigar"),
    2: single(200, "powers"),
    3: single(300, "zakharov"),
    4: single(400, "rosenbrock"),
    5: single(500, "rastrigin"),
    6: single(600, unrotated("schaffer7")),
    7: single(700, "lunacek"),
    8: single(800, "rastrigin"),
    9: single(900, "levy17"),
    10: single(1000, "schwefel"),
    **{number: single(100 * number, term) for number, term in HYBRIDS.items()},
    21: composition(
        2100, ("rosenbrock", 10, 1, 0), ("elliptic", 20, 1e-6, 100), ("rastrigin", 30, 1, 200)
    ),
    22: composition(
        2200, ("rastrigin", 10, 1, 0), ("griewank", 20, 10, 100), ("schwefel", 30, 1, 200)
    ),
    23: composition(
        2300,
        ("rosenbrock", 10, 1, 0),
        ("ackley", 20, 10, 100),
        ("schwefel", 30, 1, 200),
        ("rastrigin", 40, 1, 300),
    ),
    24: composition(
        2400,
        ("ackley", 10, 10, 0),
        ("elliptic", 20, 1e-6, 100),
        ("griewank", 30, 10, 200),
        ("rastrigin", 40, 1, 300),
    ),
    25: composition(
        2500,
        ("rastrigin", 10, 10, 0),
        ("happycat", 20, 1, 100),
        ("ackley", 30, 10, 200),
        ("discus", 40, 1e-6, 300),
        ("rosenbrock", 50, 1, 400),
    ),
    26: composition(
        2600,
        ("schaffer6", 10, 5e-4, 0),
        ("schwefel", 20, 1, 100),
        ("griewank", 20, 10, 200),
        ("rosenbrock", 30, 1, 300),
        ("rastrigin", 40, 10, 400),
    ),
    27: composition(
        2700,
        ("hgbat", 10, 10, 0),
        ("rastrigin", 20, 10, 100),
        ("schwefel", 30, 2.5, 200),
        ("cigar", 40, 1e-26, 300),
        ("elliptic", 50, 1e-6, 400),
        ("schaffer6", 60, 5e-4, 500),
    ),
    28: composition(
        2800,
        ("ackley", 10, 10, 0),
        ("griewank", 20, 10, 100),
        ("discus", 30, 1e-6, 200),
        ("rosenbrock", 40, 1, 300),
        ("happycat", 50, 1, 400),
        ("schaffer6", 60, 5e-4, 500),
    ),
    29: composition(
        2900, (HYBRIDS[15], 10, 1, 0), (HYBRIDS[16], 30, 1, 100), (HYBRIDS[17], 50, 1, 200)
    ),
    30: composition(
        3000, (HYBRIDS[15], 10, 1, 0), (HYBRIDS[18], 30, 1, 100), (HYBRIDS[19], 50, 1, 200)
    ),
}
