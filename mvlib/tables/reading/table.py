"""A table as text: every cell as it was written, and the line that it came from."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

#: Python is done with so many cells before polars has started, which tells in a wide table.
FEW_CELLS = 1000


@dataclass(frozen=True)
class Table:
    """Named columns of cells, with each row's line in the file. An empty cell is "".

    A column that a data frame held as numbers stays so. Each step that skips or guesses something
    adds to `notes`. `empty_lines` are the rows between the others that had no content.
    """

    cells: dict[str, pl.Series]
    lines: NDArray[np.int64]
    delimiter: str | None = None
    notes: list[str] = field(default_factory=list)
    empty_lines: tuple[int, ...] = ()

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def names(self) -> list[str]:
        """The columns' names."""
        return list(self.cells)

    def column(self, name: str) -> list[str]:
        """Return the cells of the column with exactly this name."""
        return as_strings(self.cells[name]).to_list()

    def row(self, position: int | np.integer) -> list[str]:
        """Return the cells of one row, as text."""
        return [as_strings(cells.slice(int(position), 1))[0] for cells in self.cells.values()]

    def rows(self, keep: NDArray[np.bool_]) -> "Table":
        """Return the rows that `keep` selects."""
        if keep.all():
            return self
        mask = pl.Series(keep)
        kept = {name: cells.filter(mask) for name, cells in self.cells.items()}
        return replace(self, cells=kept, lines=self.lines[keep])


def as_strings(cells: pl.Series) -> pl.Series:
    """Return a column as text, also if it holds numbers."""
    return cells if cells.dtype == pl.String else cells.cast(pl.String).fill_null("")


def factorise(cells: pl.Series) -> tuple[list[str], NDArray[np.intp]]:
    """Return the distinct cells in order of appearance, and each cell's position among them."""
    cells = as_strings(cells)
    if len(cells) <= FEW_CELLS:
        seen: dict[str, int] = {}
        numbers = [seen.setdefault(cell, len(seen)) for cell in cells.to_list()]
        return list(seen), np.array(numbers, dtype=np.intp)
    # The first rows often hold nearly every text, so only the cells that they lack are read twice.
    distinct = cells.head(max(FEW_CELLS, len(cells) // 100)).unique(maintain_order=True)
    found = cells.cast(pl.Enum(distinct), strict=False).to_physical()
    positions, texts = found.fill_null(0).to_numpy().astype(np.intp), distinct.to_list()
    if found.has_nulls():
        rest = cells.filter(is_new := found.is_null())
        new = rest.unique(maintain_order=True)
        later = rest.cast(pl.Enum(new)).to_physical().to_numpy().astype(np.intp)
        positions[is_new.to_numpy()] = len(texts) + later
        texts += new.to_list()
    return texts, positions
