"""The hooks. This module loads at every start of baitball, so it imports nothing heavy."""

from collections.abc import Callable

import baitball as bb


@bb.hookimpl
def baitball_objectives() -> dict[str, bb.Lazy]:
    return {
        f"example/{form}": bb.Lazy(f"{__name__}.tang:build", f"Styblinski-Tang, {form}", form)
        for form in ("scalar", "batch", "compiled")
    }


@bb.hookimpl
def baitball_commands() -> dict[str, Callable[..., None]]:
    return {"example-optimum": show_optimum}


def show_optimum(dim: int = 10) -> None:
    """Print the lowest value of the example objective."""
    print(bb.objective("example/scalar", dim=dim).optimum)
