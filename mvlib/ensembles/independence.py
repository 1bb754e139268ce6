"""Refusing rows with near-copies, unless the caller vouches that they are independent."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mvlib._checks import check_flag
from mvlib._frames import frame_names, is_frame, take_rows
from mvlib.bounds.scope import INDEPENDENT_ROWS
from mvlib.diagnostics import LeakageError
from mvlib.diagnostics.near_copies import find_near_copies
from mvlib.ensembles.inputs import general_features


def check_independent(
    X: Any, codes: NDArray[Any], assume_independent: object, groups: NDArray[np.intp] | None = None
) -> tuple[str, ...]:
    """Raise `LeakageError` for near-copies, and return what the caller has vouched for."""
    if check_flag("assume_independent", assume_independent):
        return (INDEPENDENT_ROWS,)
    try:
        X = general_features(X)
    except (TypeError, ValueError):
        return ()  # Voters that are already fitted may take anything, such as a list of files.
    if X.shape[0] != len(codes):  # several inputs, as a network may take
        return ()
    if groups is not None:  # Copies do no harm within a group.
        rows = one_row_each(groups)
        X, codes = take_rows(X, rows), codes[rows]
    if copies := find_near_copies(X, codes):
        raise LeakageError(
            f"{copies.describe(frame_names(X) if is_frame(X) else None)} Keep one row of each, or "
            "name the rows that belong together: MajorityVoteClassifier(holdout=0.2).fit(X, y, "
            "groups=groups). A search hands its groups on only with scikit-learn's metadata "
            "routing. If the rows are independent draws all the same, pass assume_independent=True."
        )
    return ()


def one_row_each(groups: NDArray[np.intp]) -> NDArray[np.intp]:
    """Return the middle row of each group. Such rows are independent if the groups are."""
    sizes = np.bincount(groups)
    return np.sort(np.argsort(groups, kind="stable")[sizes.cumsum() - sizes + sizes // 2])
