"""Converting the notebooks' plain Markdown to the site's boxes, dropdowns and links.

A notebook holds no directive or role, so that it reads well wherever it is opened. Its structure
is carried by the conventions that CONTRIBUTING.md lists under "Writing a page".
"""

import re
from typing import Any, NamedTuple

Cell = dict[str, Any]

_STATEMENTS = "Theorem|Lemma|Proposition|Corollary|Definition|Example|Algorithm|Erratum"
_UNNUMBERED_BOXES = {
    "Proof": "proof",
    "Note": "note",
    "Remark": "note",
    "Warning": "warning",
    "Summary": "aims",
    "Check yourself": "check",
    "In the paper": "paper",
    "Running example": "running",
}
_PART = r"(?:\d+|[AD])"  # A chapter's number, or an appendix's letter.
_STATEMENT = re.compile(
    rf"\*\*(?P<title>(?P<name>(?:{_STATEMENTS}) {_PART}(?:\.\d+)?).*?)\.?\*\*", re.S
)
_EXERCISE = re.compile(r"### (?P<title>(?P<name>Exercise \d+(?:\.\d+)?).*)")
_UNNUMBERED_BOX = re.compile(
    rf"\*\*(?P<title>(?P<name>{'|'.join(_UNNUMBERED_BOXES)})\b.*?)\.?\*\*", re.S
)
_AIMS = re.compile(r"\*\*(In this chapter|On this page)")
SOLUTION = re.compile(r"#### Solution\b.*")
_HEADING = re.compile(r"#{1,4} ")
#: How the prose names one of the book's statements or exercises.
MENTION = re.compile(rf"\b(?:{_STATEMENTS}|Exercise)\s+{_PART}\.\d+\b(?!\s+of\b|\.\d)")


class Box(NamedTuple):
    """The text of a cell that is set apart. Only a numbered box has a label."""

    kind: str
    title: str
    body: str
    label: str = ""


def text_of(cell: Cell) -> str:
    """Return a cell's source, which a file holds as one string or as a list of lines."""
    return "".join(cell["source"])


def markdown_cell(text: str, identifier: str) -> Cell:
    """Return a new Markdown cell."""
    return {"cell_type": "markdown", "id": identifier, "metadata": {}, "source": text}


def numbered_name(text: str) -> str | None:
    """Return the name of the statement or exercise with which `text` opens.

    >>> numbered_name("**Lemma 2.4 (A curve above the step).** Let ...")
    'Lemma 2.4'
    """
    match = _STATEMENT.match(text) or _EXERCISE.match(text)
    return match["name"] if match else None


def opens_solution(cell: Cell) -> bool:
    """Tell whether `cell` is the heading of a worked solution."""
    return cell["cell_type"] == "markdown" and bool(SOLUTION.match(text_of(cell)))


def index_anchor(cell: Cell, page_label: str) -> str:
    """Return the label by which the index refers to `cell`."""
    return anchor(f"index {page_label} {cell['id']}")


def anchor(name: str) -> str:
    """Return the label of what is called `name`, such as "Theorem 2.1"."""
    return re.sub(r"\W+", "-", name.lower())


def read_box(text: str) -> Box | None:
    """Return the box that a cell's `text` asks for, if it opens with the name of one."""
    if _AIMS.match(text):
        return Box("aims", "", text)
    if match := _STATEMENT.match(text) or _EXERCISE.match(text):
        label = anchor(match["name"])
        kind = "exercise" if match.re is _EXERCISE else "statement"
        kind += " cited" if "not proved here" in match["title"] else ""
    elif match := _UNNUMBERED_BOX.match(text):
        label, kind = "", _UNNUMBERED_BOXES[match["name"]]
    else:
        return None
    return Box(kind, " ".join(match["title"].split()), text[match.end() :].strip(), label)


def split_at_headings(cells: list[Cell]) -> list[list[Cell]]:
    """Return the runs of `cells` from one heading to the next. A solution is one such run."""
    sections: list[list[Cell]] = []
    for cell in cells:
        if not sections or (cell["cell_type"] == "markdown" and _HEADING.match(text_of(cell))):
            sections.append([])
        sections[-1].append(cell)
    return sections


def _myst_cell(cell: Cell, page_label: str) -> Cell:
    if cell["cell_type"] != "markdown":
        return cell
    text = text_of(cell).strip()
    if opens_solution(cell):
        text = SOLUTION.sub('<details class="solution"><summary>Solution</summary>\n', text)
    elif box := read_box(text):
        target = f"({box.label})=\n" if box.label else ""
        opening = f"{{admonition}} {box.title}\n:class:" if box.title else "{div}"
        text = f"{target}::::::{opening} {box.kind}\n\n{box.body}\n::::::"
    if cell["metadata"].get("index"):
        text = f"({index_anchor(cell, page_label)})=\n{text}"
    return cell | {"source": text}


def to_myst(cells: list[Cell], page_label: str) -> list[Cell]:
    """Return a notebook's cells with the conventions spelt out in MyST."""
    result: list[Cell] = []
    for section in split_at_headings(cells):
        result += [_myst_cell(cell, page_label) for cell in section]
        if opens_solution(section[0]):
            result.append(markdown_cell("</details>", f"end-{len(result)}"))
    return result
