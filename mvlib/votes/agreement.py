"""Refusing unlabelled rows on which the voters disagree otherwise than the labelled rows allow.

Two voters differ wherever exactly one of them errs, and only where at least one does. With two
classes they differ just where exactly one does. Each pair is held to both ends by Fisher's exact
test, and the tests share `FALSE_ALARM` equally.
"""

import math
from typing import TYPE_CHECKING

import numpy as np

from mvlib.votes.counting import Counts

if TYPE_CHECKING:
    from mvlib.votes.statistics import VoteStatistics

#: The most probability with which rows from the labelled rows' distribution are refused.
FALSE_ALARM = 1e-9


def check_disagreements(stats: "VoteStatistics", differ: Counts, n_unlabelled: int) -> None:
    """Refuse disagreements on unlabelled rows that contradict the labelled rows of `stats`."""
    n_tests = len(differ) * (len(differ) - 1)
    if not (n_tests and n_unlabelled):
        return
    shared, first, both = stats.pair_counts, stats.error_counts, stats.tandem_counts
    one_errs = first + first.T - 2 * both
    most = one_errs if stats.n_classes <= 2 else one_errs + both
    for sign, events in ((1, most), (-1, one_errs)):
        pair = _furthest_pair(sign, differ, n_unlabelled, events, shared)
        new, old = (int(differ[pair]), n_unlabelled), (int(events[pair]), int(shared[pair]))
        higher, lower = (new, old) if sign > 0 else (old, new)
        if _fisher(*higher, *lower) < FALSE_ALARM / n_tests:
            raise ValueError(
                "The unlabelled rows contradict the labelled ones: voters "
                f"{pair[0]} and {pair[1]} differ on {new[0] / new[1]:.2%} of them, where the "
                f"labelled rows allow {'at most' if sign > 0 else 'no less than'} about "
                f"{old[0] / old[1]:.2%}. Pass rows from the same distribution, prepared in the "
                "same way and seen by no voter, with the voters in the same order, or pass none."
            )


def _furthest_pair(
    sign: int, differ: Counts, n_unlabelled: int, events: Counts, shared: Counts
) -> tuple[int, int]:
    """Find the pair whose rates lie the most standard errors apart, in the direction `sign`."""
    best, pair = -math.inf, (0, 0)
    for voter, rows in enumerate(shared):  # a row at a time, since the tables may be large
        pooled = (differ[voter] + events[voter]) / (n_unlabelled + rows)
        variance = pooled * (1 - pooled) * n_unlabelled * rows / (n_unlabelled + rows)
        gaps = sign * (differ[voter] - pooled * n_unlabelled) / np.sqrt(variance + 1)
        if gaps.max() > best:
            best, pair = gaps.max(), (voter, int(gaps.argmax()))
    return pair


def _fisher(hits: int, rows: int, other_hits: int, other_rows: int) -> float:
    """Return the probability that at least `hits` of all hits fall in the first `rows`."""
    from scipy.stats import hypergeom  # so that `import mvlib` does not load it

    return float(hypergeom.sf(hits - 1, rows + other_rows, hits + other_hits, rows))
