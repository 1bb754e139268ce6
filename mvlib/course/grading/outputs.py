"""Making the gradebook, the feedback and the files to upload from the store."""

from mvlib._files import write_file
from mvlib._outputs import write_outputs
from mvlib.course.grading.autograde import NOTHING
from mvlib.course.grading.class_list import class_rows
from mvlib.course.grading.grade_row import GradeRow
from mvlib.course.grading.gradebook import gradebook_bytes
from mvlib.course.grading.records import Store, write_store
from mvlib.course.grading.rendering import feedback_page
from mvlib.course.grading.roster import Roster
from mvlib.course.grading.upload import write_upload


def publish(store: Store) -> tuple[list[GradeRow], list[str]]:
    """Write the store and all that is made from it. Return the rows, and what to tell."""
    rows, feedback = class_rows(store), store.out / "feedback"
    store.check_gradebook()
    write_store(store)
    write_outputs(store.out, {store.gradebook: gradebook_bytes(rows, store.bundle.questions)})
    for row in rows:
        write_file(feedback / f"{row.student.key}.html", feedback_page(row, store))
        for old in row.record.former_names:
            (feedback / f"{old.key}.html").unlink(missing_ok=True)
    return rows, class_notices(rows, store.roster) + write_upload(store, rows)


def class_notices(rows: list[GradeRow], roster: Roster | None) -> list[str]:
    """Return what in the class needs the instructor's attention."""
    copies = {frozenset([row.student, *row.same_work_as]) for row in rows if row.same_work_as}
    lists = {
        "Handed in nothing": [str(row.student) for row in rows if row.result.status == NOTHING],
        "Not on the roster, or not clearly, and so not uploaded": [
            str(row.student) for row in rows if row.roster_note
        ],
        "Found on the roster by name or login, so check these": [
            f"{row.student} = {one.name}"
            for row in rows
            for one in row.enrolled
            if roster and row.result.file and row.result.platform != roster.platform
        ],
        "Handed in several notebooks, so check the one that counts": [
            f"{row.student} = {row.result.file}" for row in rows if row.result.passed_over
        ],
        "Marked before the work or its tests changed, so mark these again": [
            f"{row.student}, {name}" for row in rows for name in row.record.outdated()
        ],
        "Readers differ, so choose": [
            f"{row.student}, {name}" for row in rows for name in row.record.conflicts()
        ],
        "Handed in late": [str(row.student) for row in rows if row.is_late],
        "Identical work": sorted(" = ".join(sorted(map(str, group))) for group in copies),
    }
    return [
        f"{title} ({len(names)}): {'; '.join(names)}." for title, names in lists.items() if names
    ]
