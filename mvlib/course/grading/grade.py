"""Grading a class: running its submissions, and writing the gradebook and the feedback."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from mvlib._checks import check_integer
from mvlib._options import option
from mvlib.course.bundle import Bundle, load_bundle
from mvlib.course.grading.autograde import NOTHING, Result
from mvlib.course.grading.class_list import class_rows
from mvlib.course.grading.execute import Limits
from mvlib.course.grading.grade_row import GradeRow
from mvlib.course.grading.history import add_files, without_replaced
from mvlib.course.grading.identity import check_identity, roster_matches, under_known_name
from mvlib.course.grading.outputs import publish
from mvlib.course.grading.platforms import CANVAS, Student
from mvlib.course.grading.records import Store, StudentRecord, locked_store, read_store
from mvlib.course.grading.roster import read_roster
from mvlib.course.grading.runs import run_submissions
from mvlib.course.grading.submissions import Submission, find_submissions, in_order
from mvlib.course.grading.takeover import finish_take_over, take_over


def grade_submissions(
    assignment: Path,
    submissions: Path,
    out: Path,
    *,
    limits: Limits,
    jobs: int,
    rerun: bool,
    roster_file: Path | None,
    on_start: Callable[[], object],
) -> tuple[list[GradeRow], list[str]]:
    """Grade into `out`, and return the rows and what the instructor should be told.

    Students graded there before keep their rows, marks and comments.
    """
    check_integer(option("jobs"), jobs, 1)
    check_integer(option("timeout"), limits.seconds, 1)
    check_integer(option("memory"), limits.megabytes, 256)
    if out.resolve() == submissions.resolve():
        raise ValueError(f"{option('out')} must be another folder than the submissions, {out}.")
    bundle, download = load_bundle(assignment), submissions.resolve().name
    found, unused = find_submissions(submissions, bundle.name, out)
    _open_store(out, bundle, found, roster_file, download)  # Refuse before anything is written.
    on_start()
    with FileLock(out / "records" / "run.lock"):  # A second run waits. Readers can go on.
        store, notices = _open_store(out, bundle, found, roster_file, download)
        notices += finish_take_over(store) if store.older else []
        is_lost = not store.students and store.gradebook.exists()
        whole = [_with_earlier_files(under_known_name(one, store), store) for one in found]
        notices += _store_results(store, run_submissions(whole, store, limits, jobs, rerun))
        if is_lost:
            class_rows(store)  # adds the roster's people
            take_over(store, download)
            notices += ["The records were missing.", *finish_take_over(store)]
        with locked_store(out, bundle) as latest:
            store.add_entries(latest)  # what readers have typed meanwhile
            rows, more = publish(store)
    if unused:
        notices.append(f"Not used, as no student's work: {'; '.join(f.path for f in unused)}.")
    return rows, notices + more


def _open_store(
    out: Path, bundle: Bundle, found: list[Submission], roster_file: Path | None, download: str
) -> tuple[Store, list[str]]:
    """Return the store, with its roster and any notice, or refuse to grade `found` into it."""
    store = read_store(out, bundle)
    if store.older:
        take_over(store, download)
    elif store.students:
        store.check_gradebook()
    are_known = found and all(one.platform or one.student in store.students for one in found)
    if not (are_known or any(file.has_suffix(".ipynb") for one in found for file in one.files)):
        raise ValueError(f"{download} has no .ipynb, nor only further files of known students.")
    notices = []
    if roster_file:
        store.roster = read_roster(roster_file, bundle.name)
    if store.roster and any(one.platform == CANVAS and not one.student.number for one in found):
        store.roster, notices = None, ["The roster is not used, since the work is anonymous."]
    known = [(one.student, one.platform) for one in found]
    known += [(who, r.result.platform) for who, r in store.students.items() if r.result.file]
    if roster_file and store.roster and not any(roster_matches(*k, store.roster) for k in known):
        raise ValueError(
            f"Nobody who handed in, such as {found[0].student}, is on {roster_file}. Is it another "
            "course's, or another assignment's worksheet? Nothing was changed."
        )
    for one in found:
        check_identity(one, store)
    return store, notices


def _with_earlier_files(new: Submission, store: Store) -> Submission:
    """Add a submission to its student's history, and return all of that which still counts."""
    record = store.students.setdefault(new.student, StudentRecord())
    record.files = add_files(record.files, new.files, store.out)
    files = [file for file in record.files if file.path]
    every = in_order(new.student, files, new.platform, store.bundle.name)
    return replace(every, files=without_replaced(every.files))


def _store_results(store: Store, results: dict[Student, Result]) -> list[str]:
    """Put new results into the records, and return what the instructor should be told."""
    notices = []
    graded = {(r.result.file, r.result.digest): s for s, r in store.students.items()}
    for student, result in results.items():
        record, old = store.students[student], graded.get((result.file, result.digest), student)
        if record.result.status == NOTHING and old in store.students and old not in results:
            store.rename(old, student)  # An earlier mvlib read another name from some paths.
        elif record.result.status != NOTHING and record.result.digest != result.digest:
            notices.append(f"{student}: {result.file} replaces the work that was graded before.")
            record.resubmitted = True
        record.result = result
    return notices
