import pickle

import numpy as np
import pytest

from mvlib.tables import limits, model
from mvlib.tables.certifying import certify_features
from mvlib.tables.examples import Source, read_examples
from mvlib.tables.job import Method

NEW = [[1.5, "green"], [1.5, "red"], [8.5, "blue"]]
EXPECTED = ["buy", "pass", "pass"]


def train(path, keep=(), independent=False, **options):
    source = Source(path, "label", keep=keep, assume_independent=independent)
    return certify_features(source, Method(**{"n_voters": 9, **options})).model


@pytest.mark.parametrize(
    "options",
    [{}, {"ensemble": "heterogeneous"}, {"ensemble": "fold-vote"}, {"holdout": 0.3}],
    ids=str,
)
def test_a_voter_does_not_change_with_the_rows_that_it_left_out(save, shop, options):
    """Rewrite those rows so that every column's kind, scale and categories change."""
    shop = [[*row, "note" if i == 0 else ""] for i, row in enumerate(shop)]
    first = train(save(shop), **options)
    ensemble = first._predictor.ensemble
    if options.get("ensemble") == "fold-vote":
        seen = np.flatnonzero(ensemble.folds_ != 0)
    else:
        seen = ensemble.estimators_samples_[0]
    changed = [list(row) for row in shop]
    for row in np.setdiff1d(np.arange(120), seen):
        changed[row + 1] = [["dear", "", 1e6 + row][row % 3], ["amber", 4][row % 2], "ask", row % 5]
    second = train(save(changed), keep=["price,colour,note"], independent=True, **options)

    probe = read_examples(Source(save(shop + changed[1:]), "label")).table

    def votes(fitted):
        marks = dict.fromkeys(probe.names, ".")
        X = fitted._predictor.features.matrix(probe, marks)
        return fitted.classes_[fitted._predictor.ensemble.voter_predictions(X)]

    np.testing.assert_array_equal(votes(first)[:, 0], votes(second)[:, 0])
    assert (votes(first)[:, 1] != votes(second)[:, 1]).any()


def test_the_saved_model_is_the_vote_whose_errors_were_counted(save, shop):
    for row in shop[1::7]:
        row[2] = "buy"
    path = save(shop)
    outcome = certify_features(Source(path, "label"), Method(n_voters=9, holdout=0.5))
    loaded = pickle.loads(pickle.dumps(outcome.model))
    wrong = loaded.predict(path) != [row[2] for row in shop[1:]]
    assert 0 < outcome.holdout_error == wrong[loaded._predictor.ensemble.holdout_indices_].mean()
    assert loaded.certificate_.value == outcome.model.certificate_.value


def test_new_rows_in_every_form(save, shop):
    german = "".join(";".join(map(str, row)).replace(".", ",") + "\n" for row in shop)
    fitted = train(save(german))
    columns = {"Colour ": [row[1] for row in NEW], "price": np.array([row[0] for row in NEW])}
    records = [{"price": price, "colour": colour, "other": 1} for price, colour in NEW]
    file = save([["COLOUR", "price"]] + [row[::-1] for row in NEW], "new.csv")
    for rows in (NEW, columns, records, file, str(file)):
        assert fitted.predict(rows).tolist() == EXPECTED
    assert fitted.predict([[9.0, "mauve"], [None, "red"]]).tolist() == ["pass", "pass"]
    with pytest.raises(ValueError, match="no column 'colour'"):
        fitted.predict({"price": [1.0]})
    with pytest.raises(ValueError, match=r"shape \(n_rows, 2\)"):
        fitted.predict([1.5, "red"])
    with pytest.raises(ValueError, match="one row as"):
        fitted.predict(records[0])
    pandas = pytest.importorskip("pandas")
    assert fitted.predict(pandas.DataFrame(records, index=[7, 3, 5])).tolist() == EXPECTED


def test_a_model_of_one_feature_reads_a_file_of_one_column(save, shop):
    rows = [["price", "label"]] + [[row[0], int(row[0] > 5)] for row in shop[1:]]
    fitted = train(save(rows), keep=["price"])
    assert fitted.predict(save("price\n1,5\n8,5\n", "new.csv")).tolist() == [0, 1]


def test_a_newer_model_is_refused(save, shop, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(model, "FORMAT_VERSION", model.FORMAT_VERSION + 1)
        saved = pickle.dumps(train(save(shop)))
    with pytest.raises(ValueError, match="Upgrade mvlib"):
        pickle.loads(saved)


def test_random_labels_sorted_and_numbered_get_no_certificate_below_chance(save):
    noise = np.random.default_rng(1).normal(size=400).round(3)
    rows = [["case", "x", "label"]] + [[i, x, i // 200] for i, x in enumerate(noise)]
    assert train(save(rows), holdout=0.5).certificate_.value > 0.5


def test_too_many_votes_are_refused(save, shop, monkeypatch):
    monkeypatch.setattr(limits, "MAX_VOTES", 1000)
    with pytest.raises(ValueError, match="Too many votes.*1,080"):
        train(save(shop))


def test_a_learner_that_cannot_be_trained_is_one_error(save):
    with pytest.raises(ValueError, match="ensemble='forest'"):
        train(save("x,label\n" + "1,a\n1,b\n" * 20), ensemble="heterogeneous")
