"""Running jobs on a Dask cluster. The driver's half: what is sent, and what is kept."""

import math
import sys
import warnings
from collections.abc import Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from time import sleep

from distributed import Client, Future, Queue
from filelock import FileLock
from tqdm import tqdm

from mvlib._files import atomic_write_bytes
from mvlib._options import option
from mvlib.experiments.protocol.lookup import find_dataset, pack_dataset
from mvlib.experiments.running.experiment import Experiment
from mvlib.experiments.running.notebook import Execution
from mvlib.experiments.running.plan import Job
from mvlib.experiments.running.progress import Progress
from mvlib.experiments.running.worker import Task, run_task

_CONNECTION_TIMEOUT = 15


def connect(address: str) -> Client:
    """Return a client of the scheduler at `address`, or say in one line why there is none."""
    if not address.strip():
        raise ValueError(f"{option('scheduler')} must be an address such as tcp://HOST:8786.")
    try:
        return Client(address, timeout=_CONNECTION_TIMEOUT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise OSError(f"Cannot reach a Dask scheduler at {address}: {error}") from error


def run_on_cluster(jobs: Sequence[Job], client: Client, progress: Progress) -> None:
    """Run the notebook for each job on the client's workers.

    Workers share no files with the driver. Each task carries all that it needs, and sends every
    repeat back as it ends. Dask gives a dead worker's tasks to another.
    """
    n_threads = sum(client.nthreads().values())
    if not n_threads:
        tqdm.write("The scheduler has no workers yet. Waiting for them.", file=sys.stderr)
    # Whole experiments make the best tasks, since repeats share a kernel's start and its caches.
    # They are cut up only as far as is needed to give every thread two tasks.
    n_parts = math.ceil(2 * max(n_threads, 2) / len(jobs))
    run = _ClusterRun(jobs, client, progress)
    try:
        for job in jobs:
            run.start(job, n_parts)
            run.collect()
        while run.futures:
            sleep(0.25)
            run.collect()
    finally:
        with suppress(OSError, RuntimeError):  # the scheduler may be what failed
            client.cancel(list(run.futures))
            run.queue.close()


class _ClusterRun:
    def __init__(self, jobs: Sequence[Job], client: Client, progress: Progress) -> None:
        self.jobs, self.client, self.progress = jobs, client, progress
        self.queue = Queue(client=client)
        self.futures: dict[Future[Execution], tuple[Job, range]] = {}
        self.data: dict[str, Future[bytes]] = {}

    def start(self, job: Job, n_parts: int) -> None:
        """Submit the job's pending repeats, in at most `n_parts` consecutive runs."""
        pending = sorted(job.pending) or job.experiment.repeat_numbers
        size = math.ceil(len(pending) / n_parts)
        for start in range(0, len(pending), size):
            part = pending[start : start + size]
            self._submit(job, range(part[0], part[-1] + 1))

    def collect(self) -> None:
        """Store the repeats that have arrived, and close the jobs whose tasks have ended."""
        if self.client.status != "running":
            raise OSError("Lost the Dask scheduler. The same command goes on from here.")
        # Listed first, so that all which these tasks have posted is in the queue.
        ended = [future for future in self.futures if future.done()]
        for index, repeat, contents in self.queue.get(batch=True):
            _store(self.jobs[index].experiment, repeat, contents)
        for job in {job for job, _ in self.futures.values()}:
            self.progress.poll(job)
        for future in ended:
            if future in self.futures:
                self._finish(future)

    def _submit(self, job: Job, numbers: range) -> None:
        trains = any(state.needs == "training" for state in job.pending.values())
        task, index = Task(job.experiment, numbers), self.jobs.index(job)
        with warnings.catch_warnings():
            # Dask advises scattering large data, but scattered data die with their worker.
            warnings.filterwarnings("ignore", message="Sending large graph")
            data = self._send_data(job.experiment.dataset) if trains else b""
            future = self.client.submit(run_task, task, data, self.queue.name, index, pure=False)
        self.futures[future] = job, numbers

    def _send_data(self, reference: str) -> "Future[bytes]":
        """Send a data set once, however many tasks read it."""
        if reference not in self.data:
            packed = pack_dataset(find_dataset(reference))
            self.data[reference] = self.client.submit(bytes, packed, pure=False)
        return self.data[reference]

    def _finish(self, future: "Future[Execution]") -> None:
        job, numbers = self.futures.pop(future)
        try:
            execution = future.result()
        except (Exception, CancelledError) as error:  # whatever a worker raised, or its death
            execution = Execution(None, f"{type(error).__name__} on a worker: {error}")
        siblings = [other for other, (owner, _) in self.futures.items() if owner is job]
        unfinished = any(repeat in job.pending for repeat in numbers)
        if execution.error or unfinished or numbers == job.experiment.repeat_numbers:
            self.client.cancel(siblings)
            for sibling in siblings:
                del self.futures[sibling]
            self.progress.close_job(job, execution)
        elif not siblings:
            # The notebook that is kept must show every repeat, not those of one part.
            self._submit(job, job.experiment.repeat_numbers)


def _store(experiment: Experiment, repeat: int, contents: Sequence[bytes]) -> None:
    files = experiment.files(repeat)
    with FileLock(files.lock):
        files.remove_partial_files()
        needs = experiment.state(repeat).needs
        if needs == "nothing":
            return
        if needs == "training" or files.read()[:2] != list(contents[:2]):
            files.remove_records()
        for path, content in zip(files.stored, contents, strict=True):
            if content:
                atomic_write_bytes(path, content)
