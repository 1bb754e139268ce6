"""All files that a student has handed in. A later one adds to them, or replaces its like."""

import hashlib
import re
from dataclasses import dataclass, field
from pathlib import Path

from mvlib._files import write_file

_PLATFORM_PREFIX = re.compile(r"^.*?(_\d+_\d+_|_attempt_[\d-]+_)")


@dataclass(frozen=True)
class File:
    """A file whose copy lies under its `digest`, unless an `error` kept it from being read.

    One without a path only tells that this content has been replaced.
    """

    path: str
    modified: list[int]
    download: str = ""
    attempt: list[str] = field(default_factory=lambda: [""])  # as in `ParsedName`
    digest: str = ""
    error: str = ""

    @property
    def parts(self) -> list[str]:
        return self.path.split("/")

    def has_suffix(self, *suffixes: str) -> bool:
        return self.path.lower().endswith(suffixes)

    def read(self, out: Path) -> bytes:
        """Return the content, or raise ValueError with a reason for the gradebook."""
        if self.error or not content_path(out, self.digest).is_file():
            raise ValueError(self.error or "its copy is lost: grade its download again")
        return content_path(out, self.digest).read_bytes()


def content_path(out: Path, digest: str) -> Path:
    """Return where a folder of grades keeps a submitted file."""
    return out / "records" / "files" / digest


def keep_copy(out: Path, content: bytes) -> str:
    """Keep a submitted file in a folder of grades, and return its digest."""
    digest = hashlib.sha256(content).hexdigest()
    write_file(content_path(out, digest), content)
    return digest


def add_files(stored: list[File], files: list[File], out: Path) -> list[File]:
    """Keep a copy of `files`, which come the latest first, and return the longer history."""
    for file in reversed(files):
        digest = error = ""
        try:
            digest = keep_copy(out, file.read(out))
        except ValueError as reason:
            error = str(reason)
        new = File(file.path, file.modified, file.download, file.attempt, digest, error)
        alike = [old for old in stored if old.download == new.download]
        if any(not old.path and old.digest == digest for old in alike):
            continue
        versions = [old for old in alike if old.path == new.path]
        # Copying a download gives it new dates, and must not make old work the latest.
        if not (versions and versions[-1].digest == digest and versions[-1].modified):
            stored = [old for old in stored if old not in versions or old.digest != digest] + [new]
    return stored


def without_replaced(files: list[File]) -> list[File]:
    """Of `files`, the latest first, drop each that a later one of the same name replaces."""

    def replaces(new: File, old: File) -> bool:
        names = {_PLATFORM_PREFIX.sub("", file.parts[-1]) for file in (new, old)}
        is_like = new.download != old.download and len(names) == 1
        # Of notebooks, the best is chosen later.
        return new.path == old.path or (is_like and not old.has_suffix(".ipynb"))

    return [f for at, f in enumerate(files) if not any(replaces(new, f) for new in files[:at])]
