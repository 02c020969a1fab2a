"""Visiting all that a user's function leads to."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from types import CodeType
from typing import Any


def reachable(
    roots: Iterable[Any], parts: Callable[[Any], Iterable[Any]], seen: dict[int, Any]
) -> Iterator[Any]:
    """Each value that is not yet `seen`, the nearest first. Stored digests rest on this order.

    `seen` holds the values too, so that no other can take over an id.
    """
    waiting = deque(roots)
    while waiting:
        if id(value := waiting.popleft()) not in seen:
            seen[id(value)] = value
            yield value
            waiting += parts(value)


def names_in(code: CodeType) -> list[str]:
    """The globals and attributes that the code names, in its nested functions too."""
    nested = (part for part in code.co_consts if isinstance(part, CodeType))
    return [*code.co_names, *(name for part in nested for name in names_in(part))]
