"""minionpy's optimizers, under the names that its `Minimizer` takes."""

import functools
import inspect
import json
import re
from collections.abc import Callable
from typing import Any

import minionpy
import numpy as np

import baitball as bb
from baitball_bridges.common import FAILED, Task, bridge, option, with_population

_RENAMED = {"Differential_Evolution": "DE"}
_FROM_ONE_POINT = {"NelderMead", "Dual_Annealing", "L_BFGS", "L_BFGS_B", "GradientDescent"}
# Below these the C++ hangs or crashes.
_LEAST = {"population_size": 4, "minimum_population_size": 4, "memory_size": 1}
_KINDS = {"int": int, "float": float, "double": float, "bool": bool, "str": str}
_WITH_DEFAULT = re.compile(r'^\s*"(\w+)"\s*:\s*("[^"]*"|True|False|-?\d[\d.e+-]*)', re.MULTILINE)
_WITH_KIND = re.compile(rf"(?:``|\*\*)(\w+)(?:``|\*\*) \(\*?({'|'.join(_KINDS)})\*?\)")


def optimizers() -> dict[str, Callable[..., None]]:
    classes = [c for c in minionpy.MinimizerBase.__subclasses__() if c is not minionpy.Minimizer]
    return {(name := _RENAMED.get(c.__name__, c.__name__)): _bridge(name, c) for c in classes}


def _bridge(name: str, algorithm: Any) -> Callable[..., None]:
    # Only the docstrings list the options, and the C++ ignores a misspelt one.
    about = inspect.getdoc(algorithm) or ""
    text = f"{about}\n{algorithm.__init__.__doc__}"
    options = {key: option(key, None, _KINDS[kind]) for key, kind in _WITH_KIND.findall(text)}
    for key, written in _WITH_DEFAULT.findall(text):
        default = json.loads(written.lower() if written.isalpha() else written)
        options[key] = option(key, default, type(default))
    if "population_size" in options:
        options["population"] = option("population", None, int)
    return bridge(f"minionpy:{name}", functools.partial(_solve, name), about, options.values())


def _solve(name: str, task: Task, /, **options: Any) -> None:
    options = with_population(options, "population_size")
    for key, least in _LEAST.items():
        is_automatic = key == "population_size" or (name, key) == ("IMODE", "memory_size")
        if key in options and not (is_automatic and options[key] == 0):
            bb.toolkit.whole_number(key, options[key], least)
    start, is_local = task.given_start(), name in _FROM_ONE_POINT
    if start is None and is_local:
        start = task.random_start()
    raised: list[BaseException] = []

    def is_over(_: Any = None) -> bool:
        return task.search.done or bool(raised)

    def scores(points: list[list[float]]) -> list[float]:
        try:
            if not is_over():
                return list(task.scores(np.array(points).reshape(-1, len(task.bounds))))
        except BaseException as error:  # The C++ would turn it into a RuntimeError, or drop it.
            raised.append(error)
        return [FAILED] * len(points)

    def scores_or_stop(points: list[list[float]]) -> list[float]:
        found = scores(points)
        if is_over():  # Past its budget, a shrinking population can crash the process.
            raise StopIteration
        return found

    # Not the algorithm's own class: in 1.9.1, that of JADE runs L-SHADE.
    minimizer = minionpy.Minimizer(
        scores if is_local else scores_or_stop,  # A local search prints what is raised.
        task.bounds,
        x0=None if start is None else [start.tolist()],
        algo=name,
        maxevals=task.left,
        callback=is_over if is_local else None,
        seed=task.seed(),
        options=options,
    )
    try:
        minimizer.optimize()
    except (RuntimeError, StopIteration):
        if not is_over():
            raise
    if raised:
        raise raised[0]
