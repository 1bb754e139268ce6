"""One student's marks, as the gradebook, the feedback and the platform all see them."""

import re
from dataclasses import dataclass, field

from mvlib.course.bundle import Bundle, Question
from mvlib.course.grading.autograde import GRADED, NOTHING, Result
from mvlib.course.grading.platforms import CANVAS, Student
from mvlib.course.grading.records import Entry, Store, StudentRecord, write_store
from mvlib.course.grading.roster import Enrolment

COMMENT, ADJUSTMENT, REASON = "comment", "adjustment", "adjustment reason"
AWAITING = "awaiting reader"
_LATE = re.compile(r"(^|[/_])late_(\d+_\d|anon_)", re.I)
_NUMBER = r"([+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d+)?)"
_POINTS = re.compile(rf"{_NUMBER}(?: *(?:/|of|out of) *{_NUMBER})?")


def parse_points(text: str, column: str, lowest: float, highest: float) -> str:
    """Return typed points as a plain number, or as nothing if the text is empty."""
    if match := _POINTS.fullmatch(text.strip().removeprefix("'").replace("\u2212", "-")):
        points, out_of = (float(part.replace(",", ".")) for part in match.groups(str(highest)))
        if lowest <= points <= highest and out_of == highest:
            return f"{points + 0:g}"  # never "-0"
    if text.strip():
        raise ValueError(
            f"The points for {column} must be a number from {lowest:g} to {highest:g}, or empty, "
            f"not '{text[:40]}'."
        )
    return ""


def enter(
    store: Store, reader: str, student: str, column: str, value: str, basis: str, seen: list[str]
) -> Entry:
    """Add what a reader typed. It replaces the entries that they have `seen`, and no others."""
    questions, value = store.bundle.questions, value.strip().encode(errors="replace").decode()
    if question := next((q for q in questions if q.name == column), None):
        value = parse_points(value, column, 0, question.points)
    elif column == ADJUSTMENT:
        value = parse_points(value, f"the {ADJUSTMENT}", -9999, 9999)
    elif column not in (COMMENT, REASON, *(q.comment_column for q in questions)):
        raise ValueError(f"There is no column {column!r:.60} to type into.")
    if (record := store.by_key().get(student)) is None:
        raise ValueError("This student is no longer in the class. Load the page again.")
    entry = Entry(value, reader, basis if question else None, seen)
    record.add({column: [entry]})
    write_store(store)
    return entry


@dataclass
class GradeRow:
    """A student's result, with the marks by which readers complete or overrule it.

    `roster_note` and `same_work_as` may name other students, and are for readers only.
    """

    student: Student
    record: StudentRecord
    bundle: Bundle
    enrolled: list[Enrolment] = field(default_factory=list)
    roster_note: str = ""
    same_work_as: list[Student] = field(default_factory=list)

    @property
    def result(self) -> Result:
        return self.record.result

    def mark(self, question: Question) -> float | None:
        """Return the points, or None for a written answer that nobody has read."""
        if question.name in self.record.typed:
            return float(self.record.typed[question.name])
        if question.name in self.result.answers:
            return None
        return self.result.scores.get(question.name, 0.0)

    def mark_text(self, question: Question) -> str:
        mark = self.mark(question)
        return f"{'?' if mark is None else format(mark, 'g')} of {question.points:g}"

    def points(self, written: bool) -> float:
        return sum(self.mark(q) or 0.0 for q in self.bundle.questions if q.written == written)

    @property
    def adjustment(self) -> float:
        return float(self.record.typed.get(ADJUSTMENT, 0))

    @property
    def total(self) -> float:
        return max(0.0, self.points(False) + self.points(True) + self.adjustment)

    def has_answer(self, question: Question) -> bool:
        return question.name in self.result.basis or question.name in self.record.typed

    def awaits_reader(self, question: Question) -> bool:
        in_doubt = {*self.record.outdated(), *self.record.conflicts()}
        columns = {question.name, question.comment_column}
        return self.mark(question) is None or bool(in_doubt & columns)

    @property
    def title(self) -> str:
        """The student's name, from the roster if Canvas's file name runs it together."""
        is_listed = self.result.platform == CANVAS and self.enrolled
        return self.enrolled[0].name if is_listed else self.student.name

    @property
    def is_late(self) -> bool:
        """Whether Canvas's name of a file, or Moodle's worksheet, says so."""
        paths = [self.result.file, *self.result.other_files]
        on_canvas = self.result.platform == CANVAS and any(map(_LATE.search, paths))
        return on_canvas or any(one.is_late for one in self.enrolled)

    @property
    def unread(self) -> int:
        return sum(self.mark(question) is None for question in self.bundle.questions)

    @property
    def is_marked(self) -> bool:
        return any(question.name in self.record.typed for question in self.bundle.questions)

    @property
    def is_blank(self) -> bool:
        return self.result.status == NOTHING and not (self.is_marked or self.adjustment)

    @property
    def is_final(self) -> bool:
        """Tell whether the marks are complete. An ungradable file's are only once one is typed."""
        is_judged = self.result.status == GRADED or self.is_marked
        return is_judged and not (self.unread or self.record.outdated() or self._doubts())

    @property
    def status(self) -> str:
        is_waiting = self.result.status == GRADED and not self.is_final
        return AWAITING if is_waiting else self.result.status

    def _doubts(self) -> list[str]:
        doubts = [f"{column}: readers differ" for column in self.record.conflicts()]
        if self.adjustment and REASON not in self.record.typed:
            doubts.append("the adjustment needs a reason")
        return doubts

    @property
    def notes(self) -> list[str]:
        """Return the notes that the student may see."""
        notes = list(self.result.notes)
        if self.record.resubmitted and not any(note.startswith("resubmission") for note in notes):
            notes.insert(0, "resubmission: this file replaces one that was graded earlier")
        for q in self.bundle.questions:
            what = "the answer" if q.written else "the code or its tests' result"
            if q.name in self.record.outdated():
                notes.append(f"{q.name}: {what} changed after it was marked")
            if not q.written and q.name in self.record.typed:
                score = self.result.scores.get(q.name, 0)
                notes.append(f"{q.name}: set by a reader (the tests give {score:g})")
        return notes

    @property
    def readers_notes(self) -> list[str]:
        flags = [self.roster_note, "late" if self.is_late else ""]
        if self.total > self.bundle.points + 1e-9:
            flags.append("the adjustment gives more than full marks")
        return [*filter(None, flags), *self._doubts(), *self.notes]
