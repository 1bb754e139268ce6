"""`Evidence`: how a bound sees the data at given weights, as a few averages or row by row."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from mvlib._checks import FloatArray
from mvlib.inequalities.divergences import relative_entropy
from mvlib.votes import VoteStatistics
from mvlib.votes.agreement import check_disagreements
from mvlib.votes.rows import error_patterns, stored_rows, unpack_rows


def _unlabelled_alone(stats: VoteStatistics) -> bool:
    """Tell whether the disagreement is estimated without the labelled rows.

    Those count only "exactly one errs". With more than two classes that is rarer than differing,
    so pooling them is safe but lowers the estimate. The choice reads no error rate.
    """
    return stats.n_classes > 2 and stats.n_unlabelled >= max(stats.n2, 1)


def _disagreement_rates(stats: VoteStatistics) -> FloatArray:
    if stats.unlabelled_disagreements is None:
        return stats.one_errs_rates
    # Statistics that were added up or loaded did not get these totals from `with_unlabelled`.
    check_disagreements(stats, stats.unlabelled_disagreements, stats.n_unlabelled)
    if _unlabelled_alone(stats):
        return stats.unlabelled_disagreements / stats.n_unlabelled
    differ = stats.one_errs_rates * stats.pair_counts + stats.unlabelled_disagreements
    return differ / (stats.pair_counts + stats.n_unlabelled)


def _outcome_pairs(first: str, second: str, stats: VoteStatistics) -> FloatArray:
    """Tabulate the share of a pair's ordered couples of rows with the two outcomes, in order.

    An unbiased variance is the sum of these shares times the squared gap between the outcomes.
    """
    both, one = stats.tandem_losses, stats.one_errs_rates
    rates = {"both": both, "one": one, "neither": np.maximum(1 - both - one, 0)}
    rows = stats.pair_counts
    return np.asarray(rates[first] * rates[second] * rows / np.maximum(rows - 1, 1))


#: The rows, and the rates by voter or by pair whose weighted average is the evidence of that name.
_TABLES: dict[str, Callable[[VoteStatistics], Any]] = {
    "errors": lambda stats: unpack_rows(stored_rows(stats)[0], stats.n_voters),
    "held_out": lambda stats: unpack_rows(stored_rows(stats)[1], stats.n_voters),
    "patterns": error_patterns,
    "gibbs_loss": lambda stats: stats.losses,
    "tandem_loss": lambda stats: stats.tandem_losses,
    "one_errs": lambda stats: stats.one_errs_rates,
    "disagreement": _disagreement_rates,
    "both_one": partial(_outcome_pairs, "both", "one"),
    "both_neither": partial(_outcome_pairs, "both", "neither"),
    "one_neither": partial(_outcome_pairs, "one", "neither"),
}


@dataclass
class Problem:
    """Everything about a certificate but its weights."""

    stats: VoteStatistics
    prior: FloatArray
    delta: float
    nonnegative_mu: bool = False
    tables: dict[str, Any] = field(default_factory=dict)
    cache: dict[Any, Any] = field(default_factory=dict)

    def table(self, name: str) -> Any:
        """Return one of `_TABLES`, which is worked out when a formula first reads it."""
        if name not in self.tables:
            self.tables[name] = _TABLES[name](self.stats)
        return self.tables[name]


class Evidence:
    """What the formula of a `Bound` receives. `certify` makes it; a formula only reads it.

    Attributes
    ----------
    n1 : int
        The fewest rows held out from a voter.
    n2 : int
        The fewest rows held out from a pair.
    delta : float
        The probability with which the certificate may fail.
    nonnegative_mu : bool
        Whether the caller keeps the offset mu in [0, 1/2).
    prior : ndarray of shape (voters,)
        The distribution from which `kl` is measured.
    cache : dict
        A place for what does not depend on the weights. It lasts for one call of `certify`.
    """

    def __init__(
        self, problem: Problem, weights: FloatArray, known: Mapping[str, float] | None = None
    ) -> None:
        self.n1, self.n2 = problem.stats.n1, problem.stats.n2
        self.delta, self.nonnegative_mu = problem.delta, problem.nonnegative_mu
        self.prior, self.cache = problem.prior, problem.cache
        self._problem, self._weights, self._weights_read = problem, weights, False
        self.averages = dict(known or {})
        self._gradients: dict[str, FloatArray] = {}

    @property
    def weights(self) -> FloatArray:
        """The weights at which the bound is wanted."""
        self._weights_read = True
        return self._weights.copy()

    @property
    def errors(self) -> NDArray[np.bool_]:
        """Rows by voters: True where the row is held out from the voter, and the voter errs."""
        return np.asarray(self._problem.table("errors"))

    @property
    def held_out(self) -> NDArray[np.bool_]:
        """Rows by voters: True where the row played no part in making the voter."""
        return np.asarray(self._problem.table("held_out"))

    @property
    def patterns(self) -> tuple[csr_array, FloatArray]:
        """The distinct rows of `errors`, and the share of all rows that each stands for.

        :meta private:
        """
        return tuple(self._problem.table("patterns"))

    @property
    def gibbs_loss(self) -> float:
        """The weighted average of the voters' held-out error rates."""
        return self.average("gibbs_loss")

    @property
    def tandem_loss(self) -> float:
        """The weighted average over pairs of the rate at which both err."""
        return self.average("tandem_loss")

    @property
    def one_errs(self) -> float:
        """The weighted average over pairs of the rate at which exactly one errs."""
        return self.average("one_errs")

    @property
    def disagreement(self) -> float:
        """The weighted average over pairs of the rate at which they give different labels.

        With more than two classes and at least `n2` unlabelled rows, it is measured on those.
        Otherwise they are pooled with the rows of `one_errs`, which can only understate it: with
        more than two classes it supports a lower confidence bound, and no upper one.
        """
        return self.average("disagreement")

    @property
    def n_disagreement(self) -> int:
        """The fewest rows behind any pair's part of `disagreement`."""
        stats = self._problem.stats
        return stats.n_unlabelled + (0 if _unlabelled_alone(stats) else self.n2)

    @property
    def kl(self) -> float:
        """KL(weights || prior)."""
        return self.average("kl")

    def average(self, name: str) -> float:
        """Return any average by name, including those that only the library's bounds use.

        :meta private:
        """
        # On demand, since each average over pairs costs a product with a table of m^2 numbers.
        if name not in self.averages:
            weights, prior = self._weights, self._problem.prior
            if name == "kl":
                self.averages[name] = relative_entropy(weights, prior)
            else:
                table = self._problem.table(name)
                by_voter = table @ weights if table.ndim == 2 else table
                self.averages[name] = min(float(weights @ by_voter), 1.0)
                self._gradients[name] = table.ndim * by_voter
        return self.averages[name]


def loss_gradient(evidence: Evidence, slopes: Mapping[str, float]) -> FloatArray:
    """Return the gradient in the weights, by the chain rule, through every average but KL."""
    gradient: Any = np.zeros(len(evidence._weights))
    for name, slope in slopes.items():
        if name == "weights":
            gradient += slope
        elif name != "kl":
            evidence.average(name)
            gradient += slope * evidence._gradients[name]
    return np.asarray(gradient)
