import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

import baitball as bb
from baitball.report import statistics
from support import BOX, bowl

SMALL = st.integers(0, 5).map(float)


def test_holm_on_a_worked_example():
    adjusted = statistics.holm(np.array([0.01, 0.04, 0.03, 0.005, 0.9]))
    np.testing.assert_allclose(adjusted, [0.04, 0.09, 0.09, 0.025, 0.9])


@settings(max_examples=20)
@given(arrays(float, st.tuples(st.integers(2, 9), st.integers(3, 6)), elements=SMALL))
def test_friedmans_statistic_matches_scipy(values):
    ours = statistics.friedman(stats.rankdata(values, axis=1))
    expected = stats.friedmanchisquare(*values.T) if np.ptp(values, axis=1).any() else (0, 1)
    assert ours.statistic == pytest.approx(expected[0], abs=1e-12)


def rank_sum_by_brute_force(sample, control):
    ranks = stats.rankdata([*sample, *control])
    sums = np.array(list(itertools.combinations(ranks, len(sample)))).sum(axis=1)
    seen = ranks[: len(sample)].sum()
    return min(1, 2 * np.mean(sums <= seen), 2 * np.mean(sums >= seen))


@given(*[arrays(float, st.integers(1, 7), elements=SMALL, fill=st.nothing())] * 2)
def test_the_rank_sum_test_is_exact_with_ties(sample, control):
    p, _ = statistics.rank_sum(sample, control)
    assert p == pytest.approx(rank_sum_by_brute_force(sample, control), rel=1e-9)


@pytest.mark.parametrize(("runs", "worse"), [(3, 3), (51, 4), (51, 51), (1000, 5)])
def test_runs_with_two_outcomes_give_fishers_exact_p(runs, worse):
    p, _ = statistics.rank_sum(1.0 * (np.arange(runs) < worse), np.zeros(runs))
    assert p == pytest.approx(stats.fisher_exact([[worse, runs - worse], [0, runs]])[1], 1e-9, 0)


@pytest.mark.parametrize(("runs", "method"), [(51, "exact"), (100, "exact"), (150, "asymptotic")])
def test_the_rank_sum_test_matches_scipy_without_ties(runs, method):
    sample, control = np.random.default_rng(1).normal([[0], [1]], size=(2, runs))
    expected = stats.mannwhitneyu(sample, control, method=method).pvalue
    assert statistics.rank_sum(sample, control)[0] == pytest.approx(expected, 1e-9, 0)


@given(arrays(float, st.tuples(st.integers(1, 3), st.integers(2, 4)), elements=SMALL))
def test_friedmans_p_is_exact_with_ties(values):
    ranks = stats.rankdata(values, axis=1)
    tables = np.array(list(itertools.product(*map(itertools.permutations, ranks))))
    expected = np.mean(tables.sum(axis=1).var(axis=1) >= ranks.sum(axis=0).var() - 1e-9)
    assert statistics.friedman(ranks).p == pytest.approx(expected)


def test_friedmans_p_for_many_optimizers_comes_from_repeatable_shuffles():
    # One of twelve is last on both objectives, which happens once in twelve.
    ranks = stats.rankdata([[0] * 11 + [1]] * 2, axis=1)
    assert statistics.friedman(ranks).p == pytest.approx(1 / 12, abs=0.006)
    assert statistics.friedman(ranks).p == statistics.friedman(ranks[:, ::-1]).p
    unanimous = np.tile(np.arange(1.0, 13), (29, 1))
    expected = stats.friedmanchisquare(*unanimous.T).pvalue
    assert statistics.friedman(unanimous).p == pytest.approx(expected, 1e-9, 0)


def test_friedman_on_two_optimizers_is_the_sign_tests_chi_square():
    assert statistics.friedman(np.array([[1, 2]] * 8 + [[2, 1]] * 2)).statistic == pytest.approx(
        3.6
    )


def test_nemenyi_gives_the_tabulated_critical_values():
    # Demsar (2006): q is 2.569 for four classifiers, so 1.25 on 14 data sets.
    ranks = np.tile([1.0, 2, 3, 4], (14, 1))
    difference = statistics.friedman(ranks).critical_difference
    assert difference == pytest.approx(2.569 * np.sqrt(20 / 84), abs=1e-3)
    ranks[:, 1] = 1 + difference
    assert statistics.nemenyi(ranks)[0, 1] == pytest.approx(0.05)


@given(arrays(float, st.integers(1, 9), elements=SMALL.map(lambda x: x - 2), fill=st.nothing()))
def test_the_signed_rank_test_is_exact_with_ties_and_zeros(differences):
    plus, minus, p = statistics.signed_rank(differences)
    ranks = stats.rankdata(np.abs(differences[differences != 0]))
    sums = np.array([ranks @ signs for signs in itertools.product([0, 1], repeat=len(ranks))])
    assert plus + minus == ranks.sum()
    assert p == pytest.approx(min(1, 2 * np.mean(sums <= min(plus, minus))))


@pytest.mark.parametrize(("count", "method"), [(29, "exact"), (600, "approx")])
def test_the_signed_rank_test_matches_scipy(count, method):
    differences = np.random.default_rng(1).normal(0.3, size=count)
    plus, _, p = statistics.signed_rank(differences)
    assert plus == stats.wilcoxon(differences, alternative="greater").statistic
    assert p == pytest.approx(stats.wilcoxon(differences, method=method).pvalue, 1e-9, 0)


def test_the_test_against_a_control_on_a_worked_example():
    # Four optimizers on 30 objectives: the standard error is sqrt(4 * 5 / (6 * 30)) = 1/3.
    z, p, corrected = statistics.against_control(np.tile([3.0, 2, 1.5, 3.5], (30, 1)), control=1)
    np.testing.assert_allclose(z, [3, -1.5, 4.5])
    np.testing.assert_allclose(p, [2.6998e-3, 0.133614, 6.7953e-6], rtol=1e-4)
    np.testing.assert_allclose(corrected, p * [2, 1, 3])


def test_the_cec2017_score_on_a_worked_example():
    errors, ranks = np.array([[1.0, 4], [3, 1]]), np.array([[1.0, 2], [2, 1]])
    score = statistics.cec2017_score(errors, ranks, [10, 30])
    np.testing.assert_allclose(score, [50 * 0.6 / 0.7 + 50 * 0.4 / 0.5, 100])
    assert (
        statistics.cec2017_score(np.zeros((1, 2)), np.full((1, 2), 1.5), [10]).tolist() == [100] * 2
    )


def test_a_whole_analysis_matches_scipy_and_counting():
    labels = ["de", "jso", "cmaes"]
    study = bb.compare(labels, bb.suite("cec2022", dim=2), runs=9, budget=1500, seed=1)
    runs, analysis = study.to_frame(), study.analysis()
    runs["error"] = runs["error"].where(runs["error"] > 1e-8, 0)
    assert 0 < (runs["error"] == 0).mean() < 1
    for row in analysis.summary.itertuples():
        problem = runs[runs["objective"] == row.objective]
        own, control = (problem[problem["optimizer"] == label] for label in (row.optimizer, "de"))
        expected = own["error"].agg(["min", "median", "max", "mean", "std"]).tolist()
        assert [row.best, row.median, row.worst, row.mean, row.std] == pytest.approx(
            expected, abs=1e-12
        )
        pairs = list(itertools.product(own["error"], control["error"]))
        assert row.effect == pytest.approx(np.mean([(a < b) + (a == b) / 2 for a, b in pairs]))
        if row.optimizer != "de" and len(set(pairs)) > 1:
            assert row.p == pytest.approx(rank_sum_by_brute_force(own["error"], control["error"]))
        others = problem[problem["optimizer"] != row.optimizer]
        keys = [list(zip(part["error"], part["solved_at"].fillna(1500))) for part in (own, others)]
        assert row.wins == sum((a < b) + (a == b) / 2 for a, b in itertools.product(*keys))
    means = runs.pivot_table("error", "objective", "optimizer")[labels]
    pd.testing.assert_series_equal(
        analysis.ranking["mean_rank"][labels], means.rank(axis=1).mean(), check_names=False
    )
    expected = stats.friedmanchisquare(*means.T.to_numpy()).statistic
    assert analysis.friedman.statistic == pytest.approx(expected)


def test_solved_at_is_the_first_evaluation_within_the_tolerance():
    problem = bb.objective("cec2022/f1")
    row = bb.compare("cmaes", problem, runs=1, budget=9000, seed=1).to_frame().iloc[0]
    stopped = bb.minimize(
        problem, optimizer="cmaes", budget=9000, seed=row["seed"], target=300 + 1e-8
    )
    assert row["solved_at"] == stopped.nfev < row["nfev"]


AWKWARD = {
    "ties": bb.Objective(lambda x: 1.0, BOX, name="ties", optimum=1),
    "unknown optimum": bb.Objective(lambda x: -bowl(x), BOX, name="peak", maximize=True),
    "infeasible": bb.Objective(bowl, BOX, constraints=lambda x: 1 + bowl(x), optimum=0),
    "nan": bb.Objective(lambda x: np.nan, BOX, name="nan", optimum=0),
    "huge": bb.Objective(lambda x: 1e250 * (1 + bowl(x)), BOX, name="huge", optimum=0),
    "small space": bb.Objective(lambda c: c["n"], {"n": bb.Integer(1, 5)}, name="n"),
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("runs", [1, 8])
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_results_give_answers(case, runs, tmp_path):
    study = bb.compare(["random", "cmaes"], AWKWARD[case], runs=runs, budget=400, seed=1, jobs=1)
    analysis = study.analysis()
    assert not analysis.summary.isna().any(axis=None)
    assert not analysis.ranking.isna().any(axis=None)
    tied = case in ("ties", "nan", "small space")
    assert analysis.ranking["mean_rank"]["cmaes"] == (1.5 if tied else 1)
    assert analysis.summary["verdict"][1] == ("same" if tied or runs == 1 else "better")
    if case == "unknown optimum":
        assert analysis.summary["best"][0] == study.to_frame()["fun"][:runs].max()
    assert study.report(tmp_path).exists()


@given(arrays(float, st.integers(1, 9), elements=SMALL | st.just(np.inf), fill=st.nothing()))
def test_quantiles_match_numpy_and_take_infinities(losses):
    shares = (0, 0.25, 0.5, 0.75, 1)
    expected = np.quantile(np.minimum(losses, 1e9), shares)
    expected[expected > 1e6] = np.inf
    np.testing.assert_allclose(statistics.quantiles(losses, shares), expected)


@pytest.mark.parametrize("constraints", [None, lambda x: 0.8 - (x[0] - BOX[0][0]) / np.ptp(BOX[0])])
def test_curves_and_boxes_show_the_median_of_the_table(constraints):
    problem = bb.Objective(bowl, BOX, constraints=constraints, optimum=0)
    study = bb.compare("random", problem, runs=12, budget=6, seed=1, jobs=1)
    row = study.analysis().summary.iloc[0]
    assert (row["valid"] < 12) == bool(constraints)
    curves, boxes = bb.figures.convergence(study), bb.figures.box_plots(study)
    assert 10 ** curves.axes[0].lines[0].get_ydata()[-1] == pytest.approx(row["median"])
    assert 10 ** boxes.axes[0].lines[0].get_xdata()[0] == pytest.approx(row["median"])


def test_a_failed_run_ranks_last_in_the_rank_sum_test():
    expected = rank_sum_by_brute_force([1, 2, 3, 99], [5, 6, 7, 8]), 0.75
    assert bb.rank_sum([1, 2, 3, np.nan], [5, 6, 7, 8]) == pytest.approx(expected)
    assert bb.rank_sum([np.nan], [np.inf, None]) == (1, 0.5)
    with pytest.raises(bb.InputError, match="at least one run"):
        bb.rank_sum([], [1])
