"""``mvlib predict``: write a saved model's label for each row of a table."""

import argparse
import re
import sys
from pathlib import Path

import numpy as np
import polars as pl

from mvlib._cells import escape_cell
from mvlib._files import atomic_write_bytes
from mvlib.cli.reading_options import FORMATS, add_reading_options, reading_options
from mvlib.tables.model import Prediction, TableModel, predict_rows, target_name

_OTHER_FORMAT = re.compile(r"\.(parquet|jsonl?|xlsx?|tsv|gz|bz2|xz|zip)", re.IGNORECASE)
_NUMBER = re.compile(r"[+-]?(0|[1-9][0-9]{0,14})(\.[0-9]+)?")  # which a spreadsheet holds exactly


def register(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    """Add the command and its options."""
    parser = subparsers.add_parser(
        "predict",
        help="label the rows of a table with a saved model",
        description="Write a CSV table with the certified vote's label for each row, in the rows' "
        "order. A model is a pickle, which runs code: use only one that you trust.",
    )
    parser.set_defaults(run=run)
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="a file that mvlib certify --save wrote")
    add("file", type=Path, metavar="FILE", help=f"the new rows: {FORMATS}")
    add("--out", type=Path, metavar="FILE", help="a new file to write (default: standard output)")
    add("--shares", action="store_true", help="add each class's share of the vote")
    add_reading_options(parser.add_argument_group("reading the file").add_argument)


def run(arguments: argparse.Namespace) -> int:
    """Predict, and write the table."""
    out = None if str(arguments.out) == "-" else arguments.out
    if out is not None and out.exists():
        raise FileExistsError(f"--out would replace {out}. Choose another name.")
    if out is not None and _OTHER_FORMAT.fullmatch(out.suffix):
        raise ValueError(f"--out writes plain CSV, so its name must not end in {out.suffix}.")
    model = TableModel.load(arguments.model)
    options = reading_options(arguments)
    prediction = predict_rows(model, arguments.file, shares=arguments.shares, **options)
    for message in prediction.table.notes:
        print("mvlib: warning:", message, file=sys.stderr)
    text = _as_frame(model, prediction).write_csv(quote_style="necessary", null_value='""').encode()
    if out is None:
        sys.stdout.buffer.write(text)
        sys.stdout.flush()
    else:
        atomic_write_bytes(out, text)
    return 0


def _as_frame(model: TableModel, prediction: Prediction) -> pl.DataFrame:
    """Return the output. An empty row stays one, so that each label stands beside its row."""
    answers, table = prediction.labels.tolist(), prediction.table
    texts = {label: str(label) for label in {*model.classes_.tolist(), *answers} - {None}}
    if not all(map(_NUMBER.fullmatch, texts.values())):
        texts = {label: escape_cell(text) for label, text in texts.items()}
    labels = pl.Series(list(map(texts.get, answers)), dtype=pl.String)
    columns = {escape_cell(target_name(model)): labels}
    if prediction.shares is not None:
        shares = zip(model.classes_, prediction.shares.T.round(6), strict=True)
        columns |= {f"share of {label}": pl.Series(share) for label, share in shares}
    gaps = pl.DataFrame(columns).clear(len(table.empty_lines))
    order = np.argsort([*table.lines, *table.empty_lines])
    return pl.concat([pl.DataFrame(columns), gaps])[order]
