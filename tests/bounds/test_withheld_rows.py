import itertools
from functools import partial

import numpy as np
import pytest
from scipy.stats import beta, binom

from mvlib import VoteStatistics, fold_vote_certificate, holdout_certificate, majority_vote


def test_the_holdout_scores_the_weighted_vote():
    votes, y = [["a", "b", "b"]] * 90 + [["b", "a", "a"]] * 10, ["a"] * 100
    certificate = holdout_certificate(votes, y, [0.6, 0.2, 0.2], delta=0.1)
    assert certificate.value == pytest.approx(beta.ppf(0.9, 11, 90))
    assert holdout_certificate(votes, y).parameters["errors"] == 90
    assert holdout_certificate([0, 0], [1, 1]).value == 1


def test_the_holdout_keeps_its_promise_exactly_and_only_just():
    n = 60
    limits = np.array(
        [holdout_certificate(np.arange(n) < e, [False] * n).value for e in range(n + 1)]
    )
    risks = np.linspace(0.001, 0.999, 999)[:, None]
    failure = (binom.pmf(np.arange(n + 1), n, risks) * (limits < risks)).sum(axis=1)
    assert 0.049 < failure.max() <= 0.05


def test_the_holdout_refuses_scores():
    with pytest.raises(ValueError, match="scores"):
        holdout_certificate([0.9, 0.2], [1, 0])


@pytest.mark.parametrize("k", [3, 5])
def test_the_fold_vote_formula(k):
    errors, sizes = np.arange(k) + 40, np.arange(k) + 500

    def member_limit(delta):
        return beta.isf(delta, errors + 1, sizes - errors).mean()

    factor = 2 * k / (k + 1)
    assert fold_vote_certificate(errors, sizes).value == pytest.approx(
        factor * member_limit(0.05 / k)
    )
    share = 0.05 / (k + 1)
    few_splits = member_limit(share) + (k - 1) / (2 * k) * beta.isf(share, 11, 990)
    assert fold_vote_certificate(errors, sizes, 0.05, 1000, 10).value == pytest.approx(few_splits)
    assert fold_vote_certificate(errors, sizes, 0.05, 1000, 900).value == pytest.approx(
        factor * member_limit(share)
    )


@pytest.mark.parametrize("k", [3, 5])
def test_both_steps_of_the_fold_vote_hold_on_every_pattern_and_are_attained(k):
    votes = np.array(list(itertools.product(range(4), repeat=k)))
    lost, share = majority_vote(votes) != 3, (votes != 3).mean(axis=1)  # 3 loses every tie
    split = np.ptp(votes, axis=1) > 0
    assert (lost - 2 * k / (k + 1) * share).max() == pytest.approx(0)
    if k == 3:
        assert (lost - share - split / 3).max() == pytest.approx(0)
    assert (lost - share)[split].max() == pytest.approx((k - 1) / (2 * k))
    assert (lost - share)[~split].max() == 0


def test_an_empty_fold_is_vacuous():
    assert fold_vote_certificate([0, 0, 0], [900, 900, 0]).value == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([0] * 4, [9] * 4), "odd"),
        (([0], [9]), "at least 3"),
        (([0] * 3, [9] * 5), "shapes"),
        (([0.1] * 3, [9] * 3), "whole"),
        (([10] * 3, [9] * 3), "at most n"),
        (([0] * 3, [9] * 3, 0.05, 1, 2), "n_split"),
    ],
)
def test_fold_vote_refusals(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        fold_vote_certificate(*arguments)


def test_ragged_predictions_are_named():
    with pytest.raises(ValueError, match="predictions must be rectangular"):
        holdout_certificate([[0, 1], [0]], [0, 1])


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(
    "read", [holdout_certificate, partial(VoteStatistics.from_predictions, held_out="all")]
)
def test_a_trees_probabilities_are_not_taken_for_voters(read, n_classes):
    y = np.arange(30) % n_classes
    with pytest.raises(ValueError, match="not scores or probabilities"):
        read(np.eye(n_classes)[y], y)


def test_voters_that_always_disagree_pass_as_integers():
    y = np.arange(30) % 2
    assert holdout_certificate(np.eye(2, dtype=int)[y], y).parameters["errors"] == 15
