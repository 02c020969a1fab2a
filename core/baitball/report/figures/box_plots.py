"""Box plots of the final results."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from baitball.report import statistics
from baitball.report.analysis import Analysis
from baitball.report.figures import lines, panels
from baitball.report.figures.choosing import Names, View, analysis_of, names_of
from baitball.report.figures.scale import Scale
from baitball.report.figures.sheet import Sheet
from baitball.report.outcomes import Outcomes
from baitball.report.settings import Size
from baitball.study.store import StoredProblem

if TYPE_CHECKING:
    from baitball.comparison import Study

_ROW = 0.125  # Inches.


def box_plots(
    study: "Study",
    objectives: Names = None,
    optimizers: Names = None,
    *,
    statistic: str = "median",
    size: Size = "double",
    **view: Unpack[View],
) -> Figure:
    """Boxes span the quartiles and whiskers the range, and a stroke marks the statistic.

    Boxes and whiskers end at the worst feasible run.
    """
    analysis = analysis_of(study, objectives, optimizers, statistic, **view)
    return draw(analysis, analysis.problems, statistic, size)


def draw_pages(analysis: Analysis, problems: list[StoredProblem], width: float) -> Iterator[Figure]:
    for page in panels.pages(len(problems), width, _height(analysis), 0):
        yield draw(analysis, problems, "median", width, page)


def draw(
    analysis: Analysis,
    problems: list[StoredProblem],
    statistic: str,
    size: Size,
    page: slice = slice(None),
) -> Figure:
    names, styles = names_of(problems)[page], lines.styles_of(analysis)
    with Sheet(size, [*styles, *names]).styled() as sheet:
        labels = sheet.fitted(styles, min(0.42 * sheet.width, 1.6))
        columns, left = min(len(names), panels.columns_in(sheet.width)), 0.12 + sheet.span(labels)
        shown = list(analysis.outcomes(problems[page]))
        measures = list(map(panels.measure_of, shown))
        for place, outcomes in enumerate(shown):
            axes = panels.new_axes(sheet)
            scale = _panel(axes, outcomes, styles, statistic)
            for most in (4, 3, 2):
                ticks = scale.label(axes.xaxis, most)
                if (sheet.span(ticks) + 0.12) * len(ticks) < (sheet.width - left) / columns - 0.2:
                    break
            axes.set_yticks(*(([],) if place % columns else (range(len(labels)), labels)))
            axes.set_ylim(len(labels) - 0.4, -0.6)
            if len(set(measures)) > 1:
                names[place] += f": {measures[place]}"
            elif place + columns >= len(names):
                axes.set_xlabel(measures[place])
        panels.arrange(sheet, names, _height(analysis), top=0, left=left, gap=0.25)
    return sheet


def _height(analysis: Analysis) -> float:
    return max(0.8, _ROW * len(analysis.labels))


def _panel(axes: Any, outcomes: Outcomes, styles: dict[str, Any], statistic: str) -> Scale:
    boxes = {}
    for label in outcomes.labels:
        losses = outcomes.losses(label)
        if len(valid := losses[losses < np.inf]):
            box = statistics.quantiles(losses, (0, 0.25, 0.5, 0.75, 1))
            box[[1, 3, 4]] = np.minimum(box[[1, 3, 4]], valid.max())
            if statistic == "mean":
                box[2] = valid.mean()
            boxes[label] = outcomes.shown(box)
    scale = Scale(list(boxes.values()), outcomes.problem.optimum is not None, outcomes.floor)
    if not boxes:
        panels.say_empty(axes, "no feasible runs")
        return scale
    rows = np.array([list(styles).index(label) for label in boxes])
    colours = [styles[label]["color"] for label in boxes]
    least, low, middle, high, most = scale(np.array(list(boxes.values()))).T
    axes.hlines(
        np.arange(0, len(styles), 2),
        0,
        1,
        "0.95",
        lw=72 * _ROW,
        transform=axes.get_yaxis_transform(),
        zorder=0,
    )
    axes.hlines(np.r_[rows, rows], np.r_[least, high], np.r_[low, most], colours * 2, lw=0.8)
    corners = np.stack([[low, high, high, low], rows + np.c_[[-0.33, -0.33, 0.33, 0.33]]]).T
    faces = [(colour, 0.35) for colour in colours]
    axes.add_collection(PolyCollection(list(corners), facecolors=faces, edgecolors=colours, lw=0.6))
    axes.plot(middle, rows, "|", color="black", ms=6, mew=1.1)
    return scale
