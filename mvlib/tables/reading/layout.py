"""Finding a table in a text: what separates its cells, and which line names its columns."""

import re
from collections import Counter
from itertools import islice

from mvlib._options import option
from mvlib.tables import limits
from mvlib.tables.reading.decoding import lines_of
from mvlib.tables.reading.numbers import any_number
from mvlib.tables.reading.rows import Row, rows_of
from mvlib.tables.reading.wording import fold, quote

# The comma is last: it loses a tie, since it also occurs inside numbers.
DELIMITERS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "space": " "}
# Spaces also stand inside cells, so they separate cells only where nothing else does.
_MARKS = [mark for mark in DELIMITERS.values() if mark != " "]
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_ROWS_SEARCHED = 200


def find_layout(
    data: bytes, anchor: str, delimiter: str | None, header_line: int | None
) -> tuple[str, Row, int]:
    """Return the table's delimiter and first row, and how many lines of title stand above it.

    `anchor` is a name that its header should hold.
    """
    opening = list(islice(filter(str.strip, lines_of(data)), _ROWS_SEARCHED))
    if not opening:
        raise ValueError("The file is empty.")
    hint = _EXCEL_HINT.fullmatch(opening[0])
    if hint and hint[1] in DELIMITERS.values():
        delimiter = delimiter or hint[1]
    candidates = [delimiter] if delimiter else _MARKS
    widest = max(min(_n_cells(line, d) for line in opening[-3:]) for d in candidates)
    limits.check_size(0, widest)
    samples = {}
    for candidate in candidates:
        rows = rows_of(data, candidate, start=header_line or 1, strict=False)
        sample = list(islice(rows, bool(hint and not header_line), _ROWS_SEARCHED))
        if any(len(row.cells) > 1 for row in sample):
            samples[candidate] = sample
    is_named = fold(anchor) == fold(opening[0]).strip('"') and not any(
        _anchored_header(rows, anchor, _ROWS_SEARCHED) for rows in samples.values()
    )
    if is_named or (header_line == 0 and delimiter and not samples):
        # One column, whose commas can only be inside numbers.
        return "\t", next(rows_of(data, "\t")), 0
    searched = 1 if header_line is not None else _ROWS_SEARCHED
    # Without a header the anchor is a column's number, and not a cell.
    headers = {d: _anchored_header(rows, anchor, searched) for d, rows in samples.items()}
    anchored = {d: at for d, at in headers.items() if at is not None and header_line != 0}
    if not anchored and not delimiter and _is_spaced(data, header_line or 1):
        return find_layout(data, anchor, " ", header_line)
    if not samples:
        raise ValueError(
            "Found no table of two or more columns separated by commas, semicolons, tabs, spaces "
            f"or |. The file begins {quote(opening[0].strip())}. Save it as CSV, or pass "
            f"{option('delimiter')}."
        )
    if len(anchored) > 1:
        names = " or ".join(name for name, d in DELIMITERS.items() if d in anchored)
        raise ValueError(
            f"The file is ambiguous: cells may end at a {names}. Pass {option('delimiter')}."
        )
    if anchored:
        ((delimiter, position),) = anchored.items()
    else:
        delimiter = max(samples, key=lambda d: _usual_width(samples[d])[1])
        position = 0 if header_line is not None else _first_full_row(samples[delimiter])
    return delimiter, samples[delimiter][position], position


def _n_cells(line: str, delimiter: str) -> int:
    return len(line.split()) if delimiter == " " else line.count(delimiter) + 1


def _is_spaced(data: bytes, start: int) -> bool:
    """Tell whether spaces cut nearly all rows alike, and no other mark stands between cells."""
    rows = list(islice(rows_of(data, " ", start, strict=False), _ROWS_SEARCHED))
    if not any(len(row.cells) > 1 for row in rows):
        return False
    marked = sum(
        any(re.search("[,;|]", cell) and not re.fullmatch(r"-?\d+,\d+", cell) for cell in row.cells)
        for row in rows
    )
    tabbed = sum("\t" in line for line in islice(lines_of(data), _ROWS_SEARCHED))
    return _usual_width(rows)[1] > len(rows) / 2 and max(marked, tabbed) < len(rows) / 2


def _usual_width(rows: list[Row]) -> tuple[int, int]:
    """Return the commonest number of cells above one, and how many rows have it."""
    return Counter(len(row.cells) for row in rows if len(row.cells) > 1).most_common(1)[0]


def _first_full_row(rows: list[Row]) -> int:
    usual = Counter(row.extent for row in rows if len(row.cells) > 1).most_common(1)[0][0]
    wide = [position for position, row in enumerate(rows) if row.extent >= usual]
    # Only the first name may be blank, as above a data frame's index.
    return next((p for p in wide[:3] if all(rows[p].cells[1:usual])), wide[0])


def _anchored_header(rows: list[Row], anchor: str, searched: int) -> int | None:
    """Return the position of the header among `rows`, if one of them holds `anchor` as a name."""
    wanted = fold(anchor)
    matches = [
        position
        for position, row in enumerate(rows[:searched])
        if row.extent > 1 and wanted in map(fold, row.cells)
    ]
    if not matches:
        return None
    full = _first_full_row(rows)
    # A short row that holds the name, such as "Target:,species", is a detail of the export.
    position = next((p for p in matches if rows[p].extent >= rows[full].extent), None)
    if position is not None and position <= full:
        return position
    if position is not None and not _is_data(rows[position], rows, wanted):
        return position
    return matches[0] if matches[0] <= full else None


def _is_data(row: Row, rows: list[Row], wanted: str) -> bool:
    """Tell a row in which `wanted` is a label from a header below a title of full width."""
    column = [fold(cell) for cell in row.cells].index(wanted)
    return any(any_number(cell) is not None for cell in row.cells) or any(
        other.cells != row.cells and [wanted] == [fold(c) for c in other.cells[column : column + 1]]
        for other in rows
    )
