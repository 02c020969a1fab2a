"""The suites and their protocols."""

from baitball_objectives.cec import cec2017, cec2022
from baitball_objectives.cec.definitions import Suite

_TEN_THOUSAND_D = {dim: 10_000 * dim for dim in (10, 30, 50, 100)}

SUITES = {
    "cec2017": Suite(
        "29 functions (f2 was withdrawn) at D = 10, 30, 50, 100",
        2017,
        cec2017.FUNCTIONS,
        _TEN_THOUSAND_D,
        runs=51,
        withdrawn=(2,),
    ),
    "cec2022": Suite(
        "12 functions at D = 10, 20; 9 of them also at D = 2",
        2022,
        cec2022.FUNCTIONS,
        {2: 20_000, 10: 200_000, 20: 1_000_000},
        runs=30,
        undefined={2: (6, 7, 8)},
    ),
}
