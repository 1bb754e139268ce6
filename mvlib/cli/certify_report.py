"""What ``mvlib certify`` prints: plain words, or the same facts as JSON."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from mvlib.bounds import round_up
from mvlib.bounds.certificate import confidence
from mvlib.bounds.classes import class_scope, covered_classes
from mvlib.tables.advice import advise, recommends_holdout
from mvlib.tables.job import Method, Outcome
from mvlib.tables.reading.wording import aligned, counted, listing, quote, wrap

_MOST_CLASSES = 20


def as_dict(outcome: Outcome, method: Method) -> dict[str, Any]:
    """Return the certificate's own record, and what the command knows beside it.

    The format version is the record's. A reader skips the other keys, so a new one leaves it as is.
    """
    model, examples = outcome.model, outcome.examples
    return {
        **model.certificate_.to_dict(),
        "vacuous": model.certificate_.value >= 1,
        "oob_error": outcome.oob_error,
        "holdout_error": outcome.holdout_error,
        "n_holdout": None if outcome.holdout_error is None else int(outcome.class_sizes.sum()),
        "baseline_error": examples.baseline_error,
        "n_samples": len(examples.y),
        "n_features": len(model.columns_),
        "n_classes": len(examples.classes),
        "n_voters": _n_voters(outcome, method),
        "target": examples.target,
        "columns": model.columns_,
        "class_counts": examples.class_counts,
        "class_errors": {
            label: {"errors": errors, "n": n, "error": errors / n if n else None}
            for label, errors, n in _class_errors(outcome)
        },
        "class_certificates": {
            str(label): one.to_dict() for label, one in model.class_certificates_.items()
        },
        "joint_delta": method.delta,
        "group": examples.group,
        "ensemble": method.ensemble,
        "seed": method.seed,
        "recommends_holdout": recommends_holdout(outcome, method),
        "warnings": [],  # A leak is refused. Scripts test that this documented list is empty.
        "notes": examples.table.notes,
        "advice": advise(outcome, method),
        "report": outcome.report and outcome.report.to_dict(),
    }


def format_report(outcome: Outcome, method: Method, saved: Path | None) -> str:
    """Return the report: the number, its promise and facts, notes and advice."""
    stored = [] if saved is None else [f"  {'Saved':<18}{saved} (a pickle)"]
    if outcome.report:
        parts = [repr(outcome.report), *stored]
    else:
        facts = [wrap(text, f"  {name:<18}") for name, text in _facts(outcome, method)]
        parts = [_promise(outcome), "\n".join(facts + stored), _by_class(outcome, method)]
    notes, advice = outcome.examples.table.notes, advise(outcome, method)
    for title, items in (("Notes", notes), ("What to try", advice)):
        if items:
            parts.append("\n".join([title, *(wrap(item, "  - ") for item in items)]))
    return "\n\n".join(parts)


def _promise(outcome: Outcome) -> str:
    certificate = outcome.model.certificate_
    value = f"{round_up(certificate.value, 4):.4f}"
    if certificate.proven:
        title = f"Certificate: {value}"
    else:
        title = f"Unproven figure: {value} (NOT a certificate)"
    # A hold-out's note asks for weights fixed without its rows, which the command has seen to.
    note = certificate.note if outcome.holdout_error is None else ""
    model = replace(certificate, scope=replace(certificate.scope, predictor="this model"))
    return "\n".join([title, *(wrap(text) for text in (model.promise, note) if text)])


def _facts(outcome: Outcome, method: Method) -> Iterator[tuple[str, str]]:
    """Say what the table and the model are, how the model was tested, and what error it showed."""
    examples, certificate = outcome.examples, outcome.model.certificate_
    columns = counted(len(examples.columns), "voter" if method.predictions else "feature")
    classes = f"{len(examples.classes):,} classes: {listing(examples.classes)}"
    yield "Table", f"{counted(len(examples.y), 'row')}, {columns}"
    yield "Target", f"{quote(examples.target)}, {classes}"
    yield "Model", _model(outcome, method)
    if outcome.holdout_error is not None:
        rows = counted(int(outcome.class_sizes.sum()), "withheld row")
        if examples.group is not None:
            groups = counted(int(certificate.parameters["n_groups"]), "group")
            rows = f"average over {groups} of {quote(examples.group)} ({rows})"
        allowance = "The certificate adds an allowance for a lucky test."
        yield "Method", "hold-out: a test on rows that had no part in training"
        yield "Measured error", f"{outcome.holdout_error:.2%} on {rows}. {allowance}"
    else:
        how = "a bound from each voter's errors on rows that it never saw"
        yield "Method", f"{certificate.bound}: {how}"
        if outcome.oob_error is not None:
            whose = "of single voters, " if method.ensemble == "fold-vote" else ""
            yield "Measured error", f"{outcome.oob_error:.2%} ({whose}an estimate, not a promise)"
    baseline = f"{examples.baseline_error:.2%}, by always answering the commonest class"
    yield "Baseline error", baseline


def _class_errors(outcome: Outcome) -> list[tuple[str, int, int]]:
    counts = outcome.class_errors.tolist(), outcome.class_sizes.tolist()
    return list(zip(outcome.examples.classes, *counts, strict=True))


def _by_class(outcome: Outcome, method: Method) -> str:
    """Return a table of each class's observed error, and of its limit if there is one."""
    limits = [
        f"{round_up(certificate.value, 4):.2%}"
        for certificate in outcome.model.class_certificates_.values()
    ]
    rows = [["Class", "Missed", "Observed", *(["Limit"] if limits else [])]]
    listed = _class_errors(outcome)
    title = "Errors by class (estimates, not promises)"
    if not limits and len(listed) > _MOST_CLASSES:
        listed = sorted(listed, key=lambda item: -item[1])[:_MOST_CLASSES]
        title = f"The {_MOST_CLASSES} classes with the most errors (estimates; --json has all)"
    for k, (label, errors, n) in enumerate(listed):
        observed = f"{errors / n:.2%}" if n else "no rows"
        rows.append([quote(label), f"{errors:,} of {n:,}", observed, *limits[k : k + 1]])
    if not limits:
        return f"{title}\n{aligned(rows)}"
    scope = class_scope("that class", grouped=outcome.examples.group is not None)
    promise = (
        f"With probability at least {confidence(method.delta)}, the certificate above and these "
        f"limits hold at once. Each limits the model's error rate on {scope.examples}. There is a "
        f"limit for {covered_classes(outcome.examples.classes)}."
    )
    if outcome.examples.group is not None:
        promise += " The observed errors count rows. The classes must be known beforehand."
    return "\n".join(["Errors by class", aligned(rows), wrap(promise)])


def _n_voters(outcome: Outcome, method: Method) -> int:
    return len(outcome.model.columns_ if method.predictions else outcome.model.certificate_.weights)


def _model(outcome: Outcome, method: Method) -> str:
    n_voters = _n_voters(outcome, method)
    voters = {
        "predictions": f"your {counted(n_voters, 'voter')}",
        "forest": counted(n_voters, "decision tree"),
        "extra-trees": counted(n_voters, "extra-random tree"),
        "heterogeneous": counted(n_voters, "different classifier"),
        "fold-vote": f"{method.n_folds} forests of {counted(method.trees_per_fold, 'tree')}",
    }[method.ensemble]
    seed = "" if method.predictions else f" (seed {method.seed})"
    if method.weights == "uniform":
        return f"a vote of {voters}, with equal weights{seed}"
    return f"a weighted vote of {voters}{seed}"
