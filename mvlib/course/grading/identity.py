"""Whose work a submission is, from names, numbers and the roster alone."""

import re
import unicodedata
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace

from mvlib.course.grading.autograde import digest_of
from mvlib.course.grading.history import File
from mvlib.course.grading.platforms import CANVAS, GRADESCOPE, MOODLE, Student
from mvlib.course.grading.records import Store, StudentRecord
from mvlib.course.grading.restore import restore
from mvlib.course.grading.roster import Enrolment, Roster
from mvlib.course.grading.submissions import Submission, marked_attempt


def under_known_name(new: Submission, store: Store) -> Submission:
    """Keep the row of a student whose name has changed, if Canvas's roster has their number."""
    roster = store.roster
    if roster and new.platform == roster.platform == CANVAS and new.student not in store.students:
        for known, record in store.students.items():
            is_same = (known.number, record.result.platform) == (new.student.number, CANVAS)
            if is_same and roster_matches(known, CANVAS, roster):
                return replace(new, student=known)
    return new


def check_identity(new: Submission, store: Store) -> None:
    """Refuse two notebooks under one name, unless a number, the roster or a mark vouches for it."""
    if new.platform or (store.roster and len(roster_matches(new.student, "", store.roster)) == 1):
        return
    earlier = store.students.get(new.student, StudentRecord()).files
    # A file that was saved over another, in the same download, has taken its place.
    places = {(file.download, file.path): file for file in [*earlier, *new.files]}
    notebooks = [file for file in places.values() if file.has_suffix(".ipynb")]
    attempts: dict[int, dict[str, File]] = defaultdict(dict)
    for file in notebooks if len(notebooks) > 1 else []:
        with suppress(ValueError):  # Only a copy of this assignment counts.
            restore(content := file.read(store.out), store.bundle)
            attempts[marked_attempt(file)][file.digest[:16] or digest_of(content)] = file
    for same in attempts.values():
        if len(same) > 1 and any(file in new.files for file in same.values()):
            paths = ", ".join(sorted(f"{f.download}/{f.path}" for f in same.values())[:4])
            raise ValueError(
                f"The names cannot tell students apart: {paths} may be several students' work. "
                "Name each file after its student, all in one folder, and end a later attempt's "
                "name in _v2, _v3 and so on. Or give a roster that lists them. Nothing was changed."
            )


def roster_matches(student: Student, platform: str, roster: Roster) -> list[Enrolment]:
    """Return the people whose work a submission may be."""
    people = roster.people
    if platform == roster.platform == CANVAS:
        return [one for one in people if one.number == student.number]
    if platform == roster.platform == MOODLE:
        # A group's folder has the group's number, which may be some participant's too.
        anonymous = _words(f"{student.name} {student.number}")
        return [one for one in people if is_group_of(student, one)] or [
            one
            for one in people
            if one.number == student.number
            and (_names_match(student.name, one.name) or anonymous in map(_words, one.cells))
        ]
    # Gradescope's numbers are the school's. Any other platform's mean nothing on this roster.
    if platform == GRADESCOPE and student.number and any(one.logins for one in people):
        return [one for one in people if student.number.casefold() in one.logins]
    return [one for one in people if student.name.casefold() in one.logins] or [
        one for one in people if _words(one.name) == _words(student.name) != []
    ]


def is_group_of(student: Student, one: Enrolment) -> bool:
    """Tell whether a submission bears the name of this person's group."""
    return bool(one.group) and _words(one.group) == _words(student.name)


def _words(name: str) -> list[str]:
    return sorted(re.findall(r"[^\W_]+", re.sub("['’]", "", name.casefold())))


def _names_match(name: str, listed: str) -> bool:
    """Compare two names, allowing for dropped punctuation and Windows-1252's "?" for a letter."""
    ours, theirs = (
        Counter(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))
        for text in (name, listed)
    )
    return theirs <= ours and (ours - theirs).total() <= listed.count("?")
