"""Reading X and y. Nothing here may learn from the rows: some of them will be held out."""

import pickle
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import assert_all_finite, check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from mvlib._frames import frame_names, is_frame, naming_text_columns
from mvlib.diagnostics.unlabelled import check_further_rows
from mvlib.votes.labels import as_labels, refuse_probabilities


def tree_features(X: Any) -> Any:
    """Return X as trees read it (float32, dense or CSR), so that no tree converts it again."""
    with naming_text_columns(X):
        X = check_array(
            X,
            dtype=np.float32,
            accept_sparse="csr",
            ensure_all_finite=True if sparse.issparse(X) else "allow-nan",
            input_name="X",
        )
    if not sparse.issparse(X):
        return X
    if max(X.nnz, *X.shape) > np.iinfo(np.int32).max:
        raise ValueError(
            f"A sparse X must have under 2**31 rows, columns and entries; got {X.shape}, {X.nnz}."
        )
    if not (X.has_canonical_format and X.indices.dtype == X.indptr.dtype == np.int32):
        # A tree reads only 32-bit indices, and one stored entry where the matrix means a sum.
        X = X.copy()
        X.sum_duplicates()
        X.indices, X.indptr = X.indices.astype(np.int32), X.indptr.astype(np.int32)
    return X


def general_features(X: Any) -> Any:
    """Return X with rows that can be picked, leaving its contents for the voters to judge."""
    if is_frame(X):
        return X
    if not sparse.issparse(X):
        is_list = isinstance(X, list | tuple)
        if is_list and all(isinstance(row, str | dict) for row in X):
            return np.array(X, dtype=object)
        rows = np.asarray(X)
        # NumPy would turn the numbers in rows of mixed types into text.
        X = np.array(X, dtype=object) if is_list and rows.dtype.kind in "US" else rows
        if X.ndim == 1 and X.size and isinstance(X[0], str | dict):
            return X  # documents or records, for a pipeline that starts with a vectoriser
    return check_array(
        X, dtype=None, accept_sparse="csr", ensure_all_finite=False, allow_nd=True, input_name="X"
    )


def validate_X(estimator: Any, X: Any, *, for_trees: bool, reset: bool) -> Any:
    """Convert X, and record (`reset`) or check the number and the names of its columns."""
    features = tree_features(X) if for_trees else general_features(X)
    validate_data(estimator, X if is_frame(X) else features, reset=reset, skip_check_array=True)
    # scikit-learn checks only names that are text, in the frames of libraries that it knows.
    names, seen = frame_names(X) if is_frame(X) else [], getattr(estimator, "_columns", [])
    if reset:
        estimator._columns = names
    elif names != seen and set(names) == set(seen):
        raise ValueError(
            f"X must have its feature names in the order of fit, {seen!r:.200}; got {names!r:.200}."
        )
    return features


def validate_unlabelled(estimator: Any, X_unlabelled: Any, X: Any, *, for_trees: bool) -> Any:
    """Read the unlabelled rows as `estimator` has read X, and check them against it."""
    try:
        rows = validate_X(estimator, X_unlabelled, for_trees=for_trees, reset=False)
    except ValueError as error:
        raise ValueError(f"X_unlabelled must hold rows like those of X: {error}") from error
    check_further_rows(rows, X)
    return rows


def validate_y(y: Any, n_rows: int) -> NDArray[Any]:
    """Return y as one class label for each of `n_rows` rows."""
    if y is None:
        raise ValueError("This requires y to be passed, but the target y is None.")
    if sparse.issparse(y):
        raise ValueError("y must be a dense array with one label for each row; got a sparse one.")
    if isinstance(y, list | tuple) and any(isinstance(label, str) for label in y):
        as_labels("y", y, 1)  # NumPy would turn a NaN among text into the class "nan"
    if getattr(y, "ndim", 1) == 2:
        refuse_probabilities("y", np.asarray(y))
    labels: NDArray[Any] = column_or_1d(y, warn=True)
    if len(labels) != n_rows:
        raise ValueError(f"y must hold one label for each of X's {n_rows} rows; got {len(labels)}.")
    if labels.dtype == object and not all(isinstance(label, str) for label in labels):
        raise ValueError(
            "Unknown label type: y must hold only text or only whole numbers, none of them "
            "missing; got an object array with other entries. Drop the rows without a label and "
            "give y one type."
        )
    assert_all_finite(labels, input_name="y")
    check_classification_targets(labels)
    return labels


def encode_labels(y: Any, n_rows: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the sorted classes and each label's position among them, in the smallest type."""
    classes, codes = np.unique(validate_y(y, n_rows), return_inverse=True)
    if len(classes) < 2:
        raise ValueError(
            f"y must hold at least two classes; got one class, with n_samples={n_rows}."
        )
    as_labels("y", classes, 1)  # refuses dates and the like now, and not after the training
    return classes, codes.astype(np.min_scalar_type(len(classes)))


def label_codes(labels: Any, classes: NDArray[Any]) -> NDArray[Any]:
    """Return the position among the sorted `classes` of each label that a voter predicted."""
    labels = np.asarray(labels)
    if labels.size != len(labels):
        as_labels("A voter's prediction", labels, 1)  # says what is wrong
    labels = labels.reshape(-1)
    try:
        codes = np.searchsorted(classes, labels).clip(max=len(classes) - 1)
        known = classes[codes] == labels
    except TypeError:
        known = np.zeros(len(labels), dtype=bool)
    if not np.all(known):
        raise ValueError(
            f"A voter must predict one of the classes {classes[:10].tolist()}; "
            f"got {labels[~known][:1].tolist()[0]!r}."
        )
    return np.asarray(codes, dtype=np.min_scalar_type(len(classes)))


def private_copy(X: Any) -> Any:
    """Return X for one call of one voter, which may change it in place."""
    if isinstance(X, np.ndarray) and X.dtype != object:
        return X.copy(order="K")
    try:  # A data frame's own deep copy would share cells that are lists or arrays.
        return pickle.loads(pickle.dumps(X, protocol=4))
    except (TypeError, AttributeError, pickle.PicklingError):
        return X  # a handle on rows that are kept elsewhere, such as an open file
