"""``mvlib certify``: train a vote on a table, or take its voters' predictions, and certify it."""

import argparse
import json
import os
import pickle
import sys
import tempfile
from dataclasses import fields
from pathlib import Path

from mvlib.bounds import BOUNDS
from mvlib.cli.certify_report import as_dict, format_report
from mvlib.cli.reading_options import FORMATS, add_reading_options, reading_options
from mvlib.tables import limits
from mvlib.tables.examples import Source
from mvlib.tables.job import HOLDOUT_FRACTION, Method
from mvlib.tables.model_file import write_model

_ENSEMBLES = ("forest", "extra-trees", "heterogeneous", "fold-vote")


def register(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    """Add the command and its options."""
    parser = subparsers.add_parser(
        "certify",
        help="train a majority vote on a table and certify its error",
        description="Train a majority vote on a table and print a limit on its error "
        "on new rows. Choose the options beforehand: if you will try j settings and keep the best, "
        "divide --delta by j in each.",
        epilog=f"Limits: {limits.MAX_BYTES // 10**6} MB, {limits.MAX_ROWS:,} rows, "
        f"{limits.MAX_COLUMNS:,} columns, {limits.MAX_CELLS:,} cells, {limits.MAX_CLASSES:,} "
        f"classes, {limits.MAX_VOTERS:,} voters, {limits.MAX_VOTES:,} rows times voters.",
    )
    parser.set_defaults(run=run)
    add = parser.add_argument
    add("path", type=Path, metavar="FILE", help=f"one example a row: {FORMATS}")
    add("--target", required=True, metavar="COLUMN", help="the column of true labels")
    add("--json", action="store_true", help="print the result as JSON")
    add("--save", type=Path, metavar="MODEL", help="write the certified model, as a pickle")

    add = parser.add_argument_group("the vote and its certificate").add_argument
    add(
        "--holdout",
        nargs="?",
        type=float,
        const=True,
        metavar="FRACTION",
        help=f"the share of the rows to withhold for the test (default: {HOLDOUT_FRACTION})",
    )
    add("--group", metavar="COLUMN", help="withhold whole groups, such as patients, named here")
    add("--per-class", action="store_true", help="limit each class's error too")
    add(
        "--bound",
        choices=[*BOUNDS, "hold-out", "fold-vote"],
        metavar="NAME",
        help=f"hold-out (the default), fold-vote, or a bound on the voters: {', '.join(BOUNDS)}",
    )
    add("--ensemble", choices=_ENSEMBLES, help="the voters to train (default: forest)")
    add("--voters", type=int, metavar="N", help="the number of trees in all (default: 100)")
    add("--folds", type=int, metavar="K", help="the fold vote's members, odd (default: 3)")
    add("--weights", choices=("optimize", "uniform"), help="default: optimize the bound")
    add("--delta", type=float, default=0.05, help="one minus the confidence (default: 0.05)")
    add("--seed", type=int, default=0, help="seed of all that is random (default: 0)")
    add("--jobs", type=int, default=1, metavar="N", help="cores to use, -1 for all (default: 1)")
    add(
        "--max-memory",
        type=float,
        metavar="GB",
        help=f"refuse to train a vote that would take more (default: {limits.MAX_GIGABYTES})",
    )

    group = parser.add_argument_group("existing voters")
    group.add_argument(
        "--predictions", action="store_true", help="each other column is a voter's predictions"
    )
    group.add_argument(
        "--abstain", action="append", default=[], metavar="WORD", help="what stands for no answer"
    )
    add = group.add_mutually_exclusive_group().add_argument
    add("--held-out", action="store_true", help="declare that no voter has seen any of these rows")
    add(
        "--out-of-bag",
        action="store_true",
        help="declare that a voter has seen only the rows where its cell is empty",
    )

    add = parser.add_argument_group("reading the file").add_argument
    add("--ignore", action="append", default=[], metavar="COLUMNS", help="columns to leave out")
    add(
        "--keep",
        action="append",
        default=[],
        metavar="COLUMNS",
        help="vouch for columns that look like an identifier or a leak, and use them",
    )
    add(
        "--assume-independent",
        action="store_true",
        help="vouch for rows that look related: near-copies, groups or a drift in time",
    )
    add("--labels", choices=("merge", "exact"), help="are Yes and yes, or 1 and 01, one class?")
    add(
        "--missing-label",
        dest="missing_labels",
        action="append",
        default=[],
        metavar="WORD",
        help="a word, such as NA, that means no label",
    )
    add_reading_options(add)


def run(arguments: argparse.Namespace) -> int:
    """Certify one vote, save it if asked, and print the report."""
    options = vars(arguments) | reading_options(arguments)
    source = Source(**{field.name: options[field.name] for field in fields(Source)})
    method = _method(arguments)
    if arguments.save is not None:
        _check_destination(arguments.save)

    from mvlib.tables.certifying import certify_features, certify_predictions
    from mvlib.tables.report.from_file import report_predictions

    try:
        if method.report:
            outcome = report_predictions(source, method)
        elif arguments.predictions:
            outcome = certify_predictions(source, method, out_of_bag=arguments.out_of_bag)
        else:
            outcome = certify_features(source, method)
    except MemoryError:
        raise ValueError(
            "This machine ran out of memory. Use fewer voters, classes, rows or columns."
        ) from None
    if arguments.save is not None:
        write_model(outcome.model, arguments.save)
    if arguments.json:
        print(json.dumps(as_dict(outcome, method), indent=2, allow_nan=False))
    else:
        print(format_report(outcome, method, arguments.save))
    return 0


def _method(arguments: argparse.Namespace) -> Method:
    """Check the options, and refuse any that would be ignored."""
    _check_ranges(arguments)
    fraction = None if arguments.holdout is True else arguments.holdout
    bound = arguments.bound if arguments.bound in BOUNDS else None
    ensemble = arguments.ensemble
    if arguments.bound == "fold-vote" or arguments.folds is not None:
        other = ensemble not in (None, "fold-vote")
        _refuse({f"--ensemble {ensemble}": other}, "--folds or --bound fold-vote")
        ensemble = "fold-vote"
    # Given voters can be weighted, or scored out of bag, only by a bound.
    needs_bound = arguments.out_of_bag or arguments.predictions and arguments.weights == "optimize"
    by_default = not (bound or needs_bound or ensemble == "fold-vote")
    holdout = by_default or arguments.holdout is not None or arguments.bound == "hold-out"

    if not holdout or ensemble == "fold-vote" or arguments.out_of_bag:
        instead = " in place of the fold vote" if ensemble == "fold-vote" else ""
        instead += " and --held-out" if arguments.out_of_bag else ""
        if arguments.group is not None:
            raise ValueError(
                f"--group needs --holdout{instead}, which withholds whole groups. The other "
                "certificates need independent rows: for them, keep one random row of each group."
            )
        if arguments.per_class:
            raise ValueError(
                f"--per-class needs --holdout{instead}: only withheld rows certify a class. The "
                "report shows each class's observed error without it."
            )
    if arguments.predictions != (arguments.held_out or arguments.out_of_bag):
        raise ValueError(
            "--predictions goes with a declaration: --held-out if no voter was trained, tuned or "
            "chosen on any of these rows, or --out-of-bag if each voter's cells are empty in the "
            "rows that it has seen. Predictions on training rows certify nothing."
        )
    if bound and BOUNDS[bound].validation_only and not arguments.held_out:
        raise ValueError(
            f"--bound {bound} needs rows that no voter saw, and so --predictions --held-out."
        )
    if arguments.predictions:
        given = {
            "--ensemble or --folds": ensemble,
            "--voters": arguments.voters,
            "--max-memory": arguments.max_memory,
        }
        _refuse(given, "--predictions, which trains nothing")
    weighting = {f"--bound {bound}": bound, "--weights optimize": arguments.weights == "optimize"}
    if arguments.predictions and holdout:
        given = {"A fraction": fraction, "--out-of-bag": arguments.out_of_bag, **weighting}
        _refuse(given, "--predictions --holdout, which scores the equal-weight vote on every row")
    if ensemble == "fold-vote":
        given = {"--holdout": holdout, **weighting}
        _refuse(given, "the fold vote, which has equal weights and a certificate of its own")
    if ensemble == "heterogeneous":
        _refuse({"--voters": arguments.voters}, "--ensemble heterogeneous, which has seven")
    asks_other = arguments.holdout or arguments.bound or arguments.weights or arguments.per_class
    report = arguments.held_out and not asks_other
    if arguments.abstain and not report:
        raise ValueError(
            "--abstain is for the report on a vote: --predictions --held-out, without --holdout, "
            "--bound, --weights or --per-class."
        )
    equal = ensemble == "fold-vote" or (arguments.predictions and holdout)
    return Method(
        bound=bound or Method.bound,
        weights="uniform" if equal else arguments.weights or Method.weights,
        delta=arguments.delta,
        ensemble="predictions" if arguments.predictions else ensemble or Method.ensemble,
        n_voters=arguments.voters or Method.n_voters,
        n_folds=arguments.folds or Method.n_folds,
        holdout=(fraction or HOLDOUT_FRACTION) if holdout else None,
        seed=arguments.seed,
        n_jobs=arguments.jobs,
        max_memory=arguments.max_memory or Method.max_memory,
        per_class=arguments.per_class,
        progress=sys.stderr.isatty(),
        report=report,
    )


def _check_ranges(arguments: argparse.Namespace) -> None:
    most = limits.MAX_VOTERS
    rules = {
        "delta": (lambda x: 0 < x < 1, "between 0 and 1 (0.05 gives 95% confidence)"),
        "holdout": (lambda x: x is True or 0 < x < 1, "a fraction between 0 and 1"),
        "voters": (lambda x: 1 <= x <= most, f"from 1 to the limit of {most:,}"),
        "folds": (lambda x: 3 <= x <= 999 and x % 2, "odd, from 3 to the limit of 999"),
        "seed": (lambda x: 0 <= x < 2**32, f"from 0 to {2**32 - 1}"),
        "jobs": (lambda x: x == -1 or 1 <= x <= 1024, "from 1 to 1024, or -1 for all cores"),
        "max-memory": (lambda x: x > 0, "a positive number of gigabytes"),
    }
    for name, (holds, allowed) in rules.items():
        value = getattr(arguments, name.replace("-", "_"))
        if value is not None and not holds(value):  # type: ignore[no-untyped-call]
            raise ValueError(f"--{name} must be {allowed}, got {value}.")


def _refuse(options: dict[str, object], setting: str) -> None:
    for option, given in options.items():
        if given:
            raise ValueError(f"{option} does not apply to {setting}.")


def _check_destination(path: Path) -> None:
    """Fail before training if the model cannot be written, or would replace a user's data."""
    if path.exists() and not _is_replaceable(path):
        raise ValueError(
            f"--save would overwrite {path}, which is read-only or not a saved model. "
            "Choose another name."
        )
    if not path.parent.is_dir():
        raise ValueError(f"Cannot save to {path}: there is no folder {path.parent}.")
    try:
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise ValueError(f"Cannot save to {path}: {error.strerror}.") from None


def _is_replaceable(path: Path) -> bool:
    if not path.is_file() or not os.access(path, os.W_OK):
        return False
    with path.open("rb") as file:
        start = file.read(100)
    return not start or (start.startswith(pickle.PROTO) and b"mvlib.tables" in start)
