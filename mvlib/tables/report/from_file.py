"""The report on a user's file of predictions."""

import re
from dataclasses import replace
from itertools import compress

import numpy as np

from mvlib._options import option
from mvlib.bounds.candidates import certify_candidates, split_rows
from mvlib.diagnostics.columns import is_named_id
from mvlib.tables.certifying import by_class, check_job, make_model
from mvlib.tables.examples import Source, read_examples
from mvlib.tables.job import Method, Outcome
from mvlib.tables.leaks import check_predictions, vouched_for
from mvlib.tables.model import typed_labels
from mvlib.tables.reading.wording import listing
from mvlib.tables.report.answers import AnswerReader, AnswerVote, check_answers
from mvlib.tables.report.report import VoteReport

_ROWS_TO_TELL = 10
_POINT_OR_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")


def report_predictions(source: Source, method: Method) -> Outcome:
    """Report on the voters, each a column of answers, and keep the vote with the lowest limit."""
    examples = read_examples(source, open_answers=True)
    classes, y, groups = examples.classes, examples.y, examples.groups
    check_job(method, len(y), len(examples.columns), classes)
    words = [word.strip() for word in (*source.abstain, *source.missing_labels)]
    reader = AnswerReader(classes, words, source.labels == "exact", source.decimal)
    columns = [c for c in examples.columns if c in examples.kept or not is_named_id(c)]
    columns = columns or examples.columns
    codes, spellings, merged = reader.read(examples.table.cells[name] for name in columns)
    check_answers(codes, y, spellings)
    in_doubt = examples.table.delimiter == ";" and not (source.decimal or reader.exact)
    if in_doubt and (unclear := next(filter(_POINT_OR_THOUSANDS.fullmatch, spellings), None)):
        raise ValueError(
            f"In a file with semicolons, the answer {unclear} may be a whole number or not. Pass "
            f"{option('decimal', 'comma')} if it is, and else {option('decimal', 'point')}."
        )
    first, second = split_rows(len(y), groups, method.seed)
    # Only the first half may decide this. The second must have no part in making the votes.
    is_voter = (codes[first] == y[first, None]).any(axis=0)
    if len(first) < _ROWS_TO_TELL or not is_voter.any():
        is_voter[:] = True
    is_voter |= np.isin(columns, list(examples.kept))
    voters = list(compress(columns, is_voter))
    codes = codes if is_voter.all() else codes[:, is_voter]
    if others := [name for name in examples.columns if name not in voters]:
        examples.table.notes.append(
            f"Left out {listing(others)}: an identifier, or a column that was never right, is no "
            f"voter. To use one, pass it to {option('keep')}."
        )
    examples.table.notes.extend(merged)
    examples = replace(examples, columns=voters)
    check_predictions(examples, lambda: 2 * (codes == y[:, None]).sum(axis=1) <= len(voters))

    candidates = {
        name: replace(one, certificate=replace(one.certificate, vouched=vouched_for(examples)))
        for name, one in certify_candidates(codes, y, (first, second), method.delta, groups).items()
    }
    answers = AnswerVote(voters, reader, typed_labels(classes), candidates["uniform"].vote)
    report = VoteReport(answers, candidates, codes, y, None if groups is None else groups[second])
    chosen = candidates[report.choice]
    vote = replace(answers, vote=chosen.vote)
    model = make_model(examples, vote, classes, [chosen.certificate], {}, {})
    return Outcome(examples, model, *by_class(examples, y[second], chosen.errs), report=report)
