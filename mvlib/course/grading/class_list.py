"""Joining the records and the roster into the class's rows, with missing and unlisted students."""

from collections import defaultdict

from mvlib.course.grading.autograde import NOTHING
from mvlib.course.grading.grade_row import GradeRow
from mvlib.course.grading.identity import is_group_of, roster_matches
from mvlib.course.grading.platforms import Student
from mvlib.course.grading.records import Store, StudentRecord
from mvlib.course.grading.roster import Roster


def class_rows(store: Store) -> list[GradeRow]:
    """Return a row for each submission, and for each person on the roster who has none."""
    records, bundle = store.students, store.bundle
    rows = [GradeRow(s, r, bundle) for s, r in records.items() if r.result.status != NOTHING]
    if store.roster:
        rows += _match_roster(rows, store, store.roster)
    listed = {row.student for row in rows}
    rows += [
        GradeRow(student, record, bundle, roster_note="not on the roster")
        for student, record in records.items()
        if student not in listed and record.typed
    ]
    rows.sort(key=lambda row: (row.student.name.casefold(), row.student.name, row.student.number))
    by_work = defaultdict(list)
    for row in rows:
        by_work[row.result.work].append(row)
    for row in rows:
        if row.result.work:  # The members of a group share one file.
            alike = by_work[row.result.work]
            row.same_work_as = [one.student for one in alike if one.result.file != row.result.file]
    return rows


def _match_roster(rows: list[GradeRow], store: Store, roster: Roster) -> list[GradeRow]:
    """Attach the roster's people to the rows, and return rows for those who handed in nothing."""
    claims, records = defaultdict(list), store.students
    for row in rows:
        people = roster_matches(row.student, row.result.platform, roster)
        for one in people:
            claims[one.number].append(row)
        if not people:
            row.roster_note = "not on the roster"
        elif len(people) > 1 and not all(is_group_of(row.student, one) for one in people):
            row.roster_note = f"unclear on the roster: {len(people)} people have this name"
    for one in roster.people:
        for row in claims[one.number] if len(claims[one.number]) > 1 else []:
            row.roster_note = f"unclear on the roster: {one.name} has several submissions"
    missing = []
    for one in roster.people:
        student, claimed = Student(one.name, one.number), claims[one.number]
        is_waiting = student in records and records[student].result.status == NOTHING
        if not claimed and (is_waiting or student not in records):
            record = records.setdefault(student, StudentRecord())
            missing.append(GradeRow(student, record, store.bundle, [one]))
        elif claimed and not claimed[0].roster_note:
            claimed[0].enrolled.append(one)
            if is_waiting:
                store.rename(student, claimed[0].student)
    return missing
