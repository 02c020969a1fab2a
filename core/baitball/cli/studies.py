"""`baitball compare` and `baitball report`."""

import contextlib
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import baitball as bb
from baitball.cli import parsing

if TYPE_CHECKING:
    from baitball.report.analysis import Analysis
    from baitball.report.cells import Table

_DEFAULT_OPTIMIZERS = ["tso", "itso", "poa", "soa"]
_DEMONSTRATION = "Demonstration: CEC2017 at D=10, with 10 runs where the official protocol has 51."
_COLUMN_WIDTH = 24

Control = Annotated[
    str | None, typer.Option(help="The label to test against; by default the first.")
]
Additions = Annotated[
    list[Path] | None,
    typer.Option("--add", metavar="PATH", help="A study's folder, or a CSV of runs or of means."),
]
Means = Annotated[
    str | None,
    typer.Option(metavar="errors|values", help="What an added table's means are."),
]
Curves = Annotated[Path | None, typer.Option(metavar="CSV", help="Write every run's curve.")]
BestPoints = Annotated[
    Path | None, typer.Option(metavar="CSV", help="Write every run's best point.")
]
Floor = Annotated[float | None, typer.Option(help="Errors up to it count as 0.")]
Plus = Annotated[
    str | None, typer.Option(metavar="rival|control", help="Who is better where a table shows +.")
]
Holm = Annotated[
    bool | None, typer.Option("--holm/--no-holm", help="Whether signs have Holm's correction.")
]
Format = Annotated[str | None, typer.Option(metavar="pdf|png|svg", help="Of the figures.")]
Width = Annotated[str | None, typer.Option(help="Of the figures: single, double or inches.")]


def compare(
    file: Annotated[
        Path | None, typer.Argument(help="A study in TOML. Options override it.")
    ] = None,
    optimizers: Annotated[
        str | None, typer.Option(help="Such as 'tso,itso,plain=itso(p1_factor=false)'.")
    ] = None,
    suite: Annotated[str | None, typer.Option(help="Such as cec2017,FILE.py:NAME.")] = None,
    objectives: Annotated[str | None, typer.Option(help="Such as cec2017/f5,FILE.py:NAME.")] = None,
    dim: Annotated[str | None, typer.Option(help="Such as 10,30.")] = None,
    runs: Annotated[int | None, typer.Option(help="By default the official number.")] = None,
    budget: parsing.Budget = None,
    seed: parsing.Seed = None,
    keyword: parsing.Keywords = None,
    jobs: parsing.Jobs = -1,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The study's folder; by default results.")
    ] = None,
    control: Control = None,
    add: Additions = None,
    means: Means = None,
    curves: Curves = None,
    best_points: BestPoints = None,
    floor: Floor = None,
    plus: Plus = None,
    holm: Holm = None,
    format: Format = None,
    width: Width = None,
) -> None:
    """Compare optimizers, and write the report. With no options, a small demonstration."""
    from baitball.cli import study_file

    if {file, optimizers, suite, objectives, dim, runs, budget} == {None}:
        print(_DEMONSTRATION)
        runs, out = 10, out or Path("results/demonstration")
    given: dict[str, Any] = {
        "optimizers": study_file.optimizer_entries(optimizers),
        "suites": parsing.names(suite),
        "objectives": parsing.names(objectives),
        "dims": parsing.names(dim),
        "set": parsing.assignments(keyword),
    }
    given |= {"runs": runs, "budget": budget, "seed": seed, "control": control, "out": out}
    described = study_file.describe(file, given)
    if not described.suites and not described.objectives:
        if file:
            raise bb.InputError(f"{file} names no suites or objectives")
        described.suites = [study_file.ObjectiveEntry(name="cec2017")]
    settings = _settings(
        described.report, floor=floor, plus=plus, holm=holm, format=format, width=width
    )
    study = bb.compare(
        described.variants() or _DEFAULT_OPTIMIZERS,
        described.problems(),
        runs=described.runs,
        budget=described.budget,
        seed=described.seed,
        out=described.out or "results",
        jobs=jobs,
        scheduler=scheduler,
    )
    if add:
        study.add(*add, means=means)
    _export(study, curves, best_points)
    _present(study, described.control, None, settings)


def report(
    folder: Annotated[Path, typer.Argument(help="The folder of a study.")],
    only: Annotated[
        str | None, typer.Option(metavar="A,B", help="The optimizers to show, in this order.")
    ] = None,
    objectives: Annotated[
        str | None, typer.Option(help="The objectives or suites to show, such as F1,F5.")
    ] = None,
    dim: Annotated[str | None, typer.Option(help="The dimensions to show, such as 10,30.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="The report's folder; by default the study's.")
    ] = None,
    control: Control = None,
    add: Additions = None,
    means: Means = None,
    rename: Annotated[
        list[str] | None, typer.Option(metavar="OLD=NEW", help="Change a label in the study.")
    ] = None,
    order: Annotated[
        str | None, typer.Option(metavar="A,B", help="Put these first in the study.")
    ] = None,
    remove: Annotated[
        str | None, typer.Option(metavar="A,B", help="Move these out; --add undoes it.")
    ] = None,
    curves: Curves = None,
    best_points: BestPoints = None,
    floor: Floor = None,
    plus: Plus = None,
    holm: Holm = None,
    format: Format = None,
    width: Width = None,
) -> None:
    """Write a study's page, LaTeX tables, figures and CSV files."""
    from baitball.comparison import edited_study

    dims = None if dim is None else [_whole(each) for each in parsing.names(dim)]
    settings = _settings({}, floor=floor, plus=plus, holm=holm, format=format, width=width)
    opening: contextlib.AbstractContextManager[bb.Study] = (
        edited_study(folder, add or [], means)
        if add or rename or {remove, order} != {None}
        else contextlib.nullcontext(bb.open_study(folder))  # It may be read-only, or in use.
    )
    with opening as study:
        kept = None if remove is None else study.remove(_labels(remove, study))
        if rename:
            study.rename(dict(pair for text in rename for pair in _renames(text, study.labels)))
        if order is not None:
            study.reorder(_labels(order, study))
        study = study.select(
            None if only is None else _labels(only, study),
            None if objectives is None else parsing.names(objectives),
            dims,
        )
        if control is not None:
            study.select(control)  # A wrong one is refused while the edits can be undone.
    if kept:
        undo = shlex.join(["baitball", "report", str(folder), "--add", str(kept)])
        print(f"Removed {remove}. To undo: {undo}\n")
    _export(study, curves, best_points)
    if (add or remove) and study.to_frame().empty:
        print("The study is stored. It has no runs to report.")
    else:
        _present(study, control, out, settings)


def _settings(stored: dict[str, Any], **given: Any) -> dict[str, Any]:
    """Checked before any work is done."""
    from baitball.comparison import report_settings

    settings = stored | {name: value for name, value in given.items() if value is not None}
    report_settings(settings)
    return settings


def _whole(text: str) -> int:
    if not text.isdecimal():
        raise bb.InputError(f"dim must be a whole number, not {text!r}")
    return int(text)


def _labels(text: str, study: "bb.Study") -> list[str]:
    return [text] if text in study.labels else parsing.names(text)


def _renames(text: str, labels: list[str]) -> list[tuple[str, str]]:
    """From ``OLD=NEW,OLD=NEW``. A label may hold an equals sign too."""
    pairs = []
    for item in parsing.names(text):
        cuts = [
            (item[:at].strip(), item[at + 1 :].strip()) for at, c in enumerate(item) if c == "="
        ]
        cuts = [cut for cut in cuts if cut[0] in labels] or [
            cut for cut in cuts if cut[0].count("(") == cut[0].count(")")
        ]
        if not cuts:
            raise bb.InputError(f"expected OLD=NEW, not {item!r}")
        pairs.append(cuts[0])
    return pairs


def _export(study: "bb.Study", curves: Path | None, best_points: Path | None) -> None:
    if curves:
        study.curves(curves)
    if best_points:
        study.best_points(best_points)


def _present(
    study: "bb.Study", control: str | None, out: Path | None, settings: dict[str, Any]
) -> None:
    import shutil

    from baitball.report import cells, tables

    analysis = study.analysis(control, **settings)
    columns = max(4, shutil.get_terminal_size().columns // _COLUMN_WIDTH - 1)
    for table in tables.result_tables(analysis):
        for part in cells.split(table, columns):
            _print(part)
    _print_ranking(analysis)
    if study.has_shifted:
        print("\nWith the optima moved away from the origin:\n")
        _print_ranking(study.analysis(control, shifted=True, **settings))
    if others := study.runs_left_out:
        print(f"\nOther runs in the folder: {others:,}. `baitball report` shows them too.")
    seed = "" if study.seed is None else f"Seed {study.seed}. "
    print(f"\n{seed}Writing the report ...", end=" ", flush=True)
    print(study.report(out, control=control, **settings))


def _print_ranking(analysis: "Analysis") -> None:
    from baitball.report import tables

    if analysis.labels:
        _print(tables.ranking_table(analysis))
    print(*tables.findings(analysis), *tables.crashes(analysis), sep="\n")


def _print(table: "Table") -> None:
    import pandas as pd

    rows = [
        [f"{cell.text} {cell.verdict}".rstrip() for cell in row]
        for row in table.rows + table.footer
    ]
    frame = pd.DataFrame([row[1:] for row in rows], [row[0] for row in rows], table.header[1:])
    print(table.caption.replace("the best in bold and ", ""), frame.to_string(), "", sep="\n")
