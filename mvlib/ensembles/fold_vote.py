"""The fold vote: any learner, trained on all the data, with a certificate."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier
from sklearn.utils.parallel import delayed

from mvlib._checks import check_integer
from mvlib._frames import take_rows
from mvlib.bounds import fold_vote_certificate
from mvlib.bounds.holdout import refuse_groups
from mvlib.ensembles.base import VoteClassifier
from mvlib.ensembles.fitting import MAX_SEED, fit_on_rows, parallel, seeded_clone, with_progress
from mvlib.ensembles.independence import check_independent
from mvlib.ensembles.inputs import encode_labels, validate_unlabelled, validate_X
from mvlib.ensembles.settings import check_learner

MAX_FOLDS = 999


def default_member(n_folds: int) -> Any:
    """Return a forest of which `n_folds` cost a little less than one ordinary forest of 100.

    Its trees draw no bootstrap sample. The fold already does the holding out, and a second cut
    would leave a tree 42% of the rows. The members together then see each row ``n_folds - 1``
    times a tree, and 100 bootstrap samples see it 63 times. The rest pays for scoring the folds.
    """
    return RandomForestClassifier(max(1, 58 // (n_folds - 1)), bootstrap=False)


class FoldVoteClassifier(VoteClassifier):
    r"""The equal vote of classifiers that each leave out one fold, with a certificate.

    The rows are split at random, without looking at them, into :math:`K` folds. Member
    :math:`k` is trained on all folds but the :math:`k`-th, on which it is scored. Each member
    casts one hard label. The vote errs only if at least :math:`(K + 1)/2` members do, so with
    probability :math:`1 - \delta`

    .. math:: L(\mathrm{vote}) \le \frac{2K}{K + 1} \cdot \frac{1}{K} \sum_k U_k,

    where :math:`U_k` is the Clopper-Pearson upper limit, at :math:`\delta/K`, of member
    :math:`k`'s error on its fold. Every row trains the predictor, and a member may be any
    learner: boosting, class balancing, preprocessing and tuning are all allowed *inside* it.
    A plain hold-out (``MajorityVoteClassifier(holdout=0.2)``) usually certifies a lower number,
    at the price of rows that never train the predictor.

    Parameters
    ----------
    estimator : classifier, default=None
        The learner of each member. Its ``random_state`` parameters are overwritten. None is a
        random forest with ``bootstrap=False``, sized so that the members together cost no more
        than one ordinary forest of 100 trees: 29 trees each with three folds, 14 with five, and
        never fewer than one. On noisy labels and few features, ordinary forests such as
        ``RandomForestClassifier(33)`` tend to do a few percent better.
    n_folds : int, default=3
        :math:`K`, odd and at least 3.
    delta : float, default=0.05
        The certificate fails with probability at most ``delta``.
    n_jobs : int, default=None
        The number of parallel jobs; -1 uses every core. It does not change the result.
    random_state : int, RandomState or None, default=None
        Seeds the folds and the members.
    assume_independent : bool, default=False
        Vouch that the rows are independent draws, even if many look like copies of others. They
        are then not tested, and the certificate says so.
    verbose : bool, default=False
        Show a progress bar during training.

    Attributes
    ----------
    certificate_ : Certificate
        An upper bound on the error rate of ``predict``.
    estimators_ : list of classifiers
        The members. One whose rows hold a single class is a constant classifier. XGBoost,
        which takes only the labels 0, 1, 2, ..., is wrapped where its rows have others, and is
        then the wrapper's ``estimator``.
    weights_ : ndarray of shape (n_folds,)
        The members' weights, all equal.
    folds_ : ndarray of shape (n_samples,)
        The fold of each training row: member ``k`` never saw the rows with ``folds_ == k``.
    fold_errors_ : ndarray of shape (n_folds,)
        Each member's number of errors on its fold.
    fold_sizes_ : ndarray of shape (n_folds,)
        Each fold's number of rows.
    oob_error_ : float
        The members' cross-validated error rate. It is an estimate, and the vote is usually better.
    class_errors_, class_sizes_ : ndarray of shape (n_classes,)
        The rows of each class that their member missed, and all its rows. Their ratio is an
        estimate too.
    n_unlabelled_ : int
        The number of unlabelled rows.
    n_split_ : int
        The number of those on which the members were not unanimous.
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    n_features_in_ : int
        The number of columns of X.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if X was a data frame with text names.

    See Also
    --------
    mvlib.MajorityVoteClassifier : For bagging with optimised weights, or a plain hold-out.
    mvlib.fold_vote_certificate : For members that you trained on folds yourself.

    References
    ----------
    Blum, Kalai and Langford (1999). Beating the hold-out: bounds for K-fold and progressive
    cross-validation.

    Clopper and Pearson (1934). The use of confidence or fiducial limits illustrated in the case of
    the binomial.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from mvlib import FoldVoteClassifier
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> model = FoldVoteClassifier(random_state=0).fit(X, y)
    >>> model.fold_sizes_
    array([190, 190, 189])
    >>> model.oob_error_ < model.certificate_.value < 0.2
    True
    """

    def __init__(
        self,
        estimator: Any = None,
        n_folds: int = 3,
        *,
        delta: float = 0.05,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = None,
        assume_independent: bool = False,
        verbose: bool = False,
    ) -> None:
        self.estimator = estimator
        self.n_folds = n_folds
        self.delta = delta
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.assume_independent = assume_independent
        self.verbose = verbose

    def fit(self, X: Any, y: Any, X_unlabelled: Any = None, *, groups: None = None) -> Self:
        """Train the members and certify their vote.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
            Independent rows from the distribution on which the vote will be used, with no
            preprocessing fitted on them: put that inside ``estimator``.
        y : array-like of shape (n_samples,)
            Their labels.
        X_unlabelled : like X, of shape (n_unlabelled, n_features), default=None
            Further rows from the same distribution, not taken from X. Where the members seldom
            disagree on them, the certificate is tighter: see
            :func:`mvlib.fold_vote_certificate`. Decide whether to pass them before you see
            either certificate. They do not change the predictor. A ``Pipeline`` around the vote
            does not transform them, so put its steps inside ``estimator``. Many rows copied from X,
            or a column that is plainly distributed otherwise, are refused. A few copies or a
            slight shift go unseen, and void the certificate all the same.
        groups : None
            Grouped rows are refused. :class:`~mvlib.MajorityVoteClassifier` takes them.

        Returns
        -------
        self

        Raises
        ------
        LeakageError
            Before any training, if many rows are copies or near-copies of others, or if the
            learner holds a fitted step. :ref:`leaks` says what goes unseen.
        """
        check_learner(self._learners()[0])
        check_integer("n_folds", self.n_folds, 3, MAX_FOLDS)
        if self.n_folds % 2 == 0:
            raise ValueError(f"n_folds must be odd, such as 3 or 5; got {self.n_folds}.")
        generator = self._start_fit()
        refuse_groups(groups, "The fold vote")
        self._for_trees = self.estimator is None
        given, X = X, validate_X(self, X, for_trees=self._for_trees, reset=True)
        self.classes_, codes = encode_labels(y, X.shape[0])
        y = self.classes_[codes]
        if len(y) < self.n_folds:
            raise ValueError(
                f"X must have a row for each of the n_folds={self.n_folds} folds; "
                f"got n_samples={len(y)}."
            )
        if X_unlabelled is not None:
            X_unlabelled = validate_unlabelled(self, X_unlabelled, X, for_trees=self._for_trees)
        vouched = check_independent(given, codes, self.assume_independent)

        self.folds_ = generator.permutation(len(y)) % self.n_folds
        members = self._fit_members(X, y, generator.randint(MAX_SEED, size=self.n_folds))
        self.estimators_ = with_progress(members, self.n_folds, self.verbose)
        self.weights_ = np.full(self.n_folds, 1 / self.n_folds)

        self.fold_sizes_ = np.bincount(self.folds_)
        errs = np.zeros(len(y), dtype=bool)
        for fold, member in enumerate(self.estimators_):
            rows = np.flatnonzero(self.folds_ == fold)
            errs[rows] = self._voter_codes(member, take_rows(X, rows)) != codes[rows]
        self.fold_errors_ = np.bincount(self.folds_[errs], minlength=self.n_folds)
        self.oob_error_ = float(errs.mean())
        self._count_by_class(codes, errs)

        self.n_unlabelled_ = self.n_split_ = 0
        if X_unlabelled is not None:
            votes = self._codes(X_unlabelled)
            self.n_unlabelled_ = len(votes)
            self.n_split_ = int(np.count_nonzero((votes != votes[:, :1]).any(axis=1)))
        certificate = fold_vote_certificate(
            self.fold_errors_,
            self.fold_sizes_,
            delta=self.delta,
            n_unlabelled=self.n_unlabelled_,
            n_split=self.n_split_,
        )
        self.certificate_ = replace(certificate, vouched=vouched)
        return self

    def _learners(self) -> list[Any]:
        return [RandomForestClassifier() if self.estimator is None else self.estimator]

    def _fit_members(self, X: Any, y: NDArray[Any], seeds: NDArray[Any]) -> Iterator[Any]:
        training_rows = [np.flatnonzero(self.folds_ != fold) for fold in range(self.n_folds)]
        if self.estimator is not None:
            yield from parallel(self.n_jobs, self.verbose)(
                delayed(fit_on_rows)(seeded_clone(self.estimator, seed), X, y, rows, self.classes_)
                for seed, rows in zip(seeds, training_rows, strict=True)
            )
            return
        for seed, rows in zip(seeds, training_rows, strict=True):
            forest = default_member(self.n_folds)
            forest.set_params(n_jobs=self.n_jobs, random_state=int(seed)).fit(X[rows], y[rows])
            # Threads add up the trees' probabilities in any order, which could move a tie.
            yield forest.set_params(n_jobs=None)
