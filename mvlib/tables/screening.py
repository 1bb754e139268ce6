"""Which columns are used, decided without a look at the labels.

A column is left out only for its name or for numbering the rows, neither of which is a property
of the examples. What the labels show is for `mvlib.tables.leaks`.
"""

import re
from collections.abc import Sequence

import numpy as np

from mvlib._options import option
from mvlib.tables.features import read_column
from mvlib.tables.reading.numbers import any_number
from mvlib.tables.reading.table import Table
from mvlib.tables.reading.wording import find_name, fold, listing, quote

_IDENTIFIER = re.compile(
    r"id|uuid|guid|row[ _.]?(id|no|number|names?)|unnamed: 0|unnamed 1|__index_level_0__"
)
# Independent rows are this many consecutive integers with a chance below 1e-9.
_ROWS_TO_TELL = 25


def choose_columns(
    table: Table, target: str, ignore: Sequence[str], keep: Sequence[str], group: str | None
) -> tuple[list[str], set[str]]:
    """Return the columns to use, and those among them that the user vouches for."""
    ignored, kept = _resolve(ignore, table.names), _resolve(keep, table.names)
    if target in ignored:
        raise ValueError(f"{option('ignore')} names the target column, {quote(target)}.")
    if ignored & kept:
        both = listing(sorted(ignored & kept))
        raise ValueError(f"{option('ignore')} and {option('keep')} both name {both}.")
    if group == target or group in kept:
        raise ValueError(
            f"{option('group')} and {option('keep' if group in kept else 'target')} both name "
            f"{quote(str(group))}. A group's name is neither a label nor a feature."
        )
    names = [name for name in table.names if name not in (target, group) and name not in ignored]
    identifiers = [
        name
        for name in names
        if name not in kept and (_IDENTIFIER.fullmatch(fold(name)) or _numbers_rows(table, name))
    ]
    if identifiers:
        table.notes.append(
            f"Left out {listing(identifiers)}: an identifier or row number says nothing about new "
            f"rows. To use such a column, pass it to {option('keep')}."
        )
    names = [name for name in names if name not in identifiers]
    if not names:
        raise ValueError(
            " ".join([f"No column is left beside the target {quote(target)}.", *table.notes])
        )
    return names, kept


def _resolve(wanted: Sequence[str], names: list[str]) -> set[str]:
    """Find columns given one to an option or as a list with commas."""
    folded = set(map(fold, names))
    parts = [
        part for text in wanted for part in ([text] if fold(text) in folded else text.split(","))
    ]
    return {find_name(part, names) for part in parts}


def _numbers_rows(table: Table, name: str) -> bool:
    cells = table.cells[name]
    if len(cells) < _ROWS_TO_TELL or (first := any_number(str(cells[0]))) is None or first % 1:
        return False
    if any(part.n_unique() < len(part) for part in (cells.head(100), cells.head(5000))):
        return False
    readings = (np.sort(read_column(cells, mark)[0]) for mark in ".,")
    return any((np.diff(numbers) == 1).all() for numbers in readings)
