"""Running the book's notebooks, each in an empty folder and with the running interpreter."""

import os
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from sphinx.util.console import strip_colors

from mvlib._kernel import Kernel
from mvlib.site.errors import BookBuildError

_MAX_KERNELS = 4


def kernel_environment(results_dir: Path | None) -> dict[str, str]:
    """Return the environment in which a page runs."""
    environment = os.environ | {"MVLIB_PRINT": "1"}  # Outputs then carry their form for paper.
    if results_dir is not None:
        environment["MVLIB_RESULTS"] = str(results_dir)
    for name in ("MVLIB_DATA", "MVLIB_RESULTS"):  # The kernel starts in another folder.
        if environment.get(name):
            environment[name] = str(Path(environment[name]).expanduser().resolve())
    return environment


def execute_page(path: Path, environment: dict[str, str], timeout: int) -> str:
    """Run the notebook at `path`, store its outputs there, and return a line of progress."""
    notebook = nbformat.read(path, as_version=4)
    start = time.monotonic()
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        Kernel(cwd=folder, env=environment) as kernel,
    ):
        try:
            NotebookClient(
                notebook,
                kernel_manager_class=kernel.manager_class(),
                timeout=timeout,
                record_timing=False,
                coalesce_streams=True,  # A print that arrives in two parts would show a gap.
            ).execute()
        except CellExecutionError as error:
            print(strip_colors(str(error)), file=sys.stderr)
            cause = f"{error.ename}: {' '.join(error.evalue.split())}".rstrip(": ")
            raise BookBuildError(f"A cell of {path.name} failed with {cause}") from error
        except (TimeoutError, RuntimeError) as error:
            cause = str(error).strip().partition("\n")[0]
            if isinstance(error, RuntimeError):  # The kernel died, or never came up.
                cause += f": {kernel.exit_reason()}"
            raise BookBuildError(f"{path.name} did not finish: {cause}") from error
    nbformat.write(notebook, path)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    warnings = [output.text.rstrip() for output in outputs if output.get("name") == "stderr"]
    return "\n".join([f"Ran {path.name} in {time.monotonic() - start:.0f} s", *warnings])


def execute_pages(paths: list[Path], results_dir: Path | None, timeout: int) -> None:
    """Run the notebooks at `paths`, several at once, and stop at the first that fails."""
    environment = kernel_environment(results_dir)
    with ThreadPoolExecutor(min(_MAX_KERNELS, joblib.cpu_count())) as pool:
        for progress in pool.map(lambda path: execute_page(path, environment, timeout), paths):
            print(progress, file=sys.stderr)  # Unlike stdout, it escapes what it cannot encode.
