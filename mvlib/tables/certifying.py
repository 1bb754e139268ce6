"""From a user's file to one certified vote."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from mvlib._checks import FloatArray
from mvlib._options import option
from mvlib.bounds import Certificate, certify, get_bound, holdout_certificate
from mvlib.bounds.candidates import Rows
from mvlib.bounds.classes import certify_classes
from mvlib.ensembles.bagging import OutOfBag
from mvlib.tables import limits
from mvlib.tables.examples import Examples, Source, feature_matrix, read_examples
from mvlib.tables.job import Method, Outcome
from mvlib.tables.leaks import check_features, check_predictions, vouched_for
from mvlib.tables.memory import check_memory
from mvlib.tables.model import TableModel, TrainedVote, typed_labels
from mvlib.tables.predictions import EMPTY, Ballot, WeightedVote, check_voters, refuse_gaps
from mvlib.tables.profiles import ColumnProfile, profile_column, profile_features
from mvlib.tables.reading.dialect import Dialect
from mvlib.tables.reading.numbers import mark_evidence
from mvlib.tables.reading.wording import counted, listing
from mvlib.tables.report.answers import AnswerVote
from mvlib.tables.voters import make_vote
from mvlib.votes import VoteStatistics

_FEWEST_ROWS = 4


def certify_features(source: Source, method: Method) -> Outcome:
    """Train a vote on a table of features, and certify it."""
    examples = read_examples(source)
    y = examples.y
    check_job(method, len(y), method.n_voters, examples.classes)
    fewest = max(_FEWEST_ROWS, method.n_folds if method.ensemble == "fold-vote" else 0)
    if len(y) < fewest:
        raise ValueError(
            f"The table has {counted(len(y), 'labelled row')}; training needs at least {fewest}, "
            "and a useful certificate some hundreds."
        )
    features, marks, X = feature_matrix(examples)
    check_features(examples, features, X)
    check_memory(X, y, len(features.numeric), method)
    ensemble = make_vote(method, len(features.numeric))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        try:
            ensemble.fit(X, y, groups=examples.groups)
        except (IndexError, ValueError) as error:
            if method.ensemble != "heterogeneous":
                raise
            # Discriminant analysis raises IndexError when no feature varies within a class.
            raise ValueError(
                f"One of the seven learners cannot be trained on this table ({error}): it has too "
                "few rows, or no feature varies within a class. "
                f"Use {option('ensemble', 'forest')}."
            ) from error
    messages = dict.fromkeys(str(warning.message).strip().split("\n")[0] for warning in caught)
    examples.table.notes.extend(f"While training: {message}" for message in list(messages)[:3])
    certificates = [ensemble.certificate_]
    if method.per_class:
        rows = ensemble.holdout_indices_
        errs = ensemble.predict(X[rows]) != y[rows]
        certificates = _certify_withheld(examples, rows, errs, ensemble.weights_, method)
    used = set(features.names)
    examples = replace(examples, columns=[name for name in examples.columns if name in used])
    vote = TrainedVote(features, ensemble)
    profiles = profile_features(examples.table, features, marks, ensemble)
    model = make_model(examples, vote, examples.classes, certificates, marks, profiles)
    oob_error = None if math.isnan(ensemble.oob_error_) else float(ensemble.oob_error_)
    return Outcome(examples, model, ensemble.class_errors_, ensemble.class_sizes_, oob_error)


def certify_predictions(source: Source, method: Method, *, out_of_bag: bool) -> Outcome:
    """Certify the vote of existing voters, each a column of predictions.

    With `out_of_bag`, an empty cell is a row that the voter was trained on. With a `holdout`, all
    rows certify the vote with equal weights, since weights fitted to them would void it.
    """
    examples = read_examples(source)
    table, y = examples.table, examples.y
    missing = [word.strip() for word in source.missing_labels]
    ballot = Ballot(examples.columns, list(examples.classes), source.labels, missing)
    votes = ballot.read(table, learn=True)
    check_voters(votes, ballot, examples)
    if not out_of_bag:
        # Skipping such cells would score a voter only on the rows that it chose to answer.
        hint = (
            "If empty cells mark the rows that a voter was trained on, pass "
            f"{option('out_of_bag')} in place of {option('held_out')}. If the voter gave no "
            f"answer, write 'abstain', which counts as an error, or omit {option('holdout')} and "
            f"{option('bound')} for the report on the vote."
        )
        refuse_gaps(votes, table, ballot, hint)
    check_job(method, len(y), len(ballot.voters), ballot.labels)
    # On these rows at least half of the votes are wrong.
    check_predictions(examples, lambda: 2 * (y == votes.T).sum(0) <= (votes != EMPTY).sum(1))
    vote = equal = WeightedVote(ballot, np.full(len(ballot.voters), 1 / len(ballot.voters)))
    oob_error = uniform_error = None
    if method.holdout is None:
        statistics = VoteStatistics.from_predictions(votes.clip(min=0), y, held_out=votes != EMPTY)
        certificates = [certify(statistics, method.bound, method.weights, method.delta)]
        vote = WeightedVote(ballot, np.asarray(certificates[0].weights))
        truth, errs = _score(vote, votes, y)
        oob_error = float(errs.mean())
        uniform_error = None if out_of_bag else float(np.mean(equal.winners(votes) != y))
    else:
        truth, errs = _score(vote, votes, y)
        # The certificate is that of one predictor, whose own rule breaks the ties.
        certificates = _certify_withheld(examples, np.arange(len(y)), errs, np.ones(1), method)
    profiles = dict.fromkeys(ballot.voters, profile_column(pl.Series(ballot.labels), "."))
    model = make_model(examples, vote, ballot.labels, certificates, {}, profiles)
    return Outcome(examples, model, *by_class(examples, truth, errs), oob_error, uniform_error)


def make_model(
    examples: Examples,
    vote: TrainedVote | WeightedVote | AnswerVote,
    labels: list[str],
    certificates: list[Certificate],
    marks: dict[str, str],
    profiles: dict[str, ColumnProfile],
) -> TableModel:
    """Join a vote to the way its file was read, and to its overall and classes' certificates."""
    source, table, classes = examples.source, examples.table, typed_labels(labels)
    dialect = Dialect(
        encoding=source.encoding,
        header_line=source.header_line,
        delimiter=table.delimiter,
        decimal_given=source.decimal is not None,
        decimal_shown=any(any(mark_evidence(table.cells[name])) for name in marks),
        names=tuple(table.names),
        target=examples.target,
    )
    overall, *others = (replace(one, vouched=vouched_for(examples)) for one in certificates)
    named = dict(zip(classes.tolist(), others, strict=False))
    return TableModel(examples.columns, classes, overall, vote, marks, dialect, profiles, named)


def check_job(method: Method, n_rows: int, n_voters: int, classes: Sequence[str]) -> None:
    """Refuse too many voters or votes, and a bound that does not cover the classes."""
    limits.check_limit("voters", n_voters, limits.MAX_VOTERS, "Use fewer.")
    limits.check_limit(
        "votes (rows times voters)", n_rows * n_voters, limits.MAX_VOTES, "Use fewer voters."
    )
    if len(classes) > 2 and get_bound(method.bound).two_classes:
        raise ValueError(
            f"{option('bound', method.bound)} holds for two classes only, and the table has "
            f"{len(classes)}: {listing(classes)}. Use {option('bound', 'tnd')}."
        )


def _certify_withheld(
    examples: Examples, rows: Rows, errs: NDArray[np.bool_], weights: FloatArray, method: Method
) -> list[Certificate]:
    """Certify withheld rows overall and then, if asked, by class. The two then share delta."""
    delta = method.delta / 2 if method.per_class else method.delta
    groups = None if examples.groups is None else examples.groups[rows]
    overall = holdout_certificate(errs, np.zeros_like(errs), delta=delta, groups=groups)
    others = []
    if method.per_class:
        others = certify_classes(errs, examples.y[rows], examples.classes, groups, weights, delta)
    return [replace(overall, weights=weights), *others]


def _score(vote: WeightedVote, votes: NDArray[np.int16], y: Rows) -> tuple[Rows, NDArray[np.bool_]]:
    """Let the voters that have a prediction for a row vote. Return its class, and if they err."""
    if votes.min() != EMPTY:
        return y, vote.winners(votes) != y
    out_of_bag = OutOfBag(votes.T, votes.T != EMPTY, y, np.array(vote.ballot.labels))
    return out_of_bag.scored(vote.weights)


def by_class(examples: Examples, y: Rows, errs: NDArray[np.bool_]) -> tuple[Rows, Rows]:
    """Return each class's number of errors among the scored rows `y`, and its number of rows."""
    n_classes = len(examples.classes)
    return np.bincount(y[errs], minlength=n_classes), np.bincount(y, minlength=n_classes)
