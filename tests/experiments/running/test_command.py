"""`mvlib reproduce`, as a user calls it."""

import csv
import re
import shutil

import nbformat
import pytest

import mvlib.site
from mvlib.cli import main
from mvlib.datasets import PAPER_DATASETS
from mvlib.experiments import load_results
from mvlib.experiments.protocol.training import ENSEMBLES
from mvlib.experiments.running import local
from mvlib.experiments.running.experiment import RepeatState
from mvlib.experiments.running.plan import Job
from mvlib.experiments.running.profiles import PROFILES


def test_a_run_keeps_its_notebook_and_ends_with_the_books_path(bench, capsys, monkeypatch):
    built = []
    monkeypatch.setattr(
        mvlib.site, "build_book", lambda out, results_dir: built.append(results_dir) or "INDEX"
    )
    arguments = [each for each in bench.arguments(repeats=2) if each != "--no-book"]
    assert main(arguments) == 0
    output = capsys.readouterr()
    assert output.out.endswith("The book is at INDEX\n") and built == [bench.out]
    assert re.search(r"2/2 repeats 100%.* left", output.err)
    shown = re.findall(r"^  (\w+) +2 ", output.out, re.MULTILINE)
    assert shown == ["uniform", "best", "fo", "tnd"] and "Pendigits" not in output.out
    assert f"figures: {bench.out / 'tables'}\n" in output.out
    tables = {f"all-stumps-{a}.{b}" for a in ("bounds", "losses") for b in ("csv", "tex")}
    assert {path.name for path in (bench.out / "tables").iterdir()} == {
        *tables,
        "stumps-ratios.pdf",
    }

    notebook = nbformat.read(bench.out / "notebooks" / "stumps-blobs.ipynb", as_version=4)
    assert "tnd" in notebook.cells[-1].outputs[0].data["text/plain"]
    with (bench.out / "scorecard.csv").open(encoding="utf-8", newline="") as file:
        columns = "ensemble dataset weighting quantity published ours verdict source repeats note"
        assert next(csv.reader(file)) == columns.split()

    monkeypatch.setattr(local, "run_papermill", None)  # a finished run starts no kernel
    assert main(arguments) == 0
    assert bench.numbers() == bench.unbroken(repeats=2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--datasets", "pendigit"], "Did you mean 'pendigits'?"),
        (["--datasets", "../digits"], "Unknown data set"),
        (["--ensembles", "Forest"], "Did you mean 'forest'?"),
        (["--bounds", "tnd,cctdn"], "Did you mean 'cctnd'?"),
        (["--repeats", "0"], "1 to 1000; got 0"),
        (["--repeats", "1000000000"], "from 1 to 1000"),
        (["--seed", "-1"], "seed must be"),
        (["--delta", "1"], "delta must lie"),
        (["--delta", "nan"], "delta must lie"),
        (["--jobs", "0"], "--jobs must be"),
        (["--jobs", "2", "--scheduler", "tcp://127.0.0.1:1"], "--jobs is for this machine"),
        (["--bounds", "{own}"], "Say which object"),
        (["--bounds", "{own}:lose"], "defines nothing called 'lose'"),
        (["--bounds", "{own}:stumps"], "must be an mvlib.Bound"),
        (["--ensembles", "{own}:loose"], "must be a function"),
        (["--datasets", "{own}:../x"], "must be a Python name"),
        (["--bounds", "missing.py:b"], "There is no file"),
        (["--bounds", "{folder}/typo.py:b"], "failed to load: SyntaxError"),
        (["--bounds", "{folder}/taken.py:b"], "The name 'tnd' of"),
        (["--datasets", "{folder}/taken.py:Letter"], "The name 'Letter' of"),
        (["--datasets", "{own}:blobs,{folder}/taken.py:blobs"], "Two experiments would be filed"),
        (["--out", "{own}/below"], "is a file"),
    ],
)
def test_bad_input_is_one_line_and_writes_nothing(bench, capsys, arguments, message):
    (bench.folder / "typo.py").write_text("def b(:", encoding="utf-8")
    taken = "import mvlib\nb = mvlib.Bound('tnd', abs)\nLetter = blobs = abs\n"
    (bench.folder / "taken.py").write_text(taken, encoding="utf-8")
    arguments = [each.format(own=bench.file, folder=bench.folder) for each in arguments]
    assert main(["reproduce", "--out", str(bench.out), *arguments]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not bench.out.exists()


@pytest.mark.parametrize(
    "name",
    [
        "scorecard.csv",
        "tables/forest-bounds.tex",
        "tables/all-stumps-losses.csv",
        "notebooks/stumps-blobs.ipynb",
        "notebooks/stumps-blobs.failed.ipynb",
        "html/index.html",
    ],
)
def test_a_users_file_is_refused_before_any_work(bench, capsys, name):
    mine = bench.out / name
    mine.parent.mkdir(parents=True)
    mine.write_bytes(b"mine")
    assert main([each for each in bench.arguments() if each != "--no-book"]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert str(mine) in line and "another --out" in line
    assert [path for path in bench.out.rglob("*") if path.is_file()] == [mine]
    assert mine.read_bytes() == b"mine" and not bench.trainings()


@pytest.mark.slow
def test_a_folder_without_checksums_is_backed_up_and_then_guarded(bench):
    arguments = bench.arguments(repeats=1)
    assert main(arguments) == 0
    shutil.copy(bench.out / "scorecard.csv", bench.out / "tables" / "forest-bounds-mine.csv")
    (bench.out / ".mvlib-checksums.jsonl").unlink()
    tables = list(bench.out.glob("tables/*"))
    for table in tables:
        table.write_bytes(b"mine")
    assert main(arguments) == 0
    kept = [*bench.out.glob("backup-0.1/tables/*"), bench.out / "tables/forest-bounds-mine.csv"]
    assert {path.name: path.read_bytes() for path in kept} == {t.name: b"mine" for t in tables}

    (bench.out / "scorecard.csv").write_bytes(b"mine")
    assert main(arguments) == 2
    assert len(bench.trainings()) == 1


def test_a_new_version_of_mvlib_trains_nothing_again(bench, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr("mvlib.experiments.running.repeats.__version__", "0.0.1")
        bench.run(repeats=1)
    assert bench.run(repeats=1) == ["already finished"]


def test_an_own_file_may_come_from_notepad(bench):
    source = bench.file.read_text(encoding="utf-8").replace("\n", "\r\n")
    bench.file.write_bytes(source.encode("utf-8-sig"))
    assert bench.run(repeats=1) == ["trained and scored"]


def test_a_dry_run_says_what_is_left_and_changes_nothing(bench, capsys):
    assert main(bench.arguments("--dry-run")) == 0
    assert "stumps on blobs  4 to train and score\n" in capsys.readouterr().out
    assert not bench.out.exists()

    bench.run(repeats=3)
    record = bench.experiment().files(1).record
    record.write_bytes(b"{")
    before = {path: path.read_bytes() for path in bench.out.rglob("*.json")}
    assert main(bench.arguments("--dry-run")) == 0
    output = capsys.readouterr()
    assert "1 to train and score, 1 to score, 2 finished" in output.out
    assert f"{record} is damaged" in output.err
    assert main(bench.arguments("--dry-run", "--rescore")) == 0
    assert "1 to train and score, 3 to score\n" in capsys.readouterr().out
    assert {path: path.read_bytes() for path in bench.out.rglob("*.json")} == before


def test_the_profiles_cover_the_study():
    assert sorted(PROFILES["paper"].datasets) == sorted(PAPER_DATASETS)
    assert PROFILES["paper"].ensembles == PROFILES["quick"].ensembles
    assert (*PROFILES["paper"].ensembles, "half-forest") == tuple(ENSEMBLES)


def test_the_paper_profile_lists_the_data_that_it_cannot_get(bench, no_data, capsys):
    assert main(["reproduce", "--profile", "paper", "--out", str(bench.out)]) == 1
    listed = re.findall(r"^Not run: ([\w-]+): .*Save http", capsys.readouterr().out, re.MULTILINE)
    assert sorted(listed) == sorted(PAPER_DATASETS)


@pytest.mark.slow
def test_missing_data_fail_a_run_only_if_asked_for_by_name(bench, no_data, capsys, monkeypatch):
    profile = type(PROFILES["paper"])(("protein", "breast-cancer"), 1, ("hold-out",))
    monkeypatch.setitem(PROFILES, "paper", profile)
    arguments = ["reproduce", "--profile", "paper", "--no-book", "--out", str(bench.out)]
    assert main(arguments) == 0
    assert "Not run: protein" in capsys.readouterr().out
    assert main([*arguments, "--datasets", "protein,breast-cancer"]) == 1
    assert "Failed: protein" in capsys.readouterr().err


@pytest.mark.slow
def test_failures_name_the_notebook_and_the_cause_and_stop_no_other(bench, no_data, capsys):
    (no_data / "phishing").write_text("not data\n", encoding="utf-8")
    failing = f"{bench.own('broken')},{bench.own('crash')}"
    arguments = bench.arguments("--datasets", "phishing", "--jobs", "1", repeats=1)
    assert main([arguments[0], "--ensembles", failing, *arguments[1:]]) == 1
    errors = capsys.readouterr().err
    notebook = bench.out / "notebooks" / "broken-blobs.failed.ipynb"
    assert f"{notebook}: cell 5 raised RuntimeError: no voters today" in errors
    assert "no voters today" in notebook.read_text(encoding="utf-8")
    assert re.search("Failed: crash on blobs: .*ipynb: Kernel died", errors)
    assert "Failed: phishing" in errors and "Traceback" not in errors
    assert set(load_results(bench.out).query("source != 'recorded'")["ensemble"]) == {"stumps"}
    assert (bench.out / "scorecard.csv").exists()


@pytest.mark.slow
def test_rescoring_replaces_scores_and_trains_nothing(bench):
    bench.run(repeats=4)
    record = bench.experiment().files(3).record
    before, written = bench.numbers(), record.stat().st_mtime_ns
    assert main(bench.arguments("--rescore")) == 0
    assert record.stat().st_mtime_ns > written
    assert len(bench.trainings()) == 4 and bench.numbers() == before


@pytest.mark.slow
def test_going_back_to_a_finished_seed_makes_its_notebook_again(bench):
    bench.run(repeats=1)
    assert main(bench.arguments("--seed", "1", repeats=1)) == 0
    assert main(bench.arguments(repeats=1)) == 0
    notebook = nbformat.read(bench.experiment().notebook, as_version=4)
    assert notebook.metadata.papermill.parameters["seed"] == 0 and len(bench.trainings()) == 2


@pytest.mark.slow
def test_the_numbers_do_not_depend_on_the_number_of_jobs(bench, monkeypatch):
    monkeypatch.setattr(local, "_SECONDS_WORTH_SHARING", 0)
    arguments = ["reproduce", "--no-book", "--datasets", "digits", "--ensembles", "heterogeneous"]
    for jobs in "12":
        assert main([*arguments, "--jobs", jobs, "--out", str(bench.folder / jobs)]) == 0
    assert bench.numbers(bench.folder / "1") == bench.numbers(bench.folder / "2")


def test_an_idle_core_joins_the_job_with_most_work_not_begun():
    def job(n_repeats, seconds):
        pending = dict.fromkeys(range(n_repeats), RepeatState("training"))
        return Job(None, pending, seconds)

    one_long, few, many = job(1, 500), job(3, 20), job(10, 5)
    assert local._largest_backlog([one_long, few, many]) is many
    assert local._largest_backlog([one_long, few, many, many, many]) is few
    assert local._largest_backlog([one_long, job(3, 1)]) is None
