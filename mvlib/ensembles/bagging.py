"""Training voters on bootstrap samples, and scoring each on the rows that it left out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils.parallel import delayed

from mvlib._frames import take_rows
from mvlib.ensembles.fitting import fit_on_rows, parallel, with_progress
from mvlib.ensembles.trees import blank_left_out, voter_codes
from mvlib.votes import VoteStatistics
from mvlib.votes.labels import row_blocks


def draw_bag(seed: int, n_rows: int, size: int) -> NDArray[np.intp]:
    """Draw rows with replacement. Never redrawn to hold every class: that would read the labels."""
    # RandomState's stream is frozen, so a pickled model finds its bags again under a later NumPy.
    return np.random.RandomState(seed).randint(n_rows, size=size).astype(np.intp)


@dataclass(frozen=True)
class OutOfBag:
    """Each voter's votes on the rows outside its bag. Labels are positions in `classes`."""

    votes: NDArray[Any]  # voters by rows; meaningless where not held out
    held_out: NDArray[np.bool_]  # voters by rows
    truth: NDArray[Any]
    classes: NDArray[Any]

    def statistics(self, vouched: tuple[str, ...] = ()) -> VoteStatistics:
        """Return the counts that the bounds read, under the user's own labels."""
        counts = VoteStatistics.from_predictions(
            self.votes.T, self.truth, self.held_out.T, classes=np.arange(len(self.classes))
        )
        return replace(counts, classes=self.classes, vouched=vouched)

    def scored(self, weights: NDArray[np.float64]) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        """Let the voters that left a row out vote on it. Return its class, and whether they err.

        A row that no voter with any weight left out is skipped.
        """
        voted, errs = np.zeros((2, len(self.truth)), dtype=bool)
        for block in row_blocks(len(self.truth), 2**22 // len(self.classes)):
            shares = np.zeros((len(self.truth[block]), len(self.classes)))
            for weight, votes, held_out in zip(weights, self.votes, self.held_out, strict=True):
                rows = np.flatnonzero(held_out[block])
                shares[rows, votes[block][rows]] += weight
            voted[block] = shares.any(axis=1)
            errs[block] = shares.argmax(axis=1) != self.truth[block]
        return self.truth[voted], errs[voted]


class RowTrainer:
    """Gives a voter the rows of its bag and no others, as any learner needs."""

    prefer: str | None = None  # joblib's hint
    for_trees = False

    def __init__(self, X: Any, codes: NDArray[Any], classes: NDArray[Any]) -> None:
        self.X, self.codes, self.classes = X, codes, classes

    def fit(self, voter: Any, bag: NDArray[np.intp]) -> Any:
        """Return the voter, or what stands for it, fitted on the rows in `bag`."""
        return fit_on_rows(voter, self.X, self.classes[self.codes], bag, self.classes)

    def votes(self, voter: Any, rows: NDArray[np.intp]) -> NDArray[Any]:
        """Return the fitted voter's votes on `rows`, as positions in `classes`."""
        return voter_codes(voter, take_rows(self.X, rows), self.classes, for_trees=self.for_trees)


class TreeTrainer(RowTrainer):
    """Gives a plain tree each row's count in its bag as a weight, which saves copying X."""

    prefer, for_trees = "threads", True

    def __init__(self, X: Any, codes: NDArray[Any], classes: NDArray[Any]) -> None:
        super().__init__(X, codes, classes)
        self.X_fit = X.tocsc() if sparse.issparse(X) else X
        # A tree finds out which features have missing values only while it checks its input.
        self.has_missing = not sparse.issparse(X) and bool(np.isnan(X.min()))

    def fit(self, voter: Any, bag: NDArray[np.intp]) -> Any:
        counts = np.bincount(bag, minlength=len(self.codes)).astype(np.float64)
        sees_missing = self.has_missing and voter.splitter == "random"
        X = blank_left_out(self.X_fit, counts) if sees_missing else self.X_fit
        voter.fit(X, self.codes, sample_weight=counts, check_input=self.has_missing)
        # Codes spare every tree the sorting of text labels. It should still predict the labels.
        voter.classes_ = self.classes[voter.classes_]
        return voter


def fit_bagged(
    trainer: RowTrainer,
    voters: Sequence[Any],
    bags: Iterable[NDArray[np.intp]],
    n_jobs: int | None,
    verbose: bool = False,
) -> tuple[list[Any], OutOfBag]:
    """Fit each seeded voter on its bag of the trainer's rows, and let it vote on all the others."""
    results = parallel(n_jobs, verbose, trainer.prefer)(
        delayed(_fit_voter)(trainer, voter, bag) for voter, bag in zip(voters, bags, strict=True)
    )
    fitted, votes, held_out = zip(*with_progress(results, len(voters), verbose), strict=True)
    out_of_bag = OutOfBag(np.stack(votes), np.stack(held_out), trainer.codes, trainer.classes)
    return list(fitted), out_of_bag


def _fit_voter(
    trainer: RowTrainer, voter: Any, bag: NDArray[np.intp]
) -> tuple[Any, NDArray[Any], NDArray[np.bool_]]:
    voter = trainer.fit(voter, bag)
    held_out = np.bincount(bag, minlength=len(trainer.codes)) == 0
    votes = np.zeros_like(trainer.codes)
    if held_out.any():
        votes[held_out] = trainer.votes(voter, np.flatnonzero(held_out))
    return voter, votes, held_out
