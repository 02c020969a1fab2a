"""The ranks on each objective, as a radar chart."""

import math
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from baitball.errors import InputError
from baitball.report.analysis import Analysis
from baitball.report.figures import lines
from baitball.report.figures.choosing import Names, View, analysis_of, ranks_on
from baitball.report.figures.sheet import Sheet
from baitball.report.settings import Size

if TYPE_CHECKING:
    from baitball.comparison import Study

FEWEST_SPOKES = 3
_MOST_LINES, _LEADERS = 12, 6
_OTHERS = {"color": "0.8", "linewidth": 0.4, "zorder": 1}


def rank_radar(
    study: "Study",
    objectives: Names = None,
    optimizers: Names = None,
    *,
    statistic: str = "mean",
    size: Size = "double",
    **view: Unpack[View],
) -> Figure:
    """A spoke per objective, with rank 1 nearest the centre.

    Of more than 12 optimizers, all but the control and its five best rivals are grey.
    """
    analysis = analysis_of(study, objectives, optimizers, statistic, **view)
    return draw(analysis, ranks_on(analysis, analysis.problems, statistic), size)


def draw(analysis: Analysis, ranks: pd.DataFrame, size: Size) -> Figure:
    spokes, count = ranks.shape
    if spokes < FEWEST_SPOKES:
        raise InputError(f"a radar needs {FEWEST_SPOKES} objectives that every optimizer ran")
    styles = legend = lines.styles_of(analysis)
    if count > _MOST_LINES:
        rivals = ranks.mean().drop(analysis.control).nsmallest(_LEADERS - 1).index
        styles = {label: styles[label] for label in (analysis.control, *rivals)}
        legend = styles | {f"{count - _LEADERS} others": _OTHERS}
    angles = np.linspace(0, 2 * np.pi, spokes + 1)
    with Sheet(size, [*styles, *ranks.index]).styled() as sheet:
        names, top = sheet.fitted(ranks.index, 0.2 * sheet.width), lines.add_legend(sheet, legend)
        width = sheet.width - 2 * sheet.span(names) - 0.3
        height = sheet.room(min(width, 4.5), top + 0.45)
        box = sheet.box((sheet.width - width) / 2, 0.22, width, height)
        axes: Any = sheet.add_axes(
            box, projection="polar", theta_offset=np.pi / 2, theta_direction=-1
        )
        for label, own in ranks.items():
            axes.plot(
                angles, np.r_[own, own.iloc[0]], label=label, **styles.get(str(label), _OTHERS)
            )
        inner, outer = 1 - 0.25 * count, 1.04 * count
        # Near the top and the bottom, names stand side by side.
        step = math.ceil(spokes * min(sheet.span(names), 0.3) / (np.pi * min(width, height)))
        for angle, name in zip(angles[::step], names[::step]):
            side = round(1.4 * math.sin(angle))
            place = outer + 0.18 * (outer - inner) / min(width, height)
            axes.text(angle, place, name, ha=("center", "left", "right")[side], va="center")
        axes.set_xticks(angles[:-1], [])
        rings = np.unique(np.linspace(1, count, 4).round())
        axes.set_yticks(rings, [])
        for ring in rings:
            backing = {"facecolor": "white", "linewidth": 0, "pad": 0.6, "alpha": 0.85}
            axes.text(
                angles[1] / 2, ring, f"{ring:g}", ha="center", va="center", bbox=backing, zorder=5
            )
        axes.set_ylim(inner, outer)
        axes.grid(color="0.88", linewidth=0.4)
        axes.set_axisbelow(True)
        axes.spines["polar"].set_visible(False)
    return sheet
