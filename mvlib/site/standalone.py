"""The copy of a notebook that a reader downloads, which has none of the book around it."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from typing import Any

from mvlib.site.citations import Work
from mvlib.site.markup import MENTION, Cell, markdown_cell, opens_solution, text_of
from mvlib.site.mentions import cited_works
from mvlib.site.repository import Repository

_PAGE_LINK = re.compile(r"\[([^\]]+)\]\((?!\w+:)([\w./-]+)\.(?:md|ipynb)(#[\w=&.-]+)?\)")
_INSTALL = """\
# Installs mvlib where it is missing, as on Colab.
import importlib.util

if importlib.util.find_spec("mvlib") is None:
    %pip install --quiet "majority-vote-book[notebooks] @ git+{url}@{branch}"\
"""


def standalone(
    notebook: dict[str, Any],
    page: str,
    works: Sequence[Work],
    repository: Repository | None,
    titles: Mapping[str, str],
) -> dict[str, Any]:
    """Return `notebook` with no outputs, no dead links, and its own list of references.

    `titles` holds the title of each page of the book.
    """

    def relink(match: re.Match[str]) -> str:
        text, target, fragment = match[1], _target(page, match), match[3] or ""
        if repository is not None:
            return f"[{text}]({repository.site}{target}.html{fragment})"
        if "=" in fragment and target != page:  # It sets that page's numbers, as words cannot.
            return f"{text} (`{target}.html{fragment}` on the book's site)"
        return text

    cells: list[Cell] = [
        _unexecuted(cell)
        | {"source": _PAGE_LINK.sub(relink, _name_chapters(text_of(cell), page, titles))}
        for cell in notebook["cells"]
    ]
    text = "\n".join(cell["source"] for cell in cells)
    cited = [f"- {work.reference}" for work in cited_works(text, works)]
    if cited:
        cells.append(markdown_cell("\n".join(["## References", "", *cited]), "references"))
    if repository is not None:
        source = _INSTALL.format(url=repository.url, branch=repository.branch)
        cells.insert(0, _unexecuted(markdown_cell(source, "install") | {"cell_type": "code"}))

    # Colab folds a section by its cell's id, where JupyterLab reads the cell's own metadata.
    solutions = [cell for cell in cells if opens_solution(cell)]
    for cell in solutions:
        cell["metadata"] = cell["metadata"] | {"id": cell["id"]}
    for cell in cells:
        if cell["metadata"].get("jupyter", {}).get("source_hidden"):
            cell["metadata"] = cell["metadata"] | {"cellView": "form"}  # Colab's word for it.
            # It folds only a cell that opens with a title. An opening comment will do as one.
            code = cell["source"]
            cell["source"] = "# @title " + (code[2:] if code[:2] == "# " else f"Code\n{code}")
    folded = {"colab": {"collapsed_sections": [cell["id"] for cell in solutions]}}
    return notebook | {"cells": cells, "metadata": notebook["metadata"] | folded}


def _target(page: str, link: re.Match[str]) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), link[2]))


def _name_chapters(text: str, page: str, titles: Mapping[str, str]) -> str:
    """List by title the chapters that "Before you start" links to or quotes from."""
    needs = text.partition("**Before you start:**")[2]
    linked = {_target(page, link) for link in _PAGE_LINK.finditer(needs)}
    quoted = {mention.split()[1].partition(".")[0] for mention in MENTION.findall(needs)}
    lines = []
    for other, title in sorted(titles.items()):
        name = posixpath.basename(other)
        number = name.partition("_")[0].lstrip("0")
        if other.startswith("notebooks/chapters/") and (other in linked or number in quoted):
            path = posixpath.relpath(other, posixpath.dirname(page))
            lines.append(f"- [Chapter {number}, *{title}*]({path}.ipynb) (`{name}.ipynb`)")
    return "\n".join([text, "", "These chapters are:", "", *lines]) if lines else text


def _unexecuted(cell: Cell) -> Cell:
    return cell | {"outputs": [], "execution_count": None} if cell["cell_type"] == "code" else cell
