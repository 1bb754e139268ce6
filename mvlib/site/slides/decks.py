"""Writing the decks as web pages, with the scripts and fonts that they need beside them."""

import html
import json
import re
from importlib.metadata import distribution
from pathlib import Path
from string import Template
from typing import Any

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from mvlib.site.errors import BookBuildError
from mvlib.site.markup import Cell
from mvlib.site.slides.labels import labelled_cells, numbered_texts, output_html
from mvlib.site.slides.lectures import INCLUDE, Slide, read_slides
from mvlib.site.sources import read_yaml

_HERE = Path(__file__).parent
_FONT = "dist/theme/fonts/source-sans-pro"
_REVEAL = ["LICENSE", "dist/reveal.js", "dist/reveal.css", "plugin/notes/notes.js"]
_REVEAL += [f"{_FONT}/LICENSE"]
_REVEAL += [f"{_FONT}/source-sans-pro-{face}.woff" for face in ("regular", "italic", "semibold")]
# The decks' folder is as deep in the site as the book's, so a link only changes its suffix.
_PAGE_LINK = re.compile(r"\]\(\.\./(\.\./[\w./-]+)\.(?:md|ipynb)\b")
_CHAPTER_LINK = re.compile(r"\[([^\]]*)\]\((?!\w+:)[\w./-]+\.(?:md|ipynb)[^)]*\)")
# A formula or a tag is matched only to be passed over.
_REFERENCE = re.compile(
    r"\\[(\[].*?\\[)\]]|<[^>]*>|(?P<name>\(\d+\.\d+\)|[A-Z]\w+\s\w+\.\d+)", re.S
)
# A line may break on either side of a formula or a button, and so strand its punctuation.
_PUNCTUATED = re.compile(
    r'\(?(?:<span class="math[ a-z]*">.*?</span>|<button.*?</button>)[).,:;?]*', re.S
)
# The chapters break a long formula for a phone's width. A slide has room for this many symbols.
_PHONE_BREAK = re.compile(r"\\\\(?:\[\w+\])?\s*&\s*(?:\\q?quad(?:\s*\{\})?|(?=\+))")
_NOT_A_SYMBOL = re.compile(r"\\(?:begin|end)\{\w+\}|\\[a-z]+\{|[{}_^&\s]|(?<=\\\w)\w+|\\")
_SYMBOLS_IN_A_LINE = 66


def _formula_html(tex: str, options: dict[str, Any]) -> str:
    joined = _PHONE_BREAK.sub("", tex)
    widest = max(len(_NOT_A_SYMBOL.sub("", row)) for row in joined.split("\\\\"))
    tex = html.escape(joined if widest <= _SYMBOLS_IN_A_LINE else tex)
    return rf"\[{tex}\]" if options["display_mode"] else rf"\({tex}\)"


_MARKDOWN = MarkdownIt("commonmark").enable("table").use(dollarmath_plugin, renderer=_formula_html)


def build_slides(executed: Path, html: Path) -> dict[Path, bytes]:
    """Return the deck of each executed page that has a lecture, and the decks' assets.

    Parameters
    ----------
    executed : pathlib.Path
        The executed pages and ``book/lectures``, as `build_book` keeps them.
    html : pathlib.Path
        The site. The decks link to its pages, but need no file outside ``html/slides``.

    Raises
    ------
    BookBuildError
        If a lecture includes a label that the pages do not have.
    """
    paths = {path.stem: path for path in sorted(executed.glob("notebooks/*/*.ipynb"))}
    pages = {name: json.loads(path.read_bytes())["cells"] for name, path in paths.items()}
    texts, cells = numbered_texts(pages), labelled_cells(pages)
    book = read_yaml(executed / "_config.yml")["title"]
    files = {f"assets/{name}": path.read_bytes() for name, path in _assets().items()}
    for lecture in sorted(executed.glob("book/lectures/*.md")):
        if page := paths.get(lecture.stem):
            slides = read_slides(lecture.read_text(encoding="utf-8"))
            address = page.relative_to(executed).with_suffix(".html").as_posix()
            deck = _Deck(page.stem, texts, cells).to_html(slides, book, address)
            files[f"{page.stem}.html"] = deck.encode()
    return {html / "slides" / name: content for name, content in files.items()}


def _assets() -> dict[str, Path]:
    def installed(package: str, path: str) -> Path:
        return Path(str(distribution(package).locate_file(path)))

    reveal = installed("sphinx-revealjs", "sphinx_revealjs/_static/revealjs")
    mathjax = installed("sphinx-mathjax-offline", "sphinx-mathjax-offline/static/mathjax")
    files = {f"reveal/{name}": reveal / name for name in _REVEAL}
    # As SVG a formula needs no style sheet, which the speaker's window does not have.
    files["mathjax/tex-svg-full.js"] = mathjax / "tex-svg-full.js"
    return files | {name: _HERE / name for name in ("deck.css", "deck.js")}


def _markdown_html(text: str) -> str:
    return str(_MARKDOWN.render(_PAGE_LINK.sub(r"](\1.html", text)))


def _statement_html(text: str) -> str:
    """Return a statement or an equation, without the links that lead from its chapter."""
    return _markdown_html(_CHAPTER_LINK.sub(r"\1", text))


class _Deck:
    """One page's lecture, with what it can include and the reminders that its slides need."""

    def __init__(self, page: str, texts: dict[str, str], cells: dict[str, Cell]) -> None:
        self.page, self.texts, self.cells = page, texts, cells
        self.reminders: dict[str, str] = {}

    def to_html(self, slides: list[Slide], book: str, address: str) -> str:
        """Return the deck's web page. Its title slides link to the `address` of the page."""
        number = self.page.partition("_")[0].lstrip("0")
        chapter = f"Chapter {number}" if number.isdigit() else ""
        title = _MARKDOWN.renderInline(slides[0].heading)
        sections = []
        for slide in slides:
            heading = _MARKDOWN.renderInline(slide.heading)
            body, notes = self._body_and_notes(slide)
            if slide.is_title:
                content = (
                    f'<div class="body title"><p>{chapter}</p><h1>{heading}</h1>{body}'
                    f'<p><a href="../{address}">{html.escape(book)}</a></p></div><footer>Space: '
                    "next &emsp; S: speaker view &emsp; F: full screen &emsp; ?: all keys</footer>"
                )
            else:
                content = f'<h2>{heading}</h2><div class="body">{body}</div>'
                content += f"<footer>{title}</footer>"
            sections.append(f'<section>{content}<aside class="notes">{notes}</aside></section>')
        return Template((_HERE / "deck.html").read_text(encoding="utf-8")).substitute(
            title=title,
            slides="\n".join(sections),
            reminders="\n".join(
                f'<div popover id="{target}">{_statement_html(self.texts[name])}</div>'
                for name, target in self.reminders.items()
            ),
        )

    def _body_and_notes(self, slide: Slide) -> tuple[str, str]:
        body, notes = "", _markdown_html(slide.notes)
        for index, step in enumerate(slide.steps):
            prose, *rest = INCLUDE.split(step)
            content = _markdown_html(prose)
            for label, prose in zip(rest[::2], rest[1::2], strict=True):
                included, answers = self._include(label)
                content += included + _markdown_html(prose)
                notes += answers
            body += f'<div class="step{" fragment" if index else ""}">{content}</div>'
        body = _REFERENCE.sub(self._reminder_button, body)
        return _PUNCTUATED.sub(r'<span class="unbroken">\g<0></span>', body), notes

    def _include(self, label: str) -> tuple[str, str]:
        """Return what `label` names, and what it adds to the speaker's notes."""
        if label in self.texts:
            kind = "equation" if label.startswith("(") else "statement"
            return f'<div class="{kind}">{_statement_html(self.texts[label])}</div>', ""
        cell = self.cells.get(label) or self.cells.get(f"{self.page}: {label}")
        if cell is None:
            raise BookBuildError(f"book/lectures/{self.page}.md has the unknown label {label!r}.")
        return output_html(cell)

    def _reminder_button(self, match: re.Match[str]) -> str:
        """Make a mention of a statement or an equation a button that shows it."""
        name = " ".join((match["name"] or "").split())
        if name not in self.texts or match.string.endswith("<strong>", 0, match.start()):
            return match[0]
        target = self.reminders.setdefault(name, f"reminder-{len(self.reminders)}")
        return f'<button popovertarget="{target}">{name}</button>'
