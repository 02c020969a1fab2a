"""`Analysis`: a study's statistics."""

import functools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from baitball.errors import InputError
from baitball.report import statistics
from baitball.report.outcomes import Outcomes
from baitball.report.settings import DEFAULTS, ReportSettings
from baitball.study import naming
from baitball.study.plan import Key
from baitball.study.records import SOLVED_BELOW
from baitball.study.selection import Selection, Sweep
from baitball.study.store import StoredProblem
from baitball.study.table import exception_of


class Failures(NamedTuple):
    """How many of an optimizer's runs crashed, and the first exception."""

    label: str
    runs: int
    exception: str


class Analysis:
    """The statistics of a study.

    Attributes
    ----------
    summary
        A row per objective and optimizer, with its `verdict` against the control.
    ranking
        A row per optimizer, best first.
    ranks
        The ranks on each objective that every optimizer ran. `ranking` rests on these alone.
    friedman, nemenyi
        The test of those ranks, and the p of each pair.
    quoted
        Published results by label and problem. They are in none of the above.
    constrained, seconds
        The problems with constraints, and the mean time of a run by objective, dimension and label.
    crashed
        By label, the first exception of each optimizer whose runs all crashed. These are in none of
        the above. If the control is among them, the first of the others takes its place.
    """

    def __init__(
        self,
        selection: Selection,
        control: str | None,
        *,
        twins: bool,
        settings: ReportSettings = DEFAULTS,
    ) -> None:
        self.selection, self.twins, self.settings = selection, twins, settings
        self.quoted = {} if twins else selection.quoted()
        self.constrained: set[Key] = set()
        self.seconds: dict[tuple[str, int, str], float] = {}
        ran, failed = _attempts(selection, twins)
        if not ran:
            raise InputError(f"the study has no {'shifted ' * twins}runs yet")
        present = [label for label in selection.optimizers() if label in ran]
        if control is not None:
            (control,) = naming.labels_called([control], present, "control")
        self.failures = [failed[label] for label in present if label in failed]
        self.crashed = {
            each.label: each.exception for each in self.failures if each.runs == ran[each.label]
        }
        self.labels = [label for label in present if label not in self.crashed]
        self.wanted_control = control or present[0]
        self.control = (
            control if control and control in self.labels else (self.labels or present)[0]
        )
        self._selection = replace(selection, labels=tuple(self.labels))
        self.problems = list(filter(self._selection.records, selection.problems(twins=twins)))
        if not self.labels:
            self.summary = self.ranks = self.nemenyi = self.ranking = pd.DataFrame()
            self.friedman = statistics.friedman(self.ranks.to_numpy())
            return
        self.summary = self._summarize()
        self.ranks = self._table("rank").dropna()
        self.friedman = statistics.friedman(self.ranks.to_numpy())
        pairs = statistics.nemenyi(self.ranks.to_numpy())
        self.nemenyi = pd.DataFrame(pairs, self.labels, self.labels)
        self.ranking = self._rank()

    @functools.cached_property
    def results(self) -> dict[tuple[str, int, str], Any]:
        """The rows of `summary`, by objective, dimension and label."""
        return {(row.objective, row.dim, row.optimizer): row for row in self.summary.itertuples()}

    def sweeps(self) -> list[Sweep]:
        return self._selection.sweeps()

    def official_outcomes(self) -> Iterator[Outcomes]:
        """The problems of competitions, with the floor of their rules."""
        for problem in self.problems:
            if problem.checkpoints:
                records = self._selection.records(problem)
                yield Outcomes(problem, records, DEFAULTS.floor_of(problem))

    def outcomes(self, problems: Iterable[StoredProblem]) -> Iterator[Outcomes]:
        """One problem at a time, so that memory does not grow with their number."""
        return (
            Outcomes(problem, self._selection.records(problem), self.settings.floor_of(problem))
            for problem in problems
        )

    def groups(self) -> dict[str, list[StoredProblem]]:
        """The problems by suite, and by dimension where a suite was run in several."""
        repeats = Counter(problem.name for problem in self.problems)
        groups = defaultdict(list)
        for problem in self.problems:
            suite = problem.name.rpartition("/")[0] or "objectives"
            groups[suite, problem.dim if repeats[problem.name] > 1 else 0].append(problem)
        titled: dict[str, list[StoredProblem]] = defaultdict(list)
        for (suite, _), problems in groups.items():
            dims = {problem.dim for problem in problems}
            titled[f"{suite}, D={min(dims)}" if len(dims) == 1 else suite] += problems
        return titled

    def _summarize(self) -> pd.DataFrame:
        rows: list[dict[str, Any]] = []
        for each in self.outcomes(self.problems):
            rows += each.summaries(self.control)
            key = each.problem.key
            self.seconds |= {(*key, label): mean for label, mean in each.mean_seconds().items()}
            if each.is_constrained:
                self.constrained.add(key)
        summary = pd.DataFrame(rows)
        tested = summary.pop("tested")
        summary["p_holm"] = 1.0
        for _, family in summary[tested].groupby("optimizer")["p"]:
            summary.loc[family.index, "p_holm"] = statistics.holm(family.to_numpy())
        significant = summary["p_holm" if self.settings.holm else "p"] < statistics.LEVEL
        cases = [~tested, ~significant, summary["effect"] > 0.5]
        summary["verdict"] = np.select(cases, ["", "same", "better"], "worse")
        return summary

    def _table(self, column: str) -> pd.DataFrame:
        table = self.summary.pivot(index=["objective", "dim"], columns="optimizer", values=column)
        return table.reindex(columns=self.labels)

    def _rank(self) -> pd.DataFrame:
        common = self.ranks.index
        ranking = pd.DataFrame(index=pd.Index(self.labels, name="optimizer"))
        if len(common):
            ranking["mean_rank"] = self.ranks.mean()
        for verdict in self.settings.signs:
            ranking[verdict] = (self._table("verdict") == verdict).sum()
        invalid = self._table("runs") - self._table("valid")
        ranking["invalid_runs"] = invalid.sum().astype(int)
        if not len(common):
            return ranking
        if len(scored := self._scored_in("cec2017")):
            errors = self._table("mean").mask(invalid > 0, np.inf).loc[scored].to_numpy()
            ranks, dims = self.ranks.loc[scored].to_numpy(), scored.get_level_values("dim")
            ranking["cec2017_score"] = statistics.cec2017_score(errors, ranks, dims)
        scored = self._scored_in("cec2022")
        # A count of wins is fair only if all had as many runs.
        if len(scored) and (self._table("runs").loc[scored].nunique(axis=1) == 1).all():
            ranking["cec2022_score"] = self._table("wins").loc[scored].sum()
        return ranking.sort_values("mean_rank", kind="stable")

    def _scored_in(self, competition: str) -> pd.Index:
        """The ranked problems of its suite, unless another floor breaks its rules."""
        keys = [
            problem.key
            for problem in self.problems
            if problem.name.startswith(f"{competition}/")
            and self.settings.floor_of(problem) == SOLVED_BELOW
        ]
        return self.ranks.index[self.ranks.index.isin(keys)]


def _attempts(selection: Selection, twins: bool) -> tuple[Counter[str], dict[str, Failures]]:
    """By label, the number of runs and what failed."""
    ran: Counter[str] = Counter()
    failed: dict[str, Failures] = {}
    for problem in selection.problems(twins=twins):
        for record in selection.records(problem):
            label = record.optimizer
            ran[label] += 1
            if record.failure:
                so_far = failed.get(label) or Failures(label, 0, exception_of(record.failure))
                failed[label] = so_far._replace(runs=so_far.runs + 1)
    return ran, failed
