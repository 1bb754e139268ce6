"""Running the submissions that have changed, and keeping what readers will need of them."""

import json
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader import utils
from tqdm import tqdm

from mvlib._files import write_file
from mvlib._version import __version__
from mvlib.course.bundle import grade_id
from mvlib.course.grading.autograde import Result, digest_of, read_submission, run_tests
from mvlib.course.grading.execute import Limits
from mvlib.course.grading.platforms import Student
from mvlib.course.grading.records import Store, read_if_intact, write_checked
from mvlib.course.grading.restore import SubmittedCell
from mvlib.course.grading.submissions import Submission
from mvlib.course.masters import notebook_bytes


def run_submissions(
    found: list[Submission], store: Store, limits: Limits, jobs: int, rerun: bool
) -> dict[Student, Result]:
    """Return each student's result, from the record of an earlier run if nothing has changed."""
    out, bundle, stop = store.out, store.bundle, threading.Event()

    def grade_alone(submission: Submission) -> Result:
        try:
            return grade(submission)
        except OSError:  # such as a full disk, which is no student's fault
            raise
        except Exception as error:  # Whatever else a submission sets off costs only that one.
            note = f"not graded: {type(error).__name__}: {error!s:.200}"
            return Result(
                "not graded", submission.files[0].path, notes=[note], platform=submission.platform
            )

    def grade(submission: Submission) -> Result:
        result, restored = read_submission(submission, bundle, out)
        executed = store.executed_notebook(submission.student)
        if restored is None:
            executed.unlink(missing_ok=True)
            return result
        # Named by its inputs, so that a run which is cut short changes no stored result's record.
        answers = {name: list(map(asdict, cells)) for name, cells in restored.answers.items()}
        inputs = [answers, restored.notebook, bundle.source, asdict(limits), __version__]
        result.kept = f"{digest_of(result.digest, json.dumps(inputs))}.json"
        path = out / "records" / "answers" / result.kept
        if rerun or not (run := read_if_intact(path)):
            run = {"answers": answers, "outcome": run_tests(restored.notebook, limits, stop)}
            run["notebook"] = notebook_bytes(restored.notebook).decode()
            write_checked(path, **run)
        write_file(executed, run["notebook"].encode())
        result.scores, result.reasons, incidents = run["outcome"]
        result.notes += incidents
        return result

    # The work is done in the kernels' processes, so threads are enough to drive them.
    with ThreadPoolExecutor(jobs) as pool:
        try:
            results = tqdm(pool.map(grade_alone, found), "Grading", len(found), ascii=True)
            return {one.student: result for result, one in zip(results, found, strict=True)}
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)


def load_answers(result: Result, out: Path) -> dict[str, list[SubmittedCell]]:
    """Return a student's own cells for each question. Their fields are stored in order."""
    kept = read_if_intact(out / "records" / "answers" / result.kept).get("answers", {})
    return {name: [SubmittedCell(*c.values()) for c in cells] for name, cells in kept.items()}


def load_outputs(executed: Path, question: str) -> Iterator[NotebookNode]:
    """Yield what a student's notebook showed up to the task after `question`, tests apart."""
    is_past = False
    with suppress(ValueError, OSError):
        for cell in nbformat.read(executed, as_version=4).cells:
            if is_past and grade_id(cell):
                break
            is_past = is_past or grade_id(cell) == question
            yield from [] if utils.is_grade(cell) else cell.get("outputs", [])
