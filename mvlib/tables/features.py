"""From text cells to a matrix, by a rule that looks at one cell at a time.

A certificate needs voters that know nothing of their held-out rows. So nothing here is learned:
a cell becomes its number, or a hash of its text, or neither. Whatever must be learned is left to
`mvlib.tables.encoder`, inside each voter.
"""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from mvlib.tables.dates import holds_dates
from mvlib.tables.reading.numbers import MISSING_WORDS, parse_number, plain_numbers
from mvlib.tables.reading.table import Table, factorise
from mvlib.tables.reading.wording import counted, fold, listing, quote

# Far enough from overflow that differences and ratios of two values stay finite.
LARGEST = 1e100


@dataclass(frozen=True)
class Features:
    """Which columns feed the matrix: first those with numbers, then those with text.

    A column with both is in both lists. Leaving out a column that has no numbers (or no text) in
    any row changes no voter, because each voter discards what is constant in its own rows.
    """

    numeric: list[str]
    text: list[str]

    def matrix(self, table: Table, marks: Mapping[str, str]) -> NDArray[np.float64]:
        """Return the rows of `table` as the voters take them, with NaN for what is absent."""
        X = np.full((len(table), len(self.numeric) + len(self.text)), np.nan, order="F")
        for name, numbers, hashes in self.columns(X):
            if name in table.cells:
                numbers[:], hashes[:] = read_column(table.cells[name], marks[name])
        return X

    @property
    def names(self) -> list[str]:
        """Every column that is used, once."""
        return list(dict.fromkeys(self.numeric + self.text))

    def columns(
        self, X: NDArray[np.float64]
    ) -> Iterator[tuple[str, NDArray[np.float64], NDArray[np.float64]]]:
        """Yield each column's name, numbers and hashes, as views of `X` where it holds them."""
        numbers = dict(zip(self.numeric, X.T, strict=False))
        hashes = dict(zip(self.text, X.T[len(numbers) :], strict=True))
        for name in self.names:
            absent = np.full(len(X), np.nan)
            yield name, numbers.get(name, absent), hashes.get(name, absent.copy())


def read_column(cells: pl.Series, mark: str) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return each cell's number and the hash of its text. At least one of the two is NaN."""
    numbers, hashes = plain_numbers(cells, mark), np.full(len(cells), np.nan)
    if (rest := np.flatnonzero(np.isnan(numbers))).size:
        distinct, positions = factorise(cells[rest])
        parsed = np.array([parse_number(cell, mark) for cell in distinct], dtype=np.float64)
        words = np.full(len(distinct), np.nan)
        for k in np.flatnonzero(np.isnan(parsed)):
            if (word := fold(distinct[k])) not in MISSING_WORDS:
                words[k] = text_hash(word)
        numbers[rest], hashes[rest] = parsed[positions], words[positions]
    return numbers.clip(-LARGEST, LARGEST), hashes


def text_hash(word: str) -> float:
    """Return the number that stands for a folded text. Six bytes fit a float exactly."""
    return float(int.from_bytes(hashlib.blake2b(word.encode(), digest_size=6).digest()))


def read_features(table: Table, marks: Mapping[str, str]) -> tuple[Features, NDArray[np.float64]]:
    """Read the columns named in `marks`, and note what a user might not expect."""
    numeric, text = {}, {}
    remarks: dict[str, list[str]] = {}
    n_missing = 0
    # In order of name, so that moving a column does not change what a seed gives.
    for name in sorted(marks, key=lambda name: (fold(name), name)):
        cells = table.cells[name]
        numbers, hashes = read_column(cells, marks[name])
        has_number, has_text = ~np.isnan(numbers), ~np.isnan(hashes)
        n_missing += int((~has_number & ~has_text).sum())
        if has_number.any():
            numeric[name] = numbers
        if has_text.any():
            text[name] = hashes
        remark = _remark(cells, numbers, hashes, table.lines)
        if remark:
            remarks.setdefault(remark, []).append(name)
    if not numeric and not text:
        raise ValueError(f"The feature columns ({listing(list(marks))}) are all empty.")
    for remark, names in list(remarks.items())[:10]:
        table.notes.append(f"Column{'s' if len(names) > 1 else ''} {listing(names)}: {remark}")
    if len(remarks) > 10:
        table.notes.append(f"{len(remarks) - 10:,} more columns have such remarks.")
    if n_missing:
        table.notes.append(
            f"Found {counted(n_missing, 'feature cell')} empty or marked as missing. Each voter "
            "fills such gaps from its own training rows."
        )
    return Features(list(numeric), list(text)), np.array([*numeric.values(), *text.values()]).T


def _remark(
    cells: pl.Series,
    numbers: NDArray[np.float64],
    hashes: NDArray[np.float64],
    lines: NDArray[np.int64],
) -> str | None:
    words = np.flatnonzero(~np.isnan(hashes))
    n_numbers = int((~np.isnan(numbers)).sum())
    if words.size and n_numbers:
        return (
            f"{counted(n_numbers, 'number')}, but text in {counted(words.size, 'cell')} (line "
            f"{lines[words[0]]}: {quote(cells[int(words[0])])}). The text is read as a category."
        )
    if words.size and holds_dates(cells[words[:20]]):
        return "dates are read as categories, so the voters do not use their order."
    if np.unique(hashes[words]).size > max(len(cells) / 2, 10):
        return "nearly every row has its own text, which tells a voter nothing about new rows."
    if (np.abs(numbers) == LARGEST).any():
        return f"infinite and huge values are read as plus or minus {LARGEST:g}."
    if not words.size and not n_numbers:
        return "no values."
    return None
