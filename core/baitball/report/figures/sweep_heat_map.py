"""How an optimizer's rank depends on its parameters."""

import math
from typing import TYPE_CHECKING, Any, Unpack

import pandas as pd
from matplotlib.figure import Figure

from baitball.errors import InputError, unknown
from baitball.report.figures.choosing import Names, View, analysis_of, ranks_on
from baitball.report.figures.heat_map import heat_map
from baitball.report.figures.sheet import Sheet
from baitball.report.settings import Size
from baitball.study.selection import Sweep

if TYPE_CHECKING:
    from baitball.comparison import Study


def sweep_heat_map(
    study: "Study",
    objectives: Names = None,
    optimizers: Names = None,
    *,
    name: str | None = None,
    statistic: str = "mean",
    size: Size = "single",
    **view: Unpack[View],
) -> Figure:
    """The mean rank of each variant of a sweep, among those variants.

    The last parameter runs across, and the others down. `name` chooses among several sweeps.
    """
    analysis = analysis_of(study, objectives, optimizers, statistic, **view)
    sweeps = analysis.sweeps()
    if not sweeps:
        raise InputError("there is no sweep, such as itso(population=[20, 30]), to draw")
    if name not in (None, *(names := [sweep.name for sweep in sweeps])):
        raise unknown("sweep", name, names)
    if len(sweeps := [sweep for sweep in sweeps if name in (None, sweep.name)]) > 1:
        found = "; ".join(f"{each.name} over {', '.join(each.parameters)}" for each in sweeps)
        raise InputError(f"choose a sweep by its name, or its variants as optimizers: {found}")
    # Other optimizers may have run fewer objectives.
    analysis = analysis_of(study, objectives, sweeps[0].variants, statistic, **_uncontrolled(view))
    return draw(sweeps[0], ranks_on(analysis, analysis.problems, statistic), size)


def draw(sweep: Sweep, ranks: pd.DataFrame, size: Size) -> Figure:
    means = ranks[list(sweep.variants)].rank(axis=1).mean()
    *down, across = sweep.parameters
    cells: dict[str, dict[str, float]] = {}
    variants = sorted(sweep.variants.items(), key=lambda each: list(map(_order, each[1].values())))
    for label, values in variants:
        row = ", ".join(str(values[name]) for name in down) or sweep.name
        cells.setdefault(row, {})[str(values[across])] = means[label]
    columns = sorted((values[across] for values in sweep.variants.values()), key=_order)
    table = pd.DataFrame(cells).T[list(dict.fromkeys(map(str, columns)))]
    table = table.rename_axis(index=", ".join(down), columns=f"{across} of {sweep.name}")
    with Sheet(
        size, [*table.index, *table.columns, *sweep.parameters, sweep.name]
    ).styled() as sheet:
        texts = table.map(lambda rank: "" if math.isnan(rank) else f"{rank:.2f}")
        heat_map(sheet, table, texts, len(means), "mean rank")
    return sheet


def _uncontrolled(view: View) -> dict[str, Any]:
    return {key: value for key, value in view.items() if key != "control"}


def _order(value: Any) -> tuple[bool, Any]:
    return (False, value) if isinstance(value, int | float) else (True, str(value))
