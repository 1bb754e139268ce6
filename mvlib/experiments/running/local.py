"""Running jobs on this machine, each notebook in its own single-threaded kernel."""

from collections import Counter, deque
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import asdict

from mvlib.experiments.running.notebook import Execution, experiment_notebook, run_papermill
from mvlib.experiments.running.plan import Job
from mvlib.experiments.running.progress import Progress

# Starting a kernel takes a few seconds, so less work than this is not worth sharing.
_SECONDS_WORTH_SHARING = 5


def run_locally(jobs: Sequence[Job], n_kernels: int, progress: Progress) -> None:
    """Run the notebook for each job, `n_kernels` at a time.

    When no job is left to start, an idle core runs a busy job's notebook a second time. The two
    kernels share out the repeats, and each ends with all the results.
    """
    waiting, unfinished = deque(jobs), set(jobs)
    running: dict[Future[Execution], Job] = {}

    def run(job: Job) -> Execution:
        parameters = asdict(job.experiment)
        return run_papermill(experiment_notebook(), parameters, lambda: job not in unfinished)

    # The threads only wait for their kernels.
    with ThreadPoolExecutor(n_kernels) as pool:
        try:
            while unfinished:
                while len(running) < n_kernels:
                    busy = [job for job in running.values() if job in unfinished]
                    job = waiting.popleft() if waiting else _largest_backlog(busy)
                    if job is None:
                        break
                    running[pool.submit(run, job)] = job
                done, _ = wait(running, timeout=0.25, return_when=FIRST_COMPLETED)
                for future in done:
                    job = running.pop(future)
                    if job in unfinished:
                        unfinished.remove(job)
                        progress.close_job(job, future.result())
                for job in unfinished.intersection(running.values()):
                    progress.poll(job)
        finally:
            unfinished.clear()  # which stops the kernels


def _largest_backlog(busy: list[Job]) -> Job | None:
    """Return the job with the most work that none of its kernels has begun, if it is enough."""
    backlog = {
        job: sum(map(job.milliseconds, list(job.pending)[kernels:])) / 1000
        for job, kernels in Counter(busy).items()
    }
    largest = max(backlog, key=backlog.__getitem__, default=None)
    return largest if largest and backlog[largest] >= _SECONDS_WORTH_SHARING else None
