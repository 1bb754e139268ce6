"""Building the student's copy, the solution and the grading bundle from a master notebook."""

import copy
import io
import json
import logging
import re
import zipfile
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors, utils
from nbgrader.nbgraderformat import MetadataValidator

from mvlib._checks import check_integer
from mvlib._options import option
from mvlib._outputs import adopt_outputs, check_unedited, read_checksums, write_outputs
from mvlib.course.bundle import FORMAT, INSTALL_CELL, SEED_LINE, Bundle, grade_id, read_manifest
from mvlib.course.installing import book_address, installing_cell, make_wheel

PUBLIC_SEED = 0
CHECKOUT = Path(__file__).resolve().parents[2]
_LARGEST_SEED = 2**32 - 1
_MARKER = re.compile(r"\b(BEGIN|END)[ _-]+(SOLUTION|HIDDEN[ _-]+TEST|MARK[ _-]+SCHEME)", re.I)
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
SILENT_LOG = logging.Logger("nbgrader", logging.CRITICAL)  # It would log a faulty cell in full.
_NBGRADER_CONFIG = """\
c = get_config()  # noqa: F821
c.CourseDirectory.course_id = "mvlib"
"""


def build_assignments(
    out: Path,
    seed: int,
    masters: Path | None = None,
    *,
    wheel: Path | None = None,
    address: str | None = None,
) -> list[Bundle]:
    """Write out/NAME/{student,solution,grading} for every master, or refuse and write nothing.

    Students install mvlib from the wheel that is made of `wheel`, or else from `address`.
    """
    check_integer(option("seed"), seed, 0, _LARGEST_SEED)
    bundles = [make_bundle(master, seed, address) for master in find_masters(masters)]
    for bundle in bundles:
        manifest = out / bundle.name / "grading" / "bundle.json"
        if manifest.is_file() and (earlier := read_manifest(manifest)[1]) != seed:
            raise ValueError(
                f"{out / bundle.name} was built with seed {earlier}, and its submissions can be "
                f"graded only from it. Give seed {seed} another {option('out')}."
            )
    handouts = {} if wheel is None else _wheel_without_solutions(wheel)
    folders = {out / one.name: _bundle_files(one, out / one.name, handouts) for one in bundles}
    for folder, files in folders.items():
        if (folder / "grading" / "bundle.json").is_file() and not read_checksums(folder):
            adopt_outputs(folder, _unedited_in_old_bundle(folder, files))
        check_unedited(folder, files)
    for folder, files in folders.items():
        write_outputs(folder, files)
    return bundles


def find_masters(folder: Path | None = None) -> list[Path]:
    """List the master notebooks in `folder`, by default those of the repository."""
    if folder is None:
        folder = CHECKOUT / "notebooks" / "assignments"
        if not (folder.is_dir() and (CHECKOUT / "pyproject.toml").is_file()):
            raise ValueError(
                "An installed mvlib holds no masters, because they contain the solutions. Give "
                f"{option('masters')} a clone's folder notebooks/assignments, or one of your own."
            )
    masters = sorted(path for path in folder.glob("*.ipynb") if not path.name.startswith("."))
    if not masters:
        raise ValueError(f"{option('masters')} must hold .ipynb files, but {folder} has none.")
    return masters


def make_bundle(master: Path, seed: int, address: str | None = None) -> Bundle:
    """Put the seed into a master, and let nbgrader remove what students must not see.

    The first cell installs mvlib. Its `address` is by default that of the book's repository.
    """
    first = installing_cell(book_address() if address is None else address)
    content = master.read_bytes()
    try:
        source = nbformat.reads(content.decode("utf-8-sig"), as_version=4)
        MetadataValidator().validate_nb(source)
        _prepare_source(source, master.stem, seed, first)
        bundle = Bundle(master.stem, seed, source, _student_copy(source))
        if not bundle.questions:
            raise ValueError("no cell has nbgrader points")
    except Exception as error:  # nbformat, jsonschema and nbgrader share no base class.
        reason = (str(error).splitlines() or [type(error).__name__])[0]
        raise ValueError(f"{master} is not a usable master: {reason}") from error
    return bundle


def notebook_bytes(notebook: NotebookNode) -> bytes:
    """Return a notebook's file, with the same bytes on every system."""
    return f"{nbformat.v4.writes(notebook)}\n".encode(errors="replace")


def _prepare_source(source: NotebookNode, name: str, seed: int, first: NotebookNode) -> None:
    # Widget state and other metadata can hold the solution's outputs, so none is carried over.
    source.metadata = nbformat.from_dict(
        {"kernelspec": KERNEL, "mvlib": {"format": FORMAT, "assignment": name, "seed": seed}}
    )
    for cell in source.cells:
        if cell.cell_type != "code":
            continue
        cell.outputs, cell.execution_count = [], None
        cell.source, seeded = SEED_LINE.subn(f"SEED = {seed}", cell.source)
        if seeded and not utils.is_locked(cell):
            raise ValueError("the line SEED = ... must be in a read-only cell")
    if source.nbformat_minor < 5:  # Such notebooks may have no cell ids.
        del first["id"]
    # A solution that is used as a master has a first cell already.
    source.cells = [first, *(cell for cell in source.cells if grade_id(cell) != INSTALL_CELL)]


def _student_copy(source: NotebookNode) -> NotebookNode:
    student = copy.deepcopy(source)
    for step in (
        preprocessors.LockCells,
        preprocessors.ClearSolutions,
        preprocessors.ClearHiddenTests,
        preprocessors.ClearMarkScheme,
    ):
        step(log=SILENT_LOG).preprocess(student, {})
    for number, (cell, original) in enumerate(zip(student.cells, source.cells, strict=True)):
        cell.source = cell.source.rstrip()
        # nbgrader drops an END without its BEGIN in silence, and keeps what stood before it.
        markers = [marker[1].upper() for marker in _MARKER.finditer(original.source)]
        if _MARKER.search(cell.source) or markers.count("BEGIN") != markers.count("END"):
            raise ValueError(f"cell {number} has a misspelt or unpaired BEGIN or END marker")
        if utils.is_solution(cell):
            cell.pop("attachments", None)
        if _raises_when_unsolved(cell):
            cell.metadata.tags = sorted({*cell.metadata.get("tags", []), "raises-exception"})
    # Last, so that no checksum is that of a solution.
    preprocessors.ComputeChecksums(log=SILENT_LOG).preprocess(student, {})
    return student


def _raises_when_unsolved(cell: NotebookNode) -> bool:
    """Tell whether a cell has a top-level stub or a bare test, as in a plain nbgrader master."""
    if cell.cell_type != "code":
        return False
    if utils.is_solution(cell):
        return "\nraise NotImplementedError" in cell.source
    return bool(utils.is_grade(cell)) and "@self_check" not in cell.source


def _wheel_without_solutions(source: Path) -> dict[str, bytes]:
    """Return the wheel by its name. Refuse one that carries a master from the clone's folders."""
    name, content = make_wheel(source)
    with zipfile.ZipFile(io.BytesIO(content)) as wheel:
        for path in wheel.namelist():
            if path.endswith(".ipynb") and _MARKER.search(wheel.read(path).decode(errors="ignore")):
                raise ValueError(
                    f"The wheel would give students the solutions in "
                    f"{path.removeprefix('mvlib/_source/')}. Move that file out of the clone."
                )
    return {name: content}


def _bundle_files(bundle: Bundle, folder: Path, handouts: dict[str, bytes]) -> dict[Path, bytes]:
    name, grading = f"{bundle.name}.ipynb", folder / "grading"
    student, source = notebook_bytes(bundle.student), notebook_bytes(bundle.source)
    manifest = {"format": FORMAT, "assignment": bundle.name, "seed": bundle.seed}
    return {
        **{folder / "student" / wheel: content for wheel, content in handouts.items()},
        folder / "student" / name: student,
        folder / "solution" / name: source,
        grading / "source" / bundle.name / name: source,
        grading / "release" / bundle.name / name: student,
        grading / "nbgrader_config.py": _NBGRADER_CONFIG.encode(),
        grading / "bundle.json": json.dumps(manifest, indent=1).encode(),
    }


def _unedited_in_old_bundle(folder: Path, files: dict[Path, bytes]) -> list[Path]:
    """List the unedited files of mvlib 0.1, which wrote no checksums but each notebook twice."""
    found = {path: path.read_bytes().splitlines() for path in files if path.is_file()}
    return [
        path
        for path, lines in found.items()
        if list(found.values()).count(lines) > 1
        or lines == files[path].splitlines()
        or path.suffix == ".whl"
    ]
