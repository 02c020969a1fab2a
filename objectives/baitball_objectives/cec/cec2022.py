"""CEC2022."""

from baitball_objectives.cec.definitions import composition, hybrid, single, unrotated

FUNCTIONS = {
    1: single(300, "zakharov"),
    2: single(400, "rosenbrock"),
    3: single(600, unrotated("schaffer7")),
    4: single(800, "rastrigin"),
    5: single(900, "levy22"),
    6: single(1800, hybrid(cigar=0.4, hgbat=0.4, rastrigin=0.2)),
    7: single(
        2000,
        hybrid(hgbat=0.1, katsuura=0.2, ackley=0.2, rastrigin=0.2, schwefel=0.1, schaffer7=0.2),
    ),
    8: single(2200, hybrid(katsuura=0.3, happycat=0.2, grierosen=0.2, schwefel=0.1, ackley=0.2)),
    9: composition(
        2300,
        ("rosenbrock", 10, 1, 0),
        ("elliptic", 20, 1e-6, 200),
        ("cigar", 30, 1e-26, 300),
        ("discus", 40, 1e-6, 100),
        (unrotated("elliptic"), 50, 1e-6, 400),
    ),
    10: composition(
        2400, (unrotated("schwefel"), 20, 1, 0), ("rastrigin", 10, 1, 200), ("hgbat", 10, 1, 100)
    ),
    11: composition(
        2600,
        ("schaffer6", 20, 5e-4, 0),
        ("schwefel", 20, 1, 200),
        ("griewank", 30, 10, 300),
        ("rosenbrock", 30, 1, 400),
        ("rastrigin", 20, 10, 200),
    ),
    12: composition(
        2700,
        ("hgbat", 10, 10, 0),
        ("rastrigin", 20, 10, 300),
        ("schwefel", 30, 2.5, 500),
        ("cigar", 40, 1e-26, 100),
        ("elliptic", 50, 1e-6, 400),
        ("schaffer6", 60, 5e-4, 200),
    ),
}
