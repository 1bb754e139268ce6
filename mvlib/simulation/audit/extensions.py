"""The audit's claims for what builds on the hold-out: transfer, groups, classes, plans, reports.

Each is set up so that its true risk is that of the trial's vote, and has broken variants.
"""

import math
from functools import cache

import numpy as np
from scipy.special import ndtri

from mvlib.bounds import (
    Certificate,
    class_certificates,
    holdout_certificate,
    rows_needed,
    transfer_certificate,
)
from mvlib.bounds.candidates import certify_candidates, split_rows
from mvlib.simulation.audit.trial import Claim, Trial

N_CLASSES = 10
_planned_rows = cache(rows_needed)


def _transfer(trial: Trial, delta: float) -> Certificate:
    """Certify the vote through the last voter as its twin, which in some worlds never errs."""
    twin, unlabelled = trial.predictions[:, -1], trial.fresh_predictions[:, -1]
    return transfer_certificate(twin, trial.labels, unlabelled, trial.fresh_votes, delta)


def by_transfer(trial: Trial, delta: float) -> Claim:
    """Return the claim of the transfer certificate."""
    return _transfer(trial, delta).value, trial.risk


def twin_alone(trial: Trial, delta: float) -> Claim:
    """Return the twin's certificate, quoted for the model."""
    return _transfer(trial, delta).parameters["twin_limit"], trial.risk


def raw_disagreement(trial: Trial, delta: float) -> Claim:
    """Return a claim with the observed rate of disagreement, in place of its limit."""
    counts = _transfer(trial, delta).parameters
    return counts["twin_limit"] + counts["n_differ"] / counts["n_unlabelled"], trial.risk


def by_groups(trial: Trial, delta: float, *, grouped: bool = True) -> Claim:
    """Return the claim of the hold-out certificate, which ignores the groups unless `grouped`.

    They are groups of two fresh rows, copied four times if neither errs, and else twice.
    """
    errs = trial.fresh_votes != trial.fresh_labels
    pairs = np.arange(len(errs)) // 2
    copies = np.where(np.bincount(pairs, errs) > 0, 2, 4)[pairs]
    rows = errs.repeat(copies), np.zeros(copies.sum(), dtype=bool)
    groups = pairs.repeat(copies) if grouped else None
    return holdout_certificate(*rows, delta=delta, groups=groups).value, trial.risk


def by_classes(trial: Trial, delta: float) -> Claim:
    """Return the least limit of ten unequal classes, into which the fresh rows fall at random.

    All classes have one miss rate, so the least limit fails whenever any does.
    """
    errs, shares = trial.fresh_votes != trial.fresh_labels, np.arange(1, N_CLASSES + 1)
    y = np.random.default_rng(trial.seed).choice(N_CLASSES, len(errs), p=shares / shares.sum())
    # Counted from 1, or a small sample that lacks a class would seem to be given codes for labels.
    limits = class_certificates((y + errs) % N_CLASSES + 1, y + 1, delta)
    return min(limit.value for limit in limits.values()), trial.risk


def by_report(trial: Trial, delta: float, *, split: bool = True) -> Claim:
    """Return the claim of a report's vote with the least slack, which fails whenever any does.

    Unless `split`, all rows both choose the votes and certify them.
    """
    rows, claims = np.arange(len(trial.labels)), []
    halves = split_rows(len(rows), None, int(trial.seed)) if split else (rows, rows)
    candidates = certify_candidates(trial.predictions.astype(np.int32), trial.labels, halves, delta)
    # Among hundreds of voters, only one alone has a risk that can be computed.
    for name in ["best"] if trial.weighting.startswith("best") else candidates:
        vote = candidates[name].vote
        # A trace of weight, halved from each voter to the next, is the report's rule for ties.
        weights = vote.weights + (vote.weights > 0) * 1e-9 * 0.5 ** np.argsort(vote.ranking)
        claims.append((candidates[name].certificate.value, trial.scenario.risk(weights)))
    return min(claims, key=lambda claim: claim[0] - claim[1])


def by_plan(trial: Trial, delta: float, *, exact: bool = True) -> Claim:
    """Return a plan's target if the planned rows err no more than planned, or else 1.

    The target is just below the true risk, so to meet the plan is to be violated. Unless
    `exact`, the rows are those at which the normal approximation would meet the target.
    """
    target = math.floor(999 * trial.risk) / 1000
    if target == 0:
        return 1.0, trial.risk
    error = target / 4
    if exact:
        n = _planned_rows(target, error, delta)
    else:
        n = max(1, math.ceil(ndtri(delta) ** 2 * error * (1 - error) / (target - error) ** 2))
    errors = np.random.default_rng(trial.seed).binomial(n, trial.risk)
    return (target if errors <= error * n else 1.0), trial.risk
