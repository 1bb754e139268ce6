"""The pieces of HTML that figures, sliders and tables share, and their form for paper."""

import base64
import html
import io
import os
import re
from collections.abc import Callable
from typing import Any

import numpy as np
from IPython.core.getipython import get_ipython
from IPython.display import display
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

_RENDERED_DPI = 170
_SHOWN_DPI = 100
MARKUP = re.compile(r"(\$[^$\s](?:[^$]*[^$\s])?\$|`[^`]+`)")


def require_text(**texts: str) -> None:
    """Refuse an empty caption, label or alternative text."""
    for name, text in texts.items():
        if not isinstance(text, str) or not text.strip():
            raise ValueError(f"{name} must be a non-empty string, got {text!r}.")


def inline_html(text: str) -> str:
    """Escape `text`, keeping ``$formulas$`` and code in backticks."""
    pieces = [html.escape(piece) for piece in MARKUP.split(text)]
    for index in range(1, len(pieces), 2):
        mark, inner = pieces[index][0], pieces[index][1:-1]
        words = re.sub(r"\S+", r'<span class="pre">\g<0></span>', inner)  # As Sphinx sets code.
        pieces[index] = (
            rf'<span class="math">\({inner}\)</span>' if mark == "$" else f"<code>{words}</code>"
        )
    return "".join(pieces)


def render_canvas(figure: Figure) -> Any:
    """Draw `figure` at the book's resolution and return the canvas."""
    figure.set_dpi(_RENDERED_DPI)
    canvas: Any = FigureCanvasAgg(figure)
    canvas.draw()
    return canvas


def img_tag(canvas: Any, alt: str, *, few_colors: bool = False) -> str:
    """Return what is on `canvas` as an ``img`` element that carries its own pixels."""
    pixels = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    if few_colors:
        pixels = pixels.quantize(255, method=Image.Quantize.FASTOCTREE)
        # Quantising averages the background with its neighbours, which would tint it.
        palette = np.reshape(pixels.getpalette() or [], (-1, 3))
        palette[palette.min(axis=1) >= 250] = 255
        pixels.putpalette(palette.ravel().tolist())
    file = io.BytesIO()
    pixels.save(file, format="png", compress_level=4)
    width, height = canvas.figure.get_size_inches()
    return (
        f'<img alt="{html.escape(alt)}" width="{width * _SHOWN_DPI:.0f}" '
        f'height="{height * _SHOWN_DPI:.0f}" style="max-width:100%;height:auto;background:white" '
        f'src="data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}">'
    )


def to_svg(figure: Figure) -> str:
    """Return `figure` as SVG. Its letters are outlines, so it needs no font."""
    file = io.StringIO()
    figure.savefig(file, format="svg", dpi=300, metadata={"Date": None})
    return file.getvalue()


def captioned(content: str, caption: str, kind: str, controls: str = "") -> str:
    """Wrap `content` in a ``figure`` of the class `kind`, where it scrolls if it is too wide."""
    return (
        f'<figure class="{kind}" style="margin:0.5em 0">'
        f'<div class="mv-scroll" tabindex="0" style="overflow-x:auto">{content}</div>{controls}'
        '<figcaption style="max-width:46em;margin-top:0.5em;font-size:0.92em">'
        f"{inline_html(caption)}</figcaption></figure>"
    )


def publish(markup: str, plain: str, **for_paper: Callable[[], dict[str, Any]]) -> None:
    """Show `markup` under the running cell, or `plain` where HTML cannot be shown.

    In a build of the book, which sets ``MVLIB_PRINT``, the output also carries what each keyword
    returns, under the type ``application/vnd.mvlib.KEYWORD+json``. A reader's notebook is spared
    the time and the bytes.
    """
    bundle: dict[str, Any] = {"text/html": markup, "text/plain": plain}
    if os.environ.get("MVLIB_PRINT"):
        bundle |= {f"application/vnd.mvlib.{kind}+json": make() for kind, make in for_paper.items()}
    display_or_print(bundle)


def display_or_print(bundle: dict[str, Any]) -> None:
    """Hand an output's forms, by MIME type, to IPython. In plain Python, print the text."""
    if get_ipython() is None:
        print(bundle["text/plain"])
    else:
        display(bundle, raw=True)
