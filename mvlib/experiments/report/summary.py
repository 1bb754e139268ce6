"""The terminal's summary of a run: its cells beside the published ones, in plain ASCII."""

import math
import textwrap
from collections.abc import Sequence

import pandas as pd

from mvlib.experiments.report.published import OUR_WEIGHTING, PUBLISHED_DELTA
from mvlib.experiments.report.scorecard import headline, per_cent, scorecard
from mvlib.experiments.report.selection import select

_WIDTH, _NAME_WIDTH = 80, 19
_KEYS = ["ensemble", "dataset", "weighting"]
_LAYOUT = f"{{:{_NAME_WIDTH}}} {{:>7}} {{:>9}} {{:>6}} {{:10}} {{:>6}} {{:>6}} {{}}"


def summary(results: pd.DataFrame, asked_for: Sequence[tuple[str, str, str]]) -> str:
    """Return the mean of every cell that was asked for, beside the published one.

    A cell is an ensemble, a data set and a weighting.
    """
    keys = results.set_index(_KEYS).index
    results = results[keys.isin(asked_for) & ~results["nonnegative_mu"]]
    card = scorecard(results).replace({"weighting": OUR_WEIGHTING}).query("verdict != 'not run'")
    published = {
        (c.ensemble, c.dataset, c.weighting, c.quantity): (c.published, c.verdict)
        for c in card.itertuples()
    }
    lines = [_LAYOUT.format("", "repeats", "test loss", "paper", "", "bound", "paper", "")]
    for ensemble in results["ensemble"].unique():
        for title, rows in select(results, ensemble).groupby("title", sort=False):
            lines.append(_truncate(f"{ensemble} on {title}", _WIDTH))
            lines += [_line(runs, published) for _, runs in rows.groupby("weighting", sort=False)]

    notes = ["Means in per cent, with bounds rounded up."]
    if absent := {
        f"{name} on {data}" for e, data, name in asked_for if (e, data, name) not in keys
    }:
        notes.append(
            f"For two classes only, and so left out: {ascii(', '.join(sorted(absent)))[1:-1]}."
        )
    if _has_unproven(results):
        notes.append("* Not a proven certificate.")
    for delta in set(results["delta"]) - {PUBLISHED_DELTA}:
        notes.append(f"Bounds at delta = {delta} are not set beside the paper's.")
    if card.empty:
        notes.append("The paper has no figure for these cells.")
    elif not card["stand_in"].all():
        notes.append(headline(card))
    if card["stand_in"].any():
        notes.append("A stand-in is not the paper's own data, and its verdicts do not count.")
    return "\n".join([*map(str.rstrip, lines), *textwrap.wrap(" ".join(notes), _WIDTH)])


def _line(runs: pd.DataFrame, published: dict[tuple[str, str, str, str], tuple[float, str]]) -> str:
    ensemble, dataset, weighting = runs.iloc[0][_KEYS]
    columns = []
    for quantity in ("test_loss", "bound"):
        theirs, verdict = published.get((ensemble, dataset, weighting, quantity), (math.nan, ""))
        for mean in (runs[quantity].mean(), theirs):
            columns.append("" if math.isnan(mean) else per_cent(quantity, mean))
        columns.append(verdict)
    mark = "*" if _has_unproven(runs) else ""
    name = _truncate(f"  {weighting}", _NAME_WIDTH - len(mark)) + mark
    return _LAYOUT.format(name, len(runs), *columns)


def _has_unproven(rows: pd.DataFrame) -> bool:
    return bool((rows["bound"].notna() & ~rows["proven"]).any())


def _truncate(name: str, width: int) -> str:
    text = ascii(name)[1:-1]
    return text if len(text) <= width else f"{text[: width - 9]}...{text[-6:]}"
