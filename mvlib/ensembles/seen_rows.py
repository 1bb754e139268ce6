"""Refusing validation rows on which scikit-learn's trees among the voters were grown."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline

from mvlib.diagnostics import LeakageError
from mvlib.diagnostics.traces import TreeRows, bears_traces, positions
from mvlib.ensembles.bagged_vote import MajorityVoteClassifier
from mvlib.ensembles.checked_parameters import unchecked_parameters
from mvlib.ensembles.inputs import private_copy, tree_features
from mvlib.ensembles.members import BAGGED, Members
from mvlib.ensembles.trees import is_tree

_METHODS = ("predict", "predict_proba")


def check_unseen(voters: Any, X: Any, y: NDArray[Any]) -> None:
    """Refuse rows that bear the traces of any forest's training data."""
    if any(map(bears_traces, _forests(voters, X, y))):
        raise LeakageError(
            "X and y must be rows that the voters never saw; got rows of a forest's or tree's "
            "training data, or copies of them. Pass a separate validation set, split off "
            "before training and after dropping copied rows. To certify a forest on its "
            "training data, use mvlib.ensemble_statistics."
        )


def _forests(
    voter: Any, X: Any, y: NDArray[Any], classes: Any = None, above: tuple[int, ...] = ()
) -> Iterator[list[TreeRows]]:
    """Yield each group of trees inside the voter, with the rows and labels as they reach it.

    `classes` are those of the nearest classifier around it. A wrapper is taken to hand X on as it
    is. If it does not, its trees see rows that are new to them, and nothing is refused.
    """
    voter = getattr(voter, "__self__", voter)
    is_list = isinstance(voter, list | tuple)
    if id(voter) in above or not (is_list or any(hasattr(voter, name) for name in _METHODS)):
        return
    above = (*above, id(voter))
    if isinstance(own := None if is_list else getattr(voter, "classes_", None), np.ndarray):
        y, classes = _training_labels(y, classes, own), own
    if is_list:
        trees = [part for part in voter if is_tree(part) and _accepts(part, X)]
        if trees:
            yield _single_trees(trees, X, _training_labels(y, classes, trees[0].classes_))
        for part in voter:
            if not is_tree(part):
                yield from _forests(part, X, y, classes, above)
    elif is_tree(voter):
        yield from _forests([voter], X, y, classes, above)
    elif isinstance(voter, BAGGED):
        if _accepts(voter, X) and not unchecked_parameters(voter):
            yield from _bagged(Members(voter), X, positions(y, voter.classes_))
    elif isinstance(voter, Pipeline):
        if classes is not None and hasattr(voter[-1], "classes_"):
            for _, step in voter.steps[:-1]:
                X = step.transform(private_copy(X)) if hasattr(step, "transform") else X
            yield from _forests(voter[-1], X, y, classes, above)
    elif isinstance(voter, MajorityVoteClassifier) and own is not None and voter._for_trees:
        yield _single_trees(voter.estimators_, X, y, voter.estimators_samples_)
    else:
        for part in getattr(voter, "__dict__", {}).values():
            with suppress(TypeError, ValueError):  # It may need X as only the wrapper prepares it.
                yield from _forests(part, X, y, classes, above)


def _accepts(model: Any, X: Any) -> bool:
    """Tell whether a tree or forest is fitted, to one label and to as many columns as X has."""
    width = getattr(model, "n_features_in_", None)
    return getattr(model, "n_outputs_", 1) == 1 and np.shape(X)[1:] == (width,)


def _training_labels(y: NDArray[Any], outer: Any, own: NDArray[Any]) -> NDArray[Any]:
    """Return the labels as a classifier learned them, which may be as positions among `outer`."""
    return y if outer is None or (positions(own, outer) >= 0).all() else positions(y, outer)


def _bagged(members: Members, X: Any, codes: NDArray[Any]) -> Iterator[list[TreeRows]]:
    X, ensemble = members.read(X), members.ensemble
    if not members.are_trees:
        for index, voter in enumerate(members.voters):
            yield from _forests(voter, members.columns(index, X), codes)
        return
    is_bagged = ensemble.bootstrap or ensemble.max_samples not in (None, 1.0)
    bags = list(ensemble.estimators_samples_) if is_bagged else [None] * len(members.voters)
    # After a warm start only the last voters' bags are known.
    known = range(len(members.voters) - len(bags), len(members.voters))
    yield [
        TreeRows(members.voters[index], X, codes, bag, members.subset(index))
        for index, bag in zip(known, bags, strict=True)
    ]


def _single_trees(trees: list[Any], X: Any, y: NDArray[Any], bags: Any = None) -> list[TreeRows]:
    rows, bags = tree_features(X), bags or map(_forest_bag, trees)
    pairs = zip(trees, bags, strict=True)
    return [TreeRows(tree, rows, y, bag) for tree, bag in pairs if is_tree(tree)]


def _forest_bag(tree: Any) -> NDArray[Any] | None:
    """Draw again the bootstrap sample of a tree that was taken out of its forest, if it was."""
    n_distinct, size = tree.tree_.n_node_samples[0], tree.tree_.weighted_n_node_samples[0]
    if not (isinstance(tree.random_state, int) and n_distinct < size < 2 * n_distinct):
        return None
    bag = np.random.RandomState(tree.random_state).randint(0, int(size), int(size))
    return bag if len(np.unique(bag)) == n_distinct else None
