"""The standard that both estimators meet."""

import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.stats import binomtest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

from mvlib.ensembles import FoldVoteClassifier, MajorityVoteClassifier


class Spy(ClassifierMixin, BaseEstimator):
    """Keeps what it was shown."""

    def fit(self, X, y, sample_weight=None):
        self.X_, self.y_, self.classes_ = X, y, np.unique(y)
        return self

    def predict(self, X):
        return np.full(len(X), self.classes_[0])


class Untrainable(Spy):
    def fit(self, X, y):
        raise AssertionError("Training began before the parameters were checked.")


@pytest.fixture(params=["bagged", "hold-out", "folds"])
def make(request):
    def make(estimator=None, **parameters):
        parameters = {"random_state": 0} | parameters
        if request.param == "folds":
            return FoldVoteClassifier(estimator, **parameters)
        holdout = 0.3 if request.param == "hold-out" else None
        return MajorityVoteClassifier(estimator, 8, holdout=holdout, **parameters)

    return make


def own_rows(model):
    if isinstance(model, FoldVoteClassifier):
        return [np.flatnonzero(model.folds_ != fold) for fold in range(model.n_folds)]
    return model.estimators_samples_


def test_a_voter_is_shown_its_own_rows_and_labels_and_nothing_else(make, rare):
    X, y = rare
    model = make(Spy()).fit(X, y)
    for voter, rows in zip(model.estimators_, own_rows(model), strict=True):
        np.testing.assert_array_equal(voter.X_, X[rows])
        np.testing.assert_array_equal(voter.y_, y[rows])


def test_the_choice_of_rows_ignores_the_data(make, noisy):
    X, y = noisy
    first = own_rows(make(Spy()).fit(X, y))
    second = own_rows(make(Spy()).fit(-X, np.arange(len(y)) < 2))
    assert all(np.array_equal(a, b) for a, b in zip(first, second, strict=True))


@pytest.mark.parametrize("form", ["dense", "sparse", "missing"])
def test_rewriting_held_out_rows_leaves_a_default_voter_as_it_was(make, noisy, form):
    X, y = noisy
    convert = sparse.csr_array if form == "sparse" else np.asarray
    model = make().fit(convert(X), y)
    outside = np.setdiff1d(np.arange(len(y)), own_rows(model)[0])
    other_X, other_y = X.copy(), y.copy()
    other_X[outside] = np.nan if form == "missing" else 1e3
    other_y[outside] = -1  # a new class, which shifts every class's position
    other = make().fit(convert(other_X), other_y)
    probe = np.random.default_rng(1).uniform(0, 7, size=(500, 5))
    first, second = (fit.voter_predictions(probe)[:, 0] for fit in (model, other))
    np.testing.assert_array_equal(first, second)
    np.testing.assert_array_equal(first, model.estimators_[0].predict(probe))


def test_predictions_are_the_weighted_hard_vote(make, rare):
    X, y = rare
    model = make(DecisionTreeClassifier(max_depth=2)).fit(X, y)
    votes = np.column_stack([voter.predict(X) for voter in model.estimators_])
    shares = np.column_stack([(votes == label) @ model.weights_ for label in model.classes_])
    np.testing.assert_array_equal(model.voter_predictions(X), votes)
    np.testing.assert_allclose(model.predict_proba(X), shares)
    np.testing.assert_array_equal(
        model.predict(X), model.classes_[model.predict_proba(X).argmax(1)]
    )


@pytest.mark.parametrize(
    "learner",
    [
        LogisticRegression(class_weight={"ant": 9}),
        make_pipeline(StandardScaler(), SVC(class_weight={"ant": 9, "cat": 2})),
        DecisionTreeClassifier(class_weight={"ant": 9}),
        GaussianNB(priors=[0.1, 0.3, 0.3, 0.3]),
    ],
    ids=["weights", "nested", "tree", "priors"],
)
def test_a_class_missing_from_a_bag_is_no_error(make, rare, learner):
    model = make(learner).fit(*rare)
    assert any("ant" not in voter.classes_ for voter in model.estimators_)
    assert model.predict_proba(rare[0]).shape == (150, 4)


def test_a_bag_of_one_class_gives_a_constant_voter(make, noisy):
    X, y = noisy[0], np.where(np.arange(150) == 7, "odd", "usual")
    model = make(LogisticRegression()).fit(X, y)
    lacking = [7 not in rows for rows in own_rows(model)]
    assert any(lacking)
    assert (model.voter_predictions(X)[:, lacking] == "usual").all()


def test_a_pipeline_gets_the_data_frame_with_its_names_and_text(make, noisy):
    X, y = noisy
    frame = pd.DataFrame({"size": X[:, 0], "colour": np.array(["red", "green", "blue"])[y]})
    frame.index = frame.index[::-1]
    labels = pd.Series(y.astype(str), dtype="category")
    columns = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["colour"]), (StandardScaler(), ["size"])
    )
    model = make(make_pipeline(columns, LogisticRegression())).fit(frame, labels)
    assert model.score(frame, labels) == 1
    assert list(model.feature_names_in_) == ["size", "colour"]
    with pytest.raises(ValueError, match="feature names"):
        model.predict(frame[["colour", "size"]])


def test_a_pipeline_gets_a_list_of_documents(make):
    documents, y = ["good fine", "bad poor"] * 30, ["yes", "no"] * 30
    model = make(make_pipeline(CountVectorizer(), MultinomialNB())).fit(documents, y)
    assert model.predict(["poor", "fine"]).tolist() == ["no", "yes"]


def test_missing_values_can_carry_the_signal(make, binary):
    X, y = np.where(binary[1] == 1, np.nan, binary[0][:, 0])[:, None], binary[1]
    assert make().fit(X, y).oob_error_ == 0


@pytest.mark.parametrize("learner", [None, make_pipeline(DecisionTreeClassifier(max_features=1))])
def test_the_seed_decides_the_result_and_jobs_and_pickling_do_not(make, noisy, learner):
    X, y = noisy
    model = make(learner).fit(X, y)
    with joblib.parallel_config("threading"):
        parallel = make(learner, n_jobs=2).fit(X, y)
    for same in (parallel, pickle.loads(pickle.dumps(model))):
        assert same.certificate_.value == model.certificate_.value
        np.testing.assert_array_equal(same.predict_proba(X), model.predict_proba(X))
    other = make(learner, random_state=1).fit(X, y)
    assert not np.array_equal(other.voter_predictions(X), model.voter_predictions(X))


@pytest.mark.slow
def test_worker_processes_give_the_same_result(make, noisy):
    serial, parallel = (make(GaussianNB(), n_jobs=n_jobs).fit(*noisy) for n_jobs in (1, 2))
    assert serial.certificate_.value == parallel.certificate_.value


def test_a_failed_fit_leaves_no_certificate(make, noisy):
    X, y = noisy
    model = make(GaussianNB()).fit(X, y)
    with pytest.raises(ValueError, match="NaN"):
        model.fit(X * np.nan, y)
    assert not hasattr(model, "certificate_")
    with pytest.raises(NotFittedError):
        model.predict(X)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("delta", value) for value in (0, 1, 5, np.nan, "0.05", None)],
        *[("n_jobs", value) for value in (0, 1.5, "all")],
        *[("random_state", value) for value in (-1, "seed", np.random.default_rng(0))],
        *[("estimator", value) for value in ("forest", SVC, LinearRegression(), StandardScaler())],
    ],
    ids=str,
)
def test_bad_parameters_are_refused_before_training(make, noisy, name, value):
    with pytest.raises(ValueError, match=name):
        make(Untrainable()).set_params(**{name: value}).fit(*noisy)


def test_learners_that_held_out_rows_can_reach_are_refused(make, noisy):
    X, y = noisy
    scaler = FrozenEstimator(StandardScaler().fit(X))
    hidden_in_a_grid = GridSearchCV(
        make_pipeline(StandardScaler(), SVC()), {"standardscaler": [scaler]}
    )
    for learner in (
        FrozenEstimator(SVC().fit(X, y)),
        make_pipeline(scaler, SVC()),
        hidden_in_a_grid,
    ):
        with pytest.raises(ValueError, match="FrozenEstimator"):
            make(learner).fit(X, y)
    with pytest.raises(ValueError, match="precomputed"):
        make(SVC(kernel="precomputed")).fit(X @ X.T, y)


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (np.zeros(150), "two classes"),
        (np.linspace(0, 1, 150), "continuous"),
        (np.arange(149) % 2, "150 rows; got 149"),
        (np.zeros((150, 2)), "1d array"),
        (["a", "b", None] * 50, "missing"),
        (["a", "b", np.nan] * 50, "missing"),
        ([0, 1, np.nan] * 50, "NaN|missing"),
    ],
    ids=["one", "continuous", "short", "two columns", "None", "NaN in text", "NaN"],
)
def test_bad_labels_are_refused_before_training(make, noisy, y, message):
    with pytest.raises(ValueError, match=message):
        make(Untrainable()).fit(noisy[0], y)


@pytest.mark.slow
def test_certificates_cover_a_known_risk_and_are_not_trivial(make):
    # X is a fair coin and y copies it four times in five, so a predictor's risk is exact.
    rng = np.random.default_rng(0)
    violations, values = 0, []
    for seed in range(200):
        X = rng.integers(2, size=(600, 1))
        y = X[:, 0] ^ (rng.random(600) < 0.2)
        model = make(DecisionTreeClassifier(), delta=0.2, random_state=seed).fit(X, y)
        risk = np.where(model.predict([[0], [1]]) == [0, 1], 0.2, 0.8).mean()
        violations += model.certificate_.value < risk
        values.append(model.certificate_.value)
    assert binomtest(violations, 200, 0.2, alternative="greater").pvalue > 0.01
    if model.certificate_.bound != "tnd":  # identical voters leave 4t near 1
        assert np.mean(values) < 0.4


def test_the_seed_reaches_the_splitter_and_the_grid_of_a_search(make, noisy):
    grid = {"tree": [ExtraTreeClassifier(max_depth=depth) for depth in (3, 4)]}
    search = GridSearchCV(Pipeline([("tree", DummyClassifier())]), grid, cv=KFold(2, shuffle=True))
    first, second = (make(search, random_state=0).fit(*noisy) for _ in range(2))
    for one, other in zip(first.estimators_, second.estimators_, strict=True):
        scores = [voter.cv_results_["split0_test_score"] for voter in (one, other)]
        np.testing.assert_array_equal(*scores)
    assert search.cv.random_state is grid["tree"][0].random_state is None
