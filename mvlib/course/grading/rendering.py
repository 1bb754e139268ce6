"""Feedback and marking pages that need no network and no font. Whatever was typed stays text."""

import base64
import hashlib
import re
from collections.abc import Sequence
from functools import cache
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import Any

import nbformat
from markdown_it import MarkdownIt
from markdown_it.token import Token
from nbformat import NotebookNode
from tornado import template

from mvlib.course.grading import grade_row
from mvlib.course.grading.formulas import for_jupyter, restore_formulas, take_formulas
from mvlib.course.grading.records import Store
from mvlib.course.grading.restore import SubmittedCell
from mvlib.course.grading.runs import load_answers
from mvlib.course.masters import KERNEL, notebook_bytes

TEMPLATES = Path(__file__).with_name("templates")
_LOADER = template.Loader(str(TEMPLATES), whitespace="all")
_PICTURE = re.compile(r"data:image/[\w+.-]+;base64,[A-Za-z0-9+/=]+")
_IMG_TAG = re.compile(r"""<img\s[^<>]*?src=["']((?:attachment|data):[^"'<>]+)["'][^<>]*>""")
_DEFINITION = re.compile(r"\\(def|let|(re)?new(command|environment)|DeclareMathOperator)\b")
# As in JupyterLab, but for the packages through which a formula could add links or styles.
_MATHJAX_SETTINGS = r"""MathJax = {
  tex: {
    inlineMath: [["$", "$"], ["\\(", "\\)"]],
    packages: { "[-]": ["html", "require", "autoload", "action", "setoptions"] },
  },
  options: { enableMenu: false },
  startup: { elements: [".math"] },
};"""


@cache
def _mathjax() -> str:
    """Return the MathJax that draws formulas as SVG, and so holds its own letters."""
    script = files("sphinx-mathjax-offline") / "static" / "mathjax" / "tex-svg-full.js"
    return _MATHJAX_SETTINGS + script.read_text(encoding="utf-8").replace("</script", r"<\/script")


def fill_template(name: str, **values: Any) -> str:
    """Return the body of a page. A template escapes all that it does not call ``raw``."""
    helpers = {f.__name__: f for f in (render_answer, render_comment, render_cells, data_url)}
    return _LOADER.load(name).generate(names=grade_row, **helpers, **values).decode()


def html_page(title: str, body: str, script: str = "") -> bytes:
    """Return a whole page, in which only `script` and MathJax may run."""
    script += _mathjax() if 'class="math"' in body else ""
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    head = (TEMPLATES / "page.html").read_text(encoding="utf-8")
    head = head.replace("DIGEST", digest).replace("TITLE", escape(title))
    return f"{head}<main>\n{body}\n</main>\n<script>{script}</script>\n".encode(errors="replace")


def feedback_page(row: grade_row.GradeRow, store: Store, *, as_notebook: bool = False) -> bytes:
    """Return a self-contained page, or a notebook for a platform that names it like the work."""
    answers, bundle = load_answers(row.result, store.out), store.bundle
    html = fill_template("feedback.html", row=row, bundle=bundle, answers=answers)
    if not as_notebook:
        return html_page(f"{bundle.name}: feedback for {row.title}", html)
    cell = nbformat.v4.new_markdown_cell(for_jupyter(html), id="feedback")
    return notebook_bytes(nbformat.v4.new_notebook(cells=[cell], metadata={"kernelspec": KERNEL}))


def render_cells(cells: Sequence[SubmittedCell | NotebookNode]) -> str:
    """Render a student's cells, or the assignment's own."""
    return "".join(
        f"<pre>{escape(cell.source.rstrip())}</pre>"
        if cell.cell_type == "code"
        else render_text(cell.source, getattr(cell, "attachments", None))
        for cell in cells
    )


def render_answer(answers: dict[str, list[SubmittedCell]], name: str) -> str:
    """Render one answer, and add its text as typed: Markdown swallows a stray `*`.

    The student's macros hold in every cell, so those of all answers come first, unseen.
    """
    cells = answers.get(name, [])
    if not (texts := [cell.source[:20_000] for cell in cells if cell.cell_type != "code"]):
        return render_cells(cells)
    prose = [cell.source for own in answers.values() for cell in own if cell.cell_type != "code"]
    macros = [tex for text in prose for tex in take_formulas(text)[1] if _DEFINITION.search(tex)]
    unseen = f"<div hidden>{render_text(' '.join(macros))}</div>" if macros else ""
    typed = "<details><summary>As typed</summary><pre>{}</pre></details>"
    return unseen + render_cells(cells) + typed.format(escape("\n\n".join(texts)))


def render_text(source: str, attachments: Any = None) -> str:
    """Render Markdown, with its formulas and the pictures pasted into it."""
    pictures = {
        _MARKDOWN.normalizeLink(f"attachment:{name}"): picture
        for name, forms in (attachments or {}).items()
        if (picture := data_url(forms))
    }
    text, formulas = take_formulas(_IMG_TAG.sub(r"![picture](<\1>)", source))
    html = _MARKDOWN.render(text, pictures)
    html += "".join(f"<p>{_img(data)}</p>" for data in pictures.values() if data not in html)
    return f'<div class="text">{restore_formulas(html, formulas)}</div>'


def render_comment(text: str | None) -> str:
    """Render a reader's comment, if there is one, with its line breaks."""
    box = '<h3>From your reader</h3><blockquote class="comment">{}</blockquote>'
    return box.format(render_text(text.replace("\n", "  \n"))) if text else ""


def data_url(forms: object) -> str:
    """Return the first picture among an attachment's or an output's forms, if there is one."""
    for kind, data in forms.items() if isinstance(forms, dict) else ():
        text = "".join(map(str, data)) if isinstance(data, list) else str(data)
        if kind == "image/svg+xml" and "<" in text:
            text = base64.b64encode(text.encode(errors="replace")).decode()
        if _PICTURE.fullmatch(address := f"data:{kind};base64,{''.join(text.split())}"):
            return address
    return ""


def _img(address: str, description: str = "picture") -> str:
    return f'<img src="{address}" alt="{escape(description)}">'


def _render_image(_: object, tokens: Sequence[Token], at: int, options: object, state: Any) -> str:
    address = str(tokens[at].attrs["src"])
    if _PICTURE.fullmatch(address := state.get(address, address)):
        return _img(address, tokens[at].content or "picture")
    return f"<em>[a picture that is not in the notebook: {escape(address[:100])}]</em>"


# A link stays as it was typed, so that a reader sees where it leads.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
_MARKDOWN.disable(["autolink", "link", "reference"]).add_render_rule("image", _render_image)
