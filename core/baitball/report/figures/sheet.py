"""`Sheet`: a figure at its printed size, which carries its own style.

Figures are laid out in inches from the measured text. Matplotlib's layout engines would draw each
several times.
"""

import contextlib
import io
import math
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from baitball.errors import InputError
from baitball.report.figures import fonts
from baitball.report.settings import Size, inches

POINTS = 7
_STYLE = {
    "font.size": POINTS,
    "axes.titlesize": POINTS + 1,
    "axes.labelsize": POINTS,
    "xtick.labelsize": POINTS,
    "ytick.labelsize": POINTS,
    "legend.fontsize": POINTS,
    "text.parse_math": False,
    "text.usetex": False,
    "text.hinting": "no_hinting",  # Hinted text is wider in pixels than it measures.
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.titley": 1.0,
    "axes.titlepad": 4,
    "xtick.major.size": 2.5,
    "ytick.major.size": 2.5,
    "xtick.major.pad": 2,
    "ytick.major.pad": 2,
    "savefig.dpi": 600,
    "svg.hashsalt": "baitball",
}


class Sheet(Figure):
    """`texts` are those of the user's that it will show."""

    def __init__(self, size: Size, texts: Iterable[str]) -> None:
        self.width, self._height = inches(size)
        self._families = fonts.families_for(map(plain, texts))
        super().__init__((self.width, self._height or 1), layout="none")  # type: ignore[arg-type]

    @contextlib.contextmanager
    def styled(self) -> Iterator["Sheet"]:
        style: Any = _STYLE | {
            "font.family": [*self._families, "sans-serif"],
            # Publishers prefer Type 42, which can hold only TrueType outlines.
            "pdf.fonttype": 42 if all(map(fonts.is_truetype, self._families)) else 3,
        }
        with matplotlib.rc_context(style), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph")  # `families_for` has said it once.
            yield self

    def draw(self, renderer: Any) -> None:
        with self.styled():  # Ticks are made only now.
            super().draw(renderer)

    def savefig(self, *arguments: Any, **keywords: Any) -> None:
        with self.styled():
            super().savefig(*arguments, **keywords)

    def _repr_png_(self) -> bytes:
        """Notebooks show it without pyplot."""
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=130)
        return image.getvalue()

    def room(self, wanted: float, margins: float) -> float:
        """Settle the height, and return what is left of it between the margins."""
        height = self._height or wanted + margins
        if self._height and height - margins < wanted / 3:
            raise InputError(
                f"a height of {height:g} inches is too small for this figure, which would take"
                f" {wanted + margins:.1f}. Show less, or give only a width"
            )
        self.set_figheight(height)
        return height - margins

    def box(self, left: float, bottom: float, width: float, height: float) -> Any:
        """From inches to shares of the figure."""
        across, up = self.get_size_inches()
        return left / across, bottom / up, width / across, height / up

    def span(self, texts: Iterable[str], points: float = POINTS) -> float:
        """The inches that the widest takes."""
        font = FontProperties(family=self._families, size=points)
        measure = text_to_path.get_text_width_height_descent
        return max((measure(text, font, False)[0] for text in set(texts) if text), default=0) / 72

    def fitted(self, texts: Iterable[str], width: float, points: float = POINTS) -> list[str]:
        """Each cut in the middle to fit, and numbered if it could then be taken for another."""
        whole = list(map(plain, texts))
        cut = [self._cut(text, width, points) for text in whole]
        counts = Counter(cut)
        return [
            short if counts[short] == 1 else self._cut(text, width, points, f" #{place}")
            for place, (text, short) in enumerate(zip(whole, cut), 1)
        ]

    def _cut(self, text: str, width: float, points: float, ending: str = "") -> str:
        kept, shown = len(text), text + ending
        while kept > 2 and (span := self.span([shown], points)) > width:
            kept = max(2, min(kept - 1, math.ceil(kept * width / span)))
            shown = f"{text[: kept - kept // 2]}…{text[-(kept // 2) :]}{ending}"
        return shown


def plain(text: str) -> str:
    """On one line, with accents joined to their letters."""
    return unicodedata.normalize("NFC", " ".join(text.split()))
