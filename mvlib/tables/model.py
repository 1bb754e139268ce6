"""The certified predictor, which takes raw rows as the training table had them."""

import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mvlib._checks import check_integer
from mvlib._files import PathLike
from mvlib._formats import check_format
from mvlib.bounds import Certificate
from mvlib.tables.features import Features
from mvlib.tables.model_file import read_model
from mvlib.tables.new_table import new_marks, read_new_file
from mvlib.tables.predictions import WeightedVote
from mvlib.tables.profiles import ColumnProfile, describe_unseen, recover_profiles
from mvlib.tables.reading.dialect import Dialect
from mvlib.tables.reading.frames import frame_table
from mvlib.tables.reading.layout import DELIMITERS
from mvlib.tables.reading.numbers import DECIMAL_MARKS
from mvlib.tables.reading.table import Table
from mvlib.tables.report.answers import AnswerVote
from mvlib.votes import majority_vote, vote_shares

FORMAT_VERSION = 3


@dataclass(frozen=True)
class TrainedVote:
    """A fitted ensemble and the columns that it reads."""

    features: Features
    ensemble: Any

    @property
    def weights(self) -> NDArray[np.float64]:
        return np.asarray(self.ensemble.weights_)

    def votes(self, table: Table, marks: Mapping[str, str]) -> NDArray[np.int16]:
        # Imported here so that the command starts without scikit-learn.
        from mvlib.tables.voters import cast_votes

        X = self.features.matrix(table, marks)
        return cast_votes(self.ensemble.estimators_, X, len(self.features.numeric))

    def winners(self, votes: NDArray[np.int16]) -> NDArray[np.intp]:
        return majority_vote(votes, self.weights)


class Prediction(NamedTuple):
    """The new rows with the warnings about them, their labels, and the classes' shares if asked."""

    table: Table
    labels: NDArray[Any]
    shares: NDArray[np.float64] | None


@dataclass(frozen=True, eq=False)
class TableModel:
    """The vote that ``mvlib certify`` certified and saved, ready for new rows.

    Open it with :meth:`load` or :func:`pickle.load`. Loading a pickle runs code, so load only
    files that you trust, with the versions of mvlib and scikit-learn that wrote them.

    Attributes
    ----------
    columns_ : list of str
        The columns that the vote was trained on, in the order of the training table.
    classes_ : ndarray
        The labels as the table spelled them: integers if all were plain integers, else strings.
    certificate_ : Certificate
        The certificate of `predict`.
    class_certificates_ : dict
        The certificate of each class, if those were asked for; otherwise empty.
    """

    columns_: list[str]
    classes_: NDArray[Any]
    certificate_: Certificate
    _predictor: TrainedVote | WeightedVote | AnswerVote = field(repr=False)
    _marks: dict[str, str] = field(repr=False)
    _dialect: Dialect = field(default=Dialect(), repr=False)
    _profiles: dict[str, ColumnProfile] = field(default_factory=dict, repr=False)
    class_certificates_: dict[Any, Certificate] = field(default_factory=dict, repr=False)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Open a saved model, and raise ``ValueError`` if its file is damaged or holds no model.

        Parameters
        ----------
        path : path
            A file that ``mvlib certify`` saved, and that you trust.

        Returns
        -------
        TableModel
        """
        model = read_model(Path(path))
        if not isinstance(model, cls):
            raise ValueError(
                f"{path} is not a saved model: it holds a {type(model).__name__}. Name a file "
                "that mvlib certify saved."
            )
        return model

    def predict(
        self,
        rows: Any,
        *,
        encoding: str | None = None,
        delimiter: str | None = None,
        decimal: str | None = None,
        header_line: int | None = None,
    ) -> NDArray[Any]:
        """Return the label of each row, reading it as the training rows were read.

        Rows that cannot be read so raise ``ValueError``. A ``UserWarning`` names the columns
        in which many cells are unlike those of training, and any line that got no label.

        Parameters
        ----------
        rows : path, data frame, dict of columns, list of dicts, or 2-D array
            A path may lead to any format that the command reads. Columns are found by name, and
            only those that some voter uses are needed. An array must have just
            `columns_`, in that order. A frame's dates, truth values and numbers are matched to
            the training file's spelling of them.
        encoding : str, optional
            The file's encoding, if it is not that of the training file, Unicode or Windows-1252.
        delimiter : {"comma", "semicolon", "tab", "pipe", "space"}, optional
            By default that of the training file, or another under which the columns are found.
        decimal : {"point", "comma"}, optional
            The decimal mark of numbers that are given as text, if it is not that of training.
        header_line : int, optional
            The file's line of column names, or 0 for none.

        Returns
        -------
        ndarray of shape (n_rows,)
        """
        if header_line is not None:
            check_integer("header_line", header_line, 0)
        prediction = predict_rows(
            self,
            rows,
            encoding=encoding,
            delimiter=_mark("delimiter", delimiter, DELIMITERS),
            decimal=_mark("decimal", decimal, DECIMAL_MARKS),
            header_line=header_line,
        )
        for message in prediction.table.notes:
            warnings.warn(message, UserWarning, stacklevel=2)
        return prediction.labels

    def __getstate__(self) -> dict[str, Any]:
        return {"format_version": FORMAT_VERSION, **vars(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        version = state.pop("format_version", None)
        check_format("This model", version, FORMAT_VERSION)
        if version == 1:
            state = _from_format_1(state)
        if version == 2:
            state["_dialect"] = state.pop("_habits", None)
        if set(state) != {part.name for part in fields(self)}:
            raise ValueError("This model is damaged. Certify and save it again.")
        vars(self).update(state)


def predict_rows(
    model: TableModel, rows: Any, *, decimal: str | None, shares: bool = False, **given: Any
) -> Prediction:
    """Read new rows, with any `given` settings for a file, and let the model vote on them."""
    columns, profiles, stored = model.columns_, model._profiles, model._dialect
    vote, used = model._predictor, [name for name in columns if name in profiles]
    needed = vote.needed if isinstance(vote, AnswerVote) else used or columns
    if isinstance(rows, str | os.PathLike):
        table = read_new_file(Path(rows), columns, needed, stored, **given)
    else:
        table = frame_table(rows, columns, needed, stored)
    if isinstance(vote, AnswerVote):
        return Prediction(table, *vote.predict(table, shares))
    respelled = {name: profiles[name].respell(name, table.cells[name]) for name in profiles}
    table = replace(table, cells=table.cells | respelled)
    if isinstance(vote, WeightedVote):
        votes = vote.votes(table)
    else:
        if decimal:
            marks = dict.fromkeys(columns, decimal)
        else:
            marks = new_marks(table, model._marks, profiles, stored)
        votes = vote.votes(table, marks)
        table.notes.extend(describe_unseen(table, marks, profiles))
    labels = model.classes_[vote.winners(votes) if len(table) else []]
    classes = np.arange(len(model.classes_))
    return Prediction(table, labels, vote_shares(votes, vote.weights, classes) if shares else None)


def target_name(model: TableModel) -> str:
    """Return the name of the column of labels. A model of format 1 did not store it."""
    return model._dialect.target or "label"


def typed_labels(classes: list[str]) -> NDArray[Any]:
    """Return plain integers as integers, so that they compare equal to a data frame's."""
    plain = all(label.removeprefix("-").isdecimal() and len(label) < 19 for label in classes)
    if plain and all(str(int(label)) == label for label in classes):
        return np.array([int(label) for label in classes])
    return np.array(classes)


def _from_format_1(state: dict[str, Any]) -> dict[str, Any]:
    """Format 1 stored the decimal marks, and nothing else of the reading."""
    vote = state.get("_predictor")
    profiles = {}
    if isinstance(vote, TrainedVote):
        profiles = recover_profiles(vote.features, vote.ensemble)
    return {**state, "_dialect": Dialect(), "_profiles": profiles, "class_certificates_": {}}


def _mark(name: str, given: str | None, marks: dict[str, str]) -> str | None:
    if given is None or given in marks.values():
        return given
    if given not in marks:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, marks))}, got {given!r}.")
    return marks[given]
