"""All the figures of a report, as files and for its page."""

import base64
import io
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from baitball import files
from baitball.report.analysis import Analysis
from baitball.report.competition import file_name
from baitball.report.figures import (
    box_plots,
    convergence,
    critical_differences,
    rank_heat_map,
    rank_radar,
    run_times,
    sweep_heat_map,
)
from baitball.report.figures.choosing import ranks_on
from baitball.report.settings import DEFAULTS, checked_format, inches
from baitball.report.tidying import remove_earlier

# Without a date, the same figure gives the same file.
_METADATA: dict[str, Any] = {"pdf": {"CreationDate": None}, "png": None, "svg": {"Date": None}}


def write_figures(
    analyses: Mapping[str, Analysis],
    folder: Path,
    *,
    format: str = DEFAULTS.format,
    width: str | float = DEFAULTS.width,
) -> dict[str, dict[str, Any]]:
    """Write the figures of each analysis, whose key ends their names, and remove earlier ones.

    Returns, by that key, lists of base64 SVG images: under `diagram`, `ranks` and `sweeps`, and
    under `groups`, by title, `convergence`, `boxes` and `run_times`.
    """
    album = _Album(checked_format(format))
    across, _ = inches(width)
    shown = {key: _draw(each, key, across, album) for key, each in analyses.items()}
    album.write(folder)
    return shown


def as_bytes(figure: Figure, format: str, *, outlines: bool = True) -> bytes:
    """With `outlines`, an SVG file needs no font where it is opened."""
    content = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "path" if outlines else "none"}):
        figure.savefig(content, format=format, metadata=_METADATA[format])
    return content.getvalue()


class _Album:
    """Holds the files until all are drawn, so that a failure leaves the earlier report whole."""

    def __init__(self, format: str) -> None:
        self._format = format
        self._files: dict[str, bytes] = {}

    def add(self, name: str, figures: Iterable[Figure]) -> list[str]:
        images = []
        for page, figure in enumerate(figures, 1):
            self._files[f"{name}-{page}.{self._format}"] = as_bytes(figure, self._format)
            # The page keeps text as text: it is smaller, and the browser may have more fonts.
            images.append(base64.b64encode(as_bytes(figure, "svg", outlines=False)).decode())
        return images

    def write(self, folder: Path) -> None:
        for name, content in self._files.items():
            files.write_whole(folder / name, content)
        remove_earlier(folder, [folder / name for name in self._files])


def _draw(analysis: Analysis, suffix: str, width: float, album: _Album) -> dict[str, Any]:
    shown: dict[str, Any] = {"diagram": [], "ranks": [], "sweeps": [], "groups": {}}
    ranked = set(analysis.ranks.index) if len(analysis.labels) > 1 else set()
    if ranked:
        ranks = ranks_on(analysis, analysis.problems, "mean")
        diagram = critical_differences.draw(ranks, analysis.control, width)
        shown["diagram"] = album.add(f"ranks{suffix}", [diagram])
    for title, problems in analysis.groups().items():
        name = file_name(title.replace(", D=", "-d")) + suffix
        curves = convergence.draw_pages(analysis, problems, width)
        shown["groups"][title] = {
            "convergence": album.add(f"convergence-{name}", curves),
            "boxes": album.add(f"boxes-{name}", box_plots.draw_pages(analysis, problems, width)),
            "run_times": album.add(
                f"ecdf-{name}", [run_times.draw(analysis, problems, "mean", width)]
            ),
        }
        if not any(problem.key in ranked for problem in problems):
            continue
        ranks = ranks_on(analysis, problems, "mean")
        if len(ranks) > 1:
            shown["ranks"] += album.add(f"heat-map-{name}", [rank_heat_map.draw(ranks, width)])
        if len(ranks) >= rank_radar.FEWEST_SPOKES:
            shown["ranks"] += album.add(f"radar-{name}", [rank_radar.draw(analysis, ranks, width)])
        maps = (sweep_heat_map.draw(sweep, ranks, width) for sweep in analysis.sweeps())
        shown["sweeps"] += album.add(f"sweep-{name}", maps)
    return shown
