from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import fisher_exact

import mvlib
from mvlib.votes.agreement import _fisher


def draw(generator, n_rows, n_classes, error=0.1):
    y = generator.integers(n_classes, size=n_rows)
    shifts = generator.integers(1, n_classes, size=(n_rows, 5))
    return (y[:, None] + shifts * (generator.random((n_rows, 5)) < error)) % n_classes, y


def labelled(generator, n_rows, n_classes):
    votes, y = draw(generator, n_rows, n_classes)
    return mvlib.VoteStatistics.from_predictions(votes, y, held_out="all", classes=range(n_classes))


@pytest.mark.parametrize("n_classes", [2, 6])
@pytest.mark.parametrize(("error", "word"), [(0.2, "at most"), (0.03, "no less than")])
def test_unlabelled_rows_that_contradict_the_labelled_ones_are_refused(n_classes, error, word):
    generator = np.random.default_rng(0)
    stats = labelled(generator, 2000, n_classes)
    with pytest.raises(ValueError, match=f"contradict the labelled ones.*{word}"):
        stats.with_unlabelled(draw(generator, 5000, n_classes, error)[0])


def test_a_contradiction_in_stored_counts_gets_no_certificate():
    generator = np.random.default_rng(0)
    stats = labelled(generator, 2000, 2).with_unlabelled(draw(generator, 5000, 2)[0])
    doubled = replace(stats, unlabelled_disagreements=2 * stats.unlabelled_disagreements)
    with pytest.raises(ValueError, match="contradict"):
        mvlib.certify(doubled, "dis")


@pytest.mark.parametrize("n_classes", [2, 6])
def test_rows_from_the_same_distribution_are_accepted(n_classes):
    generator = np.random.default_rng(0)
    for n_rows, n_more in generator.choice([1, 30, 3000], size=(100, 2)).tolist():
        stats = labelled(generator, n_rows, n_classes)
        assert stats.with_unlabelled(draw(generator, n_more, n_classes)[0]).n_unlabelled == n_more


@pytest.mark.parametrize("table", [[[30, 70], [10, 190]], [[0, 5], [3, 9]], [[4, 0], [0, 7]]])
def test_the_tail_is_fishers(table):
    (a, b), (c, d) = table
    expected = fisher_exact(table, alternative="greater").pvalue
    assert _fisher(a, a + b, c, c + d) == pytest.approx(expected)
