r"""Numbered equations: a formula that ends in ``\tag{6.4}`` is Equation (6.4)."""

import re
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

from mvlib.site.markup import anchor

NUMBER = r"(?:[1-9]\d?|[EF])\.[1-9]\d?"
_TAG = re.compile(rf"\\tag\{{({NUMBER})\}}")


def number_equations(app: Sphinx, doctree: Any) -> None:
    """Give each tagged formula an anchor, and its number as text that a phone can set below it."""
    for formula in list(doctree.findall(nodes.math_block)):
        if tag := _TAG.search(formula.astext()):
            label = anchor(f"equation {tag[1]}")
            app.env.domains["std"].anonlabels[label] = (app.env.docname, label)
            box = nodes.container(ids=[label], classes=["mv-equation"])
            formula.parent.insert(formula.parent.index(formula), box)
            formula.parent.remove(formula)
            formula[:] = [nodes.Text(formula.astext().replace(tag[0], ""))]
            box += [formula, nodes.paragraph(text=f"({tag[1]})", classes=["mv-number"])]
