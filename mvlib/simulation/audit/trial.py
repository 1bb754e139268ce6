"""One sample of a scenario, and each way of certifying it."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mvlib._checks import FloatArray, distribution
from mvlib.bounds import Bound, certify, fold_vote_certificate, holdout_certificate
from mvlib.bounds.certification import uncovered
from mvlib.simulation.audit.scenarios import Scenario
from mvlib.votes import VoteStatistics, majority_vote

#: A certificate, and the true risk of the vote that it is about.
Claim = tuple[float, float]

N_FOLDS = 3


class Trial:
    """A labelled sample, a quarter as many fresh rows, and weights chosen by `weighting`.

    The weighting is "fixed" (the scenario's), "best" or "best fifth" (equal on the voters that look
    best), "tnd" (that bound's minimiser) or "own" (each bound's, and "tnd" for the hold-out).
    """

    def __init__(
        self,
        scenario: Scenario,
        n_samples: int,
        held_out_rate: float,
        weighting: str,
        rng: np.random.Generator,
    ) -> None:
        self.scenario, self.weighting = scenario, weighting
        world = scenario.world
        self.predictions, self.labels = world.sample(n_samples, rng)
        self.fresh_predictions, self.fresh_labels = world.sample(max(1, n_samples // 4), rng)
        mask = "all" if held_out_rate == 1 else rng.random(self.predictions.shape) < held_out_rate
        self.statistics = VoteStatistics.from_predictions(
            self.predictions, self.labels, mask, np.arange(world.n_classes)
        ).with_unlabelled(self.fresh_predictions)
        #: Seeds any further draws, so that adding a method moves no other method's samples.
        self.seed = rng.spawn(1)[0].integers(2**63)

    @cached_property
    def weights(self) -> FloatArray:
        """The weights that the methods share."""
        n_voters = self.statistics.n_voters
        if self.weighting == "fixed":
            return distribution("weights", self.scenario.weights, n_voters)
        if n_best := {"best": 1, "best fifth": n_voters // 5}.get(self.weighting):
            ranks = np.argsort(np.argsort(self.statistics.losses, kind="stable"))
            return np.asarray((ranks < n_best) / n_best)
        return certify(self.statistics, "tnd", "optimize").weights

    @cached_property
    def risk(self) -> float:
        """The true risk of the vote with the shared weights."""
        return self.scenario.risk(self.weights)

    @cached_property
    def fresh_votes(self) -> NDArray[np.int64]:
        """That vote's labels on the fresh rows."""
        return np.asarray(majority_vote(self.fresh_predictions, self.weights))

    @cached_property
    def fold_counts(self) -> tuple[list[int], list[int]]:
        """The errors of the first three voters, each on its own fold, and the folds' sizes."""
        errs = [self.predictions[k::N_FOLDS, k] != self.labels[k::N_FOLDS] for k in range(N_FOLDS)]
        return [int(fold.sum()) for fold in errs], [len(fold) for fold in errs]

    @cached_property
    def split_counts(self) -> tuple[int, int]:
        """The number of fresh rows, and of those on which these three are not unanimous."""
        votes = self.fresh_predictions[:, :N_FOLDS]
        return len(votes), int((votes != votes[:, :1]).any(axis=1).sum())

    @cached_property
    def fold_risk(self) -> float:
        """The true risk of their equal vote."""
        return self.scenario.risk((np.arange(self.statistics.n_voters) < N_FOLDS) / N_FOLDS)


def by_bound(bound: Bound, trial: Trial, delta: float) -> Claim | None:
    """Return the claim of a bound, or None if it does not cover the trial."""
    stats = trial.statistics
    if uncovered(bound, stats.n_classes, stats.n2 < stats.n_samples):
        return None
    if trial.weighting == "own":
        certificate = certify(stats, bound, "optimize", delta)
        return certificate.value, trial.scenario.risk(certificate.weights)
    return certify(stats, bound, trial.weights, delta).value, trial.risk


def by_holdout(trial: Trial, delta: float) -> Claim:
    """Return the claim of the hold-out certificate, from the fresh rows."""
    return holdout_certificate(trial.fresh_votes, trial.fresh_labels, delta=delta).value, trial.risk


def by_folds(trial: Trial, delta: float, *, unlabelled: bool = False) -> Claim:
    """Return the claim of the fold vote, if `unlabelled` with the fresh rows as unlabelled ones."""
    splits = trial.split_counts if unlabelled else (0, 0)
    return fold_vote_certificate(*trial.fold_counts, delta, *splits).value, trial.fold_risk
