"""`certify`: from statistics and a bound to a certificate."""

import math

from numpy.typing import ArrayLike

from mvlib._checks import FloatArray, check_delta, check_flag, distribution
from mvlib.bounds.bound import Bound, evaluate
from mvlib.bounds.certificate import Certificate
from mvlib.bounds.evaluation import Evaluation
from mvlib.bounds.evidence import Evidence, Problem
from mvlib.bounds.minimiser import minimise
from mvlib.bounds.registry import get_bound
from mvlib.votes import VoteStatistics

#: Covers the rounding of sums over up to 10^4 weights and of the formula after them.
_MARGIN = 1e-11


def certify(
    stats: VoteStatistics,
    bound: str | Bound = "tnd",
    weights: str | ArrayLike = "uniform",
    delta: float = 0.05,
    prior: ArrayLike | None = None,
    *,
    nonnegative_mu: bool = False,
) -> Certificate:
    """Bound the probability that the weighted vote errs on a new example.

    Parameters
    ----------
    stats : VoteStatistics
        The voters' errors on held-out rows, which must be independent draws from the
        distribution that new examples come from.
    bound : str or Bound
        A name in `mvlib.bounds.BOUNDS`, or a bound of your own. Choose it before seeing the
        results: to report the least of j bounds, give each ``delta / j``.
    weights : "uniform", "optimize" or array_like of shape (voters,)
        The vote to certify. For the ``predict`` of a fitted estimator, pass its ``weights_``.
        Weights may be chosen from the data, since the bound pays for that.
        "optimize" minimises the bound, and never ends above its value at the prior. The exception
        is a bound with ``optimize_as``, such as "sharp", which takes another bound's weights.
    delta : float
        The probability, in (0, 1), with which the certificate may fail.
    prior : array_like of shape (voters,), optional
        A distribution fixed without looking at the data; uniform by default.
    nonnegative_mu : bool
        Keep the offset mu in [0, 1/2), as the authors' slides do. Bounds without one ignore it.

    Returns
    -------
    Certificate
        Its value is the bound's formula at its weights, rounded up and clipped to [0, 1].

    See Also
    --------
    holdout_certificate : Much tighter, if you can withhold rows from every voter and from the
        choice of weights.
    MajorityVoteClassifier : Trains, weighs and certifies in one call.
    ensemble_statistics : The `stats` of a forest that is already fitted.
    Bound : A bound of your own.

    References
    ----------
    Wu, Masegosa, Lorenzen, Igel and Seldin (2021). Chebyshev-Cantelli PAC-Bayes-Bennett inequality
    for the weighted majority vote.

    Masegosa, Lorenzen, Igel and Seldin (2020). Second order PAC-Bayesian bounds for the weighted
    majority vote.

    Examples
    --------
    >>> from mvlib import certify
    >>> from mvlib.simulation import independent_voters
    >>> stats = independent_voters(n_voters=9, error_rate=0.1).statistics(5000, seed=0)
    >>> certify(stats, "tnd", weights="optimize").value < certify(stats, "fo").value < 0.25
    True
    """
    if not isinstance(stats, VoteStatistics):
        raise ValueError(
            f"stats must be a VoteStatistics; got {type(stats).__name__}. "
            "VoteStatistics.from_predictions makes one. A vote that was fitted with groups has "
            "none, since these bounds need independent rows: use its certificate_."
        )
    chosen = get_bound(bound)
    out_of_bag = stats.n2 < stats.n_samples
    if reason := uncovered(chosen, stats.n_classes, out_of_bag):
        raise ValueError(reason)
    pi = distribution("prior", prior, stats.n_voters)
    problem = Problem(stats, pi, check_delta(delta), check_flag("nonnegative_mu", nonnegative_mu))
    rho = _given_weights(weights, stats.n_voters)
    obstacle = _missing_rows(stats, chosen)
    notes = [chosen.caveat]
    if rho is None:
        guide = chosen.optimize_as or chosen
        unguided = _missing_rows(stats, guide)
        rho = pi if obstacle or unguided else minimise(guide, problem)
        if unguided and not obstacle:
            notes.append(f"The weights are the prior, since {guide.name!r} lacks held-out rows.")
        elif chosen.optimize_as:
            notes.append(f"The weights minimise {chosen.optimize_as.name!r}, not {chosen.name!r}.")

    evidence = Evidence(problem, rho)
    if math.isinf(evidence.kl):
        obstacle = "It is 1 because a voter has weight although the prior gives it none."
    result = Evaluation(1.0, note=obstacle) if obstacle else evaluate(chosen, evidence)
    if out_of_bag and "errors" in problem.tables and "held_out" not in problem.tables:
        raise ValueError(
            f"The formula of {chosen.name!r} reads evidence.errors but not evidence.held_out, so "
            "it counts a voter as right on the rows that it was trained on. Read both, or give "
            "the Bound validation_only=True."
        )
    return Certificate(
        value=min(max(result.value, 0.0) * (1 + _MARGIN), 1.0),
        bound=chosen.name,
        weights=rho,
        delta=problem.delta,
        parameters=_reported_parameters(evidence) | dict(result.parameters),
        proven=chosen.proven,
        note=" ".join(filter(None, [result.note, *notes])),
        vouched=stats.vouched,
    )


def uncovered(bound: Bound, n_classes: int, out_of_bag: bool) -> str:
    """Say why the bound's theorem does not cover such voters, if it does not."""
    if bound.two_classes and n_classes > 2:
        return (
            f"The bound {bound.name!r} holds for two classes only; got {n_classes}. "
            "'tnd' and 'cctnd' hold for any number."
        )
    if bound.validation_only and out_of_bag:
        return (
            f"The bound {bound.name!r} needs a validation set that no voter saw, and is not "
            "available out of bag. Use 'tnd', or certify the voters' predictions on such a set."
        )
    return ""


def _given_weights(weights: str | ArrayLike, n_voters: int) -> FloatArray | None:
    """Return the weights, or None if they are to be optimised."""
    if weights is not None and not isinstance(weights, str):
        return distribution("weights", weights, n_voters)
    if weights not in ("uniform", "optimize"):
        raise ValueError(f'weights must be "uniform", "optimize" or an array; got {weights!r:.60}.')
    return distribution("weights", None, n_voters) if weights == "uniform" else None


def _missing_rows(stats: VoteStatistics, bound: Bound) -> str:
    """Say why the statistics cannot support the bound, if they cannot."""
    if stats.n1 == 0:
        voter = stats.pair_counts.diagonal().argmin()
        return f"It is 1 because voter {voter} has no held-out example."
    if bound.uses_pairs and stats.n2 == 0:
        first, second = divmod(int(stats.pair_counts.argmin()), stats.n_voters)
        return (
            f"It is 1 because voters {first} and {second} share no held-out example. "
            "The bound 'fo' needs no pairs."
        )
    return ""


def _reported_parameters(evidence: Evidence) -> dict[str, float]:
    numbers = {"gibbs_loss": evidence.gibbs_loss, "tandem_loss": evidence.tandem_loss}
    numbers |= {"kl": evidence.kl, "n1": evidence.n1, "n2": evidence.n2}
    return {name: number for name, number in numbers.items() if math.isfinite(number)}
