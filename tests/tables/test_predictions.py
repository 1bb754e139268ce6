import numpy as np
import pytest
from scipy.stats import beta

import mvlib
from mvlib.tables.certifying import certify_predictions
from mvlib.tables.examples import Source
from mvlib.tables.job import Method

GENERATOR = np.random.default_rng(0)
Y = GENERATOR.integers(2, size=600)
VOTES = Y[:, None] ^ (GENERATOR.random((600, 3)) < [0.03, 0.05, 0.1])
HELD_OUT = GENERATOR.random(VOTES.shape) < 0.7


@pytest.fixture
def run(save):
    def certify(cells, y=Y, out_of_bag=False, labels=None, **options):
        rows = [["a", "b", "c", "label"], *np.column_stack([cells, y]).tolist()]
        source = Source(save(rows), "label", labels=labels)
        return certify_predictions(source, Method(**options), out_of_bag=out_of_bag)

    return certify


def library_value(votes, held_out):
    statistics = mvlib.VoteStatistics.from_predictions(votes, Y, held_out=held_out)
    return mvlib.certify(statistics, "tnd", weights="optimize").value


def test_the_certificate_and_the_vote_are_the_librarys(run):
    fitted = run(VOTES).model
    assert fitted.certificate_.value == library_value(VOTES, "all") < 1
    expected = mvlib.majority_vote(VOTES, fitted.certificate_.weights)
    np.testing.assert_array_equal(fitted.predict(VOTES), expected)
    with pytest.raises(ValueError, match="needs every voter"):
        fitted.predict([[0, None, 1]])
    with pytest.raises(ValueError, match="'7' is none of"):
        fitted.predict([[0, 7, 1]])


@pytest.mark.parametrize("gap", ["", "NA"])
def test_empty_cells_mean_not_held_out_only_when_declared(run, gap):
    cells = np.where(HELD_OUT, VOTES.astype(float).astype(str), gap)
    assert run(cells, out_of_bag=True).model.certificate_.value == library_value(VOTES, HELD_OUT)
    with pytest.raises(ValueError, match="holds no prediction.*out_of_bag"):
        run(cells)


def test_the_out_of_bag_error_counts_only_the_votes_cast(run):
    cells = [["1", "", ""], ["", "0", "0"], ["", "", "1"], ["", "", ""]]
    assert run(cells, y=[1, 0, 0, 1], out_of_bag=True, weights="uniform").oob_error == 1 / 3


@pytest.mark.parametrize("word", ["abstain", "None", "?"])
def test_abstaining_is_an_error(run, word):
    outcome = run(np.where(HELD_OUT, VOTES.astype(str), word), out_of_bag=True)
    wrong = np.where(HELD_OUT, VOTES, 1 - Y[:, None])
    assert outcome.model.certificate_.value == library_value(wrong, "all")
    assert f"'{word}' as errors" in outcome.examples.table.notes[0]


def test_the_hold_out_scores_the_equal_vote_on_every_row(run):
    errors = np.sum((VOTES.sum(axis=1) >= 2) != Y)
    value = run(VOTES, holdout=0.2).model.certificate_.value
    assert value == pytest.approx(beta.ppf(0.95, errors + 1, 600 - errors))


def test_ties_do_not_favour_the_labels_that_happen_to_be_true(run):
    cells = [["b", "b", "b"], ["c", "c", "c"], ["a", "b", "c"]]
    assert run(cells, y=["b", "c", "b"], holdout=0.2).holdout_error == 1 / 3


def test_votes_that_differ_from_the_labels_in_case(run):
    cells, y = np.array(["No", "Yes"])[VOTES], np.array(["no", "yes"])[Y]
    with pytest.raises(ValueError, match="Line 2, column 'a'.*labels='merge'"):
        run(cells, y)
    assert run(cells, y, labels="merge").model.certificate_.value == library_value(VOTES, "all")


def test_scores_are_not_votes(run):
    with pytest.raises(ValueError, match="'c' holds '0.[19]' and mostly other values"):
        run(np.column_stack([VOTES[:, :2].astype(str), np.where(Y, "0.9", "0.1")]))


@pytest.mark.parametrize("out_of_bag", [False, True])
def test_a_voter_that_is_the_target_is_refused(run, out_of_bag):
    cells = np.where(HELD_OUT | (not out_of_bag), np.c_[VOTES[:, :2], Y].astype(str), "")
    with pytest.raises(mvlib.LeakageError, match="'c': it is a copy of the target"):
        run(cells, out_of_bag=out_of_bag)
