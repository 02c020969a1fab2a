"""Plumbing for plugin authors: checking input, reading tables, and writing output.

Commands load at every start, so each name is imported on first use. toolkit.pyi gives their types.
"""

import pkgutil
from typing import Any

_HOMES = {
    "Delimited": "delimited",
    "Options": "cli.parsing",
    "ProgressBar": "progress",
    "assignments": "study.spelling",
    "job_count": "engine.arguments",
    "spreadsheet_text": "files",
    "unknown": "errors",
    "whole_number": "errors",
    "write_whole": "files",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = pkgutil.resolve_name(f"baitball.{_HOMES[name]}:{name}")
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
