"""Comparing weightings, methods or inequalities on the same runs."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.stats import t as student

from mvlib import inequalities
from mvlib.experiments.report.selection import paper_rows
from mvlib.experiments.store.results import load_results
from mvlib.inequalities.bennett import best_bernstein_gamma
from mvlib.plots import label

_ENSEMBLES = ["forest", "fold-vote", "hold-out"]


def compare(rows: pd.DataFrame, weighting: str, baseline: str) -> pd.DataFrame:
    """Compare two weightings' test losses run by run, with one row for each data set.

    ``outcome`` is "better" or "worse" if the 95% t-interval of the paired differences excludes 0,
    and else "unclear", as it always is from one repeat. ``ratio`` is that of the mean losses.
    """
    losses = rows.pivot_table("test_loss", ["title", "repeat"], "weighting", sort=False)
    losses = losses.reindex(columns=[weighting, baseline]).dropna()
    differences = (losses[weighting] - losses[baseline]).groupby("title", sort=False)
    mean = differences.mean()
    margin = differences.sem() * student.ppf(0.975, differences.size() - 1)
    averages = losses.groupby("title", sort=False).mean()
    return pd.DataFrame(
        {
            "outcome": np.select([mean < -margin, mean > margin], ["better", "worse"], "unclear"),
            "ratio": (averages[weighting] / averages[baseline]).where(averages[baseline] > 0),
        }
    )


def tally(rows: pd.DataFrame, weightings: Iterable[str], baseline: str) -> pd.DataFrame:
    """Count the data sets on which each weighting is better or worse than `baseline`."""
    lines = {}
    for weighting in weightings:
        compared = compare(rows, weighting, baseline)
        counts = compared["outcome"].value_counts()
        lines[label(weighting)] = {
            **{name: int(counts.get(name, 0)) for name in ("better", "unclear", "worse")},
            "median ratio": compared["ratio"].dropna().median(),
            "largest ratio": compared["ratio"].max(),
        }
    return pd.DataFrame.from_dict(lines, orient="index").rename_axis("Weights")


def bennett_and_bernstein(
    variance: np.ndarray, divergence: np.ndarray, n: np.ndarray, delta: np.ndarray, b: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return what each inequality adds to the empirical loss, at its own best gamma."""
    common = (0.0, variance, divergence, n, delta)
    bennett_gamma = inequalities.best_bennett_gamma(variance, divergence, n, delta, b)
    bernstein_gamma = best_bernstein_gamma(variance, divergence, n, delta, b)
    return (
        np.asarray(inequalities.pac_bayes_bennett(*common, bennett_gamma, b)),
        np.asarray(inequalities.pac_bayes_bernstein(*common, bernstein_gamma, b)),
    )


def comparable(results: pd.DataFrame) -> pd.DataFrame:
    """Return the forests, fold votes and hold-outs on the paper's data sets, on equal terms.

    A reader's run stands for a data set only if every recorded method is still there, all with
    one seed and one delta. Otherwise the recorded study stands for it. Within a data set, only
    the repeats that every method has are kept, so that means are over the same splits.
    """
    recorded = _on_paper_data(load_results(recorded_only=True))
    chosen = dict(iter(recorded.groupby("dataset")))
    for name, rows in _on_paper_data(results).groupby("dataset"):
        needed = set(chosen.get(name, rows)["weighting"])
        present = rows.groupby("repeat")["weighting"].transform(needed.issubset)
        if present.any() and len(rows.drop_duplicates(["seed", "delta"])) == 1:
            chosen[name] = rows[present]
    return pd.concat(chosen.values(), ignore_index=True)


def _on_paper_data(results: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([paper_rows(results, ensemble) for ensemble in _ENSEMBLES])
