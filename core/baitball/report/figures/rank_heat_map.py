"""The ranks on each objective, as a heat map."""

from typing import TYPE_CHECKING, Unpack

import pandas as pd
from matplotlib.figure import Figure

from baitball.report.figures.choosing import Names, View, analysis_of, ranks_on
from baitball.report.figures.heat_map import heat_map
from baitball.report.figures.sheet import Sheet
from baitball.report.settings import Size

if TYPE_CHECKING:
    from baitball.comparison import Study

_NARROWEST = 0.18  # Inches of a cell that can hold its number.


def rank_heat_map(
    study: "Study",
    objectives: Names = None,
    optimizers: Names = None,
    *,
    statistic: str = "mean",
    size: Size = "double",
    **view: Unpack[View],
) -> Figure:
    """Each optimizer's rank on each objective, and its mean rank, best first."""
    analysis = analysis_of(study, objectives, optimizers, statistic, **view)
    return draw(ranks_on(analysis, analysis.problems, statistic), size)


def draw(ranks: pd.DataFrame, size: Size) -> Figure:
    means = ranks.mean().sort_values(kind="stable")
    ranks, last = ranks[means.index], means.to_frame("mean").T
    table = pd.concat([ranks, last])
    texts = pd.concat([ranks.map("{:g}".format), last.map("{:.1f}".format)])
    with Sheet(size, [*table.index, *table.columns]).styled() as sheet:
        across = sheet.width - 0.7 - min(sheet.span(table.columns), 1.8)
        if len(table) <= max(len(means), across / _NARROWEST):
            table, texts = table.T, texts.T
        heat_map(sheet, table, texts, len(means), "rank")
    return sheet
