"""Rows inside a table that are not examples: units, totals, footnotes, the header again."""

import re

import numpy as np

from mvlib.tables.reading.numbers import any_number, is_word
from mvlib.tables.reading.table import Table, as_strings, factorise
from mvlib.tables.reading.wording import counted, fold, quote

_TOTAL = re.compile(
    r"(grand |sub)?totals?\b.*|(sum|summe|gesamt|totaal|totale|average|mean|count)\W*"
)
_ROWS_COMPARED = 50


def drop_non_examples(table: Table, anchor: str) -> Table:
    """Remove such rows, each with a note. A row is never removed for repeating another."""
    notes = table.notes
    keep = np.ones(len(table), dtype=bool)
    headers = _repeated_headers(table, anchor)
    if headers:
        keep[headers] = False
        notes.append(
            f"Skipped {counted(len(headers), 'row')} repeating the column names "
            f"(first on line {table.lines[headers[0]]})."
        )
    if len(table) > 3:
        if _is_units(table, anchor):
            keep[0] = False
            notes.append(f"Skipped line {table.lines[0]}, which holds units and no numbers.")
        for row in range(len(table) - 1, max(len(table) - 10, 2), -1):
            text = _footer_text(table, row, anchor)
            if text is None:
                break
            keep[row] = False
            notes.append(f"Skipped line {table.lines[row]}, a total or footnote: {quote(text)}.")
    if not keep.any():
        raise ValueError("There are no rows below the column names.")
    return table.rows(keep)


def _repeated_headers(table: Table, anchor: str) -> list[int]:
    header = ["" if name.startswith("unnamed ") else fold(name) for name in table.names]
    labels, positions = factorise(table.cells[anchor])
    rows = np.flatnonzero(np.array([fold(label) == fold(anchor) for label in labels])[positions])
    # If the name also occurs in other rows it is a label, and these rows are examples.
    repeated = all(list(map(fold, table.row(row))) == header for row in rows)
    return list(rows) if repeated and is_word(anchor) else []


def _is_units(table: Table, anchor: str) -> bool:
    """Tell whether the first row has a label of its own and words above columns of numbers."""
    labels = table.column(anchor)
    if labels[0] and labels.count(labels[0]) > 1:
        return False
    opening = (as_strings(cells.head(_ROWS_COMPARED)).to_list() for cells in table.cells.values())
    above_numbers = [
        cell for cell, *below in opening if any(below) and not any(map(is_word, below))
    ]
    has_word = any(map(is_word if not labels[0] else bool, above_numbers))
    return has_word and all(any_number(cell) is None for cell in above_numbers)


def _footer_text(table: Table, row: int, anchor: str) -> str | None:
    """Return the one word or phrase of a total or footnote, or None if the row is an example."""
    cells = table.row(row)
    words = [j for j, cell in enumerate(cells) if is_word(cell)]
    if len(words) != 1:
        return None
    text = cells[words[0]]
    if (table.cells[table.names[words[0]]] == text).sum() > 1:
        return None
    stands_alone = len(cells) > 2 and not any(cells[1:])
    label = cells[table.names.index(anchor)]
    # "Total recall" beside an ordinary label is an example, not a total.
    is_example = " " in text and label != "" and table.column(anchor).count(label) > 1
    return text if stands_alone or (_TOTAL.fullmatch(fold(text)) and not is_example) else None
