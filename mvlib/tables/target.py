"""The target column: which rows have a label, and which labels are the same class."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from mvlib._options import option
from mvlib.tables import limits
from mvlib.tables.reading.numbers import MISSING_WORDS, any_number
from mvlib.tables.reading.table import Table, factorise
from mvlib.tables.reading.wording import counted, fold, listing, quote

_WHOLE_NUMBER = re.compile(r"-?(0|[1-9][0-9]*|[1-9][0-9]{0,2}(,[0-9]{3})+)(\.0+)?")


def read_target(
    table: Table, target: str, mode: str | None, missing: Sequence[str], open_answers: bool = False
) -> tuple[Table, list[str], NDArray[np.intp]]:
    """Return the labelled rows, the classes as the file spells them, and each row's class.

    `mode` settles labels that look alike: "exact" keeps them apart, "merge" joins them, and None
    refuses. `missing` lists the words that stand for no label. Open answers may all differ.
    """
    (cells, positions), notes = factorise(table.cells[target]), table.notes
    absent = _absent_words(set(cells), mode, missing)
    labelled = np.array([cell not in absent for cell in cells])[positions]
    if not labelled.any():
        raise ValueError(f"Column {quote(target)} holds no labels.")
    if not labelled.all():
        words = sorted(absent.intersection(cells) - {""})
        notes.append(
            f"Left out {counted(int((~labelled).sum()), 'row')} without a label (empty"
            f"{' or ' + listing(words) if words else ''}; first on line "
            f"{table.lines[~labelled][0]}). The certificate is for rows like the labelled ones."
        )
    table = table.rows(labelled)
    cells, positions = factorise(table.cells[target])
    counts = Counter(dict(zip(cells, np.bincount(positions).tolist(), strict=True)))
    if not open_answers:
        if mode != "exact":
            _check_is_categorical(target, counts)
        hint = f"Is {option('target')} the right column?"
        limits.check_limit("classes", len(counts), limits.MAX_CLASSES, hint)

    spelling = class_spellings([label for label, _ in counts.most_common()], mode, open_answers)
    if merged := [f"{quote(a)} as {quote(b)}" for a, b in spelling.items() if a != b]:
        notes.append(f"Read {', '.join(merged[:6])}{', and so on' if len(merged) > 6 else ''}.")
    classes = sorted(set(spelling.values()), key=label_order)
    if len(classes) == 1:
        raise ValueError(
            f"Column {quote(target)} holds only one class, {quote(classes[0])}. "
            "A classifier needs two or more."
        )
    position = {label: k for k, label in enumerate(classes)}
    y = np.array([position[spelling[cell]] for cell in cells], np.intp)[positions]
    if not open_answers:
        notes.extend(_remarks(classes, y, table.lines))
    return table, classes, y


def label_key(label: str) -> str | float:
    """Return what labels that may be one class share: their number, or their folded text."""
    number = float(label) if label.isascii() and label.isdigit() else any_number(label)
    # Past 2**53 different codes round to the same float.
    return number if number is not None and abs(number) < 2**53 else fold(label).rstrip(".")


def label_order(label: str) -> tuple[bool, str | float, str]:
    """Sort numbers by value and before words. No label's place depends on which others occur."""
    key = label_key(label)
    return isinstance(key, str), key, label


def class_spellings(
    labels: Iterable[str], mode: str | None, open_answers: bool = False
) -> dict[str, str]:
    """Map each label to the spelling of its class, which is the first of those like it.

    Among open answers, 5,600 and 5600.0 are plainly 5600. But 1.10 may not be 1.1, nor 01 be 1.
    """
    if mode == "exact":
        return {label: label for label in labels}
    first: dict[str | float, str] = {}
    spelling = {label: first.setdefault(label_key(label), label) for label in labels}
    merged = [(label, spelled) for label, spelled in spelling.items() if label != spelled]
    if open_answers:
        merged = [pair for pair in merged if not all(map(_WHOLE_NUMBER.fullmatch, pair))]
    if merged and mode is None:
        raise ValueError(describe_alike(*merged[0]))
    return spelling


def describe_alike(label: str, other: str) -> str:
    """Say that two labels may be one class, and how to settle it."""
    return (
        f"The labels {quote(other)} and {quote(label)} are ambiguous: pass "
        f"{option('labels', 'merge')} if they are one class, or {option('labels', 'exact')} if "
        "they are two."
    )


def _absent_words(labels: set[str], mode: str | None, missing: Sequence[str]) -> set[str]:
    absent = {"", *(word.strip() for word in missing)}
    # Beside words, NA may be North America. Beside numbers it is a gap, while None may be a grade.
    gaps = {label for label in labels if fold(label) in MISSING_WORDS - {"none", "-"}}
    others = labels - gaps - absent
    if (
        gaps
        and mode != "exact"
        and len(others) > 1
        and all(any_number(x) is not None for x in others)
    ):
        absent |= gaps
    return absent


def _check_is_categorical(target: str, counts: Counter[str]) -> None:
    n_rows, n_labels = counts.total(), len(counts)
    numbers = [number for number in map(any_number, counts) if number is not None]
    numeric = len(numbers) >= 0.9 * n_labels
    fractional = numeric and not all(number.is_integer() for number in numbers)
    if fractional:
        too_many = n_labels > 20 or n_labels > max(2, n_rows / 5)
    else:
        too_many = n_labels > max(20, n_rows / 10) if numeric else n_labels > max(20, n_rows / 2)
    if too_many or (n_labels == n_rows > 3):
        raise ValueError(
            f"Column {quote(target)} looks {'continuous' if numeric else 'like an identifier'}: "
            f"it has {n_labels:,} different values in {n_rows:,} rows, and a vote needs classes. "
            f"Group the values, or pass {option('labels', 'exact')} if each is a class."
        )


def _remarks(classes: list[str], y: NDArray[np.intp], lines: NDArray[np.int64]) -> Iterator[str]:
    words = [label for label in classes if fold(label) in MISSING_WORDS]
    if words:
        yield (
            f"Counted {listing(words)} among the classes. If a word means that the label is "
            f"missing, pass it to {option('missing_label')}."
        )
    single = np.flatnonzero(np.bincount(y) == 1)
    if single.size:
        yield (
            f"Only one row has the label {listing([classes[k] for k in single])} (see line "
            f"{lines[y == single[0]][0]}). Is it a slip of the pen, or a totals row?"
        )
