"""Reading labels and predictions: numbers or text, never missing, never a mixture."""

import numbers
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import linear_sum_assignment

#: Integers, floats, booleans or Unicode text.
Labels = NDArray[Any]


def rectangular(name: str, values: ArrayLike) -> NDArray[Any]:
    """Return `values` as an array, refusing rows of unequal length."""
    try:
        return np.asarray(values)
    except ValueError:
        raise ValueError(f"{name} must be rectangular, but its rows differ in length.") from None


def as_labels(name: str, values: ArrayLike, ndim: int) -> Labels:
    """Return `values` as an array of numbers or of text with `ndim` dimensions."""
    if np.ma.is_masked(values):
        raise _missing(name, np.ma.getmaskarray(np.ma.asarray(values)))
    array = rectangular(name, values)
    if array.ndim != ndim:
        if array.ndim > ndim:
            refuse_probabilities(name, array)
        shape = "(samples,)" if ndim == 1 else "(samples, voters)"
        raise ValueError(f"{name} must have shape {shape}; got {array.shape}.")
    if ndim == 2 and array.shape[1] == 0:
        raise ValueError(f"{name} must have a column for at least one voter; got {array.shape}.")
    # NumPy turns a list of text and NaN into the text "nan", so look at the list itself.
    if array.dtype.kind == "T" or (array.dtype.kind == "U" and isinstance(values, list | tuple)):
        array = np.asarray(values, dtype=object)
    if array.dtype.kind == "O":
        array = _from_objects(name, array)
    if array.dtype.kind == "S":
        array = np.char.decode(array, "utf-8", "backslashreplace")
    if array.dtype.kind not in "biufU":
        raise ValueError(f"{name} must hold numbers or text; got the type {array.dtype}.")
    if array.dtype.kind == "f" and array.size:
        _check_floats(name, array)
    return array


def refuse_probabilities(name: str, array: NDArray[Any], hint: str = "") -> None:
    """Refuse an array whose last axis holds a probability for each class."""
    if array.dtype.kind not in "biuf" or not array.size or array.shape[-1] < 2:
        return
    if array.min() >= 0 and np.allclose(array.sum(axis=-1), 1, atol=1e-3):
        raise ValueError(
            f"{name} must be class labels, not scores or probabilities; got an array of shape "
            f"{array.shape} with a probability for each class. Pass the output of predict and not "
            f"of predict_proba, or take classes[probabilities.argmax(axis=-1)].{hint}"
        )


def _check_floats(name: str, array: Labels) -> None:
    largest = float(np.abs([array.min(), array.max()]).max())
    if not np.isfinite(largest):
        raise _missing(name, ~np.isfinite(array))
    # From here on neighbouring whole numbers share a float, so a wrong label could count as right.
    if largest >= 2**53:
        raise ValueError(
            f"{name} must be text, or integers of one type, to tell labels as large as "
            f"{largest:g} apart; got the type {array.dtype}."
        )


def _is_missing(value: object) -> bool:
    if isinstance(value, numbers.Real):
        return bool(value != value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def _from_objects(name: str, array: Labels) -> Labels:
    kinds = set(map(type, array.flat))
    if all(issubclass(kind, str) for kind in kinds):
        return array.astype(str)
    missing = np.vectorize(_is_missing, otypes=[bool])(array)
    if missing.any():
        raise _missing(name, missing)
    if any(
        all(issubclass(k, family) for k in kinds) for family in (bytes, numbers.Real | np.bool_)
    ):
        return np.array(array.tolist())
    found = ", ".join(sorted(kind.__name__ for kind in kinds))
    raise ValueError(f"{name} must hold only numbers or only text; got {found}.")


def _missing(name: str, where: NDArray[np.bool_]) -> ValueError:
    first = ", ".join(map(str, np.unravel_index(where.argmax(), where.shape)))
    hint = " Where a row is not held out, any class will do." if where.ndim == 2 else ""
    return ValueError(
        f"{name} has {where.sum()} missing or infinite value(s), first at {name}[{first}].{hint}"
    )


def check_comparable(name: str, values: Labels, other_name: str, other: Labels) -> None:
    """Refuse text beside numbers, where every comparison would count as an error."""
    if values.size and other.size and (values.dtype.kind == "U") != (other.dtype.kind == "U"):
        raise ValueError(
            f"{name} and {other_name} must both be numbers or both be text; "
            f"got {values.flat[0].item()!r} and {other.flat[0].item()!r}."
        )


def labelled_predictions(predictions: ArrayLike, y: ArrayLike) -> tuple[Labels, Labels]:
    """Check a table of predictions against the true labels of its rows."""
    votes, truth = as_labels("predictions", predictions, 2), as_labels("y", y, 1)
    if len(votes) != len(truth):
        hint = " Transpose it." if votes.shape[1] == len(truth) else ""
        raise ValueError(
            f"predictions must have a row for each of the {len(truth)} labels in y; "
            f"got shape {votes.shape}.{hint}"
        )
    if len(truth) == 0:
        raise ValueError("predictions and y must have at least one row; got none.")
    check_comparable("predictions", votes, "y", truth)
    return votes, truth


def row_blocks(n_rows: int, rows_per_block: int) -> Iterator[slice]:
    """Return slices that cover `n_rows` rows."""
    step = max(rows_per_block, 1)
    return (slice(start, start + step) for start in range(0, n_rows, step))


def unseen_labels(votes: Labels, known: Labels) -> Labels:
    """Return the sorted labels in `votes` that the sorted array `known` lacks."""
    found = votes.flat[:0]
    for rows in row_blocks(len(votes), 2**17 // votes.shape[1]):
        block = votes[rows]
        if block.dtype.kind in "iu" and known.dtype.kind in "iu":
            # Labels 0, 1, 2, ... are the usual case, and need no look-up.
            low, high = int(block.min()), int(block.max())
            if np.count_nonzero((known >= low) & (known <= high)) == high - low + 1:
                continue
        new = block[~np.isin(block, known)] if known.size else block
        if new.size:
            found = np.union1d(found, new)
            known = np.union1d(known, found) if known.size else found
    return found


def find_classes(votes: Labels, truth: Labels | None, classes: ArrayLike | None) -> Labels:
    """Return the sorted classes: those declared, which must cover the data, or else those seen."""
    seen = votes.flat[:0] if truth is None else np.unique(truth)
    if classes is not None:
        declared = np.unique(as_labels("classes", classes, 1))
        for name, labels in (("y", seen[:, None]), ("predictions", votes)):
            check_comparable(name, labels, "classes", declared)
            unknown = unseen_labels(labels, declared)
            if unknown.size:
                raise ValueError(
                    f"{name} holds {unknown[0].item()!r}, which is not among the classes "
                    f"{declared.tolist()!r:.80}."
                )
        return declared
    if truth is not None and votes.dtype.kind == "f":
        refuse_scores(votes[:100], seen)  # at once, before sorting millions of distinct values
        # A tree's probabilities, all 0 or 1, would pass for voters that always tie.
        if len(votes) >= 20 and np.all(votes[:100].sum(axis=1) == 1):  # fewer may well be votes
            hint = " If these are the labels of voters, pass them as integers."
            refuse_probabilities("predictions", votes, hint)
    if truth is None and votes.dtype.kind == "f" and len(np.unique(votes[:100] % 1)) > 2:
        refuse_probabilities("predictions", votes)
    unknown = unseen_labels(votes, seen)
    if truth is not None and votes.dtype.kind == "f":
        refuse_scores(unknown, seen)
    if truth is not None and unknown.size:
        refuse_codes("predictions", votes, truth)
    return np.union1d(seen, unknown) if unknown.size else seen


def refuse_codes(name: str, votes: Labels, truth: Labels, known: Labels | None = None) -> None:
    """Refuse votes that are positions 0, 1, 2, ... among the sorted labels, and not the labels.

    `known` lists all that the voters can predict. Honest voters may lack a class of `truth` and
    know one that it lacks, so where the two overlap, the votes must do better read as positions.
    """
    codes = unseen_labels(votes, votes.flat[:0]) if known is None else known
    if codes.dtype.kind not in "iuf" or len(codes) < 2 or codes.min() != 0 or np.any(codes % 1):
        return
    labels, positions = np.unique(truth, return_inverse=True)
    if labels.dtype.kind != "U":
        if np.isin(codes, labels).all():
            return
        errors = np.count_nonzero(votes != truth[:, None])
        least = 10 * votes.shape[1] if known is None else 1
        if codes.max() + 1 == len(labels):
            gain = errors - np.count_nonzero(votes != positions[:, None])
        else:  # a class is absent, so give each code the label of its own that fits best
            table = np.zeros((len(codes), len(labels)))
            np.add.at(
                table,
                (np.searchsorted(codes, votes).clip(max=len(codes) - 1), positions[:, None]),
                1,
            )
            gain = errors - votes.size + table[linear_sum_assignment(table, maximize=True)].sum()
            least = max(10 * votes.shape[1], errors * 2 // 3)
        if gain < least:
            return
    raise ValueError(
        f"{name} must be labels like those in y, {labels.tolist()!r:.60}; got the codes 0 to "
        f"{codes.max():g}, which stand for positions among the sorted labels. The estimators_ of "
        "a forest or a VotingClassifier predict such codes: pass the ensemble itself, or turn "
        "them into labels with ensemble.classes_[codes.astype(int)]."
    )


def refuse_scores(votes: Labels, seen: Labels, name: str = "predictions") -> None:
    """Refuse fractions among the votes, if the true labels `seen` are whole numbers."""
    if votes.dtype.kind != "f":
        return
    scores = votes[votes % 1 != 0]
    if scores.size and not np.any(seen % 1):
        raise ValueError(
            f"{name} must be class labels like those in y, not scores or probabilities; "
            f"got {scores[0]}. Pass the output of predict. If that is a class, write the labels "
            "as text."
        )
