"""Each table, read back from its CSV file, against the runs themselves."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import baitball as bb
from baitball.cli.complexity import complexity as complexity_command
from baitball.report import sheets
from baitball.report.analysis import Analysis
from baitball.report.catalogue import Catalogue
from baitball.report.groups import groups_of
from baitball.report.settings import ReportSettings
from baitball.study import complexity
from baitball.study.plan import Plan
from baitball.study.records import Record
from baitball.study.selection import Selection
from baitball.study.store import Quoted, Store, StoredOptimizer
from support import BOX, bowl

LABELS = ["de", "random", "tso"]


@pytest.fixture
def tables(tmp_path):
    def read(selection, **settings):
        selection = getattr(selection, "_selection", selection)
        analysis = Analysis(selection, None, twins=False, settings=ReportSettings(**settings))
        catalogue = Catalogue()
        catalogue.overview(analysis)
        for group in groups_of(analysis):
            catalogue.of_group(group)
        catalogue.settings(analysis)
        frames = {}
        for name, table in catalogue.tables.items():
            sheets.write_csv(table, tmp_path / "table.csv")
            keys = list(range(table.keys))
            frames[name] = pd.read_csv(tmp_path / "table.csv", index_col=keys)
            frames[name].attrs["caption"] = table.caption
        return frames

    return read


@pytest.fixture(scope="module")
def study():
    return bb.compare(LABELS, bb.suite("cec2022", dim=10), runs=9, budget=3000, seed=1, jobs=1)


def means_of(study):
    return study.to_frame().pivot_table("error", "objective", "optimizer")


@pytest.mark.parametrize(("prefix", "column"), [("", "error"), ("value-", "fun")])
def test_statistics_match_pandas(study, tables, prefix, column):
    table = tables(study)[f"{prefix}statistics-cec2022-d10"]
    for (objective, label), runs in study.to_frame().groupby(["objective", "optimizer"]):
        expected = runs[column].agg(["min", "median", "max", "mean", "std"]).tolist()
        assert table.loc[objective[8:], label][:5].tolist() == pytest.approx(expected)


def test_tests_over_objectives_match_scipy(study, tables):
    found, means = tables(study), means_of(study)
    signed, friedman = found["signed-ranks-cec2022-d10"], found["friedman-cec2022-d10"]
    ranks = means.rank(axis=1).mean()
    for label in LABELS[1:]:
        leads = means["de"] - means[label]
        assert signed["R+"][label] == stats.wilcoxon(leads, alternative="greater").statistic
        assert signed["R-"][label] == 78 - signed["R+"][label]
        assert signed["p"][label] == pytest.approx(stats.wilcoxon(leads).pvalue)
        assert float(friedman["z"][label]) == pytest.approx((ranks[label] - ranks["de"]) * 6**0.5)
    assert f"{stats.friedmanchisquare(*means.T.to_numpy())[0]:.2f}" in friedman.attrs["caption"]


def test_the_signs_and_the_correction_can_be_chosen(study, tables):
    usual, turned = tables(study, holm=False), tables(study, plus="control", holm=False)
    name, runs = "p-values-cec2022-d10", study.to_frame().set_index(["objective", "optimizer"])
    own, control = (runs["error"].sort_index()["cec2022/f2", x] for x in ("random", "de"))
    p = float(usual[name]["random"]["f2"])
    assert p == pytest.approx(stats.mannwhitneyu(own, control, method="exact").pvalue)
    assert float(tables(study)[name]["random"]["f2"]) > p
    assert (usual[name]["random sign"]["f2"], turned[name]["random sign"]["f2"]) == ("-", "+")
    assert "de is better than (+)" in turned[name].attrs["caption"]
    assert "without Holm" in turned[name].attrs["caption"]
    assert "with Holm" in tables(study)[name].attrs["caption"]
    name = "signed-ranks-cec2022-d10"
    assert usual[name]["R+"].tolist() == turned[name]["R-"].tolist()


@pytest.mark.parametrize(
    "settings", [{"floor": -1}, {"floor": "x"}, {"plus": "me"}, {"holm": "no"}]
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(bb.InputError, match=next(iter(settings))):
        ReportSettings(**settings)


@pytest.mark.parametrize(
    ("checkpoints", "floor", "kept"),
    [((), None, True), ((), 1e-8, False), ([1], None, False), ([1], 0, True)],
)
def test_the_floor_follows_the_rules_or_the_setting(tables, checkpoints, floor, kept):
    tiny = bb.Objective(lambda x: 4.5e-51, BOX, name="tiny", optimum=0, checkpoints=checkpoints)
    study = bb.compare("random", tiny, runs=2, budget=5, jobs=1)
    table = tables(study, floor=floor)[f"results-objectives-d{len(BOX)}"]
    assert table["random mean"]["tiny"] == 4.5e-51 * kept
    assert ("count as 0" in table.attrs["caption"]) != kept


def test_a_score_covers_its_own_suite_alone():
    def ranking(*problems):
        return bb.compare(LABELS, problems, runs=2, budget=60, seed=1, jobs=1).analysis().ranking

    assert not ranking("cec2014/f1").filter(like="score").size
    alone = ranking("cec2017/f1").filter(like="score")
    assert list(alone) == ["cec2017_score"]
    mixed = ranking("cec2017/f1", "cec2014/f1")["cec2017_score"]
    assert mixed.to_dict() == alone["cec2017_score"].to_dict()


def test_designs_are_the_best_feasible_runs_in_full(tables, tmp_path):
    bb.compare(["random", "de"], "engineering/pressure-vessel", runs=1, budget=5, out=tmp_path)
    store, key = Store(tmp_path, create=False), ("engineering/pressure-vessel", 4)
    cost, x = 5885.332773616459, [0.7781686413751053, 0.1 + 0.2, 40.3, 200.0]
    limits = [-1e-9, -0.5, 0.0, -40.0]
    with store.transaction():
        store.put(StoredOptimizer("mine", "", {}, {}))
        store.add(
            Record("mine", *key, run, fun=fun, error=1.0, violation=violation, x=json.dumps(x))
            ._replace(constraints=json.dumps(limits))
            for run, (fun, violation) in enumerate([(1.0, 3.0), (cost, 0.0), (6000.0, 0.0)])
        )  # fmt: skip
    found = tables(Selection(store))
    assert found["design-pressure-vessel"]["mine"].tolist() == [cost, *x, *limits, 0]
    assert found["feasibility-engineering-d4"]["mine"].tolist() == pytest.approx([2 / 3, 1])


def test_a_maximized_design_shows_named_variables(tables):
    space = {"n": bb.Integer(1, 3), "kind": bb.Choice(["=a", "b"])}
    problem = bb.Objective(lambda c: c["n"] + len(c["kind"]), space, name="m", maximize=True)
    table = tables(bb.compare("random", problem, runs=2, budget=50, seed=1, jobs=1))["design-m"]
    assert table["random"].to_dict() == {"value": "5.0", "n": "3", "kind": "'=a"}


def test_quoted_results_stand_beside_the_runs_and_change_no_rank(tables, tmp_path):
    bb.compare(LABELS, ["cec2017/f1", "cec2017/f5"], runs=2, budget=60, out=tmp_path, jobs=1)
    store = Store(tmp_path, create=False)
    before = tables(Selection(store))["results-cec2017-d10"]
    with store.transaction():
        store.put(StoredOptimizer("EA", "", {}, {}))
        store.put_quoted("EA", {("cec2017/f5", 10): Quoted(503.5, 3.5, 1.25, 51)})
    found = tables(Selection(store))
    table = found["results-cec2017-d10"]
    pd.testing.assert_frame_equal(table.iloc[:, :-2], before)
    assert table.loc["f5"][-2:].astype(float).to_dict() == {
        "EA (quoted) mean": 3.5,
        "EA (quoted) std": 1.25,
    }
    assert float(found["values-cec2017-d10"]["EA (quoted) mean"]["f5"]) == 503.5


def test_tables_have_gaps_where_an_optimizer_did_not_run(tables, tmp_path):
    never = bb.Objective(bowl, BOX, constraints=lambda x: 1.0, name="never")
    settings = {"runs": 2, "budget": 50, "out": tmp_path, "jobs": 1}
    bb.compare(bb.Variant("tso", {"population": 5}, "a"), ["cec2017/f1", never], **settings)
    bb.compare(bb.Variant("tso", {"population": 6}, "b"), "cec2017/f5", **settings)
    found = tables(bb.open_study(tmp_path))
    assert set(found["statistics-cec2017-d10"]["b"]["f1"]) == {"not run"}
    assert found["p-values-cec2017-d10"]["b"][:2].tolist() == ["not run", "no test"]
    assert found["sensitivity-tso-cec2017-d10"]["population=5"]["f5"] == "not run"
    assert found[f"statistics-objectives-d{len(BOX)}"]["a"]["never", "std"] == "none"
    assert found[f"feasibility-objectives-d{len(BOX)}"]["a"].tolist() == [0, 1]


def test_a_sweep_is_ranked_among_its_own_variants(tables):
    variants = [bb.Variant("tso", {"population": size}) for size in (5, 10, 40)]
    problems = bb.suite("cec2022", dim=10)
    study = bb.compare(["de", *variants], problems, runs=2, budget=200, seed=1, jobs=1)
    table = tables(study)["sensitivity-tso-cec2022-d10"]
    means = means_of(study).drop(columns="de").rename(columns=lambda label: label[4:-1])
    assert table.loc["mean rank"].to_dict() == pytest.approx(means.rank(axis=1).mean().to_dict())
    assert table.loc["f3"].to_dict() == pytest.approx(means.loc["cec2022/f3"].to_dict())


def test_parameters_include_defaults_and_the_fitted_population(tables):
    def mine(search, population=500, step=0.5, mode="a"):
        search.evaluate(search.sample(population))

    optimizers = {"mine": bb.Variant(mine, {"step": 0.25}), "de": "de"}
    problems = [bb.objective("cec2017/f1", dim=dim) for dim in (10, 30)]
    study = bb.compare(optimizers, problems, runs=1, budget=2000, jobs=1)
    found = tables(study)
    listed = found["parameters"]["parameters"]
    assert listed["mine"] == "population=200, step=0.25, mode=a"
    assert "first batch=100 (D=10) or 200 (D=30)" in listed["de"]
    seconds = study.to_frame().set_index(["dim", "optimizer"])["seconds"]
    assert found["seconds-cec2017-d10"]["de"]["f1"] == seconds[10, "de"]


def test_complexity_times_the_official_numbers_of_evaluations():
    counts = []
    problem = bb.Objective(lambda x: counts.append(len(x)) or x[:, 0], BOX, vectorized=True)
    plan = Plan(bb.Variant("random", {"population": 5000}), problem, 1, 1)
    ((_, times),) = complexity.measure(plan, None)
    # Both are the mean of five, after one that warms up.
    assert sum(counts) == 2 * 6 * 200_000
    assert times.ratio == (times.t2 - times.t1) / times.t0


def test_the_arithmetic_loop_is_the_competitions():
    x, total = 0.55, 0
    for _ in range(20):
        x = np.exp(np.log(np.sqrt(((x + x) / 2) ** 2)))
        total += (x := x / (x + 2))
    assert complexity._arithmetic(0.55, 20, False) == pytest.approx(total)


def test_measured_complexity_joins_only_the_same_optimizer(tables, tmp_path, capsys):
    bb.compare("tso", bb.Objective(bowl, BOX), runs=1, budget=50, out=tmp_path, jobs=1)
    with pytest.raises(bb.InputError, match="not the one that the study ran"):
        complexity_command("tso=tso(population=7)", tmp_path, "cec2022/f1")
    assert "complexity" not in tables(bb.open_study(tmp_path))
    complexity_command("tso", tmp_path, "cec2022/f1")
    row = tables(bb.open_study(tmp_path))["complexity"].loc["cec2022/f1, D=10", "tso"]
    assert f"T2 {row['T2']:.3g} s" in capsys.readouterr().out


def imported(folder, rows):
    """A study of (optimizer, objective, error) rows at D=10."""
    frame = pd.DataFrame(rows, columns=["optimizer", "objective", "error"]).assign(dim=10)
    frame.to_csv(folder / "rows.csv", index=False)
    return bb.open_study(folder / "study", add=folder / "rows.csv")


def test_a_post_hoc_sign_needs_friedmans_test_too(tables, tmp_path):
    rows = [
        (label, f"cec2017/f{number}", error)
        for number in range(3, 9)
        for label, error in zip("abcdef", [2, 5, *np.roll([1, 3, 4, 6], number)])
    ]
    study = imported(tmp_path, rows)
    rival = tables(study)["friedman-cec2017-d10"].loc["b"]
    assert rival["Holm's p"] < 0.05 < study.analysis().friedman.p
    assert rival["sign"].lstrip("'") == "="


@pytest.mark.parametrize("runs", [2, 3])
def test_the_cec2022_score_needs_equal_numbers_of_runs(runs, tmp_path):
    study = imported(tmp_path, [("a", "cec2022/f1", 1)] * 2 + [("b", "cec2022/f1", 2)] * runs)
    assert ("cec2022_score" in study.analysis().ranking) == (runs == 2)


def test_an_infeasible_run_has_no_error():
    problem = bb.Objective(bowl, BOX, optimum=0, constraints=lambda x: 6 - x[0])
    study = bb.compare("random", problem, runs=2, budget=20, jobs=1)
    for frame in study.to_frame(), study.best_points():
        assert frame[["fun", "error"]].count().tolist() == [2, 0]
