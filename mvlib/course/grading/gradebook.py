"""The gradebook, which is only output: a row a student, with each mark and comment."""

import re

from mvlib._cells import escape_cell
from mvlib.course.bundle import Question
from mvlib.course.grading.grade_row import ADJUSTMENT, AWAITING, COMMENT, REASON, GradeRow
from mvlib.course.grading.spreadsheet import csv_bytes

_BEFORE = ("student", "id", "status")
_AFTER = ("notes", "same work as", "file", "feedback")
COMPUTED = (*_BEFORE, "automatic", "written", "total", *_AFTER)


def columns_of(questions: list[Question]) -> list[str]:
    """Return the names of our columns."""
    marks, comments = [q.name for q in questions], [q.comment_column for q in questions]
    totals = "automatic", "written", ADJUSTMENT, "total", REASON
    return [*_BEFORE, *marks, *totals, COMMENT, *comments, *_AFTER]


def gradebook_bytes(rows: list[GradeRow], questions: list[Question]) -> bytes:
    """Return the CSV file, with a byte-order mark for Excel, and any taken-over columns last."""
    typed = (name for row in rows for name in row.record.typed)
    columns = list(dict.fromkeys([*columns_of(questions), *typed]))
    headings = {q.name: f"{q.name} (of {q.points:g})" for q in questions}
    table = [[escape_cell(headings.get(name, name)) for name in columns]]
    for row in rows:
        texts = {
            "student": row.student.name,
            "id": row.student.number,
            "status": row.status,
            "notes": "; ".join(row.readers_notes),
            "same work as": "; ".join(map(str, row.same_work_as)),
            "file": row.result.file,
            "feedback": f"{row.student.key}.html",
        }
        cells = {name: _number_or_text(text) for name, text in row.record.typed.items()}
        cells |= {name: escape_cell(text) for name, text in texts.items()}
        if not row.is_blank:
            cells |= {question.name: _mark_cell(row, question) for question in questions}
            cells["automatic"] = f"{row.points(written=False):g}"
            cells["written"] = f"{row.points(written=True):g}"
            cells["total"] = f"{row.total:g}"
        table.append([cells.get(name, "") for name in columns])
    return csv_bytes(table, "utf-8-sig")


def _mark_cell(row: GradeRow, question: Question) -> str:
    if (mark := row.mark(question)) is None:
        return AWAITING
    is_scored = question.name in row.record.typed or question.name in row.result.scores
    return f"{mark:g}" if is_scored else "no answer"


def _number_or_text(value: str) -> str:
    return value if re.fullmatch(r"-?(0|[1-9]\d{0,10})([.,]\d+)?", value) else escape_cell(value)
