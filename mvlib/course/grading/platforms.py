"""Parsing the names that course platforms give to submitted files."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

import yaml
from dateutil import parser

from mvlib.course.grading.archive import NewFile

CANVAS, MOODLE, GRADESCOPE = "Canvas", "Moodle", "Gradescope"
GRADESCOPE_INDEX = "submission_metadata.yml"
_PLATFORM_NAMES = {
    MOODLE: r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_[a-z]*_?",
    # A user name may hold "_" too. Keeping too much of it is safer than merging two students.
    "Blackboard": r"((ASSIGNMENT|[^_]*)_)?(?P<name>.+)_attempt_(?P<time>\d{4}(-\d\d){5})"
    r"(?P<receipt>\.txt$)?",
    "Brightspace": r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- "
    r"(?P<date>(?=.*\d{4})([^\W\d]+\.? )?\d.*?)( - |$)",
}
# Canvas writes names in lower case. A group's may hold "_", and end in a small number.
_CANVAS = re.compile(
    r"(?:(?:LATE_)?(?P<anonymous>anon_[A-Za-z0-9]+)"
    r"|(?P<name>[^_]+(?:_[^_A-Z]+)*?(?:_\d\d?(?=_\d{3,}_\d{3,}_))?)"
    r"_(?:LATE_|late_)?(?P<id>[1-9]\d*))"
    r"_(?:(?P<file>[1-9]\d*)_|(?=(?:text|link)\.html$))"
)


@dataclass(frozen=True)
class Student:
    """A name, and the platform's number that tells two students of one name apart."""

    name: str
    number: str = ""

    def __str__(self) -> str:
        return f"{self.name} ({self.number})" if self.number else self.name

    @property
    def key(self) -> str:
        """Return an ASCII file name, which every file system and spreadsheet leaves as it is."""
        letters = unicodedata.normalize("NFKD", self.name).encode("ascii", "ignore").decode()
        slug = "-".join(re.findall(r"[a-z0-9]+", letters.lower()))[:40] or "student"
        digest = hashlib.sha256(f"{self.name}/{self.number}".encode()).hexdigest()
        return f"{slug}_{digest[:8]}"


@dataclass(frozen=True)
class ParsedName:
    """The student and the attempt that a platform wrote into a path.

    `attempt` sorts a student's attempts, once for each way to read its date, and is empty if
    there is no way. `feedback_prefix` starts the name under which the platform takes feedback.
    """

    student: Student
    platform: str = ""
    attempt: tuple[str, ...] = ("",)
    feedback_prefix: str = ""
    receipt: bool = False


def parse_platform_name(part: str, assignment: str) -> ParsedName | None:
    """Read a name that Moodle, Blackboard or Brightspace gave to a file or folder."""
    for platform, pattern in _PLATFORM_NAMES.items():
        if match := re.match(pattern.replace("ASSIGNMENT", re.escape(assignment)), part):
            found = defaultdict(str, match.groupdict(""))
            student = Student(found["name"].strip(), found["id"])
            attempt = _parse_dates(found["date"]) if found["date"] else (found["time"],)
            return ParsedName(student, platform, attempt, match[0], bool(found["receipt"]))
    return None


def parse_canvas_name(part: str) -> ParsedName | None:
    """Read a name that Canvas gave to a file. Students' own file names can look like these."""
    if not (match := _CANVAS.match(part)):
        return None
    student = Student(match["anonymous"] or match["name"], match["id"] or "")
    number = match["file"] or ""
    return ParsedName(student, CANVAS, (number.zfill(20),), match[0] if number else "")


def read_gradescope_index(index: NewFile) -> dict[str, list[ParsedName]]:
    """Return the members of each folder `submission_N`."""
    members = defaultdict(list)
    try:
        for folder, entry in yaml.load(index.read(), yaml.BaseLoader).items():
            for who in entry[":submitters"]:
                student = Student(who[":name"], who.get(":sid") or who.get(":email", ""))
                members[folder].append(ParsedName(student, GRADESCOPE, (folder.zfill(40),)))
    except (yaml.YAMLError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise ValueError(
            f"{index.path} does not name each folder's students, as Gradescope's does. "
            "Export the submissions again."
        ) from error
    return members


def _parse_dates(time: str) -> tuple[str, ...]:
    text = re.sub(r"(?<= )(\d\d?)[:_.h]?(\d\d)(?= ?([AP]\.?M\.?)?$)", r"\1:\2", time, flags=re.I)
    try:
        return tuple(
            parser.parse(text, default=datetime.min, dayfirst=first).isoformat()
            for first in ((False,) if re.match(r"\d{4}", text) else (False, True))
        )
    except (ValueError, OverflowError):
        return ()
