import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.utils.estimator_checks import check_estimator
from threadpoolctl import threadpool_limits

import baitball as bb
from baitball_diagnosis import ForwardSelector, KELMClassifier
from baitball_diagnosis.data.splits import fold_numbers
from baitball_diagnosis.kelm import algebra, refinement, views
from baitball_diagnosis.kelm.validation import FoldFeatures

RANDOM = np.random.default_rng(1)
Y = np.arange(90) % 3
X = RANDOM.normal(size=(90, 4)) + Y[:, None]
GROUPS = np.arange(90) // 4
C, GAMMA = st.floats(1e-2, 1e4), st.floats(1, 30)


def ridge(C, gamma):
    return KernelRidge(alpha=1 / C, kernel="rbf", gamma=1 / gamma**2)


@pytest.mark.parametrize("estimator", [KELMClassifier(), ForwardSelector()], ids=str)
def test_estimators_keep_scikit_learns_contract(estimator):
    check_estimator(estimator, on_skip=None)


@given(C, GAMMA)
def test_kelm_matches_kernel_ridge(C, gamma):
    expected = ridge(C, gamma).fit(X[:60], np.eye(3)[Y[:60]]).predict(X[60:])
    kelm = KELMClassifier(C, gamma).fit(X[:60], Y[:60])
    np.testing.assert_allclose(kelm.decision_function(X[60:]), expected, atol=1e-8)
    np.testing.assert_array_equal(kelm.predict(X[60:]), expected.argmax(axis=1))


def test_a_far_point_gets_the_nearest_class():
    assert KELMClassifier().fit([[0], [9]], ["a", "b"]).predict([[-1e4], [1e4]]).tolist() == [
        "a",
        "b",
    ]


@given(C, GAMMA)
def test_shares_sum_to_one_and_agree_with_the_labels_however_far(C, gamma):
    kelm, rows = KELMClassifier(C, gamma).fit(X, 2 * Y), np.vstack([X, 1e3 * X])
    shares = kelm.shares(rows)
    np.testing.assert_allclose(shares[:, ::2].sum(axis=1), 1)
    np.testing.assert_array_equal(shares.argmax(axis=1), kelm.predict(rows))


@given(C, GAMMA)
def test_the_loss_matches_cross_validated_kernel_ridge(C, gamma):
    folds = fold_numbers(Y, GROUPS, 5, 0)
    outputs = cross_val_predict(ridge(C, gamma), X, np.eye(3)[Y], cv=PredefinedSplit(folds))
    expected = (
        np.mean(outputs.argmax(axis=1) != Y) + 0.1 * ((outputs - np.eye(3)[Y]) ** 2).sum() / 90
    )
    point = {"C": C, "gamma": gamma}
    assert bb.objective("diagnosis/kelm", X=X, y=Y, groups=GROUPS)(point) == pytest.approx(expected)
    assert FoldFeatures([X] * 5, Y, folds, jobs=2)(point) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("C", "gamma", "refined"),
    [(0.01, 60, True), (2, 4, True), (100, 0.06, True), (100, 60, True), (1e6, 3, False)],
)
def test_refined_outputs_match_kernel_ridge_or_are_left_to_double_precision(C, gamma, refined):
    sizes, targets = [30, 7, 21, 1, 31], np.eye(3)[Y]
    folds = PredefinedSplit(np.repeat(range(5), sizes))
    unset = np.full((90, 90), np.nan)
    system = algebra.system(algebra.squared_distances(X, X), C, gamma, unset)
    outputs = refinement.refined_outputs(system, C, targets, sizes)
    assert (outputs is not None) == refined
    if refined:
        expected = cross_val_predict(ridge(C, gamma), X, targets, cv=folds)
        np.testing.assert_allclose(outputs, expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("C", [2, 1e6])
def test_a_large_table_gets_the_loss_of_separate_folds(C):
    y = np.arange(600) % 3
    rows, point = np.random.default_rng(3).normal(size=(600, 4)) + y[:, None], {"C": C, "gamma": 2}
    expected = FoldFeatures([rows] * 5, y, fold_numbers(y, None, 5, 0))(point)
    assert bb.objective("diagnosis/kelm", X=rows, y=y)(point) == pytest.approx(expected, rel=1e-7)


def test_every_optimizer_beats_the_untuned_kelm(optimizer):
    problem = bb.objective("diagnosis/kelm", X=100 * X, y=Y)
    result = bb.minimize(problem, optimizer=optimizer, budget=40, seed=1)
    assert result.fun < problem({"C": 2, "gamma": 4})


def test_the_loss_does_not_depend_on_threads():
    def loss(threads):
        with threadpool_limits(threads):
            return bb.objective("diagnosis/kelm", dataset="breast_cancer")({"C": 1e4, "gamma": 9})

    assert loss(1) == loss(2)


def test_other_data_cannot_resume_a_checkpoint(tmp_path):
    def search(X):
        bb.minimize(bb.objective("diagnosis/kelm", X=X, y=Y), budget=5, checkpoint=tmp_path / "c")

    search(X)
    with pytest.raises(bb.InputError, match="another search"):
        search(X[::-1])


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"X": X}, "both X and y"),
        ({"X": X * np.nan, "y": Y}, "NaN"),
        ({"X": X, "y": 0 * Y}, "two classes"),
        ({"X": X, "y": Y, "groups": [1, 2]}, "groups must have shape"),
        ({"X": np.ones((10_002, 1)), "y": [0, 1] * 5001}, "at most 10,000 rows"),
        ({"dataset": "wines"}, "Did you mean 'wine'"),
    ],
)
def test_bad_data_is_refused(keywords, message):
    with pytest.raises(bb.InputError, match=message):
        bb.objective("diagnosis/kelm", **keywords)


def test_forward_selection_finds_the_two_columns_that_matter():
    rows = np.random.default_rng(2).normal(size=(200, 8))
    rows[:, [2, 5]] += 2 * np.sign(rows[:, [2, 5]])
    selector = ForwardSelector().fit(rows, 2 * (rows[:, 2] > 0) + (rows[:, 5] > 0))
    assert sorted(selector.selected_) == [2, 5]
    assert selector.accuracies_[-1] == 1
    assert len(ForwardSelector(fewest_features=3).fit(rows, rows[:, 2] > 0).selected_) == 3


def test_the_discriminant_spans_that_of_scikit_learn():
    ours = X @ views._fisher_axes(X, Y, 0)
    theirs = LinearDiscriminantAnalysis().fit_transform(X, Y)
    np.testing.assert_allclose(
        np.abs(np.corrcoef(ours.T[::-1], theirs.T)[:2, 2:]), np.eye(2), atol=1e-9
    )
