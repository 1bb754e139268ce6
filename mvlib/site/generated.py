"""The parts of Markdown pages that are written from the library and the book's sources.

A page asks for one with a comment on a line of its own: ``<!-- generated: bibliography -->``,
``<!-- generated: index -->``, ``<!-- generated: bounds -->`` or
``<!-- generated: api mvlib.votes -->``.
"""

import importlib
import inspect
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from sphinx.pycode import ModuleAnalyzer

import mvlib
from mvlib.site.citations import Work
from mvlib.site.index import write_index

_REQUEST = re.compile(r"^<!-- generated: (\w+) ?([\w.]*) -->$", re.M)


def fill(text: str, works: Sequence[Work], root: Path) -> str:
    """Replace each request in `text`, a page of the book in `root`, by what it asks for."""

    def generate(request: re.Match[str]) -> str:
        if request[1] == "bibliography":
            return "\n\n".join(f"({work.label})=\n{work.reference}" for work in works)
        if request[1] == "index":
            return write_index(root)
        if request[1] == "bounds":
            return _bounds()
        if request[1] == "api":
            return _api(request[2])
        raise ValueError(
            f"A page can ask for bibliography, index, bounds or api, got {request[0]}."
        )

    return _REQUEST.sub(generate, text)


def _bounds() -> str:
    rows = ["| Name | Bound | Proven | Classes | Source |", "|---|---|---|---|---|"]
    for name, bound in mvlib.bounds.BOUNDS.items():
        proven, classes = "yes" if bound.proven else "**no**", "two" if bound.two_classes else "any"
        rows.append(f"| `{name}` | {bound.title} | {proven} | {classes} | {bound.source} |")
    return "\n".join(rows)


def _api(module_name: str) -> str:
    """Describe each name in a package's ``__all__``, once, under its shortest import path."""
    module = importlib.import_module(module_name)
    members = {name: getattr(module, name) for name in module.__all__}
    paths = {
        name: f"mvlib.{name}" if getattr(mvlib, name, None) is member else f"{module_name}.{name}"
        for name, member in members.items()
        if inspect.isclass(member) or inspect.isroutine(member)
    }
    lines = ["```{eval-rst}", ".. autosummary::", "   :nosignatures:", ""]
    lines += [f"   {path}" for path in paths.values()]
    for name, path in paths.items():
        if inspect.isclass(members[name]):
            lines += ["", f".. autoclass:: {path}", *_member_options(members[name])]
        else:
            lines += ["", f".. autofunction:: {path}"]
    for name in members:
        if name not in paths:
            lines += ["", f".. py:data:: {module_name}.{name}", ""]
            lines += [f"   {line}" for line in _constant_description(module_name, name)]
    return "\n".join([*lines, "```"])


def _member_options(described: type) -> list[str]:
    """List the methods that mvlib defines, in a base class too, and not scikit-learn's."""
    foreign = [
        base.__name__ for base in described.__mro__ if not base.__module__.startswith("mvlib")
    ]
    options = ["   :members:", f"   :inherited-members: {', '.join(foreign)}"]
    # scikit-learn writes these into each estimator's own class.
    routing = [name for name in dir(described) if re.fullmatch(r"set_\w+_request", name)]
    return [*options, f"   :exclude-members: {', '.join(routing)}"] if routing else options


def _constant_description(package: str, name: str) -> list[str]:
    """Return the ``#:`` comment of a constant, from whichever module of `package` defines it."""
    for module_name in sorted(sys.modules):
        if module_name.startswith(package):
            comments = ModuleAnalyzer.for_module(module_name).find_attr_docs()
            if ("", name) in comments:
                return list(comments["", name])
    return []
