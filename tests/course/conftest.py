import asyncio
import copy
import csv
import queue
import threading
import urllib.request
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from urllib.parse import urlencode

import nbformat
import pytest

from mvlib.cli import main
from mvlib.course.bundle import load_bundle
from mvlib.course.grading import autograde
from mvlib.course.grading.grade_row import enter
from mvlib.course.grading.marking_server import serve
from mvlib.course.grading.records import locked_store


def graded_cell(kind, name, source, *, solution=False, points=None):
    new = nbformat.v4.new_code_cell if kind == "code" else nbformat.v4.new_markdown_cell
    cell = new(source, id=name)
    cell.metadata.nbgrader = {
        "grade": points is not None,
        "grade_id": name,
        "locked": not solution,
        "schema_version": 3,
        "solution": solution,
        **({} if points is None else {"points": points}),
    }
    return cell


def small_master():
    """A plain nbgrader master that imports nothing, so that its kernel starts quickly."""
    cells = [graded_cell("code", "setup", "SEED = 0")]
    for name, factor, points in (("double", 2, 1), ("triple", 3, 2)):
        answer = (
            f"def {name}(x):\n    # BEGIN SOLUTION\n    return {factor} * x\n    # END SOLUTION"
        )
        test = (
            f"assert {name}(0) == 0\n# BEGIN HIDDEN TESTS\n"
            f"assert {name}(SEED + 4711) == {factor} * (SEED + 4711), 'Wrong for a large x.'\n"
            "# END HIDDEN TESTS"
        )
        cells.append(graded_cell("code", f"{name}-code", answer, solution=True))
        cells.append(graded_cell("code", name, test, points=points))
    cells.append(graded_cell("markdown", "proof-task", "### Task 3: a proof\n\nProve it."))
    cells.append(graded_cell("markdown", "proof", "Secret rubric.", solution=True, points=4))
    return nbformat.v4.new_notebook(cells=cells)


class Course:
    """One built assignment, with a folder of submissions and a folder of grades."""

    def __init__(self, root: Path, assignment: Path, cleanup):
        self.root, self.assignment, self.cleanup = root, assignment, cleanup
        self.bundle = load_bundle(assignment)
        self.submissions, self.grades = root / "handed in", root / "grades"
        self.gradebook = self.grades / "gradebook.csv"

    def notebook(self, solved=True, **sources):
        """The student's copy with the solution's answers; a source of None deletes its cell."""
        notebook = copy.deepcopy(self.bundle.student)
        for cell, model in zip(notebook.cells, self.bundle.source.cells, strict=True):
            if solved and cell.metadata.nbgrader.solution:
                cell.source = model.source if cell.cell_type == "code" else "My own words."
            cell.source = sources.get(cell.id.replace("-", "_"), cell.source)
        notebook.cells = [cell for cell in notebook.cells if cell.source is not None]
        return notebook

    def submit(self, name, content):
        path = self.submissions / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else self.encode(content))

    @staticmethod
    def encode(notebook):
        return nbformat.v4.writes(notebook).encode()

    def run(self, *options, source=None):
        paths = self.assignment, source or self.submissions, "--out", self.grades
        return main(["assignments", "grade", *map(str, paths), "--jobs", "1", *options])

    def grade(self, *options, source=None):
        assert self.run(*options, source=source) == 0
        return self.rows()

    def rows(self):
        with self.gradebook.open(encoding="utf-8-sig", newline="") as file:
            rows = [{k.split(" (")[0]: v for k, v in row.items()} for row in csv.DictReader(file)]
        return {row["student"]: row for row in rows}

    def key(self, student):
        return self.rows()[student]["feedback"].removesuffix(".html")

    def type_in(self, student, reader="", folder=None, **cells):
        """Save entries as the marking page does."""
        key = self.key(student)
        for column, value in cells.items():
            with locked_store(folder or self.grades) as store:
                record = store.by_key()[key]
                seen = [i for e in record.entries.get(column, []) for i in [e.id, *e.replaces]]
                enter(store, reader, key, column, value, record.result.basis.get(column, ""), seen)

    def edit_gradebook(self, student, encoding="utf-8", delimiter=",", **cells):
        rows = self.rows()
        rows[student] |= cells
        with self.gradebook.open("w", encoding=encoding, errors="replace", newline="") as file:
            writer = csv.DictWriter(file, list(rows[student]), delimiter=delimiter)
            writer.writeheader()
            writer.writerows(rows.values())

    def rewrite(self, change):
        """Save the gradebook as `change` leaves its list of rows, the header first."""
        with self.gradebook.open(encoding="utf-8-sig", newline="") as file:
            table = change(list(csv.reader(file)))
        with self.gradebook.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(table)

    @cached_property
    def address(self):
        """The marking page, served from a thread until the test ends."""
        loop, started = asyncio.new_event_loop(), queue.Queue()
        task = loop.create_task(serve(self.grades, "", started.put))
        thread = threading.Thread(target=loop.run_until_complete, args=[asyncio.wait([task])])
        thread.start()
        self.cleanup.callback(loop.close)
        self.cleanup.callback(thread.join)
        self.cleanup.callback(loop.call_soon_threadsafe, task.cancel)
        return started.get(timeout=60)

    def fetch(self, address, data=None):
        return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address, data)

    def marking(self, student=None, question="proof"):
        query = urlencode({"student": self.key(student), "question": question} if student else {})
        with self.fetch(f"{self.address}?{query}") as reply:
            return reply.read().decode()

    def feedback(self, student):
        path = self.grades / "feedback" / self.rows()[student]["feedback"]
        return path.read_text(encoding="utf-8")


@pytest.fixture
def master():
    return small_master()


@pytest.fixture
def open_course(tmp_path):
    with ExitStack() as cleanup:
        yield lambda assignment: Course(tmp_path, assignment, cleanup)


@pytest.fixture
def course(tmp_path, master, open_course):
    (tmp_path / "masters").mkdir()
    nbformat.write(master, tmp_path / "masters" / "hw.ipynb")
    options = ["--out", str(tmp_path / "built"), "--masters", str(tmp_path / "masters")]
    assert main(["assignments", "build", *options, "--seed", "5"]) == 0
    return open_course(tmp_path / "built" / "hw")


@pytest.fixture
def no_kernel(monkeypatch):
    """Run the tests' own harmless cells in this process, and return the notebooks that ran."""
    ran = []

    def execute(notebook, limits, stop: threading.Event):
        ran.append(notebook)
        namespace = {}
        for cell in notebook.cells:
            if cell.cell_type == "code":
                try:
                    exec(cell.source, namespace)
                except Exception as error:
                    details = {"ename": type(error).__name__, "evalue": str(error)}
                    cell.outputs = [nbformat.v4.new_output("error", traceback=[], **details)]

    monkeypatch.setattr(autograde, "execute_submission", execute)
    return ran
