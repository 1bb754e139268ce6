"""The works in ``book/references.bib``: how the prose names each, and its full reference."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pybtex.database import parse_file


@dataclass(frozen=True)
class Work:
    """One entry of the bibliography."""

    label: str
    authors: str
    year: str
    reference: str

    @property
    def mention(self) -> str:
        """Return a pattern for "Wu et al. (2021)" and "Wu et al., 2021", however lines break."""
        authors = r"\s+".join(map(re.escape, self.authors.split()))
        return rf"\b{authors}(?:\s+\({self.year}\)|,\s+{self.year}\b)"


def read_works(root: Path) -> list[Work]:
    """Return the bibliography of the book in `root`, in alphabetical order."""
    entries = parse_file(str(root / "book" / "references.bib"), encoding="utf-8").entries
    works = [_work_from_entry(key, entry) for key, entry in entries.items()]
    return sorted(works, key=lambda work: (work.authors.split()[0], work.year))


def _work_from_entry(key: str, entry: Any) -> Work:
    people = [_strip_bibtex(str(person)) for person in entry.persons["author"]]
    surnames = [person.split(",")[0] for person in people]
    names = [" ".join(reversed(person.split(", "))) for person in people]
    names[0] = people[0]  # The surname by which the list is sorted comes first.
    everyone = " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
    fields = {name.lower(): _strip_bibtex(value) for name, value in entry.fields.items()}

    venues = ("journal", "booktitle", "publisher", "institution")
    italic = "title" if entry.type == "book" else next(filter(fields.get, venues), "title")
    fields[italic] = f"*{fields[italic]}*"
    venue = next((fields[name] for name in venues if name in fields), "")
    place = ", ".join(filter(None, [venue, fields.get("volume"), fields.get("pages")]))
    parts = [f"{everyone} ({fields['year']})", fields["title"], place]
    if "eprint" in fields:
        parts.append(f"[arXiv:{fields['eprint']}](https://arxiv.org/abs/{fields['eprint']})")
    authors = f"{surnames[0]} et al." if len(surnames) > 2 else " and ".join(surnames)
    sentences = [part if part.rstrip("*").endswith("?") else f"{part}." for part in parts if part]
    return Work(f"cite-{key}", authors, fields["year"], " ".join(sentences))


def _strip_bibtex(text: str) -> str:
    return re.sub(r"[{}]", "", text).replace("--", "–")
