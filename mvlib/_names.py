"""Refusing an unknown name, with the nearest known one."""

from collections.abc import Collection
from difflib import get_close_matches


def unknown_name(kind: str, name: object, known: Collection[str]) -> ValueError:
    """Return the error for a `name` that is none of the `known` ones of its `kind`."""
    nearest = get_close_matches(str(name).lower(), list(known), n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return ValueError(f"Unknown {kind} {name!r:.80}.{hint} Choose from: {', '.join(known)}.")
