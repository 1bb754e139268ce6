"""`mvlib assignments`: build the course's notebooks, and grade what students hand in."""

import argparse
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from mvlib._extras import require_extra

_NO_SANDBOX = (
    "Grading runs the students' code with your permissions, and is no sandbox. "
    "The book's instructor's guide shows how to grade in a container."
)
_GRADING_NEEDS = (
    "nbgrader",
    "psutil",
    "ipykernel",
    "matplotlib",
    "filelock",
    "sphinx-mathjax-offline",
)


def register(subparsers: Any) -> None:
    """Add the command and its three actions."""
    parser = subparsers.add_parser(
        "assignments",
        help="build and grade the course's assignments",
        description="Build and grade the course's assignments.",
    )
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)

    build = actions.add_parser(
        "build",
        help="make student notebooks, solutions and grading bundles",
        description="Make DIR/NAME/student (hand this out), DIR/NAME/solution and "
        "DIR/NAME/grading from each master. The repository's masters are public.",
    )
    build.add_argument("--out", type=Path, required=True, metavar="DIR", help="folder to write")
    build.add_argument(
        "--seed",
        type=int,
        default=0,
        metavar="N",
        help="changes the data and the numerical answers (default: 0, as in the book's copies)",
    )
    build.add_argument(
        "--masters", type=Path, metavar="DIR", help="your own masters (default: the repository's)"
    )
    build.add_argument(
        "--wheel",
        type=Path,
        metavar="PATH",
        help="put mvlib's wheel beside each student notebook; PATH is a clone, or such a wheel",
    )
    build.add_argument(
        "--repository",
        metavar="URL",
        help="the git address from which a notebook installs mvlib if it finds no wheel "
        "(default: the book's, if it has one)",
    )
    build.set_defaults(run=_build)

    grade = actions.add_parser(
        "grade",
        help="grade submissions into a gradebook and feedback",
        description="Write GRADES/gradebook.csv and feedback for each student. Marks from the "
        "marking page are kept. " + _NO_SANDBOX,
    )
    grade.add_argument("assignment", type=Path, metavar="DIR/NAME", help="a built assignment")
    grade.add_argument("submissions", type=Path, metavar="SUBMISSIONS", help="a folder or a zip")
    grade.add_argument("--out", type=Path, required=True, metavar="GRADES", help="folder to write")
    grade.add_argument(
        "--roster",
        type=Path,
        metavar="FILE",
        help="Canvas's gradebook export or Moodle's grading worksheet: shows who handed in "
        "nothing, and fills GRADES/upload",
    )
    grade.add_argument(
        "--jobs", type=int, metavar="N", help="notebooks run at once (default: the cores, up to 4)"
    )
    grade.add_argument(
        "--timeout", type=int, default=30, metavar="SECONDS", help="limit for a cell (default: 30)"
    )
    grade.add_argument(
        "--memory", type=int, default=2048, metavar="MB", help="limit a notebook (default: 2048)"
    )
    grade.add_argument("--rerun", action="store_true", help="run unchanged submissions again too")
    grade.set_defaults(run=_grade)

    mark = actions.add_parser(
        "mark",
        help="open the page on which readers mark",
        description="Open the marking page in a browser. Each mark is saved as it is typed, and "
        "Ctrl-C ends by writing the gradebook, the feedback and the files to upload.",
    )
    mark.add_argument("grades", type=Path, metavar="GRADES", help="the folder that grade wrote")
    mark.add_argument("--reader", default="", metavar="NAME", help="shown if two readers differ")
    mark.add_argument(
        "--merge",
        type=Path,
        action="append",
        default=[],
        metavar="COPY",
        help="first bring in the marks from another reader's copy of GRADES",
    )
    mark.set_defaults(run=_mark)


def _build(arguments: argparse.Namespace) -> int:
    require_extra("course", "nbgrader")
    from mvlib.course.installing import book_address
    from mvlib.course.masters import PUBLIC_SEED, build_assignments

    address = book_address() if arguments.repository is None else arguments.repository
    for bundle in build_assignments(
        arguments.out, arguments.seed, arguments.masters, wheel=arguments.wheel, address=address
    ):
        automatic = sum(question.points for question in bundle.questions if not question.written)
        folder = arguments.out / bundle.name
        print(f"{folder}: {bundle.points:g} points, {automatic:g} of them automatic")
        if not bundle.has_seed:
            print("  The seed changes nothing here: the master has no line SEED = 0.")
    print("Hand out only the folders named student.")
    if arguments.wheel is None and not address:
        print("Students who lack mvlib cannot install it: give --wheel CLONE or --repository URL.")
    if arguments.masters is None or arguments.masters.resolve().match("notebooks/assignments"):
        print("The repository's masters are public, solutions too. --masters takes private ones.")
        if arguments.seed == PUBLIC_SEED:
            print("Seed 0 gives the copies in the book. Choose your own with --seed.")
    return 0


def _grade(arguments: argparse.Namespace) -> int:
    require_extra("course", *_GRADING_NEEDS)
    from joblib import cpu_count

    from mvlib.course.grading.execute import Limits
    from mvlib.course.grading.grade import grade_submissions

    rows, notices = grade_submissions(
        arguments.assignment,
        arguments.submissions,
        arguments.out,
        limits=Limits(arguments.timeout, arguments.memory),
        jobs=min(cpu_count(), 4) if arguments.jobs is None else arguments.jobs,
        rerun=arguments.rerun,
        roster_file=arguments.roster,
        on_start=lambda: print(_NO_SANDBOX, file=sys.stderr),
    )
    _report(arguments.out, rows, notices)
    return 0


def _mark(arguments: argparse.Namespace) -> int:
    require_extra("course", *_GRADING_NEEDS)
    import asyncio
    import webbrowser

    from mvlib.course.grading.marking_server import serve
    from mvlib.course.grading.outputs import publish
    from mvlib.course.grading.records import locked_store, merge_copy, read_store

    def show(address: str) -> None:
        print(f"The marking page is at {address}\nPress Ctrl-C when you are done.", flush=True)
        # A browser's launcher may not return before the page has loaded.
        asyncio.get_running_loop().run_in_executor(None, webbrowser.open, address)

    read_store(out := arguments.grades).check_gradebook()
    for copy in arguments.merge:
        merge_copy(out, copy)
    with suppress(KeyboardInterrupt):
        asyncio.run(serve(out, arguments.reader, show))
    with locked_store(out) as store:
        _report(out, *publish(store))
    return 0


def _report(out: Path, rows: list[Any], notices: list[str]) -> None:
    noted = sum(bool(row.readers_notes) for row in rows)
    print(f"Gradebook: {out / 'gradebook.csv'} (students: {len(rows)}, with notes: {noted})")
    print(f"Feedback for students: {out / 'feedback'}", *notices, sep="\n")
    if unread := sum(row.awaits_reader(q) for row in rows for q in row.bundle.questions):
        print(f"Answers awaiting a reader: {unread}. Run: mvlib assignments mark {out}")
