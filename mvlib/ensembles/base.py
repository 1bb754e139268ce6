"""What the two estimators share: a hard vote of the fitted `estimators_`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import get_tags
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_is_fitted

from mvlib._checks import check_delta
from mvlib._frames import naming_text_columns
from mvlib.ensembles.inputs import validate_X
from mvlib.ensembles.settings import check_n_jobs, random_generator
from mvlib.ensembles.trees import voter_codes
from mvlib.votes import majority_vote, vote_shares


class VoteClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Prediction by the weighted hard vote of `estimators_`."""

    classes_: NDArray[Any]
    estimators_: list[Any]
    weights_: NDArray[np.float64]
    delta: float
    n_jobs: int | None
    random_state: int | np.random.RandomState | None
    _for_trees: bool
    assume_independent = verbose = False  # for a pickle that lacks them
    # With metadata routing, groups that reach a splitter must reach `fit` too.
    __metadata_request__fit = {"groups": True}

    def predict(self, X: Any) -> NDArray[Any]:
        """Predict by the hard vote that ``certificate_`` certifies.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
            The rows to classify. They are never changed, even by a voter that works in place.

        Returns
        -------
        ndarray of shape (n_samples,)
            The class with the most weight. Ties go to the smallest label.
        """
        winners = majority_vote(self._codes(self._read(X)), self.weights_)
        labels: NDArray[Any] = self.classes_[winners]
        return labels

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return each class's share of the vote, which is not a calibrated probability.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
            The rows to classify.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            The weight of the voters that chose each of ``classes_``.
        """
        codes = self._codes(self._read(X))
        return vote_shares(codes, self.weights_, classes=np.arange(len(self.classes_)))

    def voter_predictions(self, X: Any) -> NDArray[Any]:
        """Return every voter's label for every row.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
            The rows to classify.

        Returns
        -------
        ndarray of shape (n_samples, n_voters)
            Labels from ``classes_``.
        """
        codes = self._codes(self._read(X))
        labels: NDArray[Any] = self.classes_[codes]
        return labels

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "certificate_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        accepted = [
            get_tags(learner).input_tags
            for learner in self._learners()
            if hasattr(learner, "__sklearn_tags__") and not isinstance(learner, type)
        ]
        tags.input_tags.sparse = all(kinds.sparse for kinds in accepted)
        tags.input_tags.allow_nan = all(kinds.allow_nan for kinds in accepted)
        tags.input_tags.positive_only = any(kinds.positive_only for kinds in accepted)
        return tags

    def _learners(self) -> list[Any]:
        """Return the distinct unfitted learners that the parameters ask for."""
        raise NotImplementedError

    def _start_fit(self) -> np.random.RandomState:
        """Check the parameters that both estimators have, and return the fit's generator."""
        check_delta(self.delta)
        check_n_jobs(self.n_jobs)
        generator = random_generator(self.random_state)
        # Drop an earlier fit, so that a fit that fails leaves no certificate for other voters.
        for name in [name for name in vars(self) if name.endswith("_") and name[0] != "_"]:
            delattr(self, name)
        return generator

    def _count_by_class(self, codes: NDArray[Any], errs: NDArray[np.bool_]) -> None:
        """Count the scored rows of each class, and the errors among them."""
        self.class_sizes_ = np.bincount(codes, minlength=len(self.classes_))
        self.class_errors_ = np.bincount(codes[errs], minlength=len(self.classes_))

    def _read(self, X: Any) -> Any:
        check_is_fitted(self)
        return validate_X(self, X, for_trees=self._for_trees, reset=False)

    def _codes(self, X: Any) -> NDArray[Any]:
        """Return each voter's vote as a position in `classes_`, rows by voters."""
        with naming_text_columns(X):
            columns = Parallel(n_jobs=self.n_jobs, prefer="threads")(
                delayed(self._voter_codes)(voter, X) for voter in self.estimators_
            )
        return np.stack(columns).T

    def _voter_codes(self, voter: Any, X: Any) -> NDArray[Any]:
        return voter_codes(voter, X, self.classes_, for_trees=self._for_trees)
