"""Asking the voters of scikit-learn's fitted bagged ensembles, one by one."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import BaggingClassifier, ExtraTreesClassifier, RandomForestClassifier
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from mvlib.ensembles.checked_parameters import unchecked_parameters
from mvlib.ensembles.errors import NoOutOfBagError
from mvlib.ensembles.inputs import validate_X
from mvlib.ensembles.trees import is_tree, voter_codes

BAGGED = (RandomForestClassifier, ExtraTreesClassifier, BaggingClassifier)


class Members:
    """The voters of a fitted forest or `BaggingClassifier`, which all predict class positions."""

    def __init__(self, ensemble: Any) -> None:
        check_is_fitted(ensemble)
        if getattr(ensemble, "n_outputs_", 1) != 1:
            raise ValueError(
                f"The ensemble must predict one label a row; got {ensemble.n_outputs_} outputs. "
                "Fit and certify one ensemble for each output."
            )
        self.voters: list[Any] = list(ensemble.estimators_)
        # A forest may prepare X for its trees, and hands them the settings that it chose for that.
        is_forest = not isinstance(ensemble, BaggingClassifier)
        for part in (ensemble, self.voters[0]) if is_forest else (ensemble,):
            if unchecked := unchecked_parameters(part):
                raise NoOutOfBagError(
                    f"The ensemble sets {unchecked[0]}, under which its voters are not known to "
                    "read X as it is, so they cannot be asked one by one. Leave it at its "
                    "default, or pass [ensemble] as one voter."
                )
        self.ensemble = ensemble
        self.classes: NDArray[Any] = ensemble.classes_
        self.are_trees = all(is_tree(voter) for voter in self.voters)
        everything = np.arange(ensemble.n_features_in_)
        subsets = getattr(ensemble, "estimators_features_", [everything] * len(self.voters))
        self._subsets = [None if np.array_equal(kept, everything) else kept for kept in subsets]

    def read(self, X: Any) -> Any:
        """Convert X as the ensemble does, with the columns of its training data."""
        X = validate_X(self.ensemble, X, for_trees=self.are_trees, reset=False)
        if self.are_trees:
            return X
        return check_array(X, accept_sparse="csr", dtype=None, ensure_all_finite=False)

    def subset(self, index: int) -> NDArray[Any] | None:
        """Return the positions of the columns that voter `index` reads, or None for all."""
        return self._subsets[index]

    def columns(self, index: int, X: Any) -> Any:
        """Return the columns of X that voter `index` reads."""
        subset = self.subset(index)
        return X if subset is None else X[:, subset]

    def votes(self, index: int, columns: Any) -> NDArray[Any]:
        """Return the votes of voter `index` on its own columns, as positions in `classes`."""
        positions = np.arange(len(self.classes))
        return voter_codes(self.voters[index], columns, positions, for_trees=self.are_trees)
