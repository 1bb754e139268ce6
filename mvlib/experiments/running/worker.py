"""Running jobs on a Dask cluster. The worker's half: a task, run in a folder of its own."""

import tempfile
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Any

from distributed import Queue, get_client, get_worker

from mvlib._files import atomic_write_bytes
from mvlib.experiments.protocol.user_code import split_reference
from mvlib.experiments.running.experiment import Experiment
from mvlib.experiments.running.notebook import Execution, experiment_notebook, run_papermill
from mvlib.experiments.store.paths import RepeatFiles
from mvlib.experiments.store.records import fingerprint


class Task:
    """Some repeats of an experiment, with all that a worker needs for them but the data."""

    def __init__(self, experiment: Experiment, numbers: range) -> None:
        self.numbers, self.notebook = numbers, experiment_notebook()
        self.folder = experiment.folder.relative_to(experiment.out).as_posix()
        #: The reader's files and the stored repeats, by their paths within the task's folder.
        self.files = {
            path.relative_to(experiment.out).as_posix(): path.read_bytes()
            for repeat in numbers
            for path in experiment.files(repeat).stored
            if path.exists()
        }
        self.parameters: dict[str, Any] = asdict(experiment) | {
            "dataset": experiment.dataset_name,
            "ensemble": self._carry(experiment.ensemble),
            "bounds": [self._carry(bound) for bound in experiment.bounds],
            "first_repeat": numbers.start,
            "repeats": len(numbers),
            "out": ".",
            "data_file": "data.npz",
        }

    def _carry(self, reference: str) -> str:
        """Take along the file of a ``FILE.py:NAME``, and return the reference to the copy."""
        if (parts := split_reference(reference)) is None:
            return reference
        path, name = parts
        copy = f"own-{fingerprint(str(path))}/{path.name}"
        self.files[copy] = path.read_bytes()
        return f"{copy}:{name}"


def run_task(task: Task, data: bytes, queue_name: str, job_index: int) -> Execution:
    """Run the notebook, and post each repeat to a Dask queue once it is trained or scored."""
    worker, given = get_worker(), task.parameters
    key = worker.get_current_task()
    with (
        tempfile.TemporaryDirectory(dir=worker.local_directory, ignore_cleanup_errors=True) as name,
        closing(Queue(queue_name, client=get_client())) as queue,
    ):
        scratch = Path(name)
        for path, content in (task.files | {given["data_file"]: data}).items():
            atomic_write_bytes(scratch / path, content, parents=True)
        repeats = {
            repeat: RepeatFiles(scratch / task.folder, given["seed"], given["delta"], repeat)
            for repeat in task.numbers
        }
        posted = {repeat: files.stamp() for repeat, files in repeats.items()}

        def poll() -> bool:
            # Dask cannot stop a running task: it only marks it, as it does when the driver dies.
            state = worker.state.tasks.get(key)
            if state is None or state.state == "cancelled":
                return True
            for repeat, files in repeats.items():
                if (stamp := files.stamp()) != posted[repeat]:
                    posted[repeat] = stamp
                    queue.put((job_index, repeat, files.read()))
            return False

        execution = run_papermill(task.notebook, task.parameters, poll, scratch)
        poll()  # for what was saved in the kernel's last moments
        return execution
