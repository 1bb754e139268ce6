"""Showing that a fitted voter is what its bag alone makes of the given X and y."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import clone
from sklearn.utils.class_weight import compute_sample_weight

from mvlib.ensembles.inputs import private_copy
from mvlib.ensembles.trees import blank_left_out

_SCORED_ROWS = 1000


def bag_weights(ensemble: Any, codes: NDArray[Any], bag: NDArray[Any]) -> NDArray[Any]:
    """Return the weight that the ensemble gives each row, for the tree of this bag."""
    weights = np.bincount(bag, minlength=len(codes)).astype(np.float64)
    if getattr(ensemble, "class_weight", None) == "balanced_subsample":
        weights *= compute_sample_weight("balanced", codes, indices=bag)
    return weights


def tree_matches(tree: Any, X: Any, codes: NDArray[Any], weights: NDArray[Any]) -> bool:
    """Tell whether the tree grew from these weighted rows. X is float32, dense or CSR."""
    if tree.n_features_in_ != X.shape[1] or not np.isin(codes[weights > 0], tree.classes_).all():
        return False
    if _leaves_match(tree, X, codes, weights * compute_sample_weight(tree.class_weight, codes)):
        return True
    # Monotonic constraints clip the leaves' counts, so an honest tree can fail the quick test.
    return _grows_again(tree, X, codes, weights)


def ignores_missing(tree: Any, X: Any, codes: NDArray[Any], weights: NDArray[Any]) -> bool:
    """Tell whether the tree would be the same without the missing values outside its bag."""
    if tree.splitter != "random" or sparse.issparse(X) or not np.isnan(X.min()):
        return True
    missing = np.isnan(X)
    # All that a tree is told of those rows is which columns have a NaN somewhere.
    if np.array_equal(missing.any(axis=0), missing[weights > 0].any(axis=0)):
        return True
    return _grows_again(tree, blank_left_out(X, weights), codes, weights)


def _grows_again(tree: Any, X: Any, codes: NDArray[Any], weights: NDArray[Any]) -> bool:
    again = _refit(tree, X, codes, sample_weight=weights)
    return again is not None and all(
        np.array_equal(getattr(tree.tree_, part), getattr(again.tree_, part), equal_nan=True)
        for part in ("feature", "threshold", "value", "weighted_n_node_samples")
    )


def _leaves_match(tree: Any, X: Any, codes: NDArray[Any], weights: NDArray[Any]) -> bool:
    """Tell whether the weighted rows give every leaf the counts of each class that it records."""
    nodes, rows = tree.tree_, np.flatnonzero(weights)
    recorded = nodes.value[:, 0, :] * nodes.weighted_n_node_samples[:, None]
    leaves = tree.apply(X, check_input=False)[rows]
    cells = leaves * recorded.shape[1] + np.searchsorted(tree.classes_, codes[rows])
    found = np.bincount(cells, weights[rows], recorded.size).reshape(recorded.shape)
    is_leaf = nodes.children_left < 0
    return bool(np.allclose(found[is_leaf], recorded[is_leaf], rtol=1e-9, atol=1e-9))


def refit_matches(
    voter: Any, X: Any, codes: NDArray[Any], bag: NDArray[Any], *, by_weights: bool
) -> bool:
    """Tell whether training again gives the same voter, for learners that keep no counts.

    `by_weights` says that the bag was passed as weights on all rows, and not as rows.
    """
    counts = np.bincount(bag, minlength=len(codes))
    # The bag's own codes: a gap in them would tell the voter of a class in the left-out rows.
    present, own_codes = np.unique(codes[bag], return_inverse=True)
    if by_weights:
        again = _refit(voter, X, codes.astype(np.intp), sample_weight=counts)
    else:
        again = _refit(voter, X[bag], own_codes)
    if again is None:
        return False
    left_out = X[np.flatnonzero(counts == 0)]
    if left_out.shape[0]:
        votes = present[np.asarray(again.predict(private_copy(left_out)), dtype=np.intp)]
        if not np.array_equal(votes, voter.predict(left_out)):
            return False
    # On easy data a different fit can cast the same votes. Its scores still give it away.
    sample = X[:: max(1, len(codes) // _SCORED_ROWS)]
    for method in ("decision_function", "predict_proba", "predict"):
        if hasattr(voter, method):
            first, second = (getattr(fit, method)(private_copy(sample)) for fit in (voter, again))
            return np.shape(first) == np.shape(second) and bool(
                np.allclose(first, second, rtol=1e-5, atol=1e-7, equal_nan=True)
            )
    return False


def _refit(voter: Any, X: Any, y: NDArray[Any], **arguments: Any) -> Any:
    """Return a copy of the voter fitted again, or None if these data cannot even train it."""
    again = clone(voter)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the user has seen them once already
        try:
            again.fit(private_copy(X), y, **arguments)
        except ValueError:
            return None
    return again
