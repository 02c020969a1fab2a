"""Convergence curves."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from matplotlib.figure import Figure

from baitball.report import statistics
from baitball.report.analysis import Analysis
from baitball.report.figures import lines, panels
from baitball.report.figures.choosing import Names, View, analysis_of, names_of
from baitball.report.figures.scale import Scale, count_evaluations
from baitball.report.figures.sheet import Sheet
from baitball.report.outcomes import Outcomes
from baitball.report.settings import Size
from baitball.study.store import StoredProblem
from baitball.typing import Floats

if TYPE_CHECKING:
    from baitball.comparison import Study

_MOST_BANDS = 4
_PANEL_HEIGHT = 1.45


def convergence(
    study: "Study",
    objectives: Names = None,
    optimizers: Names = None,
    *,
    statistic: str = "median",
    size: Size = "double",
    **view: Unpack[View],
) -> Figure:
    """The best result so far against evaluations, in a panel per objective.

    Up to four optimizers get a band between the quartiles of their runs.
    """
    analysis = analysis_of(study, objectives, optimizers, statistic, **view)
    return draw(analysis, analysis.problems, statistic, size)


def draw_pages(analysis: Analysis, problems: list[StoredProblem], width: float) -> Iterator[Figure]:
    with Sheet(width, analysis.labels).styled() as sheet:
        top = lines.add_legend(sheet, lines.styles_of(analysis))
    for page in panels.pages(len(problems), width, _height(len(problems), width), top):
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
        columns, ticks = min(len(names), panels.columns_in(sheet.width)), []
        for place, outcomes in enumerate(analysis.outcomes(problems[page])):
            axes = panels.new_axes(sheet)
            ticks += _panel(axes, outcomes, styles, statistic, sheet.width / columns)
            axes.set_ylabel(f"{statistic} {panels.measure_of(outcomes)}", labelpad=2)
            if place + columns >= len(names):
                axes.set_xlabel("evaluations")
        top, left = lines.add_legend(sheet, styles), 0.25 + sheet.span(ticks)
        height = _height(len(names), sheet.width)
        panels.arrange(sheet, names, height, top=top, left=left, gap=left + 0.1)
    return sheet


def _height(count: int, width: float) -> float:
    return max(_PANEL_HEIGHT, 0.55 * width / min(count, panels.columns_in(width)))


def _panel(
    axes: Any, outcomes: Outcomes, styles: dict[str, Any], statistic: str, width: float
) -> list[str]:
    marks = np.array(outcomes.problem.marks)
    shown = marks >= marks[-1] // 100  # The first values would flatten all that follows.
    curves = {}
    for label in outcomes.labels:
        if len(runs := outcomes.curves(label)[:, shown]):
            quartiles = (0.25, 0.75) if len(styles) <= _MOST_BANDS else ()
            rows = [_middle(runs, statistic), *statistics.quantiles(runs, quartiles)]
            curves[label] = outcomes.shown(np.array(rows))
    scale = Scale(list(curves.values()), outcomes.problem.optimum is not None, outcomes.floor)
    x = marks[shown]
    for place, (label, curve) in enumerate(curves.items()):
        middle, *band = scale(curve)
        marked = lines.marked(x, place, len(curves), width)
        axes.plot(x, middle, label=label, markevery=marked, **styles[label])
        if band:
            axes.fill_between(x, *band, color=styles[label]["color"], alpha=0.13, lw=0)
    count_evaluations(axes, marks[-1])
    if not any(np.isfinite(curve).any() for curve in curves.values()):
        panels.say_empty(axes, "too few feasible runs" if curves else "no curves are stored")
        axes.set_yticks([])
        return []
    return scale.label(axes.yaxis)


def _middle(runs: Floats, statistic: str) -> Floats:
    """As in the tables, a mean is over the runs that end feasible, and a median over all."""
    valid = runs[np.isfinite(runs[:, -1])]
    if statistic == "mean" and len(valid):
        return np.asarray(valid.mean(axis=0))
    return np.asarray(statistics.quantiles(runs, [0.5])[0])
