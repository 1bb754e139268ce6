"""Links that set a page's state, as ``[try it](explorer.ipynb#g=0.1&t=0.02)`` does."""

from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx


def keep_states(app: Sphinx, doctree: Any) -> None:
    """Pass on a fragment that holds ``=``, which MyST would look for among the page's headings."""
    for link in list(doctree.findall(addnodes.pending_xref)):
        state = link.get("reftargetid") or ""
        if "=" in state:
            page = app.builder.get_relative_uri(app.env.docname, link["reftarget"])
            address = f"{page}#{state}"
            link.replace_self(
                nodes.reference("", "", *link.children, refuri=address, internal=True)
            )
