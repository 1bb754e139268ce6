"""The autodoc hooks that make every entry of the reference list its parameters."""

import inspect
import re
from dataclasses import is_dataclass
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from mvlib.site.sources import read_yaml

_FIELD = r"^:(?:{}) (?:\\\*)*{}:.*\n(?:\n* .*\n)*"
_END_OF_PROSE = re.compile(r"^(:\w+( [^:]+)?:(?!`)|\.\. (rubric|seealso|admonition)::)|\Z", re.M)


@cache
def _glossary(root: Path) -> Any:
    return read_yaml(root / "book/reference_parameters.yml")


def shorten_signature(
    app: Sphinx, what: str, name: str, member: Any, options: Any, signature: str | None, _: Any
) -> tuple[str, None]:
    """Hide the constructors that only mvlib calls, and abbreviate defaults that are objects."""
    if signature is None or name in _glossary(app.srcdir)["no constructor"]:
        return "", None
    return re.sub(r"=(<factory>|\w+\([^()]*\))", "=...", signature), None


def list_parameters(
    app: Sphinx, what: str, name: str, member: Any, options: Any, lines: list[str]
) -> None:
    """Complete an entry's parameters from the glossary, in the order of its signature."""
    # A property has no parameters, and an exception has Python's own constructor.
    function = member.__init__ if what == "class" else getattr(member, "__func__", member)
    if not inspect.isfunction(function) or name in _glossary(app.srcdir)["no constructor"]:
        return
    shared: dict[str, str] = {}
    for section in _glossary(app.srcdir)["sections"]:
        if any(fnmatchcase(name, f"mvlib*.{entry}") for entry in section["entries"]):
            shared |= section["parameters"]
    text, fields = "\n".join([*lines, ""]), []
    for parameter in inspect.signature(member).parameters:
        # The constructor of a dataclass takes its attributes.
        own = re.compile(_FIELD.format("param|type|ivar|vartype", parameter), re.M)
        if found := "".join(own.findall(text)):
            fields.append(found.replace(":ivar ", ":param ").replace(":vartype ", ":type "))
            text = own.sub("", text)
        elif parameter in shared:
            kind, description = shared[parameter].split(" | ", 1)
            fields.append(f":param {parameter}: {description}\n:type {parameter}: {kind}\n")
    note = "Each parameter is also an attribute.\n\n" if is_dataclass(member) else ""
    text = _END_OF_PROSE.sub(lambda end: f"\n{note}{''.join(fields)}\n{end[0]}", text, count=1)
    # reST would read the name in a shape such as (n_features_in_,) as a link.
    lines[:] = text.replace("_,)", r"\_,)").split("\n")
