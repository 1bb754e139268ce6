"""The class list, as Canvas or Moodle exports it."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from mvlib._options import option
from mvlib.course.grading.platforms import CANVAS, MOODLE
from mvlib.course.grading.spreadsheet import Line, heading_key, read_sheet

MOODLE_GRADEBOOK = "Moodle's gradebook"
_PARTICIPANT = re.compile(r"[^\W\d][^\d@]*(\d+)")  # "Participant 123", in any language
_LOGIN_HEADINGS = ("sisuserid", "sisloginid", "idnumber", "username", "emailaddress")


@dataclass(frozen=True)
class Enrolment:
    """One person on the roster. `cells` is their row of the file that the platform imports."""

    name: str
    number: str
    logins: list[str]
    group: str
    cells: list[str]
    is_late: bool = False


@dataclass(frozen=True)
class Roster:
    """The class, and the form of the file that takes its grades, which go into `column`."""

    platform: str
    header: list[str]
    column: int
    maximum: float | None
    people: list[Enrolment]


def read_roster(path: Path, assignment: str) -> Roster:
    """Read Canvas's gradebook export, or Moodle's grading worksheet or gradebook export."""
    header, lines = read_sheet(path)
    headings = set(map(heading_key, header))
    if "id" in headings and headings & {"student", "lastname"}:
        roster = _read_canvas(header, lines, assignment)
    elif {"firstname", "emailaddress"} <= headings:
        roster = _read_moodle_gradebook(header, lines, assignment)
    elif lines and ("identifier" in headings or _PARTICIPANT.fullmatch(lines[0].cells[0])):
        roster = _read_worksheet(path, header, lines)
    else:
        raise _not_a_roster(path)
    if not roster.people:
        raise ValueError(f"{path} lists no student.")
    commonest, rows = Counter(one.number for one in roster.people).most_common(1)[0]
    if rows > 1:
        raise ValueError(f"{path} has {rows} rows for {commonest}. Keep one.")
    return roster


def comments_column(header: list[str]) -> int:
    """Return where Moodle's worksheet has the feedback comments: last, in any language."""
    headings = [*map(heading_key, header[:-1]), "feedbackcomments"]
    return headings.index("feedbackcomments")


def _read_canvas(header: list[str], lines: list[Line], assignment: str) -> Roster:
    # Only a column of this very name is filled in. For any other, Canvas asks which one is meant.
    titles = [re.sub(r" \(\d+\)$", "", heading) for heading in header]
    named = [at for at, title in enumerate(titles) if heading_key(title) == heading_key(assignment)]
    column = named[0] if len(named) == 1 else None
    people, maximum = [], None
    for where, cells, _ in lines:
        row = dict(zip(map(heading_key, header), cells, strict=True))
        parts = (row.get(heading) for heading in ("student", "lastname", "firstname"))
        name = ", ".join(filter(None, parts))
        if heading_key(name) == "pointspossible":
            maximum = None if column is None else _parse_maximum(cells[column], where)
        elif match := re.fullmatch(r"'?(\d+)(?:[.,]0+)?", row["id"]):
            kept = [name, match[1], row.get("section", ""), ""]
            people.append(Enrolment(name, match[1], _logins(row), "", kept))
        elif name or row["id"]:
            raise ValueError(f"{where}: the ID must be a number, not '{row['id']}'.")
    title = assignment if column is None else header[column]
    return Roster(CANVAS, ["Student", "ID", "Section", title], 3, maximum, people)


def _read_worksheet(path: Path, header: list[str], lines: list[Line]) -> Roster:
    """Read Moodle's worksheet. Every column is kept, since Moodle imports only its own form."""
    headings = [heading_key(heading) for heading in header]
    if {"grade", "maximumgrade", "identifier"} <= set(headings):
        first, column, most = map(headings.index, ("identifier", "grade", "maximumgrade"))
    else:  # The maximum is the last column that holds one number throughout. The grade precedes it.
        values = [
            {_parse_positive(cells[at]) for _, cells, _ in lines} for at in range(len(header))
        ]
        constant = [at for at, seen in enumerate(values) if len(seen) == 1 and None not in seen]
        if not constant or "identifier" in headings:
            raise _not_a_roster(path)
        first, column, most = 0, constant[-1] - 1, constant[-1]
    if headings[first] == "identifier" and "lastmodifiedgrade" not in headings:
        raise ValueError(f"{path} lacks the column 'Last modified (grade)', which Moodle needs.")
    people, comments = [], comments_column(header)
    for where, cells, raw in lines:
        if not (match := _PARTICIPANT.fullmatch(cells[first])):
            raise ValueError(f"{where}: '{cells[first]}' is no identifier like 'Participant 123'.")
        cells[comments] = raw[comments]  # Moodle saves a comment that differs at all from its own.
        row = dict(zip(headings, cells, strict=True))
        name = row.get("fullname", "" if headings[first] == "identifier" else cells[1])
        is_late = bool(re.search(r"\blate\b", row.get("status", "")))
        facts = _logins(row), row.get("group", ""), cells, is_late
        people.append(Enrolment(name or cells[first], match[1], *facts))
    maximum = _parse_maximum(lines[0].cells[most], lines[0].where)
    return Roster(MOODLE, header, column, maximum, people)


def _read_moodle_gradebook(header: list[str], lines: list[Line], assignment: str) -> Roster:
    people = []
    for where, cells, _ in lines:
        row = dict(zip(map(heading_key, header), cells, strict=True))
        name = f"{row['firstname']} {row.get('lastname') or row.get('surname', '')}".strip()
        if "@" not in (address := row["emailaddress"]):
            raise ValueError(f"{where}: '{address}' is no email address.")
        people.append(Enrolment(name, address, _logins(row), "", [name, address, ""]))
    return Roster(MOODLE_GRADEBOOK, ["Full name", "Email address", assignment], 2, None, people)


def _logins(row: dict[str, str]) -> list[str]:
    return [row[heading].casefold() for heading in _LOGIN_HEADINGS if row.get(heading)]


def _parse_positive(text: str) -> float | None:
    is_number = re.fullmatch(r"\d+([.,]\d+)?", text)
    return (float(text.replace(",", ".")) or None) if is_number else None


def _parse_maximum(text: str, where: str) -> float:
    if maximum := _parse_positive(text):
        return maximum
    raise ValueError(f"{where}: the assignment's points must be a number above 0, not '{text}'.")


def _not_a_roster(path: Path) -> ValueError:
    return ValueError(
        f"{option('roster')} must be Canvas's gradebook export or Moodle's grading worksheet for "
        f"an assignment marked in points, as CSV with its headings and students. {path} is neither."
    )
