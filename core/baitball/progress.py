"""A progress bar on standard error."""

import sys
import time
from typing import Any

_PATIENCE_SECONDS = 1.5


class ProgressBar:
    """With ``show=None`` it appears only in a terminal, once the work has proved long."""

    def __init__(self, description: str, total: int, show: bool | None) -> None:
        self._description, self._total = description, total
        self._wanted = bool(sys.stderr and sys.stderr.isatty()) if show is None else show
        self._show_at = time.perf_counter() + (0 if show else _PATIENCE_SECONDS)
        self._bar: Any = None

    def __enter__(self) -> "ProgressBar":
        return self

    def __exit__(self, *exception: object) -> None:
        if self._bar:
            self._bar.stop()

    def update(self, completed: int, note: str = "") -> None:
        if self._wanted and not self._bar and time.perf_counter() >= self._show_at:
            self._start()
        if self._bar:
            self._bar.update(self._task, completed=completed, note=note)

    def _start(self) -> None:
        from rich import progress
        from rich.console import Console

        self._bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeRemainingColumn(),
            progress.TextColumn("{task.fields[note]}", markup=False),
            console=Console(stderr=True),
            redirect_stdout=sys.stdout.isatty(),
        )
        self._task = self._bar.add_task(self._description, total=self._total, note="")
        self._bar.start()
