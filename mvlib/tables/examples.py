"""The labelled rows of a user's file, and the columns that may be used."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mvlib.tables.features import Features, read_features
from mvlib.tables.groups import read_group_column
from mvlib.tables.reading.dialect import Dialect
from mvlib.tables.reading.files import parse_table
from mvlib.tables.reading.formats import read_content
from mvlib.tables.reading.non_examples import drop_non_examples
from mvlib.tables.reading.numbers import decimal_marks, mark_evidence
from mvlib.tables.reading.table import Table
from mvlib.tables.reading.wording import find_name
from mvlib.tables.screening import choose_columns
from mvlib.tables.target import read_target


@dataclass(frozen=True)
class Source:
    """A file, and how to read it. The fields are the command's options of the same names."""

    path: Path
    target: str
    ignore: Sequence[str] = ()
    keep: Sequence[str] = ()
    labels: str | None = None
    missing_labels: Sequence[str] = ()
    delimiter: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header_line: int | None = None
    group: str | None = None
    assume_independent: bool = False
    abstain: Sequence[str] = ()


@dataclass(frozen=True)
class Examples:
    """A table's labelled rows: `y` is each one's position among the `classes`.

    `kept` are the columns that the user vouches for.
    `groups` numbers each row's group, if the column `group` names them.
    """

    source: Source
    table: Table
    target: str
    classes: list[str]
    y: NDArray[np.intp]
    columns: list[str]
    kept: set[str]
    group: str | None
    groups: NDArray[np.intp] | None

    @property
    def class_counts(self) -> dict[str, int]:
        """The number of rows of each class."""
        return dict(zip(self.classes, np.bincount(self.y).tolist(), strict=True))

    @property
    def baseline_error(self) -> float:
        """The error of always answering the commonest class. All groups weigh the same."""
        weights = None if self.groups is None else 1 / np.bincount(self.groups)[self.groups]
        totals = np.bincount(self.y, weights)
        return float(1 - totals.max() / totals.sum())


def read_examples(source: Source, open_answers: bool = False) -> Examples:
    """Read the file, find its target and set aside the rows and columns that cannot be used."""
    dialect = Dialect(source.encoding, source.header_line, source.delimiter)
    table = parse_table(read_content(source.path), [source.target], dialect)
    target = find_name(source.target, table.names)
    table = drop_non_examples(table, target)
    group = None if source.group is None else find_name(source.group, table.names)
    columns, kept = choose_columns(table, target, source.ignore, source.keep, group)
    table, classes, y = read_target(
        table, target, source.labels, source.missing_labels, open_answers
    )
    groups = None if group is None else read_group_column(table, group)
    return Examples(source, table, target, classes, y, columns, kept, group, groups)


def feature_matrix(examples: Examples) -> tuple[Features, dict[str, str], NDArray[np.float64]]:
    """Return the columns as features: their order, their decimal marks and the matrix."""
    table, columns, decimal = examples.table, examples.columns, examples.source.decimal
    if decimal:
        marks = dict.fromkeys(columns, decimal)
    else:
        marks = decimal_marks(table, {c: mark_evidence(table.cells[c]) for c in columns}, {})
    features, X = read_features(table, marks)
    return features, marks, X
