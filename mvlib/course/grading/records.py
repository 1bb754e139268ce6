"""The one store of a folder of grades: each student's files and result, and all that was typed."""

import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import nbformat
from filelock import FileLock

from mvlib._files import write_file
from mvlib._outputs import check_unedited
from mvlib._records import DamagedRecordError, RecordFormat
from mvlib.course.bundle import Bundle
from mvlib.course.grading.autograde import NOTHING, Result, digest_of
from mvlib.course.grading.history import File
from mvlib.course.grading.platforms import Student
from mvlib.course.grading.roster import Enrolment, Roster

RECORDS_FORMAT = RecordFormat(3, lambda record: digest_of(json.dumps(record)), checksum_since=2)


@dataclass(frozen=True)
class Entry:
    """A mark or a text, as a reader typed it.

    A mark's `basis` is that of the work which its reader saw. `replaces` holds the ids of all
    entries that came before it. Two entries of which neither replaces the other are in conflict.
    """

    value: str
    reader: str = ""
    basis: str | None = None
    replaces: list[str] = field(default_factory=list)
    id: str = field(default_factory=lambda: secrets.token_hex(6))


@dataclass
class StudentRecord:
    """One student's result and files, and the entries under each column's name."""

    result: Result = field(default_factory=lambda: Result(NOTHING))
    resubmitted: bool = False
    entries: dict[str, list[Entry]] = field(default_factory=dict)
    files: list[File] = field(default_factory=list)
    former_names: list[Student] = field(default_factory=list)

    def add(self, new: dict[str, list[Entry]]) -> None:
        """Add each column's entries, and drop those that another replaces."""
        for column, entries in new.items():
            both = {entry.id: entry for entry in [*self.entries.get(column, []), *entries]}
            replaced = {old for entry in both.values() for old in entry.replaces}
            self.entries[column] = [entry for entry in both.values() if entry.id not in replaced]

    @property
    def typed(self) -> dict[str, str]:
        """Each column's text, or one of those that are in conflict."""
        return {c: e.value for c, entries in self.entries.items() for e in entries if e.value}

    def conflicts(self) -> list[str]:
        """List the columns on which readers differ."""
        return [c for c, entries in self.entries.items() if len({e.value for e in entries}) > 1]

    def outdated(self) -> list[str]:
        """List the questions whose answer, code or score has changed since it was marked."""
        basis = self.result.basis
        return [
            name
            for name in self.typed
            # Earlier formats knew only the first half of a basis.
            if {None, (now := basis.get(name, "")), now.partition("+")[0]}.isdisjoint(
                entry.basis for entry in self.entries[name]
            )
        ]


@dataclass
class Store:
    """A folder of grades: its assignment, and its class's records.

    `older` holds each student's record as an earlier format had it, until that is taken over.
    """

    out: Path
    bundle: Bundle
    students: dict[Student, StudentRecord] = field(default_factory=dict)
    roster: Roster | None = None
    older: dict[Student, dict[str, Any]] = field(default_factory=dict)

    @property
    def gradebook(self) -> Path:
        return self.out / "gradebook.csv"

    def check_gradebook(self) -> None:
        """Refuse a gradebook that was edited by hand."""
        advice = "Marks count only on the marking page: rename it, and enter any changes there."
        check_unedited(self.out, [self.gradebook], advice)

    def executed_notebook(self, student: Student) -> Path:
        return self.out / "marking" / f"{student.key}.ipynb"

    def by_key(self) -> dict[str, StudentRecord]:
        """Return each record by the key of its student's name, and of any former names."""
        return {s.key: one for who, one in self.students.items() for s in [*one.former_names, who]}

    def rename(self, old: Student, new: Student) -> None:
        """Move what was typed under one name to another."""
        source, target = self.students.pop(old), self.students[new]
        target.add(source.entries)
        target.former_names += [*source.former_names, old]

    def add_entries(self, other: "Store") -> None:
        """Add all that was typed into `other`, which may hold nobody else's marks."""
        records = self.by_key()
        for student, record in other.students.items():
            if student.key in records:
                records[student.key].add(record.entries)
            elif record.typed:
                raise ValueError(
                    f"{other.out} has marks for {student}, whom {self.out} lacks. Nothing was "
                    "taken from it. Grade that work here too, and merge again."
                )


@contextmanager
def locked_store(out: Path, bundle: Bundle | None = None) -> Iterator[Store]:
    """Read the store, and keep every other writer waiting until the block ends."""
    with FileLock(out / "records" / "store.lock"):
        yield read_store(out, bundle)


def merge_copy(out: Path, copy: Path) -> None:
    """Add all that was typed into another reader's copy of a folder of grades."""
    read_store(copy)  # An older or empty folder must not pass for one without marks.
    with locked_store(out) as store:
        store.add_entries(read_store(copy, store.bundle))
        write_store(store)


def write_checked(path: Path, **content: object) -> None:
    """Write JSON with a checksum, by which damage shows even if it leaves valid JSON."""
    write_file(path, json.dumps(RECORDS_FORMAT.wrap(content)).encode())


def read_if_intact(path: Path) -> dict[str, Any]:
    """Return a record that a run can make again, or nothing if it is missing or damaged."""
    with suppress(DamagedRecordError, OSError):
        return RECORDS_FORMAT.parse(path.read_bytes(), path)[0]
    return {}


def write_store(store: Store) -> None:
    """Replace the store, and first remove the files to upload, which it may outdate."""
    for name in ("grades.csv", "feedback.zip"):
        (store.out / "upload" / name).unlink(missing_ok=True)
    write_checked(
        store.out / "records" / "gradebook.json",
        assignment=store.bundle.name,
        seed=store.bundle.seed,
        students=[{"student": asdict(who), **asdict(one)} for who, one in store.students.items()],
        roster=asdict(store.roster) if store.roster else None,
        notebooks={"source": store.bundle.source, "student": store.bundle.student},
    )


def read_store(out: Path, bundle: Bundle | None = None) -> Store:
    """Return the store of a folder of grades, which must be those of `bundle` if that is given."""
    path = out / "records" / "gradebook.json"
    if bundle and not path.is_file():
        return Store(out, bundle)
    try:
        saved, version = RECORDS_FORMAT.parse(path.read_bytes(), path) if path.exists() else ({}, 0)
        if version < 3 and not bundle:
            raise ValueError(
                f"{out} is no folder of grades, or is an earlier release's. "
                "mvlib assignments grade makes one, and brings an earlier one up to date."
            )
        name, seed = saved["assignment"], saved["seed"]
        store = Store(out, bundle or Bundle(name, seed, **nbformat.from_dict(saved["notebooks"])))
        for one in saved["students"]:
            student, one["download"] = Student(**one["student"]), one["result"].pop("download", "")
            store.students[student] = record = StudentRecord(Result(**one["result"]))
            record.resubmitted = one["resubmitted"]
            record.former_names = [Student(**old) for old in one.get("former_names", [])]
            if version < 3:
                store.older[student] = one if version == 2 else {"marked": one["marked"]}
                continue
            record.entries = {c: [Entry(**e) for e in es] for c, es in one["entries"].items()}
            record.files = [File(**file) for file in one["files"]]
    except (DamagedRecordError, KeyError, TypeError, AttributeError) as error:
        raise ValueError(
            f"{path} is damaged, and nothing was changed. Put back a copy of it. Or delete the "
            "damaged file, and grade all the submissions again: the marks are then taken from "
            f"{out / 'gradebook.csv'}, as it was last written."
        ) from error
    if (name, seed) != (store.bundle.name, store.bundle.seed):
        raise ValueError(
            f"{out} holds the grades of {name} with seed {seed}, and not those of "
            f"{store.bundle.name} with seed {store.bundle.seed}. Name another folder."
        )
    if roster := saved.get("roster"):
        store.roster = Roster(**roster | {"people": [Enrolment(**p) for p in roster["people"]]})
    return store
