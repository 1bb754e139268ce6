"""What a lecture can include from the executed pages, by label."""

import html
import re
from collections.abc import Mapping

from bs4 import BeautifulSoup

from mvlib.site.markup import Cell, numbered_name, text_of

_EQUATION = re.compile(r"\$\$[^$]*?\\tag\{(.*?)\}[^$]*?\$\$")
_QUESTION = re.compile(r"# (Question \d+)\.")


def numbered_texts(pages: Mapping[str, list[Cell]]) -> dict[str, str]:
    """Return the Markdown of each statement and equation, by its name: "Lemma 2.4" or "(2.4)"."""
    texts = {}
    for cell in (cell for cells in pages.values() for cell in cells):
        text = text_of(cell) if cell["cell_type"] == "markdown" else ""
        if text.startswith("**") and (name := numbered_name(text)):
            texts[name] = text
        texts |= {f"({equation[1]})": equation[0] for equation in _EQUATION.finditer(text)}
    return texts


def labelled_cells(pages: Mapping[str, list[Cell]]) -> dict[str, Cell]:
    """Return the quiz questions and the code cells with a ``label``, by "page: label"."""
    found = {}
    for page, cells in pages.items():
        for cell in (cell for cell in cells if cell["cell_type"] == "code"):
            question = _QUESTION.match(text_of(cell))
            if label := question[1] if question else cell["metadata"].get("label"):
                found[f"{page}: {label}"] = cell
    return found


def output_html(cell: Cell) -> tuple[str, str]:
    """Return a cell's figures, tables, quiz and printed text, and the quiz's answers for the notes.

    A slide has its own style, and its own words for a caption.
    """
    parts = []
    for output in cell["outputs"]:
        if output.get("name") == "stdout":
            parts.append(f"<pre>{html.escape(''.join(output['text']).rstrip())}</pre>")
        parts += output.get("data", {}).get("text/html", [])
    soup = BeautifulSoup("".join(parts), "html.parser")
    for unwanted in soup.select("figcaption, style"):
        unwanted.decompose()
    for choice in soup.select("details"):
        choice["name"] = "choice"  # Opening one then closes the others.
    return str(soup), "".join(
        f"<p>{why.decode_contents()}</p>" for why in soup.select("details div")
    )
