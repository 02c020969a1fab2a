"""`Study`: the results of a comparison."""

from typing import TYPE_CHECKING

from baitball.study.plan import Plan
from baitball.study.workers import Record

if TYPE_CHECKING:
    import pandas as pd


class Study:
    def __init__(self, plan: Plan, seed: int, records: list[Record]) -> None:
        self._plan, self.seed, self._records = plan, seed, records

    def to_frame(self) -> "pd.DataFrame":
        """A row per run. `error` is the distance from the optimum, where that is known."""
        import pandas as pd

        order = {job.seed: place for place, job in enumerate(self._plan.jobs(self.seed))}
        objectives = {problem.key: problem.objective for problem in self._plan.problems}
        frame = pd.DataFrame(sorted(self._records, key=lambda record: order[record.seed]))
        own = [objectives[key] for key in zip(frame["objective"], frame["dim"])]
        optimum = pd.Series([objective.optimum for objective in own], dtype=float)
        sign = pd.Series([-1 if objective.maximize else 1 for objective in own])
        frame.insert(6, "error", sign * (frame["fun"] - optimum))
        return frame
