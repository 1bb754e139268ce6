"""`python -m mvlib.experiments.recorded`: refresh the recorded study and the README's figure."""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt

from mvlib._files import atomic_write
from mvlib._source_root import source_root
from mvlib.cli import Parser, run_command
from mvlib.experiments.recorded.refresh import refresh
from mvlib.experiments.report.scorecard import exact_cells, headline, scorecard
from mvlib.experiments.store.results import load_results
from mvlib.plots.study import reproduction_figure


def main(argv: list[str] | None = None) -> int:
    """Copy a run's complete experiments into the package, and return the exit status."""
    parser = Parser(
        prog="python -m mvlib.experiments.recorded",
        description="Replace the package's recorded results by the complete experiments of a run.",
    )
    parser.add_argument("out", type=Path, help="the --out folder of `mvlib reproduce`")
    parser.set_defaults(run=_run)
    return run_command(parser, argv)


def _run(arguments: argparse.Namespace) -> int:
    print(*refresh(arguments.out), sep="\n")
    card = scorecard(load_results(recorded_only=True))
    path = source_root() / "book" / "figures" / "reproduction.png"
    with plt.style.context("default"), atomic_write(path) as file:
        figure = reproduction_figure(exact_cells(card))
        figure.savefig(file, format="png", dpi=150, metadata={"Software": None})
    plt.close(figure)
    print(f"Redrew {path}. {headline(card)}")
    return 0
