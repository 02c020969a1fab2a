"""The output folder: a subfolder per component, and one page that shows them all."""

import base64
import hashlib
import io
import json
import re
import tempfile
import warnings
from pathlib import Path
from typing import Any

import jinja2

import baitball as bb
from baitball_diagnosis.experiment import Diagnosis
from baitball_diagnosis.model import MODEL_FILE
from baitball_diagnosis.report import figures

_VERSION = 1
_METRICS = "metrics.json"
_LONGEST_NAME = 60


def prepare(out: Path) -> Path:
    """Find out now, and not after the work, whether the folder can be written."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out).close()
    except OSError as error:
        raise bb.InputError(f"cannot write to the folder {out}: {error.strerror}") from None
    return out


def folder_name(component: str) -> str:
    """The name itself if it is safe. Otherwise a digest keeps the cleaned names apart."""
    safe = re.sub(r"[^\w +()%-]", "_", component)[:_LONGEST_NAME].strip()
    digest = hashlib.sha256(component.encode()).hexdigest()[:8]
    return safe if safe == component else f"{safe}-{digest}"


def write_component(out: Path, diagnosis: Diagnosis) -> Path:
    folder = out / folder_name(diagnosis.model.component)
    images = {title: _png(figure) for title, figure in diagnosis.figures.items()}
    content = {"version": _VERSION, **diagnosis.metrics, "figures": list(images)}
    diagnosis.model.save(folder / MODEL_FILE)
    bb.toolkit.write_whole(folder / _METRICS, json.dumps(content, indent=1, ensure_ascii=False))
    for stale in folder.glob("figure-*.png"):
        stale.unlink()
    for number, image in enumerate(images.values(), 1):
        bb.toolkit.write_whole(folder / f"figure-{number}.png", image)
    _write_page(out)
    return folder


def _png(figure: Any) -> bytes:
    image = io.BytesIO()
    with figures.style(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # The page's tables show any script.
        figure.savefig(image, format="png", dpi=130)
    return image.getvalue()


def _write_page(out: Path) -> None:
    sections = [_section(model.parent) for model in sorted(out.glob(f"*/{MODEL_FILE}"))]
    pages = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
    pages.filters["percent"] = lambda share: f"{100 * share:.2f}"
    page = pages.get_template("page.html").render(sections=list(filter(None, sections)))
    bb.toolkit.write_whole(out / "report.html", page)


def _section(folder: Path) -> dict[str, Any] | None:
    try:
        metrics = json.loads((folder / _METRICS).read_bytes())
        images = {
            title: base64.b64encode((folder / f"figure-{number}.png").read_bytes()).decode()
            for number, title in enumerate(metrics["figures"], 1)
        }
    except (OSError, ValueError, KeyError):
        warnings.warn(f"the report leaves out {folder}, which is incomplete", stacklevel=2)
        return None
    return {**metrics, "images": images}
