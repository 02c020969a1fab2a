"""How one run behaves: the qualitative figure of a paper."""

import copy
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from baitball import registry
from baitball.engine.options import Optimizer
from baitball.errors import InputError
from baitball.problem.objective import Objective
from baitball.report.figures.recording import Recording, record
from baitball.report.figures.scale import Scale, count_evaluations
from baitball.report.figures.sheet import POINTS, Sheet
from baitball.report.settings import Size
from baitball.typing import Floats

_BUDGET, _NAMED_BUDGET = 15_000, 100  # 30 members for 500 iterations, as most papers have it.
_MOST_DOTS, _MOST_SIDE = 3000, 50
_BLUE, _RED = "#0072b2", "#d55e00"


def trace(
    optimizer: str | Callable[..., Any],
    objective: str | Objective,
    *,
    budget: int | str | None = None,
    seed: int | None = None,
    options: Mapping[str, Any] | None = None,
    size: Size = "double",
) -> Figure:
    """Run an optimizer once, and draw how it searched.

    The panels show the landscape, the search history, the first member's first coordinate, the
    mean and best fitness, the diversity, and exploration against exploitation.

    Parameters
    ----------
    optimizer, seed, options
        As for `minimize`, whose run this is.
    budget
        By default 15,000, or 100 in a named space, or the objective's own if that is less. The
        landscape takes up to a quarter as many evaluations again.
    size
        As for the other figures. From a width of 10 inches, the panels stand in one row.
    """
    problem = registry.objective(objective) if isinstance(objective, str) else objective
    if not isinstance(problem, Objective):
        raise InputError("trace takes an objective's name, or bb.Objective(function, bounds)")
    if budget is None:
        usual = _NAMED_BUDGET if problem.is_named else _BUDGET
        budget = min(usual, problem.budget or usual)
    nodes = getattr(problem.space, "nodes", ())
    named = [node.path for node in nodes for _ in range(node.variable.width or 1)][:2]
    names = [f"{name} (encoded)" for name in named] or ["x₁", "x₂"]
    if not problem.space.is_finite:
        raise InputError("a trace draws the landscape, and so needs finite bounds")
    title = f"{Optimizer(optimizer, options).name} on {problem.name}"
    sheet = Sheet(size, [title, *names])
    columns = 6 if sheet.width >= 10 else 3 if sheet.width >= 5 else 2
    sheet.room(6 / columns * min(1.9, 0.95 * sheet.width / columns), 0.25)
    run = record(optimizer, problem, budget, seed, options)
    best = copy.copy(problem.space).encode(run.result.x)[0]
    ground = _slice(problem, best, len(run.points))
    with sheet.styled():
        sheet.set_layout_engine("constrained")
        title += f", D={problem.dim}, seed {run.result.seed}"
        sheet.suptitle(sheet.fitted([title], sheet.width - 0.2, POINTS + 1)[0], size=POINTS + 1)
        names, grid = sheet.fitted(names, 1.1), sheet.add_gridspec(6 // columns, columns)
        surface = sheet.add_subplot(grid[0], projection="3d" if problem.dim > 1 else None)
        history, *courses = (sheet.add_subplot(grid[place]) for place in range(1, 6))
        _landscape(surface, ground, names)
        _history(history, run, ground, best, names)
        _courses(courses, run, problem, names[0])
    return sheet


def diversity(generations: Floats) -> Floats:
    """Hussain et al. (2019): the mean distance from the median, over members and coordinates."""
    return np.array([np.abs(each - np.median(each, axis=0)).mean() for each in generations])


def _slice(problem: Objective, best: Floats, spent: int) -> list[Floats]:
    """A grid over the first two variables, then its values with the others at the best point."""
    side = min(_MOST_SIDE, max(2, math.isqrt(spent // 4)))
    count = side if problem.dim > 1 else side**2
    grid = np.meshgrid(*(np.linspace(low, high, count) for low, high in problem.bounds[:2]))
    points = np.tile(best, (grid[0].size, 1))
    points[:, :2] = np.column_stack([each.ravel() for each in grid])
    values = problem(points).reshape(grid[0].shape)
    return [*grid, np.where(np.isfinite(values), values, np.nan)]


def _landscape(axes: Any, ground: list[Floats], names: list[str]) -> None:
    axes.set_title("Landscape")
    if len(ground) == 2:
        axes.plot(*ground, color=_BLUE, lw=0.8)
        axes.set(xlabel=names[0], ylabel="value")
        return
    if np.isfinite(ground[2]).any():
        axes.plot_surface(*ground, cmap="viridis", linewidth=0, antialiased=False)
    for axis, name in zip((axes.xaxis, axes.yaxis), names):
        axis.set_major_locator(MaxNLocator(2, steps=[1, 2, 5, 10]))
        axis.set_label_text(name)
        axis.labelpad = -8
    axes.tick_params(pad=-3)
    low, high = ground[1].min(), ground[1].max()
    axes.set_yticks([y for y in axes.get_yticks() if low < y <= high])  # x has the corner.
    Scale([], False).label(axes.zaxis, 3)
    axes.tick_params("z", pad=1)
    axes.set_box_aspect(None, zoom=0.88)


def _history(
    axes: Any, run: Recording, ground: list[Floats], best: Floats, names: list[str]
) -> None:
    # An even stride could meet the same member of each generation.
    chosen = np.sort(np.random.default_rng(0).permutation(len(run.points))[:_MOST_DOTS])
    axes.set(title="Search history", xlabel=names[0])
    if len(ground) == 2:
        dots, star = (run.points[chosen, 0], run.values[chosen]), (best[0], run.result.fun)
        axes.set_ylabel("value")
    else:
        dots, star = tuple(run.points[chosen, :2].T), tuple(best[:2])
        axes.set_ylabel(names[1], labelpad=0)
        finite = ground[2][np.isfinite(ground[2])]
        if len(levels := np.unique(finite)) > 1:
            levels = np.quantile(levels, np.linspace(0.02, 0.95, 9))
            axes.contour(*ground, np.unique(levels), linewidths=0.5, alpha=0.6)
    axes.plot(*dots, ".", color="black", ms=1.6, mew=0)
    axes.plot(*star, "*", color=_RED, ms=9, mec="white", mew=0.5, clip_on=False)


def _courses(panels: list[Any], run: Recording, problem: Objective, name: str) -> None:
    trajectory, fitness, spread, balance = panels
    generations = run.generations(run.points)
    spent = run.population * np.arange(1, len(generations) + 1)
    trajectory.plot(spent, generations[:, 0, 0], color=_BLUE, lw=0.7)
    trajectory.set_title("Trajectory")
    trajectory.set_ylabel(name, labelpad=0)

    means = np.ma.masked_invalid(run.generations(run.values)).mean(axis=1).filled(np.nan)
    curves, known = [means, np.asarray(run.result.history)], problem.optimum is not None
    curves = [np.vectorize(problem.error, "d")(each) for each in curves] if known else curves
    scale = Scale(curves, known)
    fitness.plot(spent, scale(curves[0]), color=_BLUE, lw=0.7, label="mean")
    fitness.plot(run.result.history_nfev, scale(curves[1]), "--", color="black", lw=1, label="best")
    fitness.set(title="Fitness", ylabel="error" if known else "value")
    scale.label(fitness.yaxis)

    spreads = diversity(generations)
    spread.plot(spent, spreads, color=_BLUE, lw=0.7)
    spread.set(title="Diversity", ylabel="distance from the median", ylim=(0, None))

    share = 100 * spreads / (spreads.max() or 1)
    balance.plot(spent, share, color=_BLUE, lw=0.7, label=f"exploration {share.mean():.0f} %")
    label = f"exploitation {100 - share.mean():.0f} %"
    balance.plot(spent, 100 - share, "--", color=_RED, lw=1, label=label)
    balance.set(title="Balance", ylabel="%", ylim=(-2, 135), yticks=range(0, 101, 25))

    for axes, place in ((fitness, "best"), (balance, "upper center")):
        legend = axes.legend(
            loc=place, frameon=False, labelspacing=0.2, borderaxespad=0, handlelength=1.5
        )
        legend.set_in_layout(False)
    for axes in panels:
        count_evaluations(axes, len(run.points))
        axes.set_xlabel("evaluations")
