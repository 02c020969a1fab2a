"""Demšar's critical-difference diagram."""

import math
from typing import TYPE_CHECKING, Unpack

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from baitball.report import statistics
from baitball.report.figures.choosing import Names, View, analysis_of, ranks_on
from baitball.report.figures.sheet import Sheet
from baitball.report.settings import Size

if TYPE_CHECKING:
    from baitball.comparison import Study


def critical_differences(
    study: "Study",
    objectives: Names = None,
    optimizers: Names = None,
    *,
    statistic: str = "mean",
    size: Size = "double",
    **view: Unpack[View],
) -> Figure:
    """Optimizers along the axis of mean ranks. A bar joins those that Nemenyi cannot tell apart."""
    analysis = analysis_of(study, objectives, optimizers, statistic, **view)
    return draw(ranks_on(analysis, analysis.problems, statistic), analysis.control, size)


def draw(table: pd.DataFrame, control: str, size: Size) -> Figure:
    means, friedman = table.mean().sort_values(kind="stable"), statistics.friedman(table.to_numpy())
    ranks, count = means.to_numpy(), len(means)
    # Nemenyi's test counts only after Friedman's has found a difference.
    reach = friedman.critical_difference if friedman.p < statistics.LEVEL else math.inf
    reaches = np.searchsorted(ranks, ranks + reach, side="right") - 1
    bars = [(a, b) for a, b in enumerate(reaches) if b > a and (a == 0 or b > reaches[a - 1])]
    half = math.ceil(count / 2)
    depth = 0.5 * len(bars) + half + 0.7
    with Sheet(size, means.index).styled() as sheet:
        names = sheet.fitted(means.index, min(0.35 * sheet.width - 0.5, 1.5))
        texts = [f"\xa0{name} ({rank:.2f})\xa0" for name, rank in zip(names, ranks)]
        side, height = sheet.span(texts) + 0.12, sheet.room(0.16 * depth, 0.4)
        width = sheet.width - 2 * side
        axes = sheet.add_axes(sheet.box(side, 0.02, width, height))
        beyond = 0.06 * (count - 1) / width
        for place, (label, rank, text) in enumerate(zip(means.index, ranks, texts)):
            left = place < half
            edge, row = (1 - beyond, place) if left else (count + beyond, count - 1 - place)
            y = 0.5 * len(bars) + row + 1
            colour, weight = ("black", 1.2) if label == control else ("0.45", 0.6)
            axes.plot([rank, rank, edge], [0, y, y], color=colour, lw=weight, clip_on=False)
            axes.text(edge, y, text, ha="right" if left else "left", va="center")
        for row, (a, b) in enumerate(bars):
            axes.plot(ranks[[a, b]], [0.5 * row + 0.5] * 2, color="black", lw=2.5, clip_on=False)
        axes.set(xlim=(1, count), ylim=(depth, 0), yticks=[])
        axes.xaxis.set_major_locator(MaxNLocator(max(2, int(3 * width)), integer=True))
        axes.xaxis.tick_top()
        axes.xaxis.set_label_position("top")
        axes.set_xlabel(f"mean rank (critical difference {friedman.critical_difference:.2f})")
        axes.spines[["left", "bottom"]].set_visible(False)
        axes.spines["top"].set_visible(True)
    return sheet
