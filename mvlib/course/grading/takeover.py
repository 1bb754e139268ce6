"""Taking over a folder from mvlib 0.1, whose readers typed into the gradebook itself."""

import math
import re
from contextlib import suppress
from typing import Any

import nbformat

from mvlib._cells import unescape_cell
from mvlib._files import write_file
from mvlib.course.grading.autograde import GRADED, digest_of
from mvlib.course.grading.grade_row import ADJUSTMENT, AWAITING, REASON, parse_points
from mvlib.course.grading.gradebook import COMPUTED, columns_of
from mvlib.course.grading.history import File, content_path, keep_copy
from mvlib.course.grading.platforms import Student
from mvlib.course.grading.records import Entry, Store, StudentRecord, write_store
from mvlib.course.grading.spreadsheet import MISALIGNED, heading_key, read_sheet
from mvlib.course.masters import notebook_bytes

_VERSION, _RUBRIC_START = "row version", "> **For the reader of "
_DOUBT = "(readers differ|[^;]* changed after)"  # in the notes, if the records are lost
_OWN_NAMES = {heading_key(name): f"{name} (own column)" for name in (ADJUSTMENT, REASON)}


def take_over(store: Store, download: str) -> None:
    """Bring older records into `store`, and then all that the gradebook holds beyond them."""
    written = {}  # The rows as that release wrote them, by student and by the tag in the row.
    for student, old in store.older.items():
        written[student] = _take_record(store.students[student], old)
        _take_files(store, student, old, download)
    if not (store.gradebook.exists() and store.gradebook.read_bytes().strip()):
        return
    header, lines = read_sheet(store.gradebook)
    names = _column_names(header, store)
    typed = [name for record in store.students.values() for name in record.typed]
    filled = {name for line in lines for name, cell in zip(names, line.cells, strict=True) if cell}
    for line in lines:
        cells = zip(names, line.cells, strict=True)
        try:  # A column that was wiped is put back, as that release promised.
            _take_row({n: c for n, c in cells if n in filled or typed.count(n) < 2}, store, written)
        except ValueError as error:
            raise ValueError(f"{line.where}: {error} Nothing was changed.") from None


def finish_take_over(store: Store) -> list[str]:
    """Store what was taken, and move the gradebook away, so that a later edit is refused."""
    write_store(store)
    if store.gradebook.exists():
        (store.out / "previous").mkdir(exist_ok=True)
        store.gradebook.replace(store.out / "previous" / "gradebook-taken-over.csv")
    return ["The gradebook was taken over. Now type on the marking page."]


def _take_row(row: dict[str, str], store: Store, written: dict[Student, dict[str, Any]]) -> None:
    """Enter each cell that differs from what was written into it."""
    marks = {question.name: question for question in store.bundle.questions}
    student = _find_student(row, store)
    record, versions = store.students[student], written.get(student, {})
    scores = {name: f"{score:g}" for name, score in record.result.scores.items()}
    latest = [{"cells": scores, "answers": record.result.basis}, *versions.values()][-1]
    seen = versions.get(row.get(_VERSION, "").lower(), latest)
    for column in [name for name in row if name not in (*COMPUTED, _VERSION)]:
        before = seen["cells"].get(column.removesuffix(" (own column)"), "")
        value, basis = unescape_cell(row[column]), None
        if column in marks:
            typed = "" if value.lower() in (AWAITING, "no answer") else value
            value = parse_points(typed, column, 0, marks[column].points)
            in_doubt = re.search(rf"(^|; ){re.escape(column)}: {_DOUBT}", row.get("notes", ""))
            basis = "in doubt" if in_doubt and not versions else seen["answers"].get(column, "")
            # Format 1 showed 0 for the tests of a file that could not be graded.
            before = before or ("0" if "" in versions and not marks[column].written else "")
        # A spreadsheet may have saved "?" for each letter that its code page lacks.
        if not re.fullmatch(re.escape(value).replace(r"\?", r"(\?|[^\0-~])"), before):
            record.entries[column] = [_entry(value, basis)]
    if store.older:
        _take_total(record, row, seen["cells"], list(marks))


def _entry(value: str, basis: str | None = None) -> Entry:
    # Two copies of a folder, taken over apart, must agree on their ids.
    return Entry(value, basis=basis, id=digest_of(value, str(basis)))


def _take_record(record: StudentRecord, old: dict[str, Any]) -> dict[str, Any]:
    """Copy what was typed, and return the versions of the student's row."""
    result = record.result
    for name, value in old.get("typed", {}).items():
        column = _OWN_NAMES.get(heading_key(name), name)
        record.entries[column] = [_entry(value, old["given_for"].get(name))]
    for name, (mark, answer) in old.get("marked", {}).items():
        basis = result.basis[name] if name in result.scores else answer or ""
        record.entries[name] = [_entry(f"{mark:g}", basis)]
    cells = {name: f"{score:g}" for name, score in result.scores.items()} | record.typed
    return dict(old.get("versions", {"": {"cells": cells, "answers": result.basis}}))


def _take_files(store: Store, student: Student, old: dict[str, Any], download: str) -> None:
    """Begin the history. That release kept a notebook only as it was run, with the rubrics."""
    out, record = store.out, store.students[student]
    result, last = record.result, old.get("download") or download
    record.files = [File("", [], at, digest=d) for d, at in old.get("replaced", []) if at != last]
    for path, copy in result.other_files.items():
        with suppress(OSError):
            digest = keep_copy(out, (out / "marking" / "files" / copy).read_bytes())
            result.other_files[path] = digest
            record.files.append(File(path, [], last, digest=digest))
    if result.status == GRADED:  # Last, so that it stays the latest attempt.
        record.files.append(File(result.file, [], last, digest=result.digest))
    if result.status == GRADED and not content_path(out, result.digest).exists():
        with suppress(ValueError, OSError):
            notebook = nbformat.read(store.executed_notebook(student), as_version=4)
            notebook.cells = [c for c in notebook.cells if not c.source.startswith(_RUBRIC_START)]
            write_file(content_path(out, result.digest), notebook_bytes(notebook))


def _column_names(header: list[str], store: Store) -> list[str]:
    ours = {heading_key(name): name for name in [*columns_of(store.bundle.questions), _VERSION]}
    ours |= _OWN_NAMES if store.older else {}
    names = [
        ours.get(heading_key(re.sub(r"\Wof\s[\d.,]+\W$", "", text, flags=re.I)))
        or unescape_cell(text)
        or f"column {number}"
        for number, text in enumerate(header, 1)
    ]
    if "student" not in names or len(set(names)) < len(names):
        raise ValueError(f"{store.gradebook} needs its row of headings, with none twice.")
    return names


def _find_student(row: dict[str, str], store: Store) -> Student:
    if not row.get("feedback", ".html").lower().endswith(".html"):
        raise ValueError(MISALIGNED)
    # The feedback's file name is ASCII, so it survives an encoding that the student's name did not.
    owners = {old: who for who, one in store.students.items() for old in [who, *one.former_names]}
    name, page = unescape_cell(row["student"]).casefold(), row.get("feedback", "").lower()
    by_name = {who for old, who in owners.items() if old.name.casefold() == name}
    by_page = {who for old, who in owners.items() if f"{old.key}.html" == page}
    found = by_name & by_page if by_name and by_page else by_name | by_page
    if len(found) != 1:
        raise ValueError(
            f"the row of '{row['student'][:40]}' belongs to no single submission. Were only some "
            "columns sorted? Mend the row or remove it."
        )
    return found.pop()


def _take_total(
    record: StudentRecord, row: dict[str, str], written: dict[str, str], marks: list[str]
) -> None:
    """Turn a total that is neither the old sum nor the new one into an adjustment."""
    now = {name: float(record.typed.get(name, record.result.scores.get(name, 0))) for name in marks}
    sums = sum(now.values()), sum(float(written.get(name) or 0) for name in marks)
    with suppress(ValueError):
        total = float(row.get("total", "").replace(",", "."))
        if not any(math.isclose(total, one, rel_tol=1e-5) for one in sums):
            record.entries[ADJUSTMENT] = [_entry(f"{total - sums[0]:g}")]
            record.entries[REASON] = [_entry("set by a reader")]
