"""`MajorityVoteClassifier`: bagging, with weights that minimise a bound."""

import math
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.validation import check_is_fitted

from mvlib._checks import check_integer, distribution
from mvlib._frames import take_rows
from mvlib.bounds import BOUNDS, Bound, certify, get_bound, holdout_certificate
from mvlib.bounds.certification import uncovered
from mvlib.bounds.holdout import encode_groups, refuse_groups
from mvlib.ensembles.bagging import RowTrainer, TreeTrainer, draw_bag, fit_bagged
from mvlib.ensembles.base import VoteClassifier
from mvlib.ensembles.fitting import MAX_SEED, draw_holdout, seeded_clone
from mvlib.ensembles.independence import check_independent
from mvlib.ensembles.inputs import encode_labels, validate_X
from mvlib.ensembles.settings import check_fraction, check_learner
from mvlib.ensembles.trees import is_plain_tree
from mvlib.votes import majority_vote
from mvlib.votes.counting import MAX_VOTERS


class MajorityVoteClassifier(VoteClassifier):
    r"""A bagged, weighted majority vote that bounds its own error rate.

    Each voter :math:`h` is trained on a bootstrap sample and scored on the rows that the sample
    left out. The weights :math:`\rho` minimise ``bound``, and the prediction is the hard vote

    .. math:: \mathrm{MV}_\rho(x) = \arg\max_y \sum_h \rho(h)\, \mathbb{1}(h(x) = y),

    as in Wu, Masegosa, Lorenzen, Igel and Seldin (2021). The out-of-bag certificate costs no
    data, but is often several times the true error. ``holdout=0.2`` and
    :class:`~mvlib.FoldVoteClassifier` usually certify far lower numbers.

    Parameters
    ----------
    estimator : classifier or list of classifiers, default=None
        The learner to bag; None is a random forest's tree. A list gives one voter for each
        entry. Put all preprocessing inside the learner, as a pipeline. Its ``random_state``
        parameters are overwritten.
    n_estimators : int, default=100
        The number of voters, at most 10,000. Unused if ``estimator`` is a list.
    bound : str or Bound, default="tnd"
        A name in ``mvlib.bounds.BOUNDS``, or your own :class:`~mvlib.Bound`.
    weights : {"optimize", "uniform"}, default="optimize"
        Whether the weights minimise the bound or are all equal.
    delta : float, default=0.05
        The certificate fails with probability at most ``delta``.
    prior : array-like of shape (n_voters,), default=None
        A distribution over the voters, chosen before seeing the data; None is uniform.
    max_samples : float, default=1.0
        The size of a bag, as a fraction of the training rows. Smaller bags make weaker voters,
        but leave more rows on which to score them.
    holdout : float, default=None
        The fraction of the rows to withhold, at random, from both the voters and the weights.
        The certificate is then the Clopper-Pearson limit of the vote's own error on those rows,
        and ``bound`` only chooses the weights.
    n_jobs : int, default=None
        The number of parallel jobs; -1 uses every core. It does not change the result.
    random_state : int, RandomState or None, default=None
        Seeds the hold-out, the bags and the voters.
    assume_independent : bool, default=False
        Vouch that the rows are independent draws, even if many look like copies of others. They
        are then not tested, and the certificate says so.
    verbose : bool, default=False
        Show a progress bar during training.

    Attributes
    ----------
    certificate_ : Certificate
        An upper bound on the error rate of ``predict``.
    weights_ : ndarray of shape (n_voters,)
        The voters' weights.
    statistics_ : VoteStatistics or None
        The out-of-bag counts. For another bound on the error rate of ``predict``, pass the
        weights too: ``certify(model.statistics_, "fo", weights=model.weights_)``. Without them,
        :func:`~mvlib.certify` is about the vote with equal weights, which is another predictor.
        None with ``groups``, for which those bounds do not hold.
    oob_error_ : float
        The error rate of the weighted vote when only the voters that left a row out vote on it;
        NaN with ``groups``, or if no row was left out. It is an estimate, not a guarantee.
    holdout_indices_ : ndarray or None
        The withheld rows; None without ``holdout``.
    holdout_error_ : float or None
        The vote's error rate on them; with ``groups``, the mean of the groups' rates.
    class_errors_, class_sizes_ : ndarray of shape (n_classes,)
        The rows of each class that the vote missed, and those that were scored: the withheld ones,
        or else out of bag. :func:`~mvlib.class_certificates` turns withheld rows into limits.
    estimators_ : list of classifiers
        The voters. One whose bag holds a single class is a constant classifier. XGBoost,
        which takes only the labels 0, 1, 2, ..., is wrapped where its bag has others, and is then
        the wrapper's ``estimator``.
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    n_features_in_ : int
        The number of columns of X.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if X was a data frame with text names.

    See Also
    --------
    mvlib.FoldVoteClassifier : For a learner that does not suit bagging, such as boosting.
    mvlib.ensemble_statistics : For a forest that is already fitted.

    References
    ----------
    Breiman (1996). Bagging predictors.

    Masegosa, Lorenzen, Igel and Seldin (2020). Second order PAC-Bayesian bounds for the weighted
    majority vote.

    Wu, Masegosa, Lorenzen, Igel and Seldin (2021). Chebyshev-Cantelli PAC-Bayes-Bennett inequality
    for the weighted majority vote.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from mvlib import MajorityVoteClassifier
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> model = MajorityVoteClassifier(n_estimators=20, holdout=0.2, random_state=0).fit(X, y)
    >>> model.certificate_.bound
    'hold-out'
    >>> model.holdout_error_ < model.certificate_.value < 0.2
    True
    """

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 100,
        bound: str | Bound = "tnd",
        *,
        weights: str = "optimize",
        delta: float = 0.05,
        prior: ArrayLike | None = None,
        max_samples: float = 1.0,
        holdout: float | None = None,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = None,
        assume_independent: bool = False,
        verbose: bool = False,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.bound = bound
        self.weights = weights
        self.delta = delta
        self.prior = prior
        self.max_samples = max_samples
        self.holdout = holdout
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.assume_independent = assume_independent
        self.verbose = verbose

    def fit(self, X: Any, y: Any, groups: ArrayLike | None = None) -> Self:
        """Train the voters, choose their weights and certify the vote.

        There is no ``sample_weight``: the certificate is about rows drawn like those of X.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
            Independent rows from the distribution on which the vote will be used, with no
            preprocessing fitted on them: put that inside ``estimator``.
        y : array-like of shape (n_samples,)
            Their labels.
        groups : array-like of shape (n_samples,), default=None
            The number or name of each row's group, such as its patient, if only whole groups are
            independent. It needs ``holdout``, which is then a fraction of the groups. They are
            withheld whole, and the certificate is about a random row of a new group. A search or
            ``cross_validate`` hands its ``groups`` to this method only with metadata routing on.

        Returns
        -------
        self

        Raises
        ------
        LeakageError
            Before any training, if many rows are copies or near-copies of others, or if the
            learner holds a fitted step. :ref:`leaks` says what goes unseen.
        """
        learners = self._checked_learners()
        bound = get_bound(self.bound)
        generator = self._start_fit()
        if self.holdout is None:
            refuse_groups(groups, "An out-of-bag certificate")
        self._for_trees = all(is_plain_tree(learner) for learner in self._learners())
        given, X = X, validate_X(self, X, for_trees=self._for_trees, reset=True)
        self.classes_, codes = encode_labels(y, X.shape[0])
        if reason := uncovered(bound, len(self.classes_), out_of_bag=True):
            # scikit-learn's checks look for these words.
            binary = "Only binary classification is supported. " if bound.two_classes else ""
            raise ValueError(binary + reason)
        numbers = None if groups is None else encode_groups(groups, len(codes))
        vouched = check_independent(given, codes, self.assume_independent, numbers)

        withheld = np.empty(0, dtype=np.intp)
        if self.holdout is not None:
            withheld = draw_holdout(self.holdout, len(codes), generator, numbers)
        self._rows = np.setdiff1d(np.arange(len(codes)), withheld)
        self._bag_size = max(1, round(self.max_samples * len(self._rows)))
        self._seeds = generator.randint(MAX_SEED, size=(len(learners), 2))
        trainer = (TreeTrainer if self._for_trees else RowTrainer)(
            take_rows(X, self._rows) if len(withheld) else X, codes[self._rows], self.classes_
        )
        voters = list(map(seeded_clone, learners, self._seeds[:, 1]))
        bags = (draw_bag(seed, len(self._rows), self._bag_size) for seed in self._seeds[:, 0])
        self.estimators_, out_of_bag = fit_bagged(trainer, voters, bags, self.n_jobs, self.verbose)

        statistics = out_of_bag.statistics(vouched)
        certificate = certify(statistics, bound, self.weights, self.delta, self.prior)
        self.weights_ = np.array(certificate.weights)
        truth, errs = out_of_bag.scored(self.weights_)
        # A row's relatives are in the bags that leave it out, so they can only guide the weights.
        self.statistics_ = statistics if numbers is None else None
        self.oob_error_ = float(errs.mean()) if len(errs) and numbers is None else math.nan
        self.holdout_indices_: NDArray[np.intp] | None = None
        self.holdout_error_: float | None = None
        if len(withheld):
            votes, truth = self._codes(take_rows(X, withheld)), codes[withheld]
            errs = majority_vote(votes, self.weights_) != truth
            own_groups = None if numbers is None else numbers[withheld]
            certificate = holdout_certificate(
                votes, truth, self.weights_, self.delta, groups=own_groups
            )
            self.holdout_indices_ = withheld
            self.holdout_error_ = certificate.parameters["holdout_loss"]
        self._count_by_class(truth, errs)
        self.certificate_ = replace(certificate, vouched=vouched)
        return self

    @property
    def estimators_samples_(self) -> list[NDArray[np.intp]]:
        """The rows of X in each voter's bag, with repeats. They are redrawn, not stored."""
        check_is_fitted(self)
        rows = self._rows
        return [rows[draw_bag(seed, len(rows), self._bag_size)] for seed in self._seeds[:, 0]]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        bound = BOUNDS.get(self.bound) if isinstance(self.bound, str) else self.bound
        tags.classifier_tags.multi_class = not getattr(bound, "two_classes", False)
        return tags

    def _learners(self) -> list[Any]:
        if self.estimator is None:
            return [DecisionTreeClassifier(max_features="sqrt")]
        if not isinstance(self.estimator, list | tuple):
            return [self.estimator]
        # Pairs of a name and a learner, as VotingClassifier takes them, are welcome too.
        return [
            entry[-1] if isinstance(entry, tuple) and entry else entry for entry in self.estimator
        ]

    def _checked_learners(self) -> list[Any]:
        """Check the parameters of the bagging, and return the learner of each voter."""
        learners = self._learners()
        check_integer("n_estimators", self.n_estimators, 1, MAX_VOTERS)
        check_integer("The length of the list estimator", len(learners), 1, MAX_VOTERS)
        for learner in learners:
            check_learner(learner)
        if not isinstance(self.estimator, list | tuple):
            learners *= self.n_estimators
        if not isinstance(self.weights, str) or self.weights not in ("optimize", "uniform"):
            raise ValueError(f"weights must be 'optimize' or 'uniform'; got {self.weights!r}.")
        distribution("prior", self.prior, len(learners))
        check_fraction("max_samples", self.max_samples, allow_all=True)
        if self.holdout is not None:
            check_fraction("holdout", self.holdout, allow_all=False)
        return learners
