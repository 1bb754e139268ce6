"""The rows-by-voters tables of errors and of what is held out, packed eight voters to a byte."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

if TYPE_CHECKING:
    from mvlib.votes.statistics import VoteStatistics

Packed = NDArray[np.uint8]


def packed_shape(n_rows: int, n_voters: int) -> tuple[int, int, int]:
    """Return the shape of the two tables: the errors, and then the held-out mask."""
    return 2, n_rows, (n_voters + 7) // 8


def stored_rows(stats: "VoteStatistics") -> Packed:
    """Return the two tables of `stats`, refusing statistics that hold only counts."""
    if stats.packed_rows is None:
        raise ValueError(
            "This bound reads each row's errors, and these statistics hold only counts, as do "
            "those saved by mvlib 0.1. Count them again from the voters' predictions."
        )
    return stats.packed_rows


def unpack_rows(packed: Packed, n_voters: int) -> NDArray[np.bool_]:
    """Return one table as booleans, which a formula cannot change."""
    table = np.unpackbits(packed, axis=1, count=n_voters).view(bool)
    table.setflags(write=False)
    return table


def error_patterns(stats: "VoteStatistics") -> tuple[csr_array, NDArray[np.float64]]:
    """Return the distinct rows of errors, and the share of all rows that each stands for."""
    packed = stored_rows(stats)[0]
    # One opaque item a row sorts ten times faster than np.unique(axis=0).
    items = np.ascontiguousarray(packed).view(f"V{packed.shape[1]}")
    rows, counts = np.unique(items, return_counts=True)
    errors = unpack_rows(rows[:, None].view(np.uint8), stats.n_voters)
    return csr_array(errors, dtype=float), counts / counts.sum()
