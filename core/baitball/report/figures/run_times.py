"""The distribution of run times."""

import math
from typing import TYPE_CHECKING, Unpack

import numpy as np
from matplotlib.figure import Figure

from baitball.report.analysis import Analysis
from baitball.report.figures import lines, panels
from baitball.report.figures.choosing import Names, View, analysis_of
from baitball.report.figures.sheet import Sheet
from baitball.report.settings import Size
from baitball.study.plan import CURVE_SHARES, evaluations_at
from baitball.study.records import SOLVED_BELOW
from baitball.study.store import StoredProblem
from baitball.typing import Floats

if TYPE_CHECKING:
    from baitball.comparison import Study

_TARGETS = 40


def run_times(
    study: "Study",
    objectives: Names = None,
    optimizers: Names = None,
    *,
    statistic: str = "mean",
    size: Size = "double",
    **view: Unpack[View],
) -> Figure:
    """The share of targets that a run has reached, against the share of its budget.

    Each objective has 40 targets, from a typical first value to the best that any run found.
    The statistic is taken over an objective's runs, and then averaged over the objectives.
    """
    analysis = analysis_of(study, objectives, optimizers, statistic, **view)
    return draw(analysis, analysis.problems, statistic, size)


def draw(analysis: Analysis, problems: list[StoredProblem], statistic: str, size: Size) -> Figure:
    reached, styles = _reached(analysis, problems, statistic), lines.styles_of(analysis)
    x = np.log10(CURVE_SHARES)
    # Small budgets have no first evaluation at 0.01 %.
    start = min(-1, max(-4, -math.floor(math.log10(max(each.budget for each in problems)))))
    shown = x >= start - 1e-9
    with Sheet(size, styles).styled() as sheet:
        top = lines.add_legend(sheet, {label: styles[label] for label in reached}) if reached else 0
        height = sheet.room(1 + 0.3 * sheet.width, top + 0.45)
        axes = sheet.add_axes(sheet.box(0.45, 0.38, sheet.width - 0.65, height))
        for place, (label, shares) in enumerate(reached.items()):
            marked = lines.marked(x[shown], place, len(reached), 0.8 * sheet.width)
            axes.plot(
                x[shown],
                np.mean(shares, axis=0)[shown],
                label=label,
                markevery=marked,
                **styles[label],
            )
        if not reached:
            panels.say_empty(axes, "no feasible curves are stored")
        axes.set_xticks(range(start, 1), [f"{100 * 10.0**power:g} %" for power in range(start, 1)])
        axes.set(
            xlim=(start, 0),
            ylim=(0, 1.02),
            xlabel="budget spent",
            ylabel="share of targets reached",
        )
    return sheet


def _reached(
    analysis: Analysis, problems: list[StoredProblem], statistic: str
) -> dict[str, list[Floats]]:
    reached: dict[str, list[Floats]] = {label: [] for label in analysis.labels}
    for outcomes in analysis.outcomes(problems):
        problem = outcomes.problem
        columns = np.searchsorted(problem.marks, evaluations_at(CURVE_SHARES, problem.budget))
        curves = {label: outcomes.curves(label)[:, columns] for label in outcomes.labels}
        targets = _targets(np.vstack(list(curves.values())), problem.optimum is not None)
        for label, own in curves.items():
            if len(own) and len(targets):
                met = len(targets) - np.searchsorted(targets, own)
                reached[label].append(getattr(np, statistic)(met, axis=0) / len(targets))
    return {label: shares for label, shares in reached.items() if shares}


def _targets(curves: Floats, are_errors: bool) -> Floats:
    finite = np.isfinite(curves)
    if not finite.any():
        return np.empty(0)
    firsts = curves[np.arange(len(curves)), finite.argmax(axis=1)]
    start, best = np.median(firsts[np.isfinite(firsts)]), curves.min()
    if are_errors:
        return np.geomspace(max(best, SOLVED_BELOW), max(start, SOLVED_BELOW), _TARGETS)
    return np.asarray(best + (start - best) * np.geomspace(1e-6, 1, _TARGETS))
