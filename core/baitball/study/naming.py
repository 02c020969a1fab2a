"""Finding a study's optimizers and problems by what a user calls them."""

from collections.abc import Iterable

from baitball.errors import InputError, unknown
from baitball.study.store import StoredProblem


def labels_called(
    names: Iterable[str], labels: Iterable[str], role: str = "optimizer"
) -> list[str]:
    """Spaces and case need not match, where that leaves no doubt."""
    known, found = list(labels), []
    for name in names:
        alike = [name] if name in known else [x for x in known if _bare(x) == _bare(name)]
        if len(alike) != 1:
            raise unknown(f"{role} in this study:", name, known, "report DIR")
        found += alike
    if not found:
        raise InputError("name at least one optimizer")
    return list(dict.fromkeys(found))


def spellings(name: str, suite: str = "") -> list[str]:
    """What a name such as F5, 5 or cec2017/f5 may stand for."""
    names = [_bare(name), f"f{_bare(name)}"]
    return [f"{_bare(suite)}/{each}" for each in names] if suite and "/" not in name else names


def problems_called(
    name: str, suite: str, problems: Iterable[StoredProblem]
) -> list[StoredProblem]:
    """By their full name, or by a short one."""
    known, spelt = list(problems), set(spellings(name, suite))
    exact = [problem for problem in known if problem.name == name]
    return exact or [p for p in known if spelt & {_bare(p.name), _bare(p.name).rpartition("/")[2]}]


def _bare(name: object) -> str:
    return "".join(str(name).lower().split())
