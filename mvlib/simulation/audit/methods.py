"""What is audited: the proven certificates, and faulty ones that show what the audit can see."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import ndtri

from mvlib.bounds import BOUNDS, Bound, Evidence, fold_vote_certificate, holdout_certificate
from mvlib.bounds.margin import COMMITTEES, MARGIN, margin_formula
from mvlib.inequalities import kl_budget, kl_upper
from mvlib.simulation.audit import extensions
from mvlib.simulation.audit.trial import N_FOLDS, Claim, Trial, by_bound, by_folds, by_holdout

Method = Callable[[Trial, float], Claim | None]


@dataclass(frozen=True)
class AuditedMethod:
    """A way to certify a trial.

    Its kind is "proven" (it must pass), "broken" (the audit must catch it), "subtle" (its proof is
    faulty, but by less than a simulation can be expected to show) or "unproven" (a user's own).
    """

    name: str
    kind: str
    claim: Method
    #: Whether it is left out of the trials in which each bound minimises itself.
    skips_own: bool = False


def _first_order(evidence: Evidence, factor: float = 2, kl_copies: int = 1) -> float:
    budget = kl_budget(kl_copies * evidence.kl, evidence.n1, evidence.delta)
    return float(factor * kl_upper(evidence.gibbs_loss, budget))


def _tandem(evidence: Evidence, factor: float = 4, kl_copies: int = 2) -> float:
    budget = kl_budget(kl_copies * evidence.kl, evidence.n2, evidence.delta)
    return float(factor * kl_upper(evidence.tandem_loss, budget))


def _no_margin(evidence: Evidence) -> float:
    return 4 * evidence.tandem_loss


def _no_root(evidence: Evidence) -> float:
    budget = (evidence.kl - math.log(evidence.delta)) / evidence.n1
    return float(2 * kl_upper(evidence.gibbs_loss, budget))


def _reused_rows(trial: Trial, delta: float) -> Claim:
    # The first rows are enough to show the fault, and keep the large samples cheap.
    rows = trial.predictions[:200], trial.labels[:200]
    return holdout_certificate(*rows, trial.weights, delta).value, trial.risk


def _normal_interval(trial: Trial, delta: float) -> Claim:
    errs = trial.fresh_votes != trial.fresh_labels
    return float(errs.mean() + ndtri(1 - delta) * errs.std() / np.sqrt(len(errs))), trial.risk


def _no_factor(trial: Trial, delta: float) -> Claim:
    certificate = fold_vote_certificate(*trial.fold_counts, delta)
    return certificate.parameters["member_limit"], trial.fold_risk


def _half_the_splits(trial: Trial, delta: float) -> Claim:
    limits = fold_vote_certificate(*trial.fold_counts, delta, *trial.split_counts).parameters
    return limits["member_limit"] + limits["split_limit"] / 6, trial.fold_risk


def _undivided(claim: Method, parts: int) -> Method:
    """Give all of delta to each of the parts. The library divides it again, and refuses 1."""
    return lambda trial, delta: claim(trial, min(parts * delta, 0.999))


def _of_formula(name: str, kind: str, formula: Callable[[Evidence], float]) -> AuditedMethod:
    # Minimising the faulty bounds too would double the cost of the dearest trials.
    return AuditedMethod(name, kind, partial(by_bound, Bound(name, formula)), skips_own=True)


# None of the extensions chooses weights, so its "own" would be those of "tnd" again.
_of_extension = partial(AuditedMethod, skips_own=True)
_ONE_KL = replace(MARGIN, formula=partial(margin_formula, copies=np.ones(len(COMMITTEES), int)))

_OTHER_PROVEN = (
    AuditedMethod("hold-out", "proven", by_holdout),
    AuditedMethod("fold-vote", "proven", by_folds),
    AuditedMethod("fold-vote-unlabelled", "proven", partial(by_folds, unlabelled=True)),
    _of_extension("transfer", "proven", extensions.by_transfer),
    _of_extension("hold-out-groups", "proven", extensions.by_groups),
    _of_extension("hold-out-class", "proven", extensions.by_classes),
    _of_extension("rows-needed", "proven", extensions.by_plan),
    _of_extension("vote-report", "proven", extensions.by_report),
)
_FAULTY = (
    _of_formula("TND with no margin", "broken", _no_margin),
    _of_formula("FO with 1.8 for 2", "broken", partial(_first_order, factor=1.8)),
    _of_formula("TND with 3.5 for 4", "broken", partial(_tandem, factor=3.5)),
    _of_formula("FO without KL", "broken", partial(_first_order, kl_copies=0)),
    AuditedMethod("Margin with KL for k KL", "broken", partial(by_bound, _ONE_KL), skips_own=True),
    AuditedMethod("Hold-out on reused rows", "broken", _reused_rows),
    AuditedMethod("Hold-out by a normal interval", "broken", _normal_interval),
    AuditedMethod("Fold vote without its factor", "broken", _no_factor),
    AuditedMethod("Fold vote with half the splits", "broken", _half_the_splits),
    _of_extension("Transfer from the twin alone", "broken", extensions.twin_alone),
    _of_extension("Transfer with the raw disagreement", "broken", extensions.raw_disagreement),
    _of_extension(
        "Groups as independent rows", "broken", partial(extensions.by_groups, grouped=False)
    ),
    _of_extension(
        "Classes with undivided delta",
        "broken",
        _undivided(extensions.by_classes, extensions.N_CLASSES),
    ),
    _of_extension("Plan by a normal interval", "broken", partial(extensions.by_plan, exact=False)),
    _of_extension("Report without a split", "broken", partial(extensions.by_report, split=False)),
    _of_formula("TND with KL for 2 KL", "subtle", partial(_tandem, kl_copies=1)),
    _of_formula("FO without 2 sqrt(n)", "subtle", _no_root),
    AuditedMethod("Fold vote with undivided delta", "subtle", _undivided(by_folds, N_FOLDS)),
)


def audited_methods(extra_bounds: Iterable[Bound] = ()) -> list[AuditedMethod]:
    """List every proven certificate of the library, `extra_bounds`, and the faulty methods."""
    bounds = [*(bound for bound in BOUNDS.values() if bound.proven), *extra_bounds]
    listed = [
        AuditedMethod(one.name, "proven" if one.proven else "unproven", partial(by_bound, one))
        for one in bounds
    ]
    listed += [*_OTHER_PROVEN, *_FAULTY]
    names = [method.name for method in listed]
    for name in names:
        if names.count(name) > 1:
            raise ValueError(f"extra_bounds must have names of their own; got {name!r} again.")
    return listed
