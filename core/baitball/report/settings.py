"""`ReportSettings`: the choices on which journals differ."""

import contextlib
import math
import numbers
from dataclasses import dataclass
from typing import Any

from baitball.errors import InputError, unknown
from baitball.study.records import SOLVED_BELOW
from baitball.study.store import StoredProblem

Size = str | float | tuple[float, float]

_FORMATS = ("pdf", "png", "svg")
_WIDTHS = {"single": 3.5, "double": 7.0}
_LEAST, _MOST = 2, 50  # Inches of width.
_SIGNS = {
    "rival": {"better": "+", "same": "=", "worse": "-"},
    "control": {"better": "-", "same": "=", "worse": "+"},
}


@dataclass(frozen=True)
class ReportSettings:
    """How results are judged and shown.

    Parameters
    ----------
    floor
        Errors up to it count as 0. By default 1e-8 under a competition's rules, and otherwise 0.
    plus
        Who is better where a table shows +: the "rival" or the "control".
    holm
        Whether the signs rest on p-values with Holm's correction.
    format, width
        Of the figures' files, as docs/figures.md describes them.
    """

    floor: float | None = None
    plus: str = "rival"
    holm: bool = True
    format: str = "pdf"
    width: str | float = "double"

    def __post_init__(self) -> None:
        floor = 0.0 if self.floor is None else self.floor
        if not isinstance(floor, numbers.Real) or not 0 <= floor < math.inf:
            raise InputError(f"floor must be a number from 0 on, not {floor!r}")
        if self.plus not in list(_SIGNS):
            raise unknown("plus", self.plus, _SIGNS)
        if not isinstance(self.holm, bool):
            raise InputError(f"holm must be True or False, not {self.holm!r}")
        checked_format(self.format)
        inches(self.width)

    @property
    def signs(self) -> dict[str, str]:
        """By a rival's verdict."""
        return _SIGNS[self.plus]

    def floor_of(self, problem: StoredProblem) -> float:
        """A competition's problem is known by its official checkpoints."""
        if problem.optimum is None:
            return 0.0
        if self.floor is not None:
            return float(self.floor)
        return SOLVED_BELOW if problem.checkpoints else 0.0


def checked_format(format: str) -> str:
    if str(format).lower() not in _FORMATS:
        raise unknown("format", format, _FORMATS)
    return format.lower()


def inches(size: Any) -> tuple[float, float | None]:
    """A figure's width, and its height if one is given."""
    if isinstance(size, str):
        with contextlib.suppress(ValueError):
            size = _WIDTHS.get(size) or float(size)
    width, height = size if isinstance(size, tuple | list) and len(size) == 2 else (size, None)
    if not (_is_within(width, _LEAST) and (height is None or _is_within(height, 1))):
        raise InputError(
            f"a figure's size is single, double, or from {_LEAST} to {_MOST} inches, not {size!r}"
        )
    return float(width), height


def _is_within(length: Any, least: float) -> bool:
    return isinstance(length, numbers.Real) and least <= float(length) <= _MOST


DEFAULTS = ReportSettings()
