"""A multiple-choice question that explains each answer, with no kernel and no script."""

import html
import string
from collections.abc import Sequence

from mvlib.plots import fragments

_MIME_TYPE = "application/vnd.mvlib.quiz+json"
_MAX_CHOICES = 6
# Text keeps the colour of its surroundings, so that any theme works. On paper all the
# explanations follow the last choice, where a hand can cover them.
_STYLE = """
fieldset.mv-quiz{display:flex;flex-direction:column;gap:.4em;box-sizing:border-box;min-width:0;
 max-width:46em;margin:.5em 0 1.2em;padding:0;border:0;line-height:1.5;text-align:left}
fieldset.mv-quiz>legend{float:none;margin:0 0 .6em;padding:0;font-size:1em;color:inherit}
fieldset.mv-quiz>details{margin:0;border:1px solid #888;border-radius:.3em}
fieldset.mv-quiz>details>summary{display:flex;gap:.6em;padding:.45em .7em;cursor:pointer}
fieldset.mv-quiz>details>summary>span{min-width:0}
fieldset.mv-quiz>details>summary::-webkit-details-marker{display:none}
fieldset.mv-quiz>details>summary:hover{background:#8882}
fieldset.mv-quiz>details>div{padding:.45em .7em;border-top:1px dashed #888}
@media screen{
 fieldset.mv-quiz>details[open]{border-color:#d55e00;background:#d55e0014}
 fieldset.mv-quiz>details[open].mv-right{border-color:#009e73;background:#009e7322}}
@media print{
 fieldset.mv-quiz{gap:0;break-inside:avoid}
 fieldset.mv-quiz>details{display:contents}
 fieldset.mv-quiz>details>summary{padding:.1em .7em}
 fieldset.mv-quiz>details:last-of-type>summary{margin-bottom:1em;padding-bottom:1em;
  border-bottom:1px dashed #888}
 fieldset.mv-quiz>details::details-content{order:1;content-visibility:visible}
 fieldset.mv-quiz>details>div{padding:0 .7em;border:0;font-size:.8em}}
"""


def quiz(question: str, choices: Sequence[tuple[str, bool, str]]) -> None:
    """Show a multiple-choice question. Choosing an answer shows whether it is right, and why.

    The output also holds the question as data, under the MIME type
    ``application/vnd.mvlib.quiz+json``, from which the printed book is made.

    Parameters
    ----------
    question : str
        The question. Like every text here, it may hold ``$formulas$`` and code in backticks.
    choices : sequence of (str, bool, str)
        Two to six choices, in the order in which they are shown: the answer, whether it is
        right, and why it is right or wrong. Exactly one is right.
    """
    fragments.require_text(question=question)
    _check_choices(choices)
    parts, lines = [], [question]
    for letter, (text, right, why) in zip(string.ascii_uppercase, choices, strict=False):
        mark, verdict = ("✓", "right") if right else ("✗", "wrong")
        lines.append(f"{letter}. {text}")
        parts.append(
            f'<details class="mv-{verdict}"><summary {_aria_label(lines[-1])}><b>{letter}.</b> '
            f"<span>{fragments.inline_html(text)}</span></summary>"
            f'<div><b><span aria-hidden="true">{mark}</span> {letter} is {verdict}.</b> '
            f"{fragments.inline_html(why)}</div></details>"
        )
    markup = (
        f'<fieldset class="mv-quiz" {_aria_label(question)}>'
        f"<legend>{fragments.inline_html(question)}</legend>"
        f"{''.join(parts)}</fieldset><style>{_STYLE}</style>"
    )
    plain = "\n".join(lines)
    data = {
        "question": question,
        "choices": [{"text": text, "right": right, "why": why} for text, right, why in choices],
    }
    fragments.display_or_print({"text/html": markup, "text/plain": plain, _MIME_TYPE: data})


def _aria_label(text: str) -> str:
    """Name a control by its source text, since a browser leaves typeset formulas out of a name."""
    return f'aria-label="{html.escape(text.replace("$", ""))}"'


def _check_choices(choices: Sequence[tuple[str, bool, str]]) -> None:
    if not isinstance(choices, list | tuple) or not 2 <= len(choices) <= _MAX_CHOICES:
        raise ValueError(f"choices must be a list of 2 to {_MAX_CHOICES} entries, got {choices!r}.")
    for choice in choices:
        match choice:
            case (text, bool(), why):
                fragments.require_text(answer=text, explanation=why)
            case _:
                raise ValueError(
                    f"A choice must be (answer, True or False, explanation), got {choice!r}."
                )
    texts = [text for text, _, _ in choices]
    if len(set(texts)) < len(texts):
        raise ValueError(f"The answers must all differ, got {texts!r}.")
    if (count := sum(right for _, right, _ in choices)) != 1:
        raise ValueError(f"Exactly one choice must be right, got {count}.")
