"""Reading a table's file, as people save them, into a rectangle of text cells."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np
import polars as pl
from numpy.typing import NDArray

from mvlib.tables import limits
from mvlib.tables.reading.bulk import read_regular_rows
from mvlib.tables.reading.decoding import as_utf8, visible
from mvlib.tables.reading.dialect import Dialect
from mvlib.tables.reading.formats import Content
from mvlib.tables.reading.frames import text_column
from mvlib.tables.reading.header import check_is_header, column_names, lacks_first_name
from mvlib.tables.reading.layout import find_layout
from mvlib.tables.reading.rows import QUOTE_RULE, IrregularLines, Row, check_quotes, rows_of
from mvlib.tables.reading.table import Table
from mvlib.tables.reading.wording import counted, find_names, quote

_ROWS_COMPARED = 200
_CELLS_PER_BLOCK = 200_000


def parse_table(content: Content, wanted: Sequence[str], dialect: Dialect) -> Table:
    """Read the table that has the `wanted` columns, for training and for new rows alike.

    With a `header_line` of 0 the file has no header, and its columns are named 1, 2, 3, ...
    """
    if content.columns is not None:
        values = list(map(text_column, content.columns.values()))
        names = column_names(Row(1, list(map(visible, content.columns))))
        return Table(dict(zip(names, values, strict=True)), np.arange(1, len(values[0]) + 1))
    if content.fractional is not None:
        dialect = replace(dialect, encoding="utf-8", delimiter=",")
    data, notes = as_utf8(content.data, content.path, dialect.encoding)
    anchor = next((name for name in wanted if not name.startswith("unnamed ")), wanted[0])
    delimiter, first, n_titles = find_layout(data, anchor, dialect.delimiter, dialect.header_line)
    if dialect.header_line is None and len(wanted) == 1:
        below = rows_of(data, delimiter, first.line, strict=False)
        check_is_header(first, list(islice(below, 1, _ROWS_COMPARED)), anchor)
    numbered = Row(first.line, [str(n + 1) for n in range(len(first.cells))])
    header = numbered if dialect.header_line == 0 else first
    find_names(wanted, column_names(header))  # An unknown name is refused before the rows are read.
    limits.check_size(max(data.count(b"\n"), data.count(b"\r")) - 1, len(header.cells))
    if n_titles:
        notes.append(
            f"Skipped {counted(n_titles, 'line')} above the column names, which are "
            f"on line {header.line}."
        )

    irregular = IrregularLines()
    rows = islice(rows_of(data, delimiter, first.line, irregular=irregular), header is first, None)
    opening = list(islice(rows, _ROWS_COMPARED))
    if not opening:
        raise ValueError(f"There are no rows below the column names on line {header.line}.")
    if lacks_first_name(header, opening):
        notes.append(
            f"Each row has one cell more than line {header.line} has names, so its first cell "
            "was read as the row's name, as R writes it."
        )
        header = Row(header.line, ["", *header.cells])
    footer: list[Row] = []
    columns, lines = read_regular_rows(data, delimiter, opening[0].line, len(header.cells)) or (
        _collect(_rectangular(chain(opening, rows), header, footer), header)
    )
    notes += [f"Skipped line {row.line}, below the table: {quote(row.cells[0])}." for row in footer]
    cells = {
        name: _as_typed(columns[j]) if j in (content.fractional or ()) else columns[j]
        for j, name in enumerate(column_names(header))
        if header.cells[j] or (columns[j] != "").any()
    }
    empty = irregular.empty_cells + (irregular.blank if len(cells) == 1 else [])
    between = tuple(sorted(line for line in empty if line < lines[-1]))
    table = Table(cells, lines, delimiter, [*content.notes, *notes], between)
    check_quotes(table, irregular)
    return table


def _as_typed(cells: pl.Series) -> pl.Series:
    """Turn a sheet's numbers back into numbers, to which no decimal mark applies."""
    pairs = zip(cells.cast(pl.Float64, strict=False), cells, strict=True)
    return text_column([cell or None if number is None else number for number, cell in pairs])


def _collect(rows: Iterator[Row], header: Row) -> tuple[list[pl.Series], NDArray[np.int64]]:
    """Return the columns of the rows and their lines, a block at a time to save memory."""
    blocks, lines = [], []
    while block := list(islice(rows, _CELLS_PER_BLOCK // len(header.cells) + 1)):
        blocks.append(pl.DataFrame([row.cells for row in block], orient="row"))
        lines += [row.line for row in block]
    if not blocks:
        raise ValueError(f"There are no rows below the column names on line {header.line}.")
    return pl.concat(blocks, rechunk=True).get_columns(), np.array(lines, dtype=np.int64)


def _rectangular(rows: Iterator[Row], header: Row, footer: list[Row]) -> Iterator[Row]:
    """Yield rows as wide as the header. Lines of one cell at the very end go into `footer`."""
    width, named = len(header.cells), header.extent
    for row in rows:
        size = len(row.cells)
        if size == 1 < width and len(footer) < 20:
            footer.append(row)
            continue
        if footer or size < named or (size > width and row.extent > width):
            line, cells = footer[0] if footer else row
            if len(cells) > width:
                cause = "Is a separator inside a cell not quoted?"
            elif any("\n" in cell for cell in cells):
                cause = f"A quotation mark joins it to the lines below. {QUOTE_RULE}"
            else:
                cause = "Write an empty cell for each value that is missing."
            raise ValueError(
                f"Line {line} has {counted(len(cells), 'cell')}, but the table has "
                f"{counted(named, 'column')} (line {header.line}). {cause}"
            )
        yield row if size == width else Row(row.line, (row.cells + [""] * width)[:width])
