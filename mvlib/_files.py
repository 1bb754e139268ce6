"""Writing a file so that it is either whole or absent."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

PathLike = str | os.PathLike[str]


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """Yield a binary file that replaces `path` only if the block ends without an error."""
    target = Path(path)
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {target}: there is no folder {target.parent}.")
    partial = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.part")
    with errors_naming(target):
        try:
            with partial.open("w+b") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def atomic_write_bytes(path: PathLike, content: bytes, *, parents: bool = False) -> None:
    """Write `content` whole or not at all, and with `parents` make the folders that it lacks."""
    if parents:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(path) as file:
        file.write(content)


def write_file(path: Path, content: bytes) -> None:
    """Write a file whole, with its folders, unless it has that content already."""
    if not (path.is_file() and path.read_bytes() == content):
        atomic_write_bytes(path, content, parents=True)


@contextmanager
def errors_naming(path: Path) -> Iterator[None]:
    """Put `path` into an `OSError`: that of a full disk names no file."""
    try:
        yield
    except OSError as error:
        reason = error.strerror or str(error)
        if isinstance(error, PermissionError) and path.suffix == ".csv":
            reason += " (if a spreadsheet has it open, close it)"
        raise OSError(error.errno, reason, str(path)) from error
