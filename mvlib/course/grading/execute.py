"""Running a submission with nbgrader, within limits of time and memory. This is no sandbox."""

import itertools
import os
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from threading import Event
from typing import Any

import nbformat
import psutil
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbgrader.preprocessors import Execute

from mvlib._kernel import Kernel
from mvlib.course.masters import SILENT_LOG

_MAX_KERNELS = 4
_MAX_TIMEOUTS = 6
_MAX_CELL_OUTPUT = 2_000_000  # characters, which is room for several figures
_GRACE_SECONDS = 5  # for a kernel to obey an interrupt


@dataclass(frozen=True)
class Limits:
    """The seconds that one cell may take, and the megabytes that one submission may use."""

    seconds: int = 30
    megabytes: int = 2048


def execute_submission(notebook: NotebookNode, limits: Limits, stop: Event) -> None:
    """Run a notebook in place. Every code cell that did not finish ends with an error output.

    A cell that takes its kernel down is left out, and the notebook starts again in a new kernel,
    so that the questions after it are graded too.
    """
    # nbgrader gives full points to a test without output, so a cell fails until it has run.
    for cell in notebook.cells:
        if cell.cell_type == "code" and cell.source.strip():
            _set_error(cell, "NotRun", "not run, after too many time-outs or crashes before it")
    seconds_left = float(_MAX_TIMEOUTS * limits.seconds)
    for _ in range(_MAX_KERNELS):
        with tempfile.TemporaryDirectory(prefix="mvlib-", ignore_cleanup_errors=True) as folder:
            run = _Executor(limits, seconds_left, stop, folder)
            try:
                with run.kernel:
                    run.kernel_manager_class = run.kernel.manager_class()
                    run.preprocess(notebook)
                return
            except Exception as error:  # A cell's messages can set off any error in nbclient.
                if stop.is_set():
                    raise KeyboardInterrupt from None
                failure = error
        if run.current is None:
            raise OSError(f"No Jupyter kernel would start, so nothing can be graded: {failure}")
        cell = notebook.cells[run.current]
        cell.metadata.tags = [run.skip_cells_with_tag]
        _set_error(cell, *(run.timed_out if isinstance(failure, CellTimeoutError) else run.reason))
        seconds_left = run.seconds_left


def _set_error(cell: NotebookNode, name: str, reason: str) -> None:
    cell.outputs = [nbformat.v4.new_output("error", ename=name, evalue=reason, traceback=[reason])]


class _Executor(Execute):  # type: ignore[misc]
    """nbgrader's executor for one kernel, with limits on time, memory and output."""

    def __init__(self, limits: Limits, seconds_left: float, stop: Event, folder: str) -> None:
        self.timed_out = "TimedOut", f"timed out after {limits.seconds} s (an endless loop?)"
        super().__init__(
            log=SILENT_LOG,
            timeout=limits.seconds,
            error_on_timeout={"ename": "TimedOut", "evalue": self.timed_out[1], "traceback": []},
            iopub_timeout=_GRACE_SECONDS,
            shutdown_kernel="immediate",
            record_timing=False,
        )
        environment = os.environ | {"NBGRADER_EXECUTION": "autograde"}
        # No log, which a submission could flood.
        self.kernel = Kernel(
            self._should_stop, 0.05, cwd=folder, env=environment, stderr=subprocess.DEVNULL
        )
        self.seconds_left = seconds_left
        self.current: int | None = None
        self.reason = "Crashed", "crashed or ended Python"  # if the kernel is lost
        self._megabytes, self._stop = limits.megabytes, stop
        self._deadline, self._ticks, self._output_size = float("inf"), itertools.count(1), 0

    def _should_stop(self) -> bool:
        """Say whether the kernel has outgrown its memory or ignored its interrupt."""
        if next(self._ticks) % 10 == 0:
            self.kernel.find_children()
        used = 0
        for process in self.kernel.processes:
            with suppress(psutil.Error):
                used += process.memory_info().rss
        if used > self._megabytes * 2**20:
            self.reason = "OutOfMemory", f"used more than {self._megabytes} MB of memory"
        elif time.monotonic() > self._deadline:
            self.reason = self.timed_out
        return self.reason[0] != "Crashed" or self._stop.is_set()

    def preprocess_cell(self, cell: NotebookNode, resources: Any, index: int) -> Any:
        if cell.cell_type != "code" or self.seconds_left <= 0:
            return cell, resources
        self.current, self._output_size = index, 0
        start = time.monotonic()
        self._deadline = start + self.timeout + _GRACE_SECONDS
        try:
            super().preprocess_cell(cell, resources, index)
        finally:
            self._deadline = float("inf")
            self.seconds_left -= time.monotonic() - start
        if any(output.get("ename") == "TimedOut" for output in cell.outputs):
            # In place of the interrupt's traceback.
            _set_error(cell, *self.timed_out)
        return cell, resources

    def on_cell_executed(self, **event: Any) -> None:
        payloads = event["execute_reply"]["content"].get("payload", [])
        if any(payload.get("source") == "ask_exit" for payload in payloads):
            raise DeadKernelError("exit() was called")  # Else the next cell would be blamed.
        super().on_cell_executed(**event)

    def process_message(self, message: dict[str, Any], cell: NotebookNode, index: int) -> Any:
        if message["msg_type"] in ("stream", "display_data", "update_display_data"):
            self._output_size += len(str(message["content"])) + 1000
            if self._output_size > _MAX_CELL_OUTPUT:
                return None
        return super().process_message(message, cell, index)
