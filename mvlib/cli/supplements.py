"""`python -m mvlib.experiments.supplements`: run a supplementary experiment's notebook."""

import argparse
import json
import sys
from pathlib import Path

from mvlib._extras import require_extra
from mvlib._files import atomic_write_bytes
from mvlib._source_root import source_root
from mvlib.cli import Parser, run_command
from mvlib.experiments.supplements import NAMES


def main(argv: list[str] | None = None) -> int:
    """Write the record and the executed notebook. Return 1 if it fails, and 2 on bad input."""
    parser = Parser(
        prog="python -m mvlib.experiments.supplements",
        description="Run the notebook of a supplementary experiment through papermill.",
    )
    parser.add_argument("name", choices=NAMES, help="the experiment")
    parser.add_argument("--out", type=Path, required=True, help="the folder for what it writes")
    parser.add_argument(
        "-p",
        dest="parameters",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="set a parameter of the notebook, such as -p seed 1; lists are written as JSON",
    )
    parser.set_defaults(run=_run)
    return run_command(parser, argv)


def _run(arguments: argparse.Namespace) -> int:
    require_extra("experiments", "papermill", "ipykernel", "psutil")
    from mvlib.experiments.running.notebook import run_papermill

    name, given = arguments.name, dict(arguments.parameters)
    out = Path(given.pop("out", arguments.out))
    source = source_root() / "notebooks" / "experiments" / f"{name}.ipynb"
    if out.resolve() == source.parent.resolve():
        raise ValueError(f"--out must not be the folder of the notebook itself; got {out}.")
    out.mkdir(parents=True, exist_ok=True)
    parameters = {key: _parse_value(text) for key, text in given.items()}
    execution = run_papermill(source.read_bytes(), {"out": str(out.resolve()), **parameters})
    if execution.notebook is None:
        raise ValueError(execution.error)
    atomic_write_bytes(out / source.name, execution.notebook)
    if execution.error:
        print(f"mvlib: error: {name} failed:", *execution.error.split(), file=sys.stderr)
        return 1
    print(f"Wrote {name}.jsonl and {name}.ipynb in {out}")
    return 0


def _parse_value(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError:
        return text
