"""Reading the column that names each row's group, such as its patient."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from mvlib.tables.reading.numbers import MISSING_WORDS
from mvlib.tables.reading.table import Table, factorise
from mvlib.tables.reading.wording import counted, fold, quote
from mvlib.tables.target import class_spellings


def read_group_column(table: Table, name: str) -> NDArray[np.intp]:
    """Number each row's group from 0.

    Names that look alike are one group. To join two groups keeps them independent of the rest,
    while to split one would not.
    """
    distinct, positions = factorise(table.cells[name])
    unnamed = np.array([fold(cell) in MISSING_WORDS for cell in distinct])[positions]
    if unnamed.any():
        raise ValueError(
            f"Column {quote(name)} names no group in {counted(int(unnamed.sum()), 'row')}, first "
            f"on line {table.lines[unnamed][0]} ({quote(distinct[positions[unnamed][0]])}). Give "
            "every row its group's name, and a row that is on its own a name of its own."
        )
    spelling = class_spellings(distinct, "merge")
    if joined := [f"{quote(a)} for {quote(b)}" for a, b in spelling.items() if a != b]:
        table.notes.append(
            f"Read {counted(len(joined), 'name')} in {quote(name)} as other spellings of a group, "
            f"such as {joined[0]}."
        )
    return factorise(pl.Series(list(spelling.values())))[1][positions]
