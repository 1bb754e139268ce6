"""Reading and writing CSV files that a spreadsheet may have saved again."""

import csv
import io
import re
from pathlib import Path
from typing import NamedTuple

from mvlib._text import decode
from mvlib.tables.reading.frames import cell_text
from mvlib.tables.reading.layout import find_layout

MISALIGNED = "the cells do not line up with the headings. Was a comma typed without quotes?"


class Line(NamedTuple):
    """A row's place for a message, and a cell for each heading: tidied, and as it came."""

    where: str
    cells: list[str]
    raw: list[str]


def heading_key(heading: str) -> str:
    """Reduce a heading to what survives retyping: its letters and digits, in lower case."""
    return re.sub(r"[\W_]+", "", heading.casefold())


def csv_bytes(rows: list[list[str]], encoding: str) -> bytes:
    """Return the content of a CSV file."""
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode(encoding, errors="replace")


def read_sheet(path: Path) -> tuple[list[str], list[Line]]:
    """Return the headings and the rows below them, or nothing for a file that holds no table."""
    text = decode(path.read_bytes(), path).text
    try:
        delimiter, first, _ = find_layout(text.encode(), "student", None, None)
    except ValueError:
        return [], []
    header, lines = list(map(cell_text, first.cells)), []
    reader = csv.reader(io.StringIO(text, ""), delimiter=delimiter, skipinitialspace=True)
    for row in reader:
        where, raw = f"{path}, line {reader.line_num}", row + [""] * (len(header) - len(row))
        cells = list(map(cell_text, raw))
        if reader.line_num > first.line and any(cells) and cells != header:
            if any(cells[len(header) :]):
                raise ValueError(f"{where}: {MISALIGNED}")
            lines.append(Line(where, cells[: len(header)], raw))
    return header, lines
