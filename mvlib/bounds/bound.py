"""`Bound`: a named formula that `certify` can evaluate and minimise."""

import math
import numbers
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from mvlib._checks import FloatArray, check_flag
from mvlib.bounds.evaluation import Evaluation
from mvlib.bounds.evidence import Evidence, Problem

_STEP = 1e-7


@dataclass(frozen=True)
class Bound:
    """A bound on the risk of the vote. One of your own is accepted wherever a bound's name is.

    Parameters
    ----------
    name : str
        What certificates and tables call it.
    formula : callable
        Takes an `Evidence` and returns a number. Do not clip it: the minimiser follows its slope
        even above 1, and `certify` clips. Derivatives of your own formula are taken numerically in
        the few averages that it reads, and exactly from there to the weights.
    title, source : str
        A longer name, and where the bound comes from.
    proven : bool
        Set it only if a theorem says that the formula holds, with probability 1 - delta, for all
        weights at once. Otherwise every certificate says that it promises nothing.
    uses_pairs : bool
        Whether it needs rows held out from every pair of voters.
    two_classes : bool
        Whether it must refuse more than two classes.
    uses_mu : bool
        Whether it has an offset mu that ``nonnegative_mu`` restricts.
    caveat : str
        Words that every certificate from it repeats.
    optimize_as : Bound, optional
        Another bound whose minimiser ``weights="optimize"`` takes in place of this one's.
    uses_rows : bool
        Whether it reads ``evidence.errors`` or ``evidence.held_out``, which older statistics lack.
    validation_only : bool
        Whether it must refuse statistics in which some voter saw some row, as out of bag.
    gradient : callable, optional
        Takes an `Evidence` and returns the formula's derivative in each weight, that of KL
        included. Without it, a formula that reads ``evidence.weights`` is evaluated once for each
        voter at every step. A wrong gradient gives poor weights, but never a wrong certificate.

    See Also
    --------
    mvlib.bounds.BOUNDS : The library's own bounds. Prefer one of them unless you have a new
        formula.
    mvlib.bounds.Evidence : What a formula can read.
    certify : Evaluates and minimises a bound.

    References
    ----------
    Germain, Lacasse, Laviolette, Marchand and Roy (2015). Risk bounds for the majority vote: from a
    PAC-Bayesian analysis to a learning algorithm.

    Wu, Masegosa, Lorenzen, Igel and Seldin (2021). Chebyshev-Cantelli PAC-Bayes-Bennett inequality
    for the weighted majority vote.

    Examples
    --------
    >>> from mvlib import Bound, VoteStatistics, certify
    >>> from mvlib.inequalities import kl_budget
    >>> def pinsker(evidence):
    ...     budget = kl_budget(evidence.kl, evidence.n1, evidence.delta)
    ...     return 2 * (evidence.gibbs_loss + (budget / 2) ** 0.5)
    >>> mine = Bound("pinsker", pinsker, proven=True, uses_pairs=False)
    >>> stats = VoteStatistics.from_predictions([[0, 0]] * 1000, [0] * 1000, held_out="all")
    >>> round(certify(stats, mine, weights="optimize").value, 3)
    0.12
    """

    name: str
    formula: Callable[[Evidence], float | Evaluation] = field(repr=False)
    title: str = ""
    source: str = field(default="", repr=False)
    proven: bool = False
    uses_pairs: bool = field(default=True, repr=False)
    two_classes: bool = field(default=False, repr=False)
    uses_mu: bool = field(default=False, repr=False)
    caveat: str = field(default="", repr=False)
    optimize_as: "Bound | None" = field(default=None, repr=False)
    uses_rows: bool = field(default=False, repr=False)
    validation_only: bool = field(default=False, repr=False)
    gradient: Callable[[Evidence], FloatArray | Evaluation] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip():
            raise ValueError(f"name must be text that is not empty; got {self.name!r:.60}.")
        for name in ("formula",) if self.gradient is None else ("formula", "gradient"):
            if not callable(function := getattr(self, name)):
                raise ValueError(
                    f"{name} must be a function of the evidence; got {function!r:.60}."
                )
        for setting in fields(self):
            name, value = setting.name, getattr(self, setting.name)
            if setting.type is bool:
                object.__setattr__(self, name, check_flag(name, value))
            elif setting.type is str and not isinstance(value, str):
                raise ValueError(f"{name} must be text; got {value!r:.60}.")
        if not isinstance(self.optimize_as, Bound | None):
            raise ValueError(
                "optimize_as must be a Bound, such as mvlib.bounds.BOUNDS['tnd'], or None; "
                f"got {self.optimize_as!r:.60}."
            )


def evaluate(bound: Bound, evidence: Evidence) -> Evaluation:
    """Apply a bound's formula, refusing a result that is no number."""
    result = bound.formula(evidence)
    value = result.value if isinstance(result, Evaluation) else result
    if isinstance(value, np.ndarray) and value.ndim == 0:  # what np.where gives for one number
        value = value.item()
    if not isinstance(value, (float, numbers.Real)) or not value > -math.inf:
        raise ValueError(f"The formula of {bound.name!r} must return a number; got {value!r:.60}.")
    return result if isinstance(result, Evaluation) else _WithoutSlopes(float(value))


class _WithoutSlopes(Evaluation):
    """The result of a formula that gives no derivatives."""


def differentiate(
    bound: Bound, problem: Problem, weights: FloatArray
) -> tuple[Evaluation, Evidence]:
    """Evaluate a bound with its slopes: its own, or else finite differences."""
    evidence = Evidence(problem, weights)
    if bound.gradient is not None:
        return _with_gradient(bound, evidence, bound.gradient), evidence
    result = evaluate(bound, evidence)
    if not isinstance(result, _WithoutSlopes):
        return result, evidence
    values, slopes = dict(evidence.averages), dict[str, Any]()
    for name, value in values.items():
        step = 1e-6 * max(value, 1.0 if name == "kl" else 1e-6)
        results = {value: result.value}
        for end in (max(value - step, 0), value + step if name == "kl" else min(value + step, 1)):
            # A step may leave the formula's domain, as with t > g. The other side then serves.
            with suppress(ValueError):
                nearby = Evidence(problem, weights, values | {name: end})
                results[end] = evaluate(bound, nearby).value
        low, high = min(results), max(results)
        rise = results[high] - results[low]
        slopes[name] = rise / (high - low) if high > low and math.isfinite(rise) else 0.0
    if evidence._weights_read and math.isfinite(result.value):
        # A step towards each voter stays on the simplex. The averages are held, being done above.
        steps = (weights + _STEP * (voter - weights) for voter in np.eye(len(weights)))
        ends = [evaluate(bound, Evidence(problem, step, values)).value for step in steps]
        slopes["weights"] = (np.array(ends) - result.value) / _STEP
    return Evaluation(result.value, slopes), evidence


def _with_gradient(bound: Bound, evidence: Evidence, gradient: Callable[..., Any]) -> Evaluation:
    with np.errstate(divide="ignore", invalid="ignore"):  # the slope of KL at a weight of 0
        found = gradient(evidence)
    if isinstance(found, Evaluation):
        return found
    weights, found = evidence.weights, np.asarray(found, float)
    if found.shape != weights.shape or not np.isfinite(found)[weights > 0].all():
        raise ValueError(
            f"The gradient of {bound.name!r} must return a finite number for each of the "
            f"{len(weights)} voters; got {found!r:.60}."
        )
    return Evaluation(evaluate(bound, evidence).value, {"weights": np.where(weights > 0, found, 0)})
