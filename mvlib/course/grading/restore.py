"""Reading a submitted notebook, and setting its answers into the assignment's own cells.

nbgrader restores edited cells from its database. This does the same from the bundle, and also
copes with cells that were deleted, moved, duplicated or stripped of their metadata.
"""

import copy
import json
import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader import utils

from mvlib.course.bundle import INSTALL_CELL, SEED_LINE, Bundle, grade_id
from mvlib.tables.reading.wording import listing

MAX_CELLS = 1000
_IMPORT = re.compile(r"(from [\w.]+ )?import [\w., *]+(#.*)?")


class WrongNotebookError(ValueError):
    """The file is a notebook, but not this assignment."""


@dataclass(frozen=True)
class SubmittedCell:
    """The graded parts of a student's cell. `name` is None if the student added it."""

    name: str | None
    cell_type: str
    source: str
    attachments: dict[str, Any]


@dataclass(frozen=True)
class Restored:
    """A notebook ready to run, the student's own cells for each question, and notes on repairs."""

    notebook: NotebookNode
    answers: dict[str, list[SubmittedCell]]
    notes: list[str]


def normalised_text(cells: list[SubmittedCell]) -> str:
    """Return the cells' text and attachments without spacing, for comparing copies."""
    return "".join("".join(cell.source.split()) + str(cell.attachments or "") for cell in cells)


def restore(content: bytes, bundle: Bundle) -> Restored:
    """Keep the student's answers and added cells, and take all others from the bundle."""
    originals = {name: cell for cell in bundle.source.cells if (name := grade_id(cell))}
    stubs = {grade_id(cell): cell.source for cell in bundle.student.cells}
    cells, stamp = _parse_notebook(content, originals)
    if stamp.get("assignment", bundle.name) != bundle.name:
        raise WrongNotebookError(f"it is {str(stamp['assignment'])[:60]}, not {bundle.name}")
    if not any(cell.name and utils.is_solution(originals[cell.name]) for cell in cells):
        raise WrongNotebookError(f"it has none of the answer cells of {bundle.name}")

    # An added cell stays behind the assignment's cell that it followed.
    groups: dict[str | None, list[SubmittedCell]] = defaultdict(list)
    anchor = None
    for cell in cells:
        anchor = cell.name or anchor
        groups[anchor].append(cell)

    edits = {
        cell.name: lines
        for cell in cells
        if cell.name and not utils.is_solution(originals[cell.name])
        if (lines := _added_lines(cell, stubs.get(cell.name, ""), originals[cell.name].source))
    }
    restored = [_new_cell(cell, cell.cell_type) for cell in groups[None]]
    notes = _seed_notes(cells, stamp, bundle.seed)
    for name, original in originals.items():
        is_answer = utils.is_solution(original)
        if not is_answer:
            # The student could have put an import into a cell of their own, so it gets one.
            lines = edits.get(name, [])
            imports = list(filter(_IMPORT.fullmatch, lines)) if original.cell_type == "code" else []
            read_only = f"{name} is read-only"
            if imports:
                notes.append(f"import moved: {read_only}, so {listing(imports)} ran before it")
            if undone := [line.strip() for line in lines if line not in imports]:
                notes.append(f"edit undone: {read_only}, and was graded without {listing(undone)}")
            restored += map(nbformat.v4.new_code_cell, imports)
            restored.append(copy.deepcopy(original))
        for cell in groups[name]:
            if cell.name is None:
                restored.append(_new_cell(cell, cell.cell_type))
            elif is_answer:
                restored.append(_new_cell(cell, original.cell_type))
                restored[-1].metadata.nbgrader = copy.deepcopy(original.metadata.nbgrader)
    for number, new in enumerate(restored):
        new.id = f"cell-{number}"

    if deleted := [name for name in originals if not groups[name] and name != INSTALL_CELL]:
        notes.append(f"deleted cell: {', '.join(deleted)}")
    notebook = nbformat.v4.new_notebook(metadata=copy.deepcopy(bundle.source.metadata))
    notebook.cells = restored
    return Restored(notebook, _answers_by_question(bundle, originals, groups, edits), notes)


def _parse_notebook(
    content: bytes, originals: dict[str, NotebookNode]
) -> tuple[list[SubmittedCell], dict[str, Any]]:
    """Take only what grading needs, so that an editor's odd metadata harms nobody."""
    by_cell_id = {cell.get("id"): name for name, cell in originals.items() if "id" in cell}
    try:
        # JSON can spell half of a character, which no page or file can hold.
        whole = json.dumps(json.loads(content), ensure_ascii=False).encode(errors="replace")
        raw, cells = json.loads(whole), []
        for cell in raw["cells"]:
            name = _mapping(_mapping(cell.get("metadata")).get("nbgrader")).get("grade_id")
            name = name if name in originals else by_cell_id.get(cell.get("id"))
            source, attachments = "".join(cell["source"]), _mapping(cell.get("attachments"))
            cells.append(SubmittedCell(name, cell["cell_type"], source, attachments))
        stamp = _mapping(_mapping(raw.get("metadata")).get("mvlib"))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        reason = "it is not a notebook's JSON" if content.strip() else "the file is empty"
        raise ValueError(reason) from error
    if len(cells) > MAX_CELLS:
        raise ValueError(f"it has {len(cells)} cells, and the limit is {MAX_CELLS}")
    return cells, stamp


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _new_cell(cell: SubmittedCell, kind: str) -> NotebookNode:
    if kind == "code":
        new: NotebookNode = nbformat.v4.new_code_cell(cell.source)
    else:
        new = nbformat.v4.new_markdown_cell(cell.source)
        if cell.attachments:  # A photograph of a proof, say.
            new.attachments = nbformat.from_dict(
                {name: data for name, data in cell.attachments.items() if isinstance(data, dict)}
            )
    return new


def _seed_notes(cells: list[SubmittedCell], stamp: dict[str, Any], seed: int) -> list[str]:
    seeds = {int(text) for cell in cells if cell.name for text in SEED_LINE.findall(cell.source)}
    if isinstance(stamp.get("seed"), int):
        seeds.add(stamp["seed"])
    return [
        f"another seed: the notebook has seed {other}, and was graded on the data of seed {seed}"
        for other in sorted(seeds - {seed})
    ]


def _added_lines(cell: SubmittedCell, *versions: str) -> list[str]:
    """Return the lines of a read-only cell that the assignment does not have there."""
    ours = {"".join(line.split()) for version in versions for line in version.splitlines()}
    return [
        line
        for line in cell.source.splitlines()
        if "".join(line.split()) not in {"", *ours} and not SEED_LINE.match(line)
    ]


def _answers_by_question(
    bundle: Bundle,
    originals: dict[str, NotebookNode],
    groups: dict[str | None, list[SubmittedCell]],
    edits: dict[str, list[str]],
) -> dict[str, list[SubmittedCell]]:
    """Return what was written for each question, and under "" what belongs to none.

    An answer beside its box counts too, or in the task's own text: in doubt, a reader decides.
    """
    order = list(originals)
    handed_out = {cell.source.strip() for cell in bundle.student.cells} | {""}
    own = {
        name: [
            cell
            for cell in groups[name]
            if cell.source.strip() not in handed_out
            and (cell.name is None or utils.is_solution(originals[cell.name]))
        ]
        for name in (None, *order)
    }
    answers = {}
    for question in bundle.questions:
        if question.written:
            position = order.index(question.name)
            before = order[position - 1] if position else None
            cells = [cell for cell in own[before] if cell.name is None] + own[question.name]
            typed_over = edits.get(question.name) or edits.get(before or "")
            if typed_over and not cells:
                cells = [SubmittedCell(None, "markdown", "\n".join(typed_over), {})]
            answers[question.name] = cells
    taken = [cell for cells in answers.values() for cell in cells]
    tests = {question.name for question in bundle.questions if not question.written}
    waiting: list[SubmittedCell] = []
    for name, cells in own.items():
        if name in tests:
            answers[name], waiting = waiting, []
        waiting += [cell for cell in cells if cell not in taken]
    return {name: cells for name, cells in (answers | {"": waiting}).items() if cells}
