"""Executing the experiment notebook through papermill."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import nbformat

from mvlib._kernel import Kernel
from mvlib._source_root import source_root
from mvlib.experiments.running.parameters import check_names

# Failures are reported once, by the caller, with the experiment's name.
logging.getLogger("papermill").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Execution:
    """The executed notebook, as far as it got, and the cause if it failed."""

    notebook: bytes | None
    error: str = ""


def experiment_notebook() -> bytes:
    """Return the notebook that every experiment runs, from the checkout or the wheel."""
    return (source_root() / "notebooks" / "experiments" / "experiment.ipynb").read_bytes()


def run_papermill(
    source: bytes,
    parameters: Mapping[str, object],
    should_stop: Callable[[], bool] = lambda: False,
    cwd: Path | None = None,
) -> Execution:
    """Run the notebook `source` in a fresh kernel, which is gone when this returns.

    Another thread calls `should_stop` a few times a second, and kills the kernel if it says so.
    """
    try:
        with Kernel(should_stop, cwd=cwd) as kernel:
            return _run_in_kernel(kernel, source, parameters)
    except (OSError, ValueError) as error:
        return Execution(None, str(error))


def _run_in_kernel(kernel: Kernel, source: bytes, parameters: Mapping[str, object]) -> Execution:
    import papermill  # it can take seconds, which a dry run or a cluster's driver need not wait

    notebook = nbformat.reads(source.decode("utf-8"), as_version=4)
    check_names(parameters, papermill.inspect_notebook(notebook))
    output, cause = kernel.scratch / "executed.ipynb", ""
    try:
        papermill.execute_notebook(
            notebook,
            str(output).replace("{", "{{").replace("}", "}}"),  # papermill formats its paths
            parameters=dict(parameters),
            kernel_name="python3",
            language="python",
            progress_bar=False,
            request_save_on_cell_execute=False,
            kernel_manager_class=kernel.manager_class(),
            shutdown_kernel="immediate",
        )
    except papermill.PapermillExecutionError as error:
        cause = f"cell {error.exec_count} raised {error.ename}: {error.evalue}"
    except RuntimeError as error:  # the kernel died, or never came up
        cause = f"{error}: {kernel.exit_reason()}"
    return Execution(output.read_bytes() if output.exists() else None, cause)
