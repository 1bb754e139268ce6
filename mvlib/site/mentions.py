"""What the prose links to by naming it: "Theorem 2.1", "(6.4)" and "Wu et al. (2021)".

The site's links are made in the finished HTML, so that one rule serves prose, captions, tables and
quizzes. The printed book's are made in its Markdown.
"""

import html
import re
from collections.abc import Callable, Sequence

from bs4 import BeautifulSoup

from mvlib.site.citations import Work
from mvlib.site.equations import NUMBER
from mvlib.site.markup import MENTION, anchor

UNLINKED = (
    "a, summary, label, button, h1, h2, h3, h4, pre, code, .sig, .math, svg, script, style, "
    "#bibliography"
)
_NOT_PROSE = (
    r"^ *(?P<fence>`{3,})(?s:.*?)^ *(?P=fence)|`[^`]+`|\$\$(?s:.*?)\$\$|\$[^$]+\$"
    r"|\[[^\]]*\]\([^)]*\)|^#.*"
)


def _pattern(works: Sequence[Work]) -> str:
    """Match any mention, with a group for each of `works`.

    One pass from the left, so that "Wu and Seldin (2022)" is never taken for Seldin alone.
    """
    citations = [f"({work.mention})" for work in works]
    return "|".join([*citations, MENTION.pattern, rf"(?<!\w)\({NUMBER}\)"])


def _label(mention: re.Match[str], works: Sequence[Work]) -> str:
    if mention.lastindex:
        return works[mention.lastindex - 1].label
    return anchor(mention[0].replace("(", "equation ").removesuffix(")"))


def cited_works(text: str, works: Sequence[Work]) -> list[Work]:
    """Return those of `works` that `text` mentions."""
    labels = {_label(mention, works) for mention in re.finditer(_pattern(works), text)}
    return [work for work in works if work.label in labels]


def link_markdown(text: str, works: Sequence[Work]) -> str:
    """Link each mention in `text`, and each "Chapter 6", but for code, formulas and headings."""

    def link(match: re.Match[str]) -> str:
        return match["kept"] or f"[{match[0]}](#{_label(match, works)})"

    pattern = rf"{_pattern(works)}|\bChapter\s+\d+\b(?!\s+of\b)|(?P<kept>{_NOT_PROSE})"
    return re.sub(pattern, link, text, flags=re.M)


def link_html(
    body: BeautifulSoup, works: Sequence[Work], address: Callable[[str], str | None]
) -> None:
    """Link each mention in `body` to the `address` of its label, unless it stands in that place."""

    def link(mention: re.Match[str]) -> str:
        label = _label(mention, works)
        if text.find_parent(id=label) or not (target := address(label)):
            return mention[0]
        return f'<a class="reference internal" href="{target}">{mention[0]}</a>'

    pattern = re.compile(_pattern(works))
    for text in body.find_all(string=pattern):
        if text.parent and not text.parent.css.closest(UNLINKED):
            linked = pattern.sub(link, html.escape(text, quote=False))
            text.replace_with(BeautifulSoup(linked, "html.parser"))
