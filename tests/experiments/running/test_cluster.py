"""A real Dask scheduler and two worker processes, on this machine's loopback address."""

import json
import os
import socket
import subprocess

import nbformat
import psutil
import pytest

from mvlib.cli import main

pytest.importorskip("distributed")
pytestmark = pytest.mark.slow

LOCAL = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def start_cluster(bench, n_workers):
    """Return the scheduler's address and process, and the workers, each in a folder of its own."""
    file = bench.folder / "scheduler.json"
    quiet = {"module": "dask", "stdout": subprocess.DEVNULL}
    scheduler = bench.start("scheduler", *LOCAL, "--port", 0, "--scheduler-file", file, **quiet)
    bench.wait_until(lambda: file.exists() and file.read_text(encoding="utf-8").endswith("}"))
    address = json.loads(file.read_text(encoding="utf-8"))["address"]
    workers = {}
    for number in range(n_workers):
        (home := bench.folder / f"worker-{number}").mkdir()
        options = ("--no-nanny", "--nthreads", 1, "--local-directory", home)
        environment = {name: value for name, value in os.environ.items() if name != "MVLIB_DATA"}
        workers[home] = bench.start(
            "worker", address, *LOCAL, *options, cwd=home, env=environment, **quiet
        )
    return address, scheduler, workers


def test_a_run_survives_the_death_of_one_of_two_workers(bench):
    address, _, workers = start_cluster(bench, 2)
    # The data's function works in no process that a worker started.
    data = bench.folder / "data.py"
    guard = "\nimport sys\nassert 'ipykernel.kernelapp' not in sys.modules\n"
    data.write_text(bench.file.read_text(encoding="utf-8") + guard, encoding="utf-8")
    arguments = bench.arguments("--bounds", bench.own("loose"), "--scheduler", address, repeats=3)
    arguments[arguments.index(bench.own("blobs"))] = f"{data}:blobs"

    bench.hold_after(1)
    driver = bench.start(*arguments)
    kernel = bench.held_kernels(2)[0]
    ancestors = {parent.pid for parent in kernel.parents()}
    (victim,) = [worker for worker in workers.values() if worker.pid in ancestors]
    victim.kill()
    bench.wait_until_gone(kernel)
    bench.release()
    output = driver.communicate()[0]
    assert driver.returncode == 0, output

    homes = {home for _, file in bench.trainings() for home in workers if home in file.parents}
    assert homes == set(workers), "each worker ran its own copy of the reader's file"
    assert bench.file not in {file for _, file in bench.trainings()}
    notebook = nbformat.read(bench.out / "notebooks" / "stumps-blobs.ipynb", as_version=4)
    assert notebook.metadata.papermill.parameters["repeats"] == 3
    assert bench.numbers() == bench.unbroken(3, bounds=["fo", "tnd", bench.own("loose")])


def test_repeats_come_home_as_they_end_and_kernels_stop_with_the_run(bench, capsys):
    address, scheduler, _ = start_cluster(bench, 1)
    failing = ["--ensembles", bench.own("broken"), "--scheduler", address]
    assert main(["reproduce", "--out", str(bench.out), "--datasets", "digits", *failing]) == 1
    assert "broken-digits.failed.ipynb: cell 5 raised RuntimeError" in capsys.readouterr().err

    bench.hold_after(1)
    driver = bench.start(*bench.arguments("--scheduler", address, repeats=8))
    (kernel,) = bench.held_kernels()
    bench.wait_until(lambda: list(bench.experiment().folder.glob("*/repeat-*.json")))
    psutil.Process(driver.pid).kill()
    bench.wait_until_gone(kernel)
    assert [bench.experiment().state(repeat).needs for repeat in range(8)].count("nothing") == 1


def test_training_outlives_a_failed_bound_and_is_not_done_again(bench):
    address, _, _ = start_cluster(bench, 1)
    file = bench.folder / "bound.py"
    file.write_text("import mvlib\nb = mvlib.Bound('b', lambda e: 1 / 0)\n", encoding="utf-8")
    assert main(bench.arguments("--bounds", f"{file}:b", "--scheduler", address, repeats=1)) == 1
    assert bench.experiment().state(0).needs == "scoring"
    assert main(bench.arguments("--scheduler", address, repeats=1)) == 0
    assert len(bench.trainings()) == 1 and bench.numbers() == bench.unbroken(1)


def test_an_address_with_no_scheduler_is_one_line(bench, capsys, monkeypatch):
    monkeypatch.setattr("mvlib.experiments.running.cluster._CONNECTION_TIMEOUT", 1)
    with socket.socket() as ours:  # bound but not listening, so nothing else can be there
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        assert main(bench.arguments("--scheduler", address)) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert f"Cannot reach a Dask scheduler at {address}" in line
    assert not bench.out.exists()
