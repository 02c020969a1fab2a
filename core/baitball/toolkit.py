"""Plumbing for plugin authors: checking input, reading tables, and writing output."""

from typing import TYPE_CHECKING, Any

from baitball.delimited import Delimited
from baitball.engine.arguments import job_count
from baitball.errors import unknown, whole_number
from baitball.files import spreadsheet_text, write_whole
from baitball.progress import ProgressBar
from baitball.study.spelling import assignments

if TYPE_CHECKING:
    from baitball.cli.parsing import Options

__all__ = [
    "Delimited",
    "Options",
    "ProgressBar",
    "assignments",
    "job_count",
    "spreadsheet_text",
    "unknown",
    "whole_number",
    "write_whole",
]


def __getattr__(name: str) -> Any:
    if name != "Options":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from baitball.cli.parsing import Options  # Only commands should pay for importing Typer.

    return Options
