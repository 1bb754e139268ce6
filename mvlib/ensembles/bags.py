"""Recovering a fitted ensemble's bags, and showing that they were drawn without reading y."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import BaggingClassifier
from sklearn.utils.random import sample_without_replacement

from mvlib.ensembles.errors import NoOutOfBagError


def recover_bags(ensemble: Any) -> list[NDArray[Any]]:
    """Return the rows that the ensemble says each voter was trained on."""
    if getattr(ensemble, "class_weight", None) not in (None, "balanced_subsample"):
        raise NoOutOfBagError(
            f"With class_weight={ensemble.class_weight!r} the bags are not drawn or weighted "
            "uniformly: they depend on the labels of the rows that they leave out. Refit with "
            "class_weight=None, or with 'balanced_subsample', which reads each bag alone."
        )
    n_voters = len(ensemble.estimators_)
    if n_voters != ensemble.n_estimators:
        raise NoOutOfBagError(
            f"The ensemble has {n_voters} voters but n_estimators={ensemble.n_estimators}, so it "
            "was changed after fitting, and voters picked by their scores are a prior fitted to "
            "the data. Pass it as it was fitted, and let mvlib.certify(..., weights='optimize') "
            "do the picking."
        )
    try:
        bags = [np.atleast_1d(bag) for bag in ensemble.estimators_samples_]
    except (AttributeError, TypeError) as error:
        raise NoOutOfBagError(
            "The ensemble cannot say what its bags were, as when bootstrap is changed after "
            "fitting. Refit it, and pass it as it was fitted."
        ) from error
    if len(bags) != n_voters:
        raise NoOutOfBagError(
            f"The ensemble knows the bags of {len(bags)} of its {n_voters} voters, as after a warm "
            "start, so the others' left-out rows are unknown. Refit it in one call, with "
            "warm_start=False."
        )
    return bags


def check_bags(ensemble: Any, bags: list[NDArray[Any]], n_rows: int) -> None:
    """Refuse bags that are not uniform draws from `n_rows` rows, or that leave none out."""
    one_draw_a_row = ensemble.max_samples is None
    if any(bag.max() >= n_rows or (one_draw_a_row and len(bag) != n_rows) for bag in bags):
        raise NoOutOfBagError(
            f"X is not the training data: the bags were not drawn from {n_rows} rows. Pass the "
            "very X and y that were given to fit, in their training order."
        )
    if all(np.bincount(bag, minlength=n_rows).all() for bag in bags):
        raise NoOutOfBagError(
            "No rows were left out: every voter was trained on all of them. Refit with "
            "bootstrap=True (it is off by default in ExtraTreesClassifier)."
        )
    # The ensemble does not say whether it was given sample weights, so draw its bags again.
    for seeds in _candidate_seeds(ensemble):
        for weighted in (False, True):
            if all(
                np.array_equal(bag, _redraw(ensemble, seed, n_rows, len(bag), weighted))
                for seed, bag in zip(seeds, bags, strict=True)
            ):
                return
    raise NoOutOfBagError(
        "The bags are not uniform draws from the rows of X. Either the ensemble was fitted with "
        "sample_weight or class_weight, so that left-out rows shaped the bags, or X is not the "
        "training data. Refit without weights, and pass the very X and y that were given to fit."
    )


def _candidate_seeds(ensemble: Any) -> Iterator[Any]:
    """Yield lists that may hold the seed of each bag. A wrong one can only cause a refusal."""
    if not isinstance(ensemble, BaggingClassifier):
        yield [tree.random_state for tree in ensemble.estimators_]
        return
    # Bagging keeps its seeds under no public name, so they are recognised by their form.
    shape = (len(ensemble.estimators_),)
    for value in vars(ensemble).values():
        is_integers = isinstance(value, np.ndarray) and value.dtype.kind in "iu"
        if is_integers and value.shape == shape and value.min() >= 0 and value.max() < 2**32:
            yield value


def _redraw(ensemble: Any, seed: int, n_rows: int, size: int, weighted: bool) -> Any:
    """Draw one bag as the ensemble does: with equal sample weights if `weighted`, or with none."""
    generator = np.random.RandomState(seed)
    if isinstance(ensemble, BaggingClassifier):  # It draws the voter's columns first.
        n_kept = len(ensemble.estimators_features_[0])
        _draw(generator, ensemble.n_features_in_, n_kept, ensemble.bootstrap_features)
    if weighted:
        equal = np.full(n_rows, 1 / n_rows)
        return generator.choice(n_rows, size, replace=ensemble.bootstrap, p=equal)
    return _draw(generator, n_rows, size, ensemble.bootstrap)


def _draw(generator: np.random.RandomState, n: int, size: int, replace: bool) -> Any:
    if replace:
        return generator.randint(0, n, size)
    return sample_without_replacement(n, size, random_state=generator)
