"""A table whose columns are existing voters' predictions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mvlib._options import option
from mvlib.tables import limits
from mvlib.tables.examples import Examples
from mvlib.tables.reading.table import Table, factorise
from mvlib.tables.reading.wording import counted, fold, listing, quote
from mvlib.tables.target import describe_alike, label_key, label_order
from mvlib.votes import majority_vote

EMPTY = -1
# How software writes an empty cell. "None" or "?" may be a voter's answer, so they count as votes.
NO_VOTE = frozenset({"na", "<na>", "nan", "null", "\\n"})
# A data frame writes a column of integers as 1.0, 2.0 as soon as it has a gap.
_WHOLE = re.compile(r"(-?[0-9]+)[.,]0+")


@dataclass(frozen=True)
class Ballot:
    """The voters' columns, and the labels that they may name: the true classes come first."""

    voters: list[str]
    labels: list[str]
    mode: str | None
    missing: Sequence[str]

    def read(self, table: Table, *, learn: bool = False) -> NDArray[np.int16]:
        """Return each vote's position in `labels`, or `EMPTY`, with shape (rows, voters).

        A label that is not there yet is appended if `learn`, and refused otherwise.
        """
        votes = np.empty((len(table), len(self.voters)), dtype=np.int16, order="F")
        known = {label: k for k, label in enumerate(self.labels)}
        known |= dict.fromkeys(["", *self.missing], EMPTY)
        for j, name in enumerate(self.voters):
            distinct, positions = factorise(table.cells[name])
            for k, cell in enumerate(distinct):
                if cell not in known:
                    place = f"Line {table.lines[(positions == k).argmax()]}, column {quote(name)}"
                    known[cell] = self._position(cell, place, learn)
            votes[:, j] = np.array([known[cell] for cell in distinct], np.int16)[positions]
        return votes

    def _position(self, cell: str, place: str, learn: bool) -> int:
        key = label_key(cell)
        alike = [k for k, label in enumerate(self.labels) if label_key(label) == key]
        if alike and self.mode != "exact":
            label = self.labels[alike[0]]
            if self.mode == "merge" or not learn or without_zeros(cell) == without_zeros(label):
                return alike[0]
            raise ValueError(f"{place}: {describe_alike(cell, label)}")
        if fold(cell) in NO_VOTE:
            return EMPTY
        if not learn:
            raise ValueError(f"{place}: {quote(cell)} is none of {listing(self.labels)}.")
        if len(self.labels) >= limits.MAX_CLASSES:
            raise ValueError(
                f"{place}: the voters name over {limits.MAX_CLASSES:,} labels. Each column must "
                "hold predicted labels, not scores or features; pass any other to "
                f"{option('ignore')}."
            )
        self.labels.append(cell)
        return len(self.labels) - 1


@dataclass(frozen=True)
class WeightedVote:
    """Existing voters' columns, and the weight of each."""

    ballot: Ballot
    weights: NDArray[np.float64]

    def votes(self, table: Table) -> NDArray[np.int16]:
        votes = self.ballot.read(table)
        refuse_gaps(votes, table, self.ballot, "The certified vote needs every voter's label.")
        return votes

    def winners(self, votes: NDArray[np.int16]) -> NDArray[np.intp]:
        """Return the vote's label in each row.

        Ties go by the labels' own order. Their positions would favour the labels that are true in
        the held-out rows, and so tell the vote something about those rows.
        """
        labels = self.ballot.labels
        order = np.array(sorted(range(len(labels)), key=lambda k: label_order(labels[k])))
        ranks = np.argsort(order).astype(np.int16)
        return np.asarray(order[majority_vote(ranks[votes], self.weights)], dtype=np.intp)


def refuse_gaps(votes: NDArray[np.int16], table: Table, ballot: Ballot, hint: str) -> None:
    """Name the first cell that holds no prediction, if there is one."""
    if votes.min(initial=0) == EMPTY:
        row, voter = np.unravel_index(votes.argmin(), votes.shape)
        raise ValueError(
            f"Line {table.lines[row]}, column {quote(ballot.voters[voter])} holds no prediction. "
            + hint
        )


def check_voters(votes: NDArray[np.int16], ballot: Ballot, examples: Examples) -> None:
    """Refuse a column that is not a voter, and note votes to look at."""
    n_classes = len(examples.classes)
    for name, column in zip(ballot.voters, votes.T, strict=True):
        cast = column != EMPTY
        if not cast.any():
            raise ValueError(
                f"Column {quote(name)} holds no predictions. Pass it to {option('ignore')}."
            )
        if name not in examples.kept and np.count_nonzero(column >= n_classes) > cast.sum() / 2:
            raise ValueError(
                f"Column {quote(name)} holds {quote(ballot.labels[column.max()])} and mostly other "
                f"values that are not among the labels ({listing(examples.classes)}). Pass it to "
                f"{option('ignore')}, to {option('group')} if it names groups of rows, or to "
                f"{option('keep')} if it is a voter."
            )
    if len(ballot.labels) > n_classes:
        examples.table.notes.append(
            f"Counted {counted(int((votes >= n_classes).sum()), 'vote')} for "
            f"{listing(ballot.labels[n_classes:])} as errors: no row has such a label."
        )


def without_zeros(label: str) -> str:
    """Write 1.0 as 1, and leave any other label as it is."""
    whole = _WHOLE.fullmatch(label)
    return whole[1] if whole else label
