"""Running the tests of `mvlib.diagnostics` on a user's table, and refusing it for a leak."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from mvlib._checks import FloatArray
from mvlib._options import option
from mvlib.bounds.scope import INDEPENDENT_ROWS
from mvlib.diagnostics import LeakageError
from mvlib.diagnostics.columns import (
    Column,
    Leak,
    equals_target,
    find_leak,
    is_group_id,
    is_named_id,
)
from mvlib.diagnostics.dependence import depends_on_order
from mvlib.diagnostics.near_copies import find_near_copies
from mvlib.ensembles.independence import one_row_each
from mvlib.tables.dates import as_days, holds_dates
from mvlib.tables.encoder import CellEncoder
from mvlib.tables.examples import Examples
from mvlib.tables.features import Features, read_column
from mvlib.tables.reading.numbers import MISSING_WORDS
from mvlib.tables.reading.table import factorise
from mvlib.tables.reading.wording import fold, listing
from mvlib.tables.target import label_key

_SAMPLED_ROWS = 5000  # on which dates are parsed, and the trial tree is grown
Findings = dict[Leak, list[str]]


def vouched_for(examples: Examples) -> tuple[str, ...]:
    """Return what the user has vouched for, in the words of a certificate."""
    claims = [INDEPENDENT_ROWS] if examples.source.assume_independent else []
    if examples.kept:
        claims.append(f"there is no leak in {', '.join(map(repr, sorted(examples.kept)))}")
    return tuple(claims)


def check_features(examples: Examples, features: Features, X: FloatArray) -> None:
    """Raise `LeakageError` if the rows or the features `X` would give too low a certificate."""
    rows = _independent_rows(examples)
    X, y, n_numeric = X[rows], examples.y[rows], len(features.numeric)

    @cache
    def trial_errors() -> NDArray[np.intp]:
        tree = DecisionTreeClassifier(min_samples_leaf=20, random_state=0)
        some = np.random.default_rng(0).permutation(len(y))[:_SAMPLED_ROWS]
        model = make_pipeline(CellEncoder(n_numeric), tree).fit(X[some], y[some])
        return np.asarray(model.predict(X) != y, dtype=np.intp)

    found, identifiers = _table_findings(examples, rows, trial_errors), []
    settled = examples.kept.union(*found.values())
    columns = features.columns(np.asfortranarray(X))
    for column in (Column(*cells) for cells in columns if cells[0] not in settled):
        finding = find_leak(column, y, len(examples.columns))
        if finding is Leak.GROUPED:
            identifiers.append(column)
        elif finding:
            found[finding].append(column.name)
    if examples.source.assume_independent:
        return _refuse(found)
    copies = None if found[Leak.GROUPED] else find_near_copies(X, y)
    if copies and len(identifiers) > 1:  # A join makes every column repeat.
        identifiers = [column for column in identifiers if column.is_named_id or column.is_text]
    # A message lists only the first few columns.
    identifiers.sort(key=lambda column: (not column.is_named_id, not column.is_text))
    found[Leak.GROUPED] += [column.name for column in identifiers]
    _refuse(found)
    if copies:
        raise LeakageError(
            f"{copies.describe(features.numeric + features.text)} Keep one row of each, or pass a "
            f"column that names the rows that belong together to {option('group')}. "
            f"{_if_independent()}"
        )


def check_predictions(examples: Examples, errors: Callable[[], NDArray[np.bool_]]) -> None:
    """Raise `LeakageError` if a voter is the target, or the rows or their `errors` are related."""
    rows = _independent_rows(examples)
    _refuse(_table_findings(examples, rows, lambda: errors()[rows].astype(np.intp), voters=True))


def _refuse(found: Findings) -> None:
    messages = [
        f"Column{'s' if len(names) > 1 else ''} {listing(names)}: {what.value} {_remedy(what)}"
        for what in Leak
        if (names := found[what])
    ]
    if messages:
        raise LeakageError(" ".join(messages))


def _remedy(finding: Leak) -> str:
    ignore, keep, group = map(option, ("ignore", "keep", "group"))
    return {
        Leak.ORDERED: f"Pass it to {ignore} if the rows were numbered class by class, or to "
        f"{keep} if it is a measurement. If it is a time, no certificate covers later rows.",
        Leak.GROUPED: f"Pass it to {group}; {ignore} leaves the rows related. " + _if_independent(),
        Leak.DRIFT: f"Use a period in which they are stable; {ignore} only hides the change. If "
        f"it describes the example, as a date of birth does, pass it to {keep}. "
        + _if_independent(),
    }.get(finding, f"Pass it to {ignore}, or to {keep} if new rows will truly come with it.")


def _if_independent() -> str:
    return f"If the rows are independent draws all the same, pass {option('assume_independent')}."


def _independent_rows(examples: Examples) -> NDArray[np.intp] | slice:
    """Return one row of each group that the user has named or vouched for, or else all rows."""
    if examples.groups is not None:
        return one_row_each(examples.groups)
    for name in sorted(examples.kept):
        column = Column(name, *read_column(examples.table.cells[name], "."))
        if column.group_size and find_leak(column, examples.y, 1) is Leak.GROUPED:
            return one_row_each(column.ranks)
    return slice(None)


def _table_findings(
    examples: Examples,
    rows: NDArray[np.intp] | slice,
    errors: Callable[[], NDArray[np.intp]],
    voters: bool = False,
) -> Findings:
    """Test what needs the cells' text: copies of the target, dates and identifiers.

    If the columns are `voters`, a date in them is an answer, and says nothing of the row's time.
    """
    found: Findings = defaultdict(list, {Leak.COPY: list(_target_copies(examples))})
    if examples.source.assume_independent:
        return found
    table, y, used = examples.table, examples.y[rows], set(examples.columns)
    names = [name for name in table.names if name != examples.target and name not in examples.kept]
    some = np.random.default_rng(0).permutation(len(y))[:_SAMPLED_ROWS]
    sampled = np.arange(len(table))[rows][some]
    first = pl.Series(sampled[:30])
    for name in (name for name in names if not (voters and name in used)):
        cells = table.cells[name]
        days = as_days(cells[sampled]) if holds_dates(cells.gather(first)) else np.zeros(len(some))
        if days.any() and depends_on_order(days[days > 0], y[some][days > 0]):
            found[Leak.DRIFT].append(name)
        elif name != examples.group and (name not in used or is_named_id(name)):
            column = Column(name, *read_column(cells[rows], "."))
            outcomes = (y, errors()) if column.group_size else ()
            if any(is_group_id(column, outcome, len(names)) for outcome in outcomes):
                found[Leak.GROUPED].append(name)
    return found


def _target_copies(examples: Examples) -> Iterator[str]:
    """Yield the columns that equal the target, but for gaps and a few odd cells."""
    keys = list(map(label_key, examples.classes))
    classes = {key: k for k, key in enumerate(keys)}
    truth = np.array([classes[key] for key in keys])[examples.y]
    names = [name for name in examples.columns if name not in examples.kept]
    for name in names:
        # The first rows clear most columns at little cost.
        for stop in (8, 200, len(truth)):
            distinct, positions = factorise(examples.table.cells[name].head(stop))
            named = np.array([classes.get(label_key(cell), -1) for cell in distinct])[positions]
            empty = np.array([fold(cell) in MISSING_WORDS for cell in distinct])[positions]
            n_odd = np.count_nonzero((named < 0) & ~empty)
            if (named != truth[:stop])[named >= 0].any() or n_odd > 2 + len(named) / 50:
                break
        else:
            if equals_target(named, truth, len(names)):
                yield name
