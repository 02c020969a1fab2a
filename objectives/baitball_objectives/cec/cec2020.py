"""CEC2020, as distributed since January 2020 and as first released in November 2019."""

from baitball_objectives.cec import cec2014, cec2017
from baitball_objectives.cec.definitions import Hybrid, Shifted, single

_F6_SHARES = {"schaffer6": 0.2, "hgbat": 0.2, "rosenbrock": 0.3, "schwefel": 0.3}

FUNCTIONS = {
    1: single(100, "cigar"),
    2: single(1100, "schwefel"),
    3: single(700, "lunacek"),
    4: single(1900, "grierosen"),
    5: single(1700, cec2014.HYBRIDS[17]._replace(remainder=0)),
    6: single(1600, Hybrid(_F6_SHARES, remainder=0, fixed_sizes={5: (1, 1, 1, 2)})),
    7: single(2100, cec2014.HYBRIDS[21]._replace(remainder=0)),
    8: cec2017.FUNCTIONS[22],
    9: cec2017.FUNCTIONS[24],
    10: cec2017.FUNCTIONS[25],
}
NOVEMBER_FUNCTIONS = FUNCTIONS | {
    4: single(1900, Shifted("grierosen", rotated=False, moved=False)),
    6: single(1600, Hybrid(_F6_SHARES)),
}
