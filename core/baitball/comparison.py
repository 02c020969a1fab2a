"""`compare`, `open_study` and the `Study` that they return."""

import contextlib
import dataclasses
import os
import shutil
import tempfile
import warnings
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from baitball.engine.arguments import job_count
from baitball.errors import InputError, unknown, whole_number
from baitball.report.settings import ReportSettings
from baitball.study import editing, fingerprints, naming, table
from baitball.study.database import FILE_NAME
from baitball.study.importing import import_csv
from baitball.study.merging import merge
from baitball.study.plan import Plan
from baitball.study.running import complete
from baitball.study.selection import Selection
from baitball.study.store import Store
from baitball.study.variants import listed

if TYPE_CHECKING:
    import pandas as pd

    from baitball.report.analysis import Analysis

Folder = str | os.PathLike[str]


class Study:
    """The runs that `compare` was asked for, or from `open_study` all those in a folder."""

    def __init__(self, selection: Selection, plan: Plan | None = None) -> None:
        self._selection, self._store = selection, selection.store
        # The functions that are at hand.
        self._plan = Plan([], [], None, None) if plan is None else plan
        self._removed: list[Path] = []

    @property
    def labels(self) -> list[str]:
        return list(self._selection.optimizers())

    @property
    def seed(self) -> int | None:
        return self._store.seed

    @property
    def has_shifted(self) -> bool:
        """Whether it has runs on the shifted twins of objectives with central optima."""
        return self._selection.has_twins()

    @property
    def runs_left_out(self) -> int:
        """How many other runs its folder holds. `open_study` gives them too."""
        return self._selection.runs_left_out()

    def to_frame(self, *, shifted: bool = False) -> "pd.DataFrame":
        """A row per run. With `shifted`, those on the shifted twins."""
        import pandas as pd

        frame = pd.DataFrame(table.rows(self._selection, twins=shifted), columns=table.COLUMNS)
        return frame.astype(dict.fromkeys(["fun", "error", "seconds", "violation"], float))

    def curves(self, out: Folder | None = None, *, shifted: bool = False) -> "pd.DataFrame":
        """Each run's best `fun` and `error` after `nfev` evaluations. `out` is a CSV file."""
        return self._frame("curves", out, shifted)

    def best_points(self, out: Folder | None = None, *, shifted: bool = False) -> "pd.DataFrame":
        """A row per run, with its best point `x`. In the CSV file `out`, `x` is spread out."""
        return self._frame("best_points", out, shifted)

    def select(
        self,
        optimizers: Iterable[str] | None = None,
        objectives: Iterable[str] | None = None,
        dims: Iterable[int] | int | None = None,
    ) -> "Study":
        """A part of the study, in the order given. Ranks and tests are about that part alone."""
        selection = self._selection
        if optimizers is not None:
            selection = selection.of_optimizers(listed(optimizers))
        if objectives is not None or dims is not None:
            selection = selection.of_problems(
                None if objectives is None else listed(objectives),
                None if dims is None else [whole_number("dim", dim) for dim in listed(dims)],
            )
        return Study(selection, self._plan)

    def add(self, *sources: Folder, means: str | None = None) -> None:
        """Add other studies' folders, and CSV files of runs or of published means. All or none.

        `means` says whether those are "errors" or "values", where the table leaves it open.
        """
        labels = []
        with self._store.transaction():
            for path in map(Path, sources):
                if path.is_dir() or path.name == FILE_NAME:
                    labels += self._merge(path if path.is_dir() else path.parent)
                else:
                    labels += import_csv(self._store, path, means)
        self._changed(self._selection.including(labels))

    add_csv = add

    def rename(self, new_labels: Mapping[str, str]) -> None:
        """Give optimizers new labels in the folder. Their runs and seeds stay theirs."""
        moves = {self._stored([old])[0]: new for old, new in new_labels.items()}
        editing.rename(self._store, moves)
        self._plan.optimizers = {moves.get(k, k): v for k, v in self._plan.optimizers.items()}
        self._changed(self._selection.relabelled(lambda old: (moves.get(x, x) for x in old)))

    def reorder(self, labels: Iterable[str]) -> None:
        """Put these optimizers first in the folder, in this order."""
        first = self._stored(labels)
        with self._store.transaction():
            self._store.reorder(first)
        order = list(self._store.optimizers())
        self._changed(self._selection.relabelled(lambda old: sorted(old, key=order.index)))

    def remove(self, labels: Iterable[str]) -> Path:
        """Move optimizers out to a study of their own. `add` of the folder returned undoes it."""
        gone = self._stored(labels)
        self._removed.append(editing.remove(self._store, gone))
        self._changed(self._selection.relabelled(lambda old: (x for x in old if x not in gone)))
        return self._removed[-1]

    def analysis(
        self, control: str | None = None, *, shifted: bool = False, **settings: Any
    ) -> "Analysis":
        """The statistics, with tests against `control`, which is by default the first optimizer.

        `settings` are as for `report`.
        """
        from baitball.report.analysis import Analysis

        return Analysis(self._selection, control, twins=shifted, settings=report_settings(settings))

    def report(
        self, out: Folder | None = None, *, control: str | None = None, **settings: Any
    ) -> Path:
        """Write the page, tables and figures, and return the page's path.

        They go to `out`, or else to the study's folder, or else to a temporary one.
        `settings` are the fields of `ReportSettings`, such as `floor`, `plus`, `holm` and `format`.
        """
        from baitball.report.writing import write_report

        chosen = report_settings(settings)
        folder = Path(out or self._store.folder or tempfile.mkdtemp(prefix="baitball-"))
        return write_report(self._selection, folder, control, chosen)

    def _frame(self, name: str, out: Folder | None, shifted: bool) -> "pd.DataFrame":
        from baitball.study import frames

        frame = getattr(frames, name)(self._selection, twins=shifted)
        if out is not None:
            frames.write(frame, Path(out))
        return frame

    def _stored(self, names: Iterable[str]) -> list[str]:
        return naming.labels_called(listed(names), self._store.optimizers())

    def _merge(self, folder: Path) -> list[str]:
        if self._store.folder and folder.samefile(self._store.folder):
            raise InputError(f"{folder} is this study's own folder")
        return merge(self._store, Store(folder, create=False), self._plan)

    def _changed(self, selection: Selection) -> None:
        self._selection = selection
        if self._store.folder and not self._store.in_transaction:
            table.write_runs(selection, self._store.folder)


def report_settings(keywords: Mapping[str, Any]) -> ReportSettings:
    known = [field.name for field in dataclasses.fields(ReportSettings)]
    for name in keywords.keys() - known:
        raise unknown("setting of a report:", name, known)
    return ReportSettings(**keywords)


def open_study(folder: Folder, *, add: Iterable[Folder] = (), means: str | None = None) -> Study:
    """Open all that a folder holds. With `add`, as in `Study.add`, the folder may be new."""
    if sources := listed(add):
        with edited_study(folder, sources, means) as study:
            return study
    return Study(Selection(Store(Path(folder), create=False)))


@contextlib.contextmanager
def edited_study(folder: Folder, sources: list[Any], means: str | None) -> Iterator[Study]:
    """The study with `sources` added. That and the block's edits are kept all or none."""
    is_new = bool(sources) and not (Path(folder) / FILE_NAME).exists()
    if is_new:  # A faulty file must leave no empty study behind.
        with warnings.catch_warnings(action="ignore"):
            Study(Selection(Store(None, create=True))).add(*sources, means=means)
    study = Study(Selection(store := Store(Path(folder), create=is_new)))
    with store.transaction():
        try:
            study.add(*sources, means=means)
            yield study
        except BaseException:
            for copy in study._removed:  # The study gets these runs back.
                shutil.rmtree(copy, ignore_errors=True)
            raise
    study._changed(study._selection)


def compare(
    optimizers: Any,
    objectives: Any,
    *,
    runs: int | None = None,
    budget: int | str | None = None,
    seed: int | None = None,
    out: Folder | None = None,
    jobs: int = -1,
    scheduler: Any = None,
    progress: bool | None = None,
) -> Study:
    """Run every optimizer on every objective.

    Parameters
    ----------
    optimizers
        Names, functions or `Variant`s; or a dict of them by label. A name may carry options, and
        lists of them to sweep: ``"itso(population=[20, 30], memory=false)"``.
    objectives
        Objectives, suites, or the names of either.
    runs, budget
        By default each objective's official ones, or else 30 runs and the budget of `minimize`.
        A budget such as ``"1000D"`` scales with the dimension.
    seed
        Together with a run's label, objective and number, it fixes that run. By default the
        folder's, or a fresh one.
    out
        A folder that keeps the study. Runs that it already has are not repeated, and those
        that this call does not name stay there but are no part of its result.
    jobs, scheduler
        Workers on this machine (-1 for all cores), or a Dask address, cluster or `Client`.
    """
    plan, workers = Plan(optimizers, objectives, runs, budget), job_count(jobs)
    if not len(plan):
        raise InputError("a study needs at least one optimizer and one objective")
    store = Store(None if out is None else Path(out), create=True)
    editing.follow_renames(store, plan)
    digests = fingerprints.of_plan(plan) if out else {}  # Before use may change their data.
    failures = complete(store, plan, seed, workers, scheduler, progress)
    fingerprints.keep(store, digests)
    selection = Selection.of(store, plan)
    if store.folder:
        table.write_runs(selection, store.folder)
    if failures:
        first = failures[0]
        warnings.warn(
            f"{len(failures)} of {len(plan)} runs failed. The first was run"
            f" {first.run} of {first.optimizer} on {first.objective}:\n{first.failure}",
            stacklevel=2,
        )
    return Study(selection, plan)
