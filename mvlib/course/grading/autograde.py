"""One student's automatic points, and the reasons for those that were lost."""

import copy
import hashlib
import re
import textwrap
import threading
from dataclasses import dataclass, field
from pathlib import Path

from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.preprocessors import LimitOutput

from mvlib.course.bundle import Bundle, grade_id
from mvlib.course.grading.execute import Limits, execute_submission
from mvlib.course.grading.history import File
from mvlib.course.grading.platforms import CANVAS
from mvlib.course.grading.restore import Restored, WrongNotebookError, normalised_text, restore
from mvlib.course.grading.submissions import Submission, copy_number

_SYNTAX_ERRORS = ("SyntaxError", "IndentationError", "TabError")
GRADED, NOTHING = "graded", "nothing handed in"
_MIN_COPIED_LENGTH = 40  # characters; two students may well write "I do not know"


@dataclass
class Result:
    """One submission's scores and notes. `status` is "graded", or says why it could not be."""

    status: str
    file: str = ""
    digest: str = ""
    scores: dict[str, float] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)  # a digest of each written one
    notes: list[str] = field(default_factory=list)
    platform: str = ""
    work: str = ""  # a digest of all the student's own cells, if there are any
    kept: str = ""  # the file in records/answers
    other_files: dict[str, str] = field(default_factory=dict)  # each one's digest, if it was read
    passed_over: list[str] = field(default_factory=list)  # other notebooks of this assignment
    texts: dict[str, str] = field(default_factory=dict)  # by which copies of an answer are found
    tested: dict[str, str] = field(default_factory=dict)  # a digest of the code before each test

    @property
    def basis(self) -> dict[str, str]:
        """Return what each mark rests on: the answer, or the tests' score and the code."""
        tests = {q: f"{x:g}+{self.tested.get(q, '')}".rstrip("+") for q, x in self.scores.items()}
        return tests | self.answers


def digest_of(*texts: str | bytes) -> str:
    """Return a 16-digit hash of some content."""
    data = (text.encode(errors="replace") if isinstance(text, str) else text for text in texts)
    return hashlib.sha256(b"\n".join(data)).hexdigest()[:16]


def read_submission(
    submission: Submission, bundle: Bundle, out: Path
) -> tuple[Result, Restored | None]:
    """Choose the notebook to grade, and account for every other file."""
    result, restored = _choose_notebook(submission, bundle, out)
    result.platform, files = submission.platform, submission.files
    result.other_files = {f.path: f.digest for f in files if not restored or f.path != result.file}
    if others := [file for file in files if not file.has_suffix(".ipynb")]:
        names = textwrap.shorten(", ".join(file.parts[-1] for file in others), 1000)
        result.notes.append(f"not used by the tests, and passed to the reader: {names}")
    if any(file.has_suffix(".py") for file in others):
        result.notes.append("only the notebook is run, so it cannot import a module beside it")
    result.notes += [f"unused file {file.parts[-1]}: {file.error}" for file in others if file.error]
    # Any file that is not code may hold a written answer, so a reader must look.
    documents = [f.digest[:16] for f in others if f.digest and not f.has_suffix(".py", ".whl")]
    answers, code = restored.answers if restored else {}, digest_of()
    for question in bundle.questions:
        cells = answers.get(question.name, [])
        text = digest_of(*(cell.source.strip() for cell in cells))
        if not question.written:  # Tests in a row rest on the same code.
            result.tested[question.name] = code = text if cells else code
        elif cells or documents:
            pictures = (str(cell.attachments) for cell in cells)
            result.answers[question.name] = f"{text}+{digest_of(*pictures, *sorted(documents))}"
    texts = {name: normalised_text(cells) for name, cells in answers.items()}
    result.texts = {q: digest_of(t) for q, t in texts.items() if len(t) >= _MIN_COPIED_LENGTH}
    result.work = digest_of(*texts.values()) if texts else ""
    return result, restored


def _choose_notebook(
    submission: Submission, bundle: Bundle, out: Path
) -> tuple[Result, Restored | None]:
    """Find a student's latest file that is this assignment, or say why there is none."""
    notebooks = [file for file in submission.files if file.has_suffix(".ipynb")]
    if not notebooks:
        note = "no notebook: none of the files is an .ipynb, or a sound zip that holds one"
        return Result("no notebook", submission.files[0].path, notes=[note]), None
    faults, usable = [], []
    for file in notebooks:
        try:
            usable.append((file, restore(file.read(out), bundle)))
        except ValueError as error:
            kind = "wrong" if isinstance(error, WrongNotebookError) else "broken"
            faults.append(f"{kind} notebook {file.parts[-1]}: {error}")
    if not usable:
        return Result(f"{faults[0].split()[0]} notebook", notebooks[0].path, notes=faults), None

    def attempt(file: File) -> object:
        is_canvas = submission.platform == CANVAS  # which numbers files, and not attempts
        return is_canvas or file.attempt, copy_number(file, bundle.name), file.download

    # Neither a blank copy nor a draft that came with it may displace the work.
    latest, _ = next((pair for pair in usable if pair[1].answers), usable[0])
    together = (pair for pair in usable if attempt(pair[0]) == attempt(latest))
    file, restored = max(together, key=lambda pair: len(pair[1].answers))
    result = Result(GRADED, file.path, file.digest)
    if others := [other.path for other, _ in usable if other is not file]:
        result.passed_over = others
        result.notes.append(f"resubmission: graded {file.path} and not {', '.join(others)}")
        if not submission.order_is_sure:
            result.notes.append("unclear dates: check that the graded attempt is the latest")
    result.notes += restored.notes + faults
    return result, restored


def run_tests(
    notebook: NotebookNode, limits: Limits, stop: threading.Event
) -> tuple[dict[str, float], dict[str, str], list[str]]:
    """Run a restored notebook in place. Return the points, why any were lost, and incidents."""
    execute_submission(notebook, limits, stop)
    LimitOutput(max_lines=200).preprocess(notebook, {})
    scores, reasons, notes = {}, {}, []
    place = "the start"
    for cell in notebook.cells:
        name = grade_id(cell)
        place = name or place
        if cell.cell_type != "code":
            continue
        error = next((out for out in cell.outputs if out.output_type == "error"), None)
        if name and utils.is_grade(cell) and not utils.is_solution(cell):
            scores[name] = _cell_score(cell)
            if error:
                reasons[name] = _describe_error(error)
        # A failed assertion is an ordinary wrong answer. Anything else belongs in the row.
        if error and error.ename not in ("AssertionError", "NotImplementedError", "NotRun"):
            notes.append(f"{name or 'added cell after ' + place}: {_describe_error(error)}")
    if any("NotRun" in (o.get("ename") for o in c.get("outputs", [])) for c in notebook.cells):
        notes.append("stopped early, after too many time-outs or crashes")
    return scores, reasons, notes


def _cell_score(cell: NotebookNode) -> float:
    # nbgrader fails a test for any text on stderr, but a warning is no wrong answer.
    quiet = copy.copy(cell)
    quiet.outputs = [output for output in cell.outputs if output.output_type != "stream"]
    try:
        return float(utils.determine_grade(quiet)[0])
    except (ValueError, KeyError):  # The cell's value is not a partial credit within its points.
        return 0.0


def _describe_error(error: NotebookNode) -> str:
    """Return an error as one line, without the traceback, which would show the hidden tests."""
    text = " ".join(re.sub(r"\x1b\[[0-9;]*m", "", error.evalue).split())[:300]
    text = text.encode(errors="replace").decode()
    if error.ename == "NotImplementedError":
        return "not done"
    if error.ename in ("TimedOut", "OutOfMemory", "Crashed", "NotRun", "AssertionError"):
        return text or "a test failed"
    if error.ename in _SYNTAX_ERRORS:
        return f"syntax error: {re.sub(r'[0-9]+[.]py, ', '', text)}"
    hint = ". Does a function lack its return?" if "NoneType" in text else ""
    return f"{error.ename[:60]}: {text}{hint}"
