"""Taking formulas out of a text before Markdown reads it, as JupyterLab does."""

import re
from html import escape, unescape
from itertools import pairwise

_TOKEN = re.compile(
    r"(?P<code>^(?P<fence>```+|~~~+)[^`\n]*\n.*?^(?P=fence)|(?<![\\`])(?P<ticks>`+)[^\n]+?(?P=ticks))"
    r"|(?P<gap>\n\s*\n)|\$\$?|\\(?:begin|end)\{[a-z]*\*?\}|\\\\[][()]|\\[{}$]|[{}]|\Z",
    re.I | re.M | re.S,
)
_CLOSERS = {"$": "$", "$$": "$$", r"\\(": r"\\)", r"\\[": r"\\]"}
_MARK = "\ue000"  # for private use, so that Markdown leaves it alone
_SPAN = r'<span class="math">([^<]*)</span>'


def take_formulas(text: str) -> tuple[str, list[str]]:
    """Return the text with a numbered mark in place of each formula, and the formulas.

    A formula ends at its closing sign outside braces. A blank line ends it at the last such sign.
    """
    text, spans = text.replace(_MARK, "").replace("\r\n", "\n"), []
    start = end = depth = 0
    closer = ""
    for token in _TOKEN.finditer(text):
        sign, is_over = token[0], token["gap"] or not token[0]
        if not closer:
            is_environment = sign.startswith(r"\begin")
            closer = sign.replace("begin", "end") if is_environment else _CLOSERS.get(sign, "")
            start, end, depth = token.start(), 0, 0
        elif sign == closer or is_over:
            end = end if is_over else token.end()
            if is_over or not depth:
                spans += [(start, end)] if end else []
                closer = ""
        else:
            depth = max(0, depth + {"{": 1, "}": -1}.get(sign, 0))
    cuts = [0, *(cut for span in spans for cut in span), len(text)]
    pieces = [text[a:b] for a, b in pairwise(cuts)]
    formulas = [re.sub(r"^\\(\\[([].*)\\(\\.)$", r"\1\2", tex, flags=re.S) for tex in pieces[1::2]]
    pieces[1::2] = (f"{_MARK}{number}{_MARK}" for number in range(len(formulas)))
    return "".join(pieces), formulas


def restore_formulas(html: str, formulas: list[str]) -> str:
    """Put the formulas back for MathJax. One in a tag or in code is plain text there."""

    def restore(part: re.Match[str]) -> str:
        form = "{}" if part[1] else '<span class="math">{}</span>'
        mark = re.compile(f"{_MARK}([0-9]+){_MARK}")
        return mark.sub(lambda m: form.format(escape("".join(formulas[int(m[1]) :][:1]))), part[0])

    return re.sub(r"(<code[^<]*|<[^>]*>)|[^<]+", restore, html)


def for_jupyter(html: str) -> str:
    """Return HTML as one line, which Jupyter shows as it is, but for typesetting its formulas."""
    parts = re.split(_SPAN, html)
    parts[::2] = (p.replace("\n", "&#10;").replace("$", "<span>&#36;</span>") for p in parts[::2])
    for at in range(1, len(parts), 2):
        tex = (
            re.sub(r"(?<!\\)%.*", "", unescape(parts[at]))
            .replace("<", r"\lt ")
            .replace(">", r"\gt ")
        )
        tex = re.sub(r"^\\\((.*)\\\)$", r"$\1$", " ".join(tex.split()))
        parts[at] = re.sub(r"^\\\[(.*)\\\]$", r"$$\1$$", tex)
    return f"<div>{''.join(parts)}</div>"
