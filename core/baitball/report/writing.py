"""Writing a study's report into a folder."""

import itertools
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import jinja2

from baitball import files
from baitball.report import cells, latex, sheets, tables
from baitball.report.analysis import Analysis
from baitball.report.catalogue import Catalogue
from baitball.report.competition import write_result_files
from baitball.report.figures.saving import write_figures
from baitball.report.groups import groups_of
from baitball.report.settings import DEFAULTS, ReportSettings
from baitball.report.tidying import remove_earlier
from baitball.study import table
from baitball.study.selection import Selection

_PAGE_COLUMNS = 6
_MOST_FAILURES_SHOWN = 20
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, "."), autoescape=True, undefined=jinja2.StrictUndefined
)


def write_report(
    selection: Selection, folder: Path, control: str | None, settings: ReportSettings = DEFAULTS
) -> Path:
    analyses = {"": Analysis(selection, control, twins=False, settings=settings)}
    if selection.has_twins():
        analyses["-shifted"] = Analysis(selection, control, twins=True, settings=settings)
    written = table.write_runs(selection, folder)
    for suffix, each in analyses.items():
        for name, frame in ("summary", each.summary), ("ranking", each.ranking.reset_index()):
            written.append(folder / f"{name}{suffix}.csv")
            files.write_csv(written[-1], frame.columns, frame.itertuples(index=False))
    remove_earlier(folder, written)
    write_result_files(analyses[""], folder / "competition")
    drawn = write_figures(
        analyses, folder / "figures", format=settings.format, width=settings.width
    )
    catalogue = Catalogue()
    parts = [_part(each, catalogue, drawn[suffix]) for suffix, each in analyses.items()]
    setting_tables = catalogue.settings(analyses[""])
    _write_tables(list(catalogue.tables.values()), folder)
    page = _TEMPLATES.get_template("page.html").render(
        parts=parts,
        split=lambda wide: cells.split(wide, _PAGE_COLUMNS),
        seed=selection.store.seed,
        left_out=selection.runs_left_out(),
        setting_tables=setting_tables,
        packages=selection.store.settings("packages").values(),
        failures=_failures(selection) if any(each.failures for each in analyses.values()) else [],
    )
    files.write_whole(folder / "report.html", page)
    return folder / "report.html"


def _write_tables(every_table: list[cells.Table], folder: Path) -> None:
    sources = [latex.floats(each) for each in every_table]
    written = []
    for each, source in zip(every_table, sources):
        csv, tex = (folder / "tables" / f"{each.name}.{kind}" for kind in ("csv", "tex"))
        sheets.write_csv(each, csv)
        files.write_whole(tex, latex.PREAMBLE + source)
        written += [csv, tex]
    remove_earlier(folder / "tables", written)
    sheets.write_workbook(every_table, folder / "tables.xlsx")
    whole = latex.PREAMBLE + "\n".join(sources)
    files.write_whole(folder / "latex" / "tables.tex", whole)
    files.write_whole(folder / "latex" / "main.tex", latex.document(whole))


def _part(analysis: Analysis, catalogue: Catalogue, drawn: dict[str, Any]) -> dict[str, Any]:
    """What the page shows of one analysis."""
    overview, groups = catalogue.overview(analysis), []
    for group in groups_of(analysis):
        title, problems = group.title, group.problems
        runs = analysis.summary.set_index(["objective", "dim"])["runs"]
        groups.append(
            {
                "title": title,
                "budget": _span(problem.budget for problem in problems),
                "runs": _span(runs[runs.index.isin([problem[:2] for problem in problems])]),
                "tables": catalogue.of_group(group),
                **drawn["groups"][title],
            }
        )
    return {
        "shifted": analysis.twins,
        "findings": tables.findings(analysis),
        "crashes": tables.crashes(analysis),
        "overview": overview,
        "diagram": drawn["diagram"],
        "rank_figures": drawn["ranks"],
        "sweep_figures": drawn["sweeps"],
        "groups": groups,
    }


def _span(counts: Iterable[int]) -> str:
    ordered = sorted(set(counts))
    return f"{ordered[0]:,}" + (f" to {ordered[-1]:,}" if len(ordered) > 1 else "")


def _failures(selection: Selection) -> list[Any]:
    """The first failed run of each optimizer on each problem, with their number."""
    failures = []
    for problem in selection.problems(twins=False) + selection.problems(twins=True):
        failed = (record for record in selection.records(problem) if record.failure)
        for _, own in itertools.groupby(failed, lambda record: record.optimizer):
            runs = list(own)
            failures.append((runs[0], len(runs)))
    return failures[:_MOST_FAILURES_SHOWN]
