"""The files of a download, grouped by student."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from mvlib.course.grading.archive import NewFile, list_files
from mvlib.course.grading.history import File
from mvlib.course.grading.platforms import (
    GRADESCOPE_INDEX,
    ParsedName,
    Student,
    parse_canvas_name,
    parse_platform_name,
    read_gradescope_index,
)

_NUMBERED = r" ?\((\d+)\)|-Copy(\d+)"  # by a program, which found the name taken
_LATER = r"[ _-]v(\d+)|[ _-]resubmi(?:ssion|tted|t)"
_COPY = re.compile(rf"(?:{_NUMBERED}|{_LATER})$", re.I)
_EXPORT_FOLDERS = ("submissions", "submitted", "export")


@dataclass(frozen=True)
class Submission:
    """All that one student handed in, the latest file first."""

    student: Student
    files: list[File]
    platform: str
    order_is_sure: bool = True


def find_submissions(
    source: Path, assignment: str, skip: Path | None = None
) -> tuple[list[Submission], list[NewFile]]:
    """Return the files of a folder or zip by student, and the files that are nobody's."""
    files, download = list_files(source, skip), source.resolve().name
    depth = _wrapper_depth(files, assignment, source.stem)
    known = _names_from_context(files, depth)
    grouped: dict[Student, list[tuple[ParsedName, NewFile]]] = defaultdict(list)
    extras, unused = [], []
    for file in files:
        on_platform = _names_from_platform(file, depth, assignment, known)
        # An index, a roster or a receipt must not become a student.
        is_work = len(file.parts) > depth + 1 or file.has_suffix(".ipynb", ".zip", ".pdf", ".py")
        for parsed in on_platform or [_name_from_path(file, depth, assignment)]:
            dated = replace(file, download=download, attempt=[*parsed.attempt])
            if on_platform or is_work:
                grouped[parsed.student].append((parsed, dated))
            elif file.parts[-1] != GRADESCOPE_INDEX:
                extras.append((parsed, dated))
    found = []
    for student, own in grouped.items():
        own += [(parsed, file) for parsed, file in extras if parsed.student == student]
        work: list[File] = [file for parsed, file in own if not parsed.receipt]
        unused += [file for parsed, file in own if parsed.receipt and work]
        found.append(in_order(student, work or [f for _, f in own], own[0][0].platform, assignment))
    return found, unused + [file for parsed, file in extras if parsed.student not in grouped]


def in_order(student: Student, files: list[File], platform: str, assignment: str) -> Submission:
    """Sort by the platform's dates if all their readings agree, else by the files' own."""
    files = sorted(files, key=lambda file: file.modified)
    newest = {file.download: file.modified for file in files}
    # A browser's number for a copy says nothing beyond its own download.
    files.sort(key=lambda f: (marked_attempt(f), newest[f.download], copy_number(f, assignment)))
    if all(file.attempt for file in files):
        one, other = (sorted(files, key=lambda file: file.attempt[way]) for way in (0, -1))
        if one == other:
            return Submission(student, one[::-1], platform)
    return Submission(student, files[::-1], platform, order_is_sure=False)


def _bare_name(stem: str, assignment: str) -> str:
    """Return what is left of a file's name without the assignment's and a copy's number."""
    stem = _COPY.sub("", stem)
    name = re.escape(assignment)
    return re.sub(rf"^{name}([ _-]+|$)|[ _-]+{name}$", "", stem, flags=re.I).strip()


def marked_attempt(file: File) -> int:
    """Return the number of the attempt that a person, and not a program, put in the name, or 0."""
    return _highest_number(_LATER, file)


def _names_from_context(files: list[NewFile], depth: int) -> dict[str, list[ParsedName]]:
    """Read the names that mean something only beside the rest of the download."""
    tops = {file.parts[depth] for file in files if len(file.parts) > depth}
    canvas = {top: parsed for top in tops if (parsed := parse_canvas_name(top))}
    # Canvas gives no two files one number, so hw_2027_11_ada beside hw_2027_11_bo is not its work.
    numbers = {top: (one.student.number or top, one.attempt) for top, one in canvas.items()}
    uses = Counter(numbers.values())
    known = {top: [parsed] for top, parsed in canvas.items() if uses[numbers[top]] == 1}
    for file in files:
        if file.parts[-1] == GRADESCOPE_INDEX and len(file.parts) <= depth + 1:
            known |= read_gradescope_index(file)
    return known


def _names_from_platform(
    file: File, depth: int, assignment: str, known: dict[str, list[ParsedName]]
) -> list[ParsedName]:
    for level, part in enumerate(file.parts):
        if parsed := parse_platform_name(part, assignment):
            return [parsed]
        if level <= depth and part in known:
            return known[part]
    return []


def _name_from_path(file: File, depth: int, assignment: str) -> ParsedName:
    first, *rest = file.parts[depth:] or file.parts[-1:]
    is_file = not rest or first.lower().endswith(".zip")
    stem = (is_file and first.rpartition(".")[0]) or first
    return ParsedName(Student(_bare_name(stem, assignment) or _COPY.sub("", stem) or stem))


def copy_number(file: File, assignment: str) -> int:
    """Return a copy's number, which browsers write as "name (1)" and Canvas as "name-1"."""
    return _highest_number(rf"{_NUMBERED}|{_LATER}|{re.escape(assignment)}-(\d+)$", file)


def _highest_number(ending: str, file: File) -> int:
    """Return the highest number in an `ending` of the file's name or of a folder's, or 0."""
    marks = re.finditer(rf"(?:{ending})(?=/|$)", file.path.rpartition(".")[0], re.I)
    return max((int(next(filter(None, mark.groups()), 1)) for mark in marks), default=0)


def _wrapper_depth(files: list[NewFile], assignment: str, export_name: str) -> int:
    """Count the folders around the whole export, as zipping a folder leaves them."""
    paths = [file.parts for file in files if file.has_suffix(".ipynb")]
    paths, depth = paths or [file.parts for file in files], 0
    while len({path[depth] for path in paths}) == 1 and all(len(p) > depth + 1 for p in paths):
        folder = paths[0][depth]
        inside = {_bare_name(re.sub(r"\.ipynb$", "", p[depth + 1]), assignment) for p in paths}
        nested = all(len(path) > depth + 2 for path in paths)
        is_export = folder.lower() in _EXPORT_FOLDERS or folder in (assignment, export_name)
        # A file named after the assignment alone says that its folder names the student.
        if "" in inside and not (nested and is_export):
            break
        if not (is_export or nested or len(inside) > 1):
            break
        depth += 1
    return depth
