"""The findings, the ranking and the tables of results, which the terminal shows too."""

from collections.abc import Iterator
from typing import Any

from baitball.report.analysis import Analysis
from baitball.report.cells import Cell, Table, from_columns, number, numbers
from baitball.report.groups import NOT_RUN, Group, groups_of
from baitball.report.statistics import LEVEL
from baitball.study.store import Quoted, StoredProblem

_INVALID_NOTE = " In brackets: the number of runs without a feasible value, which the mean omits."
_QUOTED_NOTE = " Quoted results come from a publication, and take no part in ranks and tests."


def crashes(analysis: Analysis) -> list[str]:
    """A line for each optimizer with runs that crashed."""
    return [
        f"{label} crashed in every run, and is left out of the ranks and tests: {exception}"
        if label in analysis.crashed
        else f"{label} crashed in {_count(runs, 'run')}: {exception}"
        for label, runs, exception in analysis.failures
    ]


def findings(analysis: Analysis) -> list[str]:
    """What is significant, in sentences."""
    if not analysis.labels:
        return ["Every run crashed, so there is nothing to rank."]
    ranking, ranked = analysis.ranking, len(analysis.ranks)
    sentences = []
    if analysis.control != analysis.wanted_control:
        sentences.append(
            f"The control is {analysis.control}, as {analysis.wanted_control} crashed."
        )
    if ranked and len(ranking) > 1:
        means = ranking["mean_rank"]
        leaders = list(means.index[means == means.min()])
        verb = "has" if len(leaders) == 1 else "share"
        sentences.append(
            f"{', '.join(leaders)} {verb} the best mean rank on {_count(ranked, 'objective')}."
        )
        pairs = analysis.nemenyi.loc[leaders[0], ranking.index]
        behind = list(pairs.index[pairs < LEVEL])
        test = f"Friedman p = {analysis.friedman.p:.2g}"
        if behind and analysis.friedman.p < LEVEL:
            sentences.append(
                f"Significantly behind: {', '.join(behind)} ({test}; Nemenyi at {LEVEL:.0%})."
            )
            if level := [label for label in ranking.index if label not in behind + leaders]:
                sentences.append(f"Not significantly behind: {', '.join(level)}.")
        else:
            sentences.append(
                f"No difference in mean rank is significant ({test}; Nemenyi at {LEVEL:.0%})."
            )
    if left_out := len(analysis.problems) - ranked:
        sentences.append(
            f"The ranking leaves out {_count(left_out, 'objective')} that not every optimizer ran."
        )
    if invalid := ranking["invalid_runs"].sum():
        sentences.append(
            f"{_count(invalid, 'run')} failed or found no feasible value. Such runs rank last."
        )
    return sentences


def signs_note(analysis: Analysis) -> str:
    control, settings = analysis.control, analysis.settings
    first, second = ("an optimizer", control) if settings.plus == "rival" else (control, "a rival")
    return (
        f"Signs: {first} is better than (+), no different from (=) or worse than (-) {second}, by"
        f" rank-sum tests at {LEVEL:.0%} {'with' if settings.holm else 'without'} Holm's"
        " correction."
    )


def ranking_table(analysis: Analysis) -> Table:
    ranking = analysis.ranking
    columns = {"optimizer": [Cell(label) for label in ranking.index]}

    def add(title: str, name: str, pattern: str, best: Any) -> None:
        if name in ranking:
            columns[title] = numbers(list(ranking[name]), pattern, best)

    add("mean rank", "mean_rank", ".2f", min)
    columns[f"+/=/- against {analysis.control}"] = [
        _counted_signs(analysis, label, analysis.problems) for label in ranking.index
    ]
    add("CEC2017 score", "cec2017_score", ".1f", max)
    add("CEC2022 score", "cec2022_score", ".1f", max)
    if ranking["invalid_runs"].any():
        add("invalid runs", "invalid_runs", ".0f", None)
    caption = f"Ranking, with the number of objectives for each sign. {signs_note(analysis)}"
    return from_columns("ranking", caption, columns)


def result_tables(analysis: Analysis) -> Iterator[Table]:
    return map(result_table, groups_of(analysis))


def result_table(group: Group, values: bool = False) -> Table:
    """With `values`, those of the objective in place of errors."""
    analysis = group.analysis
    keys = {problem.key for problem in group.problems}
    quoted = {label: each for label, each in analysis.quoted.items() if keys & each.keys()}
    rows, invalid = [], False
    for problem, results in group.results():
        best = min(result.rank for result in results if result)
        invalid |= any(result.valid < result.runs for result in results if result)
        floor = analysis.settings.floor_of(problem)
        rows.append(
            [
                group.name_of(problem),
                *(_result(each, best, analysis.settings.signs, values) for each in results),
                *(_quoted(each.get(problem.key), floor, values) for each in quoted.values()),
            ]
        )
    footer = []
    if len(group.ranks):
        footer.append([Cell("mean rank"), *numbers(list(group.ranks.mean()), ".2f", min)])
    if len(analysis.labels) > 1:
        footer.append(sign_counts(group, analysis.labels))
    caption = (
        f"{group.title}: mean ± standard deviation of the {group.measure(values)}, with the best"
        f" in bold and the sign of the test.{'' if values else group.floor_note()}"
        f" {signs_note(analysis)}{_INVALID_NOTE * invalid}{_QUOTED_NOTE * bool(quoted)}"
    )
    return Table(
        f"{'values' if values else 'results'}-{group.slug}",
        caption,
        ["", *analysis.labels, *(f"{label} (quoted)" for label in quoted)],
        rows,
        [row + [Cell("")] * len(quoted) for row in footer],
    )


def sign_counts(group: Group, labels: list[str]) -> list[Cell]:
    counts = (_counted_signs(group.analysis, label, group.problems) for label in labels)
    return [Cell("+/=/-"), *(Cell(cell.text) for cell in counts)]


def _counted_signs(analysis: Analysis, label: str, problems: list[StoredProblem]) -> Cell:
    if label == analysis.control:
        return Cell("control")
    results = filter(None, (analysis.results.get((*each.key, label)) for each in problems))
    signs = [analysis.settings.signs.get(result.verdict) for result in results]
    parts = {f"({sign})": number(signs.count(sign), ".0f") for sign in "+=-"}
    return Cell("/".join(part.text for part in parts.values()), parts=parts)


def _mean_and_std(mean: float, std: float | None, is_value: bool, bold: bool = False) -> Cell:
    # Values, unlike errors, often differ only in their later digits.
    parts = {"mean": number(mean, ".6g" if is_value else ".2e", bold), "std": number(std)}
    shown = [part.text for part in parts.values() if part.value is not None]
    return Cell(" ± ".join(shown) or "none", bold, parts=parts)


def _quoted(result: Quoted | None, floor: float, values: bool) -> Cell:
    if result is None:
        return Cell("not given")
    if values or result.error is None:
        return _mean_and_std(result.fun, result.std, is_value=True)
    return _mean_and_std(0 if abs(result.error) <= floor else result.error, result.std, False)


def _result(result: Any, best_rank: float, signs: dict[str, str], values: bool) -> Cell:
    if result is None:
        return NOT_RUN
    prefix = "value_" if values else ""
    mean, std, *spread = (
        getattr(result, prefix + name) for name in ("mean", "std", "best", "median", "worst")
    )
    is_value = values or result.measure == "value"
    is_best = result.rank == best_rank and result.valid > 0
    cell = _mean_and_std(mean, std if result.valid else None, is_value, is_best)
    text, parts, sign = cell.text, dict(cell.parts or {}), signs.get(result.verdict, "")
    detail = "best {}, median {}, worst {}".format(*(number(each).text for each in spread))
    detail += f", {_count(result.runs, 'run')}"
    if sign:
        parts["sign"] = Cell(sign)
        detail += f", p {result.p:.2g}, corrected {result.p_holm:.2g}"
        detail += f", effect size A {result.effect:.2f}"
    if invalid := result.runs - result.valid:
        text += f" [{invalid}]"
        parts["invalid runs"] = number(invalid, ".0f")
    return Cell(text, is_best, sign, detail, parts=parts)


def _count(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
