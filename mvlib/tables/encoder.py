"""The preprocessing that learns from rows. Each voter fits its own, on its own rows."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin

_ROWS_FOR_SCALE = 1_000
_ONE_HOT_CATEGORIES = 20


class Cells:
    """A matrix whose columns of text are factorised once, for all the encoders that read it."""

    def __init__(self, X: NDArray[np.float64], n_numeric: int) -> None:
        self.numbers = np.asfortranarray(X[:, :n_numeric])
        self.gaps = np.isnan(self.numbers)
        # Each column's sorted categories, with -1 for no text, and each cell's position among them.
        self.texts = {
            j: np.unique(np.fmax(X[:, j], -1), return_inverse=True)
            for j in range(n_numeric, X.shape[1])
        }
        self._selected: dict[bytes, tuple[NDArray[np.float64], NDArray[np.intp]]] = {}

    def select(self, columns: NDArray[np.intp]) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
        """Return some columns of numbers as rows, and the flat positions of their gaps."""
        if (key := columns.tobytes()) not in self._selected:  # Most voters ask for the same.
            self._selected = {key: (self.numbers.T[columns], np.flatnonzero(self.gaps.T[columns]))}
        return self._selected[key]


class CellEncoder(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Fill gaps, scale numbers and code categories in the matrix of `mvlib.tables.features`.

    A ``ColumnTransformer`` of imputers and encoders would fix beforehand which columns matter, and
    cost more than the tree behind it.

    Parameters
    ----------
    n_numeric : int
        The first `n_numeric` columns hold numbers, and the others hashes of text.
    for_trees : bool
        Trees get each category's rank by frequency. Other learners get one column a category,
        and their numbers are clipped closer, since they measure distances.
    """

    def __init__(self, n_numeric: int = 0, for_trees: bool = True) -> None:
        self.n_numeric = n_numeric
        self.for_trees = for_trees

    def fit(self, X: NDArray[np.float64], y: Any = None) -> Self:
        """Learn the columns' centres, scales and categories from `X`."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: NDArray[np.float64], y: Any = None) -> NDArray[Any]:
        """Fit, and return the features of `X`."""
        cells = Cells(X, self.n_numeric)
        numbers = cells.numbers
        self.gappy_ = np.flatnonzero(cells.gaps.any(axis=0) & ~cells.gaps.all(axis=0))
        self.varying_ = np.flatnonzero(np.fmax.reduce(numbers) > np.fmin.reduce(numbers))
        self.centres_, self.scales_ = _centres_and_scales(numbers, self.varying_)
        self.categories_ = {}
        for j, (hashes, positions) in cells.texts.items():
            # Text that differs in most rows is a name, which new rows will not share.
            if 1 < len(hashes) <= max(len(X) / 2, 10):
                first = np.full(len(hashes), len(X))
                np.minimum.at(first, positions, np.arange(len(X)))
                ranks = np.argsort(np.lexsort((first, -np.bincount(positions))))
                self.categories_[j] = (hashes, ranks)
        return self.encode(cells)

    def transform(self, X: NDArray[np.float64]) -> NDArray[Any]:
        """Return finite features. A category that `fit` did not see ranks last."""
        return self.encode(Cells(X, self.n_numeric))

    def encode(self, cells: Cells) -> NDArray[Any]:
        """Do what `transform` does, to a matrix that is already prepared."""
        dtype, largest = (np.float32, 1e30) if self.for_trees else (np.float64, 20)
        values, gaps = cells.select(self.varying_)
        flags, codes = cells.gaps.T[self.gappy_], list(self._codes(cells))
        ends = np.cumsum([len(values), len(flags), *(len(table) for table, _ in codes)])
        if not ends[-1]:
            return np.zeros((len(cells.numbers), 1), dtype)
        features = np.empty((ends[-1], len(cells.numbers)), dtype)
        numbers, features[ends[0] : ends[1]] = features[: ends[0]], flags
        with np.errstate(over="ignore"):
            np.divide(values - self.centres_[:, None], self.scales_[:, None], out=numbers)
        numbers.clip(-largest, largest, out=numbers)
        numbers.ravel()[gaps] = 0
        for (table, positions), start, end in zip(codes, ends[1:], ends[2:], strict=False):
            table.astype(dtype).take(positions, axis=1, out=features[start:end], mode="clip")
        return features.T

    def _codes(self, cells: Cells) -> Iterator[tuple[NDArray[Any], NDArray[np.intp]]]:
        """Yield for each text column a table of features by texts, and each row's text."""
        for j, (hashes, ranks) in self.categories_.items():
            distinct, positions = cells.texts[j]
            found = np.searchsorted(hashes[:-1], distinct)
            rank = np.where(hashes[found] == distinct, ranks[found], len(hashes))[None]
            width = min(len(hashes), _ONE_HOT_CATEGORIES)
            yield rank if self.for_trees else rank == np.arange(width)[:, None], positions


def _centres_and_scales(
    numbers: NDArray[np.float64], columns: NDArray[np.intp]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the columns' medians, and the median distance from them of the values that differ.

    Trees need this too: they work in float32 and treat values within 1e-7 as equal, which would
    erase timestamps and wavelengths in metres. Medians keep one huge value from doing the same.
    """
    sample = numbers[:: len(numbers) // _ROWS_FOR_SCALE + 1, columns]
    centres = _median(sample, default=0.0)
    distances = np.abs(sample - centres)
    distances[distances == 0] = np.nan
    return centres, _median(distances, default=1.0).clip(min=1e-100)


def _median(values: NDArray[np.float64], default: float) -> NDArray[np.float64]:
    """Return each column's upper median without its NaNs, or `default` if it has nothing else."""
    counts = (~np.isnan(values)).sum(axis=0)
    middle = np.sort(values, axis=0)[counts // 2, np.arange(values.shape[1])]
    return np.where(counts > 0, middle, default)
