"""Following a run: the progress bar, each job's executed notebook, and its failure."""

import sys
from collections.abc import Sequence
from pathlib import Path

from tqdm import tqdm

from mvlib._outputs import write_outputs
from mvlib.experiments.running.notebook import Execution
from mvlib.experiments.running.plan import Job
from mvlib.experiments.store.paths import notebook_paths


class Progress:
    """A progress bar that counts a repeat once its record is on disk, whoever wrote it.

    The bar advances by each repeat's expected cost: one of MNIST takes as long as a hundred of
    Splice, so a count of repeats would say little about the time left.
    """

    def __init__(self, jobs: Sequence[Job]) -> None:
        self._total = sum(job.experiment.repeats for job in jobs)
        self._done = self._total - sum(len(job.pending) for job in jobs)
        self._stamps: dict[tuple[Job, int], object] = {}
        self._bar = tqdm(
            total=sum(job.milliseconds(repeat) for job in jobs for repeat in job.pending) or 1,
            desc=self._count(),
            bar_format="{desc} {percentage:3.0f}%|{bar}| {elapsed} so far, {remaining} left",
            smoothing=0,
            miniters=0,
            mininterval=0.5 if sys.stderr.isatty() else 15,  # a log should stay readable
            disable=self._done == self._total,
        )

    def close(self) -> None:
        """Close the progress bar."""
        self._bar.close()

    def poll(self, job: Job) -> None:
        """Count the job's repeats whose files have appeared or changed, and are valid."""
        for repeat in list(job.pending):
            stamp = job.experiment.files(repeat).stamp()
            changed = stamp != self._stamps.get((job, repeat))
            self._stamps[job, repeat] = stamp
            if changed and job.experiment.state(repeat).needs == "nothing":
                self._done += 1
                self._bar.set_description_str(self._count(), refresh=False)
                self._bar.update(job.milliseconds(repeat))
                del job.pending[repeat]
        self._bar.update(0)  # keeps the clock running through a long repeat

    def close_job(self, job: Job, execution: Execution) -> None:
        """Keep the job's executed notebook, and give the job its error if it is not finished."""
        self.poll(job)
        cause, where, out = execution.error, "experiment.ipynb", Path(job.experiment.out)
        if not cause and job.pending:
            cause = (
                "it ran, but its results are not those asked for. A file of yours changed during "
                "the run, or a worker has another version of mvlib"
            )
        notebook, failed = notebook_paths(out, job.experiment.folder)
        try:
            if execution.notebook is not None:
                write_outputs(out, {failed if cause else notebook: execution.notebook})
                where = str(failed)
            if not cause:
                failed.unlink(missing_ok=True)
        except OSError as error:
            cause = cause or f"it could not be saved as {notebook}: {error}"
        if cause:
            job.error = f"{where}: {cause}"
            self._bar.total -= sum(job.milliseconds(repeat) for repeat in job.pending)
            tqdm.write(f"{job.experiment} failed; the others go on", file=sys.stderr)

    def _count(self) -> str:
        return f"{self._done}/{self._total} repeats"
