"""Reading new rows for a saved model, with its training file settling what is ambiguous."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from mvlib._options import option
from mvlib.tables.profiles import ColumnProfile
from mvlib.tables.reading.decoding import looks_unicode
from mvlib.tables.reading.dialect import Dialect
from mvlib.tables.reading.files import parse_table
from mvlib.tables.reading.formats import Content, read_content
from mvlib.tables.reading.frames import frame_table
from mvlib.tables.reading.header import counts_columns
from mvlib.tables.reading.numbers import decimal_marks, mark_evidence
from mvlib.tables.reading.table import Table
from mvlib.tables.reading.wording import counted, find_names, quote

_ABOUT_ROWS = ("Skipped line", "Read lines", "Read only")


def read_new_file(
    path: Path, columns: list[str], needed: list[str], stored: Dialect, **given: Any
) -> Table:
    """Return the `needed` ones of a model's `columns`. Settings that are `given` overrule the rest.

    The table's notes are about the lines that get no label.
    """
    content = read_content(path)
    if content.columns is not None:
        return frame_table(content.columns, columns, needed, stored)
    given = {name: value for name, value in given.items() if value is not None}
    if stored.encoding and looks_unicode(content.data):
        stored = replace(stored, encoding=None)
    try:
        table = _parse(content, columns, needed, replace(stored, **given))
    except ValueError:  # The columns are not where they were, so they are looked for afresh.
        stored = replace(stored, delimiter=None, header_line=0 if stored.header_line == 0 else None)
        table = _parse(content, columns, needed, replace(stored, **given))
    notes = [note for note in table.notes if note.startswith(_ABOUT_ROWS)]
    if table.empty_lines:
        notes.append(
            f"Skipped {counted(len(table.empty_lines), 'empty row')} (first on line "
            f"{table.empty_lines[0]}). Write NA in a row that should get a label."
        )
    # A data frame writes the columns' numbers above a table that had no header.
    is_numbered = len(table.cells) > 2 and counts_columns(table.row(0))
    if is_numbered and stored.header_line == 0 and "header_line" not in given:
        table = table.rows(np.arange(len(table)) > 0)
        notes.append(
            f"Read line 1 as the columns' numbers. If it is a row, pass {option('header_line', 0)}."
        )
    found = (table.cells[table.names[position]] for position in find_names(needed, table.names))
    return replace(table, cells=dict(zip(needed, found, strict=True)), notes=notes)


def _parse(content: Content, columns: list[str], needed: list[str], dialect: Dialect) -> Table:
    """Parse the file, and name its columns by their number if it has no header."""
    if dialect.header_line != 0:
        return parse_table(content, needed, dialect)
    table = parse_table(content, ["1"], dialect)
    names = dialect.names_of(len(table.cells), columns)
    return replace(table, cells=dict(zip(names, table.cells.values(), strict=True)))


def new_marks(
    table: Table, marks: Mapping[str, str], profiles: Mapping[str, ColumnProfile], stored: Dialect
) -> dict[str, str]:
    """Return each column's decimal mark: that of training, unless its cells prove the other."""
    evidence = {}
    for name in (name for name, profile in profiles.items() if profile.span):
        proofs, ambiguous = mark_evidence(table.cells[name])
        other = [cell for mark, cell in proofs.items() if mark != marks[name]]
        if other and profiles[name].knows(other[0]):
            continue  # Such cells were categories in training.
        if other and stored.decimal_given:
            raise ValueError(
                f"Column {quote(name)} is ambiguous: {quote(other[0])} has another decimal mark "
                f"than was given for training. Correct the rows, or pass "
                f"{option('decimal', 'point')} or {option('decimal', 'comma')}."
            )
        evidence[name] = proofs, ambiguous
    if stored.decimal_given:
        return dict(marks)
    # A file with another delimiter comes from other software, whose mark may differ too.
    alike = stored.decimal_shown and len({table.delimiter, stored.delimiter} - {None}) < 2
    return {**marks, **decimal_marks(table, evidence, marks if alike else {})}
