"""`compare`."""

import contextlib
import os
from pathlib import Path
from typing import Any

from baitball.engine.run import checked_seed, job_count
from baitball.progress import ProgressBar
from baitball.study import workers
from baitball.study.plan import Plan
from baitball.study.study import Study


def compare(
    optimizers: Any,
    objectives: Any,
    *,
    runs: int | None = None,
    budget: int | None = None,
    seed: int | None = None,
    out: str | os.PathLike[str] | None = None,
    jobs: int = -1,
    progress: bool | None = None,
) -> Study:
    """Run every optimizer on every objective. `runs` and `budget` default to the official ones."""
    plan, seed, count = (
        Plan(optimizers, objectives, runs, budget),
        checked_seed(seed),
        job_count(jobs),
    )
    records: list[workers.Record] = []
    with ProgressBar("runs", len(plan), progress) as bar:
        for compiled, backend in ((True, workers.in_threads), (False, workers.in_processes)):
            share = (job for job in plan.jobs(seed) if workers.is_compiled(job) == compiled)
            with contextlib.closing(backend(share, count)) as batches:
                for batch in batches:
                    records += batch
                    bar.update(len(records))
    study = Study(plan, seed, records)
    if out is not None:
        Path(out).mkdir(parents=True, exist_ok=True)
        study.to_frame().to_csv(Path(out) / "runs.csv", index=False)
    return study
