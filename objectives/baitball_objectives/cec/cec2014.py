"""CEC2014."""

from baitball_objectives.cec.definitions import composition, hybrid, single, unrotated

HYBRIDS = {
    17: hybrid(schwefel=0.3, rastrigin=0.3, elliptic=0.4),
    18: hybrid(cigar=0.3, hgbat=0.3, rastrigin=0.4),
    19: hybrid(griewank=0.2, weierstrass=0.2, rosenbrock=0.3, schaffer6=0.3),
    20: hybrid(hgbat=0.2, discus=0.2, grierosen=0.3, rastrigin=0.3),
    21: hybrid(schaffer6=0.1, hgbat=0.2, rosenbrock=0.2, schwefel=0.2, elliptic=0.3),
    22: hybrid(katsuura=0.1, happycat=0.2, grierosen=0.2, schwefel=0.2, ackley=0.3),
}

FUNCTIONS = {
    1: single(100, "elliptic"),
    2: single(200, "cigar"),
    3: single(300, "discus"),
    4: single(400, "rosenbrock"),
    5: single(500, "ackley"),
    6: single(600, "weierstrass"),
    7: single(700, "griewank"),
    8: single(800, unrotated("rastrigin")),
    9: single(900, "rastrigin"),
    10: single(1000, unrotated("schwefel")),
    11: single(1100, "schwefel"),
    12: single(1200, "katsuura"),
    13: single(1300, "happycat"),
    14: single(1400, "hgbat"),
    15: single(1500, "grierosen"),
    16: single(1600, "schaffer6"),
    **{number: single(100 * number, term) for number, term in HYBRIDS.items()},
    23: composition(
        2300,
        ("rosenbrock", 10, 1, 0),
        ("elliptic", 20, 1e-6, 100),
        ("cigar", 30, 1e-26, 200),
        ("discus", 40, 1e-6, 300),
        (unrotated("elliptic"), 50, 1e-6, 400),
    ),
    24: composition(
        2400, (unrotated("schwefel"), 20, 1, 0), ("rastrigin", 20, 1, 100), ("hgbat", 20, 1, 200)
    ),
    25: composition(
        2500, ("schwefel", 10, 0.25, 0), ("rastrigin", 30, 1, 100), ("elliptic", 50, 1e-7, 200)
    ),
    26: composition(
        2600,
        ("schwefel", 10, 0.25, 0),
        ("happycat", 10, 1, 100),
        ("elliptic", 10, 1e-7, 200),
        ("weierstrass", 10, 2.5, 300),
        ("griewank", 10, 10, 400),
    ),
    27: composition(
        2700,
        ("hgbat", 10, 10, 0),
        ("rastrigin", 10, 10, 100),
        ("schwefel", 10, 2.5, 200),
        ("weierstrass", 20, 25, 300),
        ("elliptic", 20, 1e-6, 400),
    ),
    28: composition(
        2800,
        ("grierosen", 10, 2.5, 0),
        ("happycat", 20, 10, 100),
        ("schwefel", 30, 2.5, 200),
        ("schaffer6", 40, 5e-4, 300),
        ("elliptic", 50, 1e-6, 400),
    ),
    29: composition(
        2900, (HYBRIDS[17], 10, 1, 0), (HYBRIDS[18], 30, 1, 100), (HYBRIDS[19], 50, 1, 200)
    ),
    30: composition(
        3000, (HYBRIDS[20], 10, 1, 0), (HYBRIDS[21], 30, 1, 100), (HYBRIDS[22], 50, 1, 200)
    ),
}
