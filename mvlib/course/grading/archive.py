"""The files in a folder or a zip. Nothing is unpacked, so a zip can write nowhere."""

import io
import os
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile, ZipFile, ZipInfo

from mvlib.course.grading.history import File

MAX_FILE_MB = 50
MAX_FILES = 20_000
_UTF8_FLAG = 0x800
_IGNORED = re.compile(r"\.|(__MACOSX|__pycache__|Thumbs\.db|desktop\.ini|site-packages)$")


@dataclass(frozen=True, kw_only=True)
class NewFile(File):
    """A file of a download, which is read from there, and only when it is needed."""

    size: int
    fetch: Callable[[], bytes]

    def read(self, out: Path | None = None) -> bytes:
        if self.size > MAX_FILE_MB * 2**20:
            raise ValueError(f"it has {self.size >> 20} MB, and the limit is {MAX_FILE_MB} MB")
        try:
            return self.fetch()
        except Exception as error:  # Each compression method has errors of its own.
            raise ValueError(f"it cannot be read ({error})") from error


def list_files(source: Path, skip: Path | None) -> list[NewFile]:
    """List a folder (but for the folder `skip`), a zip or a notebook, with students' zips open."""
    if source.is_dir():
        files = _limit_file_count(_folder_files(source, skip))
    elif source.is_file() and source.suffix.lower() == ".ipynb":
        files = [_disk_file(source, source.parent)]
    else:
        try:
            files = _limit_file_count(_zip_files(partial(ZipFile, source), ""))
        except (BadZipFile, FileNotFoundError) as error:
            problem = "is neither, or is damaged" if source.exists() else "does not exist"
            raise ValueError(
                f"The submissions must be a folder or a zip, but {source} {problem}."
            ) from error
    return [inside for file in files for inside in _opened(file)]


def _opened(file: NewFile) -> list[NewFile]:
    """Return the files in a student's zip. A damaged zip stays as it is, like any other file."""
    if file.has_suffix(".zip"):
        with suppress(ValueError, BadZipFile, NotImplementedError):
            inside = _zip_files(lambda: ZipFile(io.BytesIO(file.read())), f"{file.path}/")
            return _limit_file_count(inside) or [file]
    return [file]


def _limit_file_count(files: Iterator[NewFile]) -> list[NewFile]:
    kept = list(islice(files, MAX_FILES + 1))
    if len(kept) > MAX_FILES:
        raise ValueError(f"The submissions may hold {MAX_FILES} files, but there are more.")
    return kept


def _clean_name(name: str) -> str:
    # macOS stores accents as separate characters; other systems do not.
    name = unicodedata.normalize("NFC", name)
    return "".join("_" if unicodedata.category(c) in ("Cc", "Cs") else c for c in name)


def _folder_files(root: Path, skip: Path | None) -> Iterator[NewFile]:
    skipped = skip.resolve() if skip else None
    for folder, folders, names in os.walk(root):
        here = Path(folder)
        wanted = (name for name in sorted(folders) if not _IGNORED.match(name))
        folders[:] = [name for name in wanted if (here / name).resolve() != skipped]
        yield from (_disk_file(here / n, root) for n in sorted(names) if not _IGNORED.match(n))


def _disk_file(path: Path, root: Path) -> NewFile:
    def fetch() -> bytes:
        if path.is_symlink() or not path.is_file():
            raise OSError("it is a link or a device, not a file")
        return path.read_bytes()

    name, status = _clean_name(path.relative_to(root).as_posix()), path.lstat()
    time = datetime.fromtimestamp(max(status.st_mtime, 86400))
    modified = [*time.timetuple()[:6], time.microsecond]
    return NewFile(name, modified, size=status.st_size, fetch=fetch)


def _zip_files(opener: Callable[[], ZipFile], prefix: str) -> Iterator[NewFile]:
    def fetch(member: ZipInfo) -> bytes:
        with opener() as archive, archive.open(member) as stream:
            return stream.read(member.file_size)

    with opener() as archive:
        members = archive.infolist()
    for member in members:
        name = member.filename
        if not member.flag_bits & _UTF8_FLAG:
            with suppress(UnicodeError):  # Many tools write UTF-8 without saying so.
                name = name.encode("cp437").decode("utf-8")
        parts = [part for part in re.split(r"[/\\]", name) if part.strip(".")]
        if parts and not name.endswith(("/", "\\")) and not any(map(_IGNORED.match, parts)):
            path, size = prefix + _clean_name("/".join(parts)), member.file_size
            yield NewFile(path, [*member.date_time], size=size, fetch=partial(fetch, member))
