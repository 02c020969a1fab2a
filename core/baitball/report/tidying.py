"""Keeping the files of an earlier report from passing for part of the latest."""

import os
from collections.abc import Iterable
from pathlib import Path

from baitball import files

_LIST = ".written"  # Tells a report's files from the user's own beside them.


def remove_earlier(folder: Path, written: Iterable[Path]) -> None:
    """Remove what the last report wrote in the folder, unless it was just written again."""
    listing = folder / _LIST
    names = {path.relative_to(folder).as_posix() for path in written}
    earlier = set(listing.read_text("utf-8", "replace").splitlines() if listing.is_file() else ())
    # Where case is ignored, a file just written may still bear its earlier name.
    kept = {name.casefold() for name in names}
    for name in earlier:
        path = folder / name
        is_stale = name.casefold() not in kept and os.path.isfile(path)
        if is_stale and path.resolve().is_relative_to(folder.resolve()):
            path.unlink()
    if names or earlier:
        files.write_whole(listing, "\n".join(sorted(names)))
