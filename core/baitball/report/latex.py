"""Tables in LaTeX, with booktabs."""

import functools
from collections.abc import Iterable

from pylatexenc.latexencode import UnicodeToLatexEncoder

from baitball.report.tables import Cell, Table, split

_COLUMNS = 4
_ROWS = 40
_ENCODER = UnicodeToLatexEncoder(unknown_char_warning=False)

DOCUMENT = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage[margin=15mm]{geometry}
\usepackage{booktabs}
\maxdeadcycles=2000
\extrafloats{1000}
\begin{document}
\input{tables}
\end{document}
"""


def tables(wide_tables: Iterable[Table]) -> str:
    parts = (part for table in wide_tables for part in split(table, _COLUMNS, _ROWS))
    return "% Needs \\usepackage{booktabs}.\n\n" + "\n\n".join(map(_table, parts)) + "\n"


def _table(table: Table) -> str:
    sections = ([[Cell(name) for name in table.header]], table.rows, table.footer)
    body = "\\midrule\n".join("".join(map(_row, rows)) for rows in sections if rows)
    return (
        f"\\begin{{table}}[htbp]\n\\centering\\footnotesize\n\\caption{{{_text(table.caption)}}}\n"
        f"\\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}\n\\toprule\n{body}\\bottomrule\n"
        "\\end{tabular}\n\\end{table}"
    )


def _row(cells: list[Cell]) -> str:
    return " & ".join(map(_cell, cells)) + " \\\\\n"


def _cell(cell: Cell) -> str:
    # Without braces, a leading [ or * would be read as an argument of the line break before it.
    text = ("\\textbf" if cell.bold else "") + f"{{{_text(cell.text)}}}"
    return f"{text} ${cell.verdict}$" if cell.verdict else text


@functools.lru_cache(maxsize=1024)
def _text(text: str) -> str:
    return str(_ENCODER.unicode_to_latex(text))
