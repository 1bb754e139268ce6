import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.stats import beta
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import AdaBoostClassifier
from sklearn.naive_bayes import GaussianNB

from mvlib import fold_vote_certificate
from mvlib.ensembles import FoldVoteClassifier
from mvlib.ensembles.fold_vote import default_member


@pytest.mark.parametrize("n_folds", [3, 5])
def test_the_certificate_is_the_formula_on_each_members_own_fold(rare, n_folds):
    X, y = rare
    learner = AdaBoostClassifier(n_estimators=10)
    model = FoldVoteClassifier(learner, n_folds, delta=0.1, random_state=0).fit(X, y)
    folds = [model.folds_ == fold for fold in range(n_folds)]
    sizes = np.sum(folds, axis=1)
    errors = np.array(
        [np.sum(m.predict(X[f]) != y[f]) for m, f in zip(model.estimators_, folds, strict=True)]
    )
    assert sizes.sum() == len(y)
    assert np.ptp(sizes) <= 1
    np.testing.assert_array_equal(model.fold_sizes_, sizes)
    np.testing.assert_array_equal(model.fold_errors_, errors)
    limits = beta.ppf(1 - 0.1 / n_folds, errors + 1, sizes - errors)
    assert model.certificate_.value == pytest.approx(2 * n_folds / (n_folds + 1) * limits.mean())


def test_unlabelled_rows_tighten_the_certificate_and_leave_the_predictor(noisy):
    X, y = noisy
    fresh = np.abs(3 + np.random.default_rng(1).normal(size=(2000, 5)))
    plain = FoldVoteClassifier(GaussianNB(), random_state=0).fit(X, y)
    model = FoldVoteClassifier(GaussianNB(), random_state=0).fit(X, y, X_unlabelled=fresh)
    votes = plain.voter_predictions(fresh)
    n_split = sum(len(set(row)) > 1 for row in votes)
    np.testing.assert_array_equal(model.voter_predictions(fresh), votes)
    assert (model.n_unlabelled_, model.n_split_) == (2000, n_split)
    expected = fold_vote_certificate(model.fold_errors_, model.fold_sizes_, 0.05, 2000, n_split)
    assert model.certificate_.value == expected.value < plain.certificate_.value


def test_unlabelled_rows_must_be_like_x_and_not_x_itself(noisy):
    X, y = noisy
    for rows in (X[:, :2], X[:0], X, X.tolist()):
        with pytest.raises(ValueError, match="X_unlabelled"):
            FoldVoteClassifier(GaussianNB()).fit(X, y, X_unlabelled=rows)


def as_text_frame(rows):
    return pd.DataFrame(rows).rename(columns=str).assign(word="a", gap=np.nan)


@pytest.mark.parametrize("table", [np.asarray, sparse.csr_array, as_text_frame])
@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda X, fresh: X[::-1], "rows of X itself"),
        (lambda X, fresh: X[:100], "rows of X itself"),
        (lambda X, fresh: np.vstack([fresh, X]), "rows of X itself"),
        (lambda X, fresh: np.exp(fresh + 3), "column 0 plainly"),
        (lambda X, fresh: fresh * [1, 1, np.nan], "column 2 plainly"),
    ],
)
def test_rows_that_are_not_further_draws_are_refused(table, mistake, cause):
    X, fresh = np.random.default_rng(0).normal(size=(2, 300, 3))
    model = FoldVoteClassifier(DummyClassifier())
    assert model.fit(table(X), X[:, 0] > 0, table(fresh)).n_unlabelled_ == 300
    with pytest.raises(ValueError, match=cause):
        model.fit(table(X), X[:, 0] > 0, table(mistake(X, fresh)))


@pytest.mark.parametrize("n_values", [2, 10, 30, 100])
@pytest.mark.parametrize("n_unlabelled", [1, 1000, 10_000])
def test_independent_rows_may_repeat_those_of_x_and_be_sorted(n_values, n_unlabelled):
    rows = np.random.default_rng(0).integers(n_values, size=(1000 + n_unlabelled, 2))
    X, fresh = rows[:1000], rows[1000:]
    model = FoldVoteClassifier(DummyClassifier())
    assert model.fit(X, X[:, 0] > 0, fresh[fresh[:, 0].argsort()]).n_unlabelled_ == n_unlabelled


@pytest.mark.parametrize("types", [("f4", "f8"), ("f8", "f4"), ("M8[ns]", "M8[s]")])
def test_the_storage_and_the_order_of_rows_are_no_shift(types):
    rng = np.random.default_rng(0)
    rows = np.column_stack([np.arange(5000) % 2, rng.integers(3, size=5000)])
    rows = rows.astype("M8[D]") if types[0].startswith("M") else rows / 10
    X, fresh = rows[:4000].astype(types[0]), rows[4000:].astype(types[1])
    model = FoldVoteClassifier(DummyClassifier()).fit(X, rng.integers(2, size=4000), fresh)
    assert model.n_unlabelled_ == 1000


def test_a_copy_in_another_precision_is_refused(noisy):
    X, y = noisy
    with pytest.raises(ValueError, match="rows of X itself"):
        FoldVoteClassifier(DummyClassifier()).fit(X.astype(np.float32), y, X)


@pytest.mark.parametrize("store", [sparse.csr_array, lambda rows: rows.astype(object)])
def test_a_copy_in_another_kind_of_table_is_refused(store):
    X = np.random.default_rng(0).integers(3, size=(20, 4)) / 10
    for labelled, copy in ((store(X), X), (X, store(X))):
        with pytest.raises(ValueError, match="rows of X itself"):
            FoldVoteClassifier(DummyClassifier()).fit(labelled, np.arange(20) % 2, copy)


def test_the_default_is_three_forests_within_the_budget_of_one(noisy):
    model = FoldVoteClassifier(random_state=0).fit(*noisy)
    assert [len(forest.estimators_) for forest in model.estimators_] == [29, 29, 29]
    for forest, withheld in zip(model.estimators_, model.fold_sizes_, strict=True):
        seen = {tree.tree_.n_node_samples[0] for tree in forest.estimators_}
        assert seen == {len(model.folds_) - withheld}
    for n_folds in (3, 5, 9, 59):
        n_trees = default_member(n_folds).n_estimators
        assert n_folds * n_trees <= 100
        assert (n_folds - 1) * n_trees <= 100 * (1 - np.exp(-1))  # the rows that the trees see


@pytest.mark.parametrize("n_folds", [1, 2, 4, 3.0, "3", None, 151, 10**9 + 1])
def test_bad_numbers_of_folds_are_refused(noisy, n_folds):
    with pytest.raises(ValueError, match="n_folds"):
        FoldVoteClassifier(n_folds=n_folds).fit(*noisy)
