"""The fast path for scikit-learn's own trees."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

from mvlib.ensembles.checked_parameters import unchecked_parameters
from mvlib.ensembles.inputs import label_codes, private_copy


def is_tree(learner: Any) -> bool:
    """Tell whether this is scikit-learn's own tree, with no user's code and no new parameter."""
    trees = (DecisionTreeClassifier, ExtraTreeClassifier)
    is_own = type(learner) in trees and isinstance(learner.criterion, str)
    return is_own and not unchecked_parameters(learner)


def is_plain_tree(learner: Any) -> bool:
    """Tell whether this is a tree that ignores a row of weight zero, whatever its label."""
    return is_tree(learner) and learner.class_weight is None


def leaves_input_unchanged(voter: Any) -> bool:
    """Tell whether the voter is known to leave X as it is, and so needs no copy of it."""
    return is_tree(voter) or type(voter) in (RandomForestClassifier, ExtraTreesClassifier)


def blank_left_out(X: NDArray[Any], counts: NDArray[Any]) -> NDArray[Any]:
    """Return a copy of a dense X with zeros in the rows that a bag left out.

    Before scikit-learn 1.9, a tree with random splits is swayed by a NaN in a row of weight zero.
    """
    return np.where(counts[:, None] > 0, X, X.dtype.type(0))


def voter_codes(voter: Any, X: Any, classes: NDArray[Any], *, for_trees: bool) -> NDArray[Any]:
    """Return a voter's votes as positions in `classes`. With `for_trees`, X is as trees read it."""
    if for_trees and is_tree(voter):
        return tree_votes(voter, X, label_codes(voter.classes_, classes))
    rows = X if leaves_input_unchanged(voter) else private_copy(X)
    return label_codes(voter.predict(rows), classes)


def tree_votes(tree: Any, X: Any, labels: NDArray[Any]) -> NDArray[Any]:
    """Return the tree's votes on float32 rows, with `labels` standing for its `classes_`."""
    values = tree.tree_.value[:, 0, :]
    leaves = tree.apply(X, check_input=False)
    # Finding each node's class once beats finding each row's, unless the rows are fewer.
    if len(values) < len(leaves):
        return np.asarray(labels[values.argmax(axis=1)][leaves])
    return np.asarray(labels[values[leaves].argmax(axis=1)])
