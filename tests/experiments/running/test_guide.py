"""The guide's files and commands, taken from the page itself."""

import re
import shlex
from functools import partial
from pathlib import Path

import pypdfium2
import pytest

from mvlib.cli import main
from mvlib.experiments import load_results
from mvlib.experiments.protocol import training
from mvlib.experiments.report.paper_tables import make_table
from mvlib.experiments.running import driver, plan
from mvlib.experiments.running.experiment import Experiment
from mvlib.experiments.running.repeats import run_repeats
from mvlib.simulation import audit
from mvlib.site import source_root

GUIDE = (source_root() / "book" / "reproducing.md").read_text(encoding="utf-8")


@pytest.fixture
def readers_folder(bench, monkeypatch):
    files = re.findall(r"`(my_\w+\.py)`:\n\n```python\n(.*?)```", GUIDE, re.DOTALL)
    assert len(files) == 4
    for name, code in files:
        (bench.folder / name).write_text(code, encoding="utf-8")
    monkeypatch.chdir(bench.folder)


@pytest.mark.slow
def test_the_readers_bound_joins_the_tables_without_training(readers_folder, monkeypatch, capsys):
    list(run_repeats(Experiment("digits", "forest", "my-run", ["tnd"], repeats=3)))
    monkeypatch.setattr(training, "run_trainer", None)
    own = Experiment("digits", "forest", "my-run", ["tnd", "my_bound.py:pinsker"], repeats=3)
    assert list(run_repeats(own)) == [f"repeat {repeat}: scored" for repeat in range(3)]

    code, shown = re.search(r"```python\n([^`]*)```\n\n```text\n([^`]*)```", GUIDE).groups()
    exec(code, {"load_results": load_results})
    assert capsys.readouterr().out == shown

    table = make_table(load_results("my-run"), "forest", "bound", ["tnd"])
    assert set(table.numbers.query("dataset == 'digits'")["weighting"]) == {"tnd", "tnd-pinsker"}


def block(containing):
    """The guide's piece of Python that holds these words, and the output shown below it."""
    blocks = re.findall(r"```python\n([^`]*)```(?:\n\n```text\n([^`]*)```)?", GUIDE)
    return next(pair for pair in blocks if containing in pair[0])


@pytest.mark.slow
def test_the_third_moment_goes_from_its_file_to_the_table(readers_folder, capsys):
    (command,) = re.findall(r"^mvlib (.*my_moment.*)", GUIDE.replace("\\\n", ""), re.MULTILINE)
    assert main(shlex.split(command)) == 0
    summary = capsys.readouterr().out
    assert all(f"  {name}" in summary for name in ("tnd", "margin", "third-moment"))
    code, shown = block("all-half-forest-bounds.csv")
    exec(code, {})
    assert capsys.readouterr().out == shown

    written = {path.name for path in Path("my-run/tables").iterdir()}
    assert len(written) == 5 and all("half-forest" in name for name in written)
    figure = pypdfium2.PdfDocument("my-run/tables/half-forest-ratios.pdf")[0]
    assert {"0.2", "0.5", "third-moment"} <= set(figure.get_textpage().get_text_range().split())


@pytest.mark.slow
def test_the_third_moment_passes_the_audit(readers_folder, monkeypatch, capsys):
    monkeypatch.syspath_prepend(".")
    monkeypatch.setattr(audit, "run_audit", partial(audit.run_audit, 10, deltas=[0.05]))
    exec(block("run_audit")[0], {})
    assert capsys.readouterr().out == "False\n"


def test_the_readers_ensemble_runs_on_the_readers_data(readers_folder):
    own = Experiment("my_data.py:moons", "my_ensemble.py:svms", "my-run", ["tnd"], repeats=1)
    list(run_repeats(own))
    results = load_results("my-run").query("ensemble == 'svms' and dataset == 'moons'")
    (row,) = results.query("weighting == 'tnd'").itertuples()
    assert len(row.weights) == 5 and row.test_loss < row.bound < 1
    exec(block("train_repeat")[0], names := {})
    assert names["certificate"].value == pytest.approx(row.bound)


def test_every_command_of_the_guide_is_understood(readers_folder, monkeypatch):
    def without_data(experiments, **_):
        return plan.Plan(False, [plan.Job(experiment, {}) for experiment in experiments])

    monkeypatch.setattr(plan, "make_plan", without_data)
    monkeypatch.setattr(driver, "run_plan", lambda *_: True)
    monkeypatch.setattr("mvlib.cli.reproduce._build_book", lambda *_, **__: None)
    commands = re.findall(r"^mvlib (reproduce .*)", GUIDE.replace("\\\n", ""), re.MULTILINE)
    assert len(commands) >= 8
    for command in commands:
        if "--scheduler" in command:
            pytest.importorskip("distributed")
        assert main(shlex.split(command)) == 0, command


def test_the_guide_lists_every_option(capsys):
    with pytest.raises(SystemExit):
        main(["reproduce", "--help"])
    options = set(re.findall(r"^  (--[\w-]+)", capsys.readouterr().out, re.MULTILINE))
    assert options == set(re.findall(r"^\| `(--[\w-]+)", GUIDE, re.MULTILINE))
