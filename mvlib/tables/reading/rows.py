"""Splitting a text into rows of cells, and telling a quoted cell from a stray quotation mark."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np

from mvlib.tables.reading.decoding import lines_of
from mvlib.tables.reading.numbers import any_number
from mvlib.tables.reading.table import Table
from mvlib.tables.reading.wording import counted

QUOTE_RULE = 'If the mark is text, put its cell in quotes and write the mark twice: "24"" screen".'


class Row(NamedTuple):
    """A row that is not blank, and the line on which it starts."""

    line: int
    cells: list[str]

    @property
    def extent(self) -> int:
        """The number of cells up to the last that is filled."""
        return next(n for n in range(len(self.cells), 0, -1) if self.cells[n - 1])


@dataclass
class IrregularLines:
    """The lines that `rows_of` did not take at face value."""

    stray_quotes: list[int] = field(default_factory=list)
    spanning: list[int] = field(default_factory=list)
    empty_cells: list[int] = field(default_factory=list)
    blank: list[int] = field(default_factory=list)


def rows_of(
    data: bytes,
    delimiter: str,
    start: int = 1,
    strict: bool = True,
    irregular: IrregularLines | None = None,
) -> Iterator[Row]:
    """Yield the rows that are not blank, from line `start` on, with their cells stripped.

    A quotation mark that does not enclose a cell is text. One that is never closed is refused if
    `strict`, except between tabs, since most programs that write tabs quote nothing.
    """
    irregular = irregular or IrregularLines()
    lines: Iterator[str] = islice(lines_of(data), start - 1, None)
    if delimiter == " ":
        lines = (text.replace("\t", " ").lstrip(" ") for text in lines)
    again: deque[str] = deque()
    taken: list[str] = []

    def take() -> str:
        text = again.popleft() if again else next(lines)
        # Spaces after a closing quote at the end of a line would otherwise be an error.
        taken.append(text.rstrip(" \n") + "\n")
        return taken[-1]

    line, width, reader = start, 0, None
    while True:
        taken.clear()
        reader = reader or csv.reader(
            iter(take, None), delimiter=delimiter, skipinitialspace=True, strict=True
        )
        try:
            raw = next(reader)
            # Two stray marks would join all the rows between them into one cell.
            stray = (
                len(taken) > 1
                and delimiter == "\t"
                and taken[0].count("\t") == taken[-1].count("\t") >= max(width - 1, 1)
            )
        except StopIteration:
            return
        except csv.Error as error:
            closed = len(taken) == 1 and taken[0].count('"') % 2 == 0
            too_long = len(taken[0]) > csv.field_size_limit()
            if strict and (too_long or not (closed or delimiter == "\t")):
                raise ValueError(
                    f"Line {line} has a quotation mark that is not closed at the end of its cell, "
                    f"or a cell of over {csv.field_size_limit():,} characters ({error}). "
                    + QUOTE_RULE
                ) from None
            stray = True
        if stray:
            raw, reader = _split_alone(taken[0], delimiter), None
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            irregular.stray_quotes.append(line)
        cells = [cell.strip() for cell in raw]
        if any(cells):
            if len(taken) > 1:
                irregular.spanning.append(line)
            width = width or len(cells)
            yield Row(line, cells)
        else:
            (irregular.empty_cells if taken[0].strip(" \n") else irregular.blank).append(line)
        line += len(taken)


def check_quotes(table: Table, irregular: IrregularLines) -> None:
    """Refuse a quoted cell that has swallowed rows, and note any that may have."""
    if irregular.stray_quotes:
        table.notes.append(
            f"Read a quotation mark as text in {counted(len(irregular.stray_quotes), 'line')} "
            f"(first on line {irregular.stray_quotes[0]}), since it does not enclose a cell."
        )
    if not irregular.spanning:
        return
    width, delimiter, joined = len(table.names), str(table.delimiter), []
    values = [set(table.column(name)) - {""} for name in table.names]
    for row in np.flatnonzero(np.isin(table.lines, irregular.spanning)):
        cells = table.row(row)
        texts = delimiter.join(cells).split("\n")
        parts = [text.split(delimiter.strip(" ") or None) for text in texts if text]
        whole = [part for part in parts if len(part) == width]
        if len(whole) < 2:
            continue
        first = int(table.lines[row])
        others = [j for j, cell in enumerate(cells) if "\n" not in cell]
        fit = [
            part[j].strip() in values[j] or any_number(part[j]) is not None
            for part in whole
            for j in others
        ]
        if len(whole) > 0.9 * len(parts) and sum(fit) > 0.75 * len(fit):
            raise ValueError(
                f"Lines {first} to {first + len(texts) - 1} look like rows, but a quotation mark "
                f"on the first and one on the last join them into one cell. {QUOTE_RULE} If they "
                "are one cell, remove its line breaks."
            )
        joined.append(f"{first} to {first + len(texts) - 1}")
    if joined:
        table.notes.append(
            f"Read lines {joined[0]} as one row, since quotation marks join them "
            f"({counted(len(joined), 'such row')} in all)."
        )


def _split_alone(text: str, delimiter: str) -> list[str]:
    """Split one line. Quotes count only where they enclose a whole cell."""
    end = re.escape(delimiter)
    cell = re.compile(rf' *(?:"((?:[^"]|"")*+)" *?|([^{end}]*)){end}')
    cells = cell.findall(text.rstrip("\n") + delimiter)
    return [quoted.replace('""', '"') or bare for quoted, bare in cells]
