"""baitball's benchmark objectives."""

import baitball as bb
from baitball_objectives.cec.tables import SUITES


@bb.hookimpl
def baitball_objectives() -> dict[str, bb.Lazy]:
    return {
        f"{name}/f{number}": bb.Lazy(f"{__name__}.cec.build:objective", str(entry), name, number)
        for name, suite in SUITES.items()
        for number, entry in suite.functions.items()
    }


@bb.hookimpl
def baitball_suites() -> dict[str, bb.Lazy]:
    return {
        name: bb.Lazy(f"{__name__}.cec.build:suite", suite.summary, name)
        for name, suite in SUITES.items()
    }
