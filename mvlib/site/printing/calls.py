"""Markdown that calls the functions of ``book.typ``, by way of ``filter.lua``."""

import json
import re

from mvlib.plots.fragments import MARKUP


def typst_call(function: str, *arguments: str, bodies: tuple[str, ...] = ()) -> str:
    """Return a call of `function` with some strings, and then with some pieces of Markdown."""
    strings = ", ".join(json.dumps(argument, ensure_ascii=False) for argument in arguments)
    opening = f"```{{=typst}}\n#{function}({strings})\n```"
    contents = "".join(f"::: body\n\n{body}\n\n:::\n\n" for body in bodies)
    return f"\n\n::: call\n\n{opening}\n\n{contents}:::\n\n"


def escape_markdown(text: str) -> str:
    r"""Return a caption or a table's entry as Markdown in which only formulas and code are markup.

    >>> print(escape_markdown("1. *Half* of $a_1$"))
    1\. \*Half\* of $a_1$
    """
    pieces = MARKUP.split(" ".join(text.split()))
    pieces[::2] = [
        re.sub(r"[#$&*<>\[-`{-~]|^[-+:]|(?<=^\d)\.", r"\\\g<0>", piece) for piece in pieces[::2]
    ]
    return "".join(pieces)


def code_block(text: str, language: str) -> str:
    """Return `text` as a block of code."""
    return f"\n\n``````{language}\n{text.rstrip()}\n``````\n\n"
