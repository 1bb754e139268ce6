"""The grading bundle: an nbgrader course of one assignment, built for one seed."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader import utils

from mvlib._formats import check_format

FORMAT = 1
#: The first cell, which the build adds. It holds no work, and older copies lack it.
INSTALL_CELL = "install-mvlib"
SEED_LINE = re.compile(r"^SEED *= *(\d{1,20})\b", re.MULTILINE)


@dataclass(frozen=True)
class Question:
    """A cell that carries points. A reader marks it if it is `written`, else its tests do.

    `wording` is its text as students got it, and `model` the cell with its rubric or hidden tests.
    """

    name: str
    points: float
    written: bool
    wording: list[NotebookNode]
    model: NotebookNode

    @property
    def heading(self) -> str:
        """The heading under which students know it, or else its name."""
        heading = re.match(r"#+ +(.+)", "".join(cell.source for cell in self.wording))
        return heading[1] if heading else self.name

    @property
    def comment_column(self) -> str:
        return f"{self.name} comment"


@dataclass(frozen=True)
class Bundle:
    """An assignment with its solutions and hidden tests, and the copy that students got."""

    name: str
    seed: int
    source: NotebookNode
    student: NotebookNode

    @property
    def has_seed(self) -> bool:
        """Tell whether the master has the line through which the seed reaches its data."""
        return any(SEED_LINE.search(c.source) for c in self.source.cells if c.cell_type == "code")

    @cached_property
    def questions(self) -> list[Question]:
        """The questions, each with the last text before it that is no other question's."""
        handed_out = {name: cell for cell in self.student.cells if (name := grade_id(cell))}
        found, wording = [], []
        for cell in self.source.cells:
            name, written = grade_id(cell) or "", utils.is_solution(cell) or utils.is_task(cell)
            if cell.cell_type == "markdown" and not utils.is_solution(cell):
                wording = [handed_out[name] if name else cell]  # without a task's mark scheme
            if utils.is_grade(cell) or utils.is_task(cell):
                points = float(cell.metadata.nbgrader.points)
                found.append(Question(name, points, written, wording, cell))
                wording = []
        return found

    @property
    def points(self) -> float:
        return sum(question.points for question in self.questions)


def grade_id(cell: NotebookNode) -> str | None:
    """Return the name by which nbgrader knows a cell, if it has one."""
    name = cell.metadata.get("nbgrader", {}).get("grade_id")
    return name if isinstance(name, str) else None


def read_manifest(path: Path) -> tuple[str, int]:
    """Return the assignment's name and seed from its ``bundle.json``."""
    try:
        manifest = json.loads(path.read_bytes())
        check_format(path, manifest["format"], FORMAT)
        return str(manifest["assignment"]), manifest["seed"]
    except (json.JSONDecodeError, UnicodeError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is damaged: delete it, and build as before.") from error


def load_bundle(folder: Path) -> Bundle:
    """Read DIR/NAME, as `mvlib assignments build` wrote it."""
    grading = folder / "grading"
    if not (grading / "bundle.json").is_file():
        inside = sorted(path.parent.parent.name for path in folder.glob("*/grading/bundle.json"))
        hint = f"Name one of its folders: {', '.join(inside)}." if inside else ""
        raise ValueError(
            f"The assignment must be a folder DIR/NAME made by `mvlib assignments build`, but "
            f"{folder} has no grading/bundle.json. {hint}".strip()
        )
    name, seed = read_manifest(grading / "bundle.json")
    source, student = (
        nbformat.read(grading / step / name / f"{name}.ipynb", as_version=4)
        for step in ("source", "release")
    )
    return Bundle(name, seed, source, student)
