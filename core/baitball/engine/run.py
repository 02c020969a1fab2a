"""`Run`: sets up a search, hands it to the optimizer, and answers the engine's calls to Python."""

import contextlib
import copy
import functools
import math
import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from baitball.engine import handling
from baitball.engine.arguments import budget_for, check_number, checked_seed, job_count
from baitball.engine.checkpoint import open_checkpoint
from baitball.engine.columns import Columns, widened
from baitball.engine.evaluator import Evaluator
from baitball.engine.journal import Diverged, Journal
from baitball.engine.options import Optimizer
from baitball.engine.preparing import give_columns, history_marks, new_search
from baitball.engine.repeats import Repeats
from baitball.engine.result import (
    MOST_COMPILED_TRIALS,
    MOST_LOGGED_COORDINATES,
    MOST_TRIALS,
    Result,
    result_of,
)
from baitball.engine.starting import check_open_bounds, completed, count_known, told_values
from baitball.errors import InputError
from baitball.native.search import Search
from baitball.problem.objective import Objective
from baitball.problem.space import NamedSpace
from baitball.progress import ProgressBar
from baitball.typing import Floats, Integers

_PAUSE_SECONDS = 0.02  # How often compiled code looks up for Ctrl-C, the clock and the bar.
_OFFERED = 10  # The best known rows, with which an optimizer starts.
_MOST_OFFERED = 1000
# On larger budgets the objective is evidently cheap, and the log would double a run's time.
_MOST_REMEMBERED, _MOST_REMEMBERED_PER_VARIABLE = 5000, 500


@dataclass
class Run:
    """The keywords are those of `minimize`, and some that studies use.

    `marks` are the rising evaluation counts at which `search.history` is recorded. `goal` is a
    value whose first attainment `search.target_met_at` records without ending the run. Setting
    `cancel` ends the run with a KeyboardInterrupt. `journal` stands in for a checkpoint. `watch`
    sees the search and the size of each staged batch, once its values are in. `batch` is the number
    of points wanted at once, where no workers say so.
    """

    objective: Objective
    optimizer: Optimizer
    budget: int | str | None = None
    seed: int | None = None
    x0: Any = None
    y0: Any = None
    target: float | None = None
    max_seconds: float | None = None
    callback: Callable[[Result], Any] | None = None
    jobs: int = 1
    checkpoint: str | os.PathLike[str] | None = None
    progress: bool | None = False
    marks: Integers | None = None
    goal: float | None = None
    batch: int | None = None
    keeps_trials: bool = False
    cancel: threading.Event | None = None
    journal: Journal | None = None
    watch: Callable[[Search, int], None] | None = None

    def __post_init__(self) -> None:
        space = self.objective.space  # A named one remembers this run's starts.
        self._space = copy.copy(space) if self.objective.is_named else space
        self._starts = np.empty((0, self._space.dim))
        if self.x0 is not None:
            self._starts = self._space.encode(self.x0)
        if not self._space.is_finite:
            check_open_bounds(self._space, self.optimizer, self._starts)
        self._told = np.empty((0, 1))
        if self.y0 is not None:
            self._told = told_values(self.objective, self._starts, self.y0)
        self._plan_budget()
        self._options = self.optimizer.options_for(self._budget, self._space.dim)
        self._seed = checked_seed(self.seed)
        self._jobs = job_count(self.jobs)
        check_number("target", self.target, -math.inf)
        check_number("max_seconds", self.max_seconds, 0)
        if self.callback is not None and not callable(self.callback):
            raise InputError(f"callback must be a function, not {self.callback!r}")
        self.first_row = np.empty(0)  # The first evaluation's row, then its point.

    def _plan_budget(self) -> None:
        """A space whose points are never paid for twice may run out before the budget does."""
        space, told = self._space, len(self._told)
        budget = budget_for(self.objective, self.budget)
        remembers, objective = self.optimizer.traits.remembers, self.objective
        size = space.size if objective.is_named else math.prod(space.level_counts.tolist())
        size -= len(np.unique(space.snap(self._starts), axis=0)) if told else 0
        most = max(_MOST_REMEMBERED, _MOST_REMEMBERED_PER_VARIABLE * space.dim)
        room = MOST_LOGGED_COORDINATES // space.dim - told
        self._moves_repeats = objective.is_named and not (objective.noisy and remembers)
        plain = not (objective.noisy or objective.is_named)
        self._remembers = remembers and plain and min(budget, size) <= min(most, room)
        self._size = size if self._moves_repeats or self._remembers else math.inf
        self._budget = int(min(budget, self._size))
        self._kernels = objective.kernels
        most_trials = MOST_COMPILED_TRIALS if self._kernels else MOST_TRIALS
        self.keeps_trials = self.keeps_trials and self._budget <= min(most_trials, room)

    def execute(self) -> Result:
        journal = self.journal if self.checkpoint is None else self._open(Path(self.checkpoint))
        if journal is None:
            return self._search_once(None)
        with journal:
            try:
                return self._search_once(journal)
            except Diverged:
                journal.leave_course()
            return self._search_once(journal)

    def _search_once(self, journal: Journal | None) -> Result:
        self._reason = ""
        self._error: BaseException | None = None
        self._summed = journal.summed if journal else 0
        with contextlib.ExitStack() as resources:
            self._prepare(journal, resources)
            search = self.search
            self._start(journal)
            if not search.done:
                left = search.budget - search.used
                options = (
                    self.optimizer.options_for(left, search.dim) if search.used else self._options
                )
                handling.spend(search, self.optimizer.handling, self.optimizer.function, options)
            if self._error:
                raise self._error
            self._show_progress(search.nfev)
        return self.result()

    def _start(self, journal: Journal | None) -> None:
        """Count the known rows, and let the optimizer start from the best of them at no cost."""
        search, space, known = self.search, self._space, []
        if len(self._told):
            rows = completed(self.objective, space.decode(self._starts), self._told, self._columns)
            known.append((self._starts, rows))
            if search.constrained:
                give_columns(search, self._columns)
        if journal and journal.known:
            points, rows = journal.paid()
            known.append((points[: journal.known], rows[: journal.known]))
        if not known:
            if len(self._starts):
                search.assign(starts=self._starts)
            return
        points = np.vstack([points for points, _ in known])
        rows = np.vstack([widened(rows, search.width) for _, rows in known])
        if self._repeats:
            self._repeats.replace(points.copy())
        count_known(search, points, rows)
        search.offer(points, rows, _MOST_OFFERED if self.optimizer.traits.remembers else _OFFERED)

    def result(self, *, with_trials: bool = True) -> Result:
        ending, told = self._why_it_ended(), len(self._told)
        with_trials = with_trials and self.keeps_trials
        return result_of(
            self.search,
            self._space,
            self._columns,
            self._seed,
            ending,
            told,
            self._summed,
            with_trials,
        )

    def _why_it_ended(self) -> str:
        search, nfev = self.search, self.search.nfev - len(self._told)
        if search.stops_at_target and search.target_met_at:
            return f"the target of {self.target} was reached"
        if nfev == self._size:
            return f"all {search.nfev} configurations of the space were evaluated"
        if nfev == self._budget:
            return f"the budget of {self._budget} evaluations was spent"
        return self._reason or "still running"

    def _prepare(self, journal: Journal | None, resources: contextlib.ExitStack) -> None:
        objective, known = self.objective, journal.known if journal else 0
        natively = self._jobs == 1 and not journal and not self.watch and bool(self._kernels)
        owners = journal.columns if journal else []
        if natively:
            owners = [0] * objective.caller.width + [*range(1, len(self._kernels))]
        self._columns = columns = Columns(objective, owners)
        # A new course after known rows must not repeat the old one's random numbers.
        seeds = np.random.SeedSequence(self._seed, spawn_key=[known] * bool(known))
        marks = history_marks(self._budget) if self.marks is None else self.marks
        told, logs_all = len(self._told), self.keeps_trials or self._remembers
        self.search = search = new_search(
            objective,
            self._space,
            columns,
            told + self._budget,
            seeds,
            told + marks if told else marks,
            natively,
            logs_all,
        )
        search.workers = self.batch or self._jobs
        if self._remembers:
            search.remember()
        self._repeats = None
        if self._moves_repeats and isinstance(self._space, NamedSpace):
            self._repeats = Repeats(self._space, self._seed)
        target = self.goal if self.target is None else self.target
        search.target = -math.inf if target is None else search.sign * target
        search.stops_at_target = self.target is not None
        hooks: dict[str, Callable[[int], Any]] = {"on_pause": self._pause}
        if not natively:
            self._evaluator = Evaluator(
                self.objective,
                self._space,
                search,
                columns,
                self._repeats,
                self._seed,
                self._jobs,
                journal,
                self._keep_going,
                resources,
            )
            hooks["on_points"] = self._evaluate
        if self.callback:
            hooks["on_batch"] = functools.partial(self._call_back, self.callback)
        guarded = {name: functools.partial(self._guarded, hook) for name, hook in hooks.items()}
        search.assign(**{name: id(hook) for name, hook in guarded.items()})
        resources.callback(self._let_go, guarded)  # Compiled code holds only their addresses.
        bar = ProgressBar(self.optimizer.name, self._budget, self.progress)
        self._bar = resources.enter_context(bar)
        self._paused_at, self._used_at_pause = time.perf_counter(), 0
        self._deadline = self._paused_at + (self.max_seconds or math.inf)
        self._next_look = self._paused_at

    def _let_go(self, hooks: dict[str, Any]) -> None:
        vars(self).pop("_evaluator", None)
        self.search.stop()
        hooks.clear()

    def _open(self, path: Path) -> Journal:
        settings = {
            "optimizer": self.optimizer.name,
            "options": self.optimizer.chosen_options(),
            "x0": self._starts,
            "y0": self._told,
        }
        journal = open_checkpoint(
            path,
            self.objective,
            self._space,
            settings,
            self._budget,
            self._seed,
            self.seed is not None,
        )
        self._seed = checked_seed(journal.seed)
        return journal

    def _guarded(self, hook: Callable[[int], Any], argument: int) -> int:
        """Hold an exception until the optimizer has returned: Numba would leak its arrays."""
        try:
            return hook(argument) or 0
        except BaseException as error:
            self._error = self._error or error
            self._stop(f"{type(error).__name__} ended the run")
            return 0

    def _evaluate(self, count: int) -> int:
        search = self.search
        try:
            count = self._evaluator.evaluate(count)
        except BaseException as error:  # What was paid for still counts. The pause then stops.
            self._error, search.next_pause = error, 0
            return self._evaluator.salvage()
        if not search.nfev:
            self._note_first(search.staged[0])
        if self.watch:
            self.watch(search, count)
        if not self._keep_going(count):
            search.next_pause = 0
        return count

    def _note_first(self, point: Floats) -> None:
        row = self.search.rows[0]
        self.first_row = np.concatenate([row[:1], self._columns.as_given(row[1:]), point])

    def _keep_going(self, not_yet_counted: int) -> bool:
        now = time.perf_counter()
        if now < self._next_look:
            return True
        if now >= self._deadline or (self.cancel and self.cancel.is_set()):
            return False
        self._show_progress(self.search.nfev + not_yet_counted)
        self._next_look = min(now + _PAUSE_SECONDS, self._deadline)
        return True

    def _pause(self, _: int) -> None:
        search = self.search
        if self._error:
            self._stop(f"{type(self._error).__name__} ended the run")
        if search.nfev == 1:
            self._note_first(search.answer)
        if self.cancel and self.cancel.is_set():
            raise KeyboardInterrupt
        if not self._keep_going(0):
            self._stop(f"max_seconds={self.max_seconds} ran out")
        now = time.perf_counter()
        stride = search.nfev - self._used_at_pause
        growth = min(16.0, _PAUSE_SECONDS / max(now - self._paused_at, 1e-9))
        search.next_pause = search.nfev + max(1, int(stride * growth))
        self._paused_at, self._used_at_pause = now, search.nfev

    def _call_back(self, callback: Callable[[Result], Any], _: int) -> None:
        try:
            stop = not self._error and callback(self.result(with_trials=False))
        except StopIteration:
            stop = True
        # Not any true value: `lambda r: log.write(...)` returns a count.
        if stop is True or stop is np.True_:
            self._stop("the callback stopped the run")

    def _stop(self, reason: str) -> None:
        self._reason = self._reason or reason
        self.search.stop()

    def _show_progress(self, completed: int) -> None:
        search = self.search
        note = f"best {search.sign * search.best_value:.6g}" if search.best_violation == 0 else ""
        self._bar.update(completed - len(self._told), note)
