"""The traces that training rows leave in trees, which keep thresholds and counts but no rows.

Each function says whether labelled rows bear one trace far more often than chance allows. On
discrete data fresh rows equal training rows by chance, about as often as they equal each other,
so each test measures its own chance level on the given rows.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import bdtrc, pdtrc
from scipy.stats import multinomial

_LEVEL = 1e-7
_LEAF_LEVEL = 1e-3  # for a bound on the chance that is far above the true one
_MOST_ROWS, _MOST_TREES = 5000, 30  # for the tests that cost more than a prediction


@dataclass
class TreeRows:
    """One tree, and labelled rows in the form in which it was trained."""

    tree: Any
    rows: Any  # float32, dense or CSR
    labels: NDArray[Any]
    bag: NDArray[Any] | None  # the positions of its training rows, if it was bagged
    columns: NDArray[Any] | None = None  # those that it reads, if not all

    @property
    def X(self) -> Any:
        return self.rows if self.columns is None else self.rows[:, self.columns]

    @cached_property
    def leaves(self) -> NDArray[np.int32]:
        return np.asarray(self.tree.apply(self.X, check_input=False), dtype=np.int32)

    @cached_property
    def codes(self) -> NDArray[np.intp]:
        """Each label's position among the tree's classes, or -1."""
        return positions(self.labels, self.tree.classes_)

    @cached_property
    def fits(self) -> NDArray[np.bool_]:
        """Whether each row's leaf held a training row with its label."""
        held = self.tree.tree_.value[self.leaves, 0, self.codes] > 0
        return np.asarray(held & (self.codes >= 0))

    def cells(self) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """Count for each class in each leaf the rows there, the fewest it had, and its weight."""
        nodes = self.tree.tree_
        shares = nodes.value[:, 0] * (nodes.children_left < 0)[:, None]
        hits = np.zeros(shares.shape, dtype=np.int64)
        np.add.at(hits, (self.leaves[self.fits], self.codes[self.fits]), 1)
        leaf, label = shares.nonzero()
        # Only a leaf of one class tells how many different rows of that class it had.
        pure, size = shares[leaf, label] == 1, nodes.n_node_samples[leaf]
        weight = np.ceil(shares[leaf, label] * nodes.weighted_n_node_samples[leaf] - 1e-6)
        return hits[leaf, label], np.where(pure, size, 1), np.where(pure, size, weight)


def positions(y: NDArray[Any], classes: NDArray[Any]) -> NDArray[np.intp]:
    """Return each label's position among the classes, or -1."""
    places = {label: place for place, label in enumerate(classes.tolist())}
    return np.array([places.get(label, -1) for label in y.tolist()], dtype=np.intp)


def bears_traces(forest: list[TreeRows]) -> bool:
    """Tell whether any of the tests finds the forest's training rows."""
    tests = bags_match_leaves, rows_cover_leaves, thresholds_are_midpoints, hard_rows_are_memorised
    return any(test(forest) for test in tests)


def bags_match_leaves(forest: list[TreeRows]) -> bool:
    """Tell whether each bag picks rows that give its tree's leaves their very counts."""
    p_values = []
    for member in forest:
        rows = np.arange(len(member.labels)) if member.bag is None else np.unique(member.bag)
        if rows[-1] >= len(member.labels) or not member.fits[rows].all():
            return False
        nodes = member.tree.tree_
        is_leaf = nodes.children_left < 0
        hits = np.bincount(member.leaves[rows], minlength=nodes.node_count)[is_leaf]
        if not np.array_equal(hits, nodes.n_node_samples[is_leaf]):
            return False
        p_values.append(float(multinomial.pmf(hits, len(rows), hits / len(rows))))
    return _joint_p_value(forest, p_values) < _LEVEL


def rows_cover_leaves(forest: list[TreeRows]) -> bool:
    """Tell whether the rows hold a whole training set, as shown by each class in each leaf.

    No such cell may get fewer rows than it had. Fresh rows fall unevenly. Given how many reach the
    cells of one size, the chance that none of those falls short is largest if all are equally
    likely, and is then at most a product.
    """
    tested, p_values = forest[:_MOST_TREES], []
    for member in tested:
        hits, least, weights = member.cells()
        if (hits >= least).all():
            kinds = np.c_[least, weights].astype(np.int64)
            kind, group, n_cells = np.unique(kinds, return_inverse=True, return_counts=True, axis=0)
            totals = np.bincount(group.ravel(), hits).astype(np.int64)
            p_values.append(float(np.prod(bdtrc(kind[:, 0] - 1, totals, 1 / n_cells) ** n_cells)))
    if len(p_values) == len(tested):
        return _joint_p_value(tested, p_values) < _LEAF_LEVEL
    return min(p_values, default=1) < _LEVEL / len(tested)


def _joint_p_value(forest: list[TreeRows], p_values: list[float]) -> float:
    """Multiply the trees' p-values. Trees that were grown on the same rows count as one."""
    least: dict[bytes | None, float] = {}
    for member, chance in zip(forest, p_values, strict=True):
        key = None if member.bag is None else np.unique(member.bag).tobytes()
        least[key] = min(least.get(key, 1.0), chance)
    return math.prod(least.values())


def thresholds_are_midpoints(forest: list[TreeRows]) -> bool:
    """Tell whether thresholds lie exactly midway between two rows, as between training rows."""
    splits = [_tight_splits(member) for member in forest[:_MOST_TREES]]
    low, high, threshold, chance = np.unique(np.concatenate(splits), axis=0).T
    midway = low / 2 + high / 2 == threshold
    # Trees share their splits, and splits their rows, so count each row about once.
    n_found = min(len(np.unique(low[midway])), len(np.unique(high[midway])))
    if n_found < 10:
        return False
    expected = 2 * chance.sum() * n_found / midway.sum()
    return bool(pdtrc(n_found - 1, expected) < _LEVEL)


def _tight_splits(member: TreeRows) -> NDArray[np.float64]:
    """List the splits between two values that occur once: values, threshold, chance level."""
    nodes, X = member.tree.tree_, member.X[_sample_rows(len(member.labels))]
    if member.tree.splitter != "best" or nodes.node_count == 1:
        return np.empty((0, 4))
    row, node = member.tree.decision_path(X, check_input=False).nonzero()
    row, node = (part[nodes.feature[node] >= 0] for part in (row, node))
    values = np.asarray(X[row, nodes.feature[node]], dtype=np.float64).ravel()
    low, high = np.full(nodes.node_count, -np.inf), np.full(nodes.node_count, np.inf)
    left, right = values <= nodes.threshold[node], values > nodes.threshold[node]
    np.maximum.at(low, node[left], values[left])
    np.minimum.at(high, node[right], values[right])
    between = np.isfinite(low) & np.isfinite(high)
    found = [np.empty((0, 4))]
    for feature in np.unique(nodes.feature[between]):
        column = X[:, [feature]]
        cells, counts = np.unique(column.data if sparse.issparse(X) else column, return_counts=True)
        once = cells[counts == 1]
        # Good and Turing's estimate of how often such a value would turn up again.
        chance = (2 * np.count_nonzero(counts == 2) + 1) / max(len(once), 1)
        if chance < 0.25:
            at = np.flatnonzero(between & (nodes.feature == feature))
            at = at[np.isin(low[at], once) & np.isin(high[at], once)]
            found.append(np.c_[low[at], high[at], nodes.threshold[at], np.full(len(at), chance)])
    return np.concatenate(found)


def hard_rows_are_memorised(forest: list[TreeRows]) -> bool:
    """Tell whether the trees err on hard rows as they would on their own training rows.

    Only trees whose bags left a training row out can get it wrong. The many trees that get a fresh
    hard row wrong seldom all lack one and the same training row, unless the two are duplicates.
    """
    rows = _sample_rows(len(forest[0].labels))
    fits = np.array([member.fits[rows] for member in forest])
    sizes = np.array([member.tree.tree_.n_node_samples[member.leaves[rows]] for member in forest])
    bags = [member.bag for member in forest if member.bag is not None]
    if len(bags) == len(forest):
        n_trained = 1 + max(int(bag.max()) for bag in bags)
        in_bag = np.array([np.bincount(bag, minlength=n_trained) > 0 for bag in bags])
        left_out = np.log(np.maximum(1 - in_bag.mean(axis=1), 1e-9))
        hard = np.flatnonzero(left_out @ ~fits < np.log(0.05 / n_trained))[:500]
        misses, in_bag = (~fits[:, hard]).astype(np.float32), in_bag.astype(np.float32)
        memorised = hard[np.array([(miss @ in_bag).min() == 0 for miss in misses.T], dtype=bool)]
        by_chance = 0.1
    else:  # every tree saw every row, and a row is hard if several, but not all, set it apart
        n_trained = max(int(member.tree.tree_.n_node_samples[0]) for member in forest)
        alone = (sizes == 1).mean(axis=0)
        hard = np.flatnonzero((alone >= max(0.2, 3 / len(forest))) & (alone < 0.9))[:500]
        memorised = hard[fits[:, hard].all(axis=0)]
        by_chance = 0.2
    if len(memorised) < 5:
        return False
    # A duplicate has the row's label, and shares half of the smaller leaves that the row fits.
    leaves = np.array([member.leaves[rows] for member in forest])
    labels, n_duplicates = forest[0].labels[rows], 0
    for row in memorised:
        own = np.where(fits[:, row], sizes[:, row], np.inf)
        small = np.flatnonzero(own <= np.quantile(own, fits[:, row].mean() / 4, method="lower"))
        shared = (leaves[small] == leaves[small, row, None]).sum(axis=0)
        n_duplicates += int(np.sum((2 * shared >= len(small)) & (labels == labels[row]))) - 1
    by_chance += (n_duplicates + 3) / len(memorised) * n_trained / len(rows)
    return bool(bdtrc(len(memorised) - 1, len(hard), min(by_chance, 1)) < _LEVEL)


def _sample_rows(n_rows: int) -> NDArray[np.intp]:
    return np.random.default_rng(0).permutation(n_rows)[:_MOST_ROWS]
