"""Statistics of voters that are already fitted: out of bag, or on a validation set."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from mvlib.bounds.holdout import refuse_groups
from mvlib.ensembles.bagging import OutOfBag
from mvlib.ensembles.bags import check_bags, recover_bags
from mvlib.ensembles.base import VoteClassifier
from mvlib.ensembles.checked_parameters import check_ignores_zero_weights
from mvlib.ensembles.errors import NoOutOfBagError
from mvlib.ensembles.hard_vote import HardVote
from mvlib.ensembles.independence import check_independent
from mvlib.ensembles.inputs import label_codes, validate_y
from mvlib.ensembles.members import BAGGED, Members
from mvlib.ensembles.replay import bag_weights, ignores_missing, refit_matches, tree_matches
from mvlib.ensembles.seen_rows import check_unseen
from mvlib.ensembles.settings import check_learner
from mvlib.ensembles.trees import is_plain_tree
from mvlib.votes import VoteStatistics
from mvlib.votes.counting import check_voter_count
from mvlib.votes.labels import as_labels, refuse_codes


def ensemble_statistics(
    ensemble: Any, X: Any, y: Any, *, groups: None = None, assume_independent: bool = False
) -> VoteStatistics:
    """Count a fitted bagged ensemble's errors on the rows that each voter left out.

    Nothing is taken on trust. The bags are drawn again to show that they are uniform. Each bag is
    passed through its tree, and must reproduce the leaves' weighted counts. A voter that is not
    a tree is refitted on its bag and must come out the same, which takes about as long as
    training and predicting did.

    A certificate from these statistics covers the *hard* vote,
    ``HardVote(ensemble, certificate.weights)``. It does not cover ``ensemble.predict``, which
    averages probabilities.

    Parameters
    ----------
    ensemble : RandomForestClassifier, ExtraTreesClassifier or BaggingClassifier
        Fitted, with parameters that were not tuned on X and y.
    X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
        The training data, in its training order.
    y : array-like of shape (n_samples,)
        The training labels.
    groups : None
        Grouped rows are refused. :func:`~mvlib.holdout_certificate` takes them.
    assume_independent : bool, default=False
        Vouch that the rows are independent draws, even if many look like copies of others. They
        are then not tested, and the certificate says so.

    Returns
    -------
    VoteStatistics
        The out-of-bag counts, for :func:`~mvlib.certify`.

    Raises
    ------
    ValueError
        With the reason and a hint, wherever the left-out rows may not be held out: no
        bagging, other data, bags that are not uniform, or a learner that looks at rows of weight
        zero. Tuning and preprocessing done beforehand leave no trace, and cannot be refused.
    LeakageError
        If many rows are copies or near-copies of others.

    See Also
    --------
    mvlib.certify_model : Prefer it if you have unlabelled rows. It is far tighter, and covers
        ``ensemble.predict``.
    mvlib.validation_statistics : For voters that were not bagged, or were tuned on X and y.
    mvlib.MajorityVoteClassifier : To train, weight and certify in one step.
    mvlib.HardVote : The predictor that the certificate covers.

    References
    ----------
    Lorenzen, Igel and Seldin (2019). On PAC-Bayesian bounds for random forests.

    Masegosa, Lorenzen, Igel and Seldin (2020). Second order PAC-Bayesian bounds for the weighted
    majority vote.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from sklearn.ensemble import RandomForestClassifier
    >>> from mvlib import HardVote, certify, ensemble_statistics
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> forest = RandomForestClassifier(20, random_state=0).fit(X, y)
    >>> certificate = certify(ensemble_statistics(forest, X, y), "fo")
    >>> HardVote(forest, certificate.weights).predict(X[:3]).tolist()
    [0, 0, 0]
    """
    refuse_groups(groups, "An out-of-bag certificate")
    _check_kind(ensemble)
    members = Members(ensemble)
    check_voter_count(len(members.voters))
    bags = recover_bags(ensemble)
    given, X = X, members.read(X)
    codes = _training_codes(members, y, X.shape[0])
    check_bags(ensemble, bags, len(codes))
    vouched = check_independent(given, codes, assume_independent)

    votes = np.zeros((len(bags), len(codes)), dtype=codes.dtype)
    held_out = np.ones(votes.shape, dtype=bool)
    for index, bag in enumerate(bags):
        columns = members.columns(index, X)
        _check_voter(members, index, columns, codes, bag)
        held_out[index, bag] = False
        if (rows := np.flatnonzero(held_out[index])).size:
            votes[index, rows] = members.votes(index, columns[rows])
    return OutOfBag(votes, held_out, codes, members.classes).statistics(vouched)


def validation_statistics(
    voters: Any, X: Any, y: Any, *, groups: None = None, assume_independent: bool = False
) -> VoteStatistics:
    """Count the errors of any fitted voters on a validation set.

    How the voters were made does not matter: boosting, class balancing, tuning and other
    libraries are all allowed. A certificate from these statistics covers
    ``HardVote(voters, certificate.weights)``, and the weights may be optimised on these same
    rows. If the weights are already fixed, :func:`~mvlib.holdout_certificate` is much tighter.

    Parameters
    ----------
    voters : fitted ensemble or list
        As for :class:`~mvlib.HardVote`.
    X : rows, in any form that the voters take
        Independent rows that played no part in making or choosing the voters. That is your
        promise, of which only some breaches can be seen: see the notes.
    y : array-like of shape (n_samples,)
        Their labels.
    groups : None
        Grouped rows are refused. :func:`~mvlib.holdout_certificate` takes them.
    assume_independent : bool, default=False
        Vouch that the rows are independent draws, even if many look like copies of others. They
        are then not tested, and the certificate says so.

    Returns
    -------
    VoteStatistics
        Counts in which every row is held out from every voter.

    Raises
    ------
    ValueError
        If the rows are plainly training data or near-copies of each other, or a voter predicts the
        codes 0, 1, 2, ... in place of the labels, as the ``estimators_`` of an ensemble do.

    See Also
    --------
    mvlib.ensemble_statistics : For a bagged ensemble, which needs no validation set.
    mvlib.holdout_certificate : For one model, or a vote whose weights are already fixed.
    mvlib.VoteStatistics.from_predictions : For a table of predictions, in place of the voters.

    Notes
    -----
    Training rows are recognised, in any order, by their traces in scikit-learn's classification
    trees. Those of any other learner go unseen, as does a small part of them, and void the
    certificate all the same. :ref:`leaks` has the measurements.

    References
    ----------
    Masegosa, Lorenzen, Igel and Seldin (2020). Second order PAC-Bayesian bounds for the weighted
    majority vote.

    Examples
    --------
    >>> from mvlib import validation_statistics
    >>> voters = [lambda X, t=t: [int(x > t) for x in X] for t in (1, 2, 3)]
    >>> validation_statistics(voters, [0.5, 1.5, 2.5, 3.5], [0, 0, 1, 1]).losses.tolist()
    [0.25, 0.0, 0.25]
    """
    refuse_groups(groups, "A PAC-Bayes certificate")
    vote = HardVote(voters)
    check_voter_count(len(vote.weights_))
    votes, truth = vote.voter_predictions(X), as_labels("y", y, 1)
    if isinstance(voters, list | tuple) and len(votes) == len(truth) > 0:
        for index, voter in enumerate(voters):
            own = np.asarray(voter.classes_) if hasattr(voter, "classes_") else None
            refuse_codes(f"The predictions of voter {index}", votes[:, [index]], truth, own)
    statistics = VoteStatistics.from_predictions(votes, truth, held_out="all")
    check_unseen(voters, X, truth)
    vouched = check_independent(X, np.unique(truth, return_inverse=True)[1], assume_independent)
    # A class that the validation rows happen to lack still rules out the two-class bounds.
    known = statistics.classes if vote.classes_ is None else vote.classes_
    classes = np.union1d(statistics.classes, as_labels("classes", known, 1))
    return replace(statistics, classes=classes, vouched=vouched)


def _check_kind(ensemble: Any) -> None:
    if type(ensemble) in BAGGED:
        return
    name = type(ensemble).__name__
    if isinstance(ensemble, BAGGED):
        raise NoOutOfBagError(
            f"{name} is a subclass of scikit-learn's ensemble, and may draw its bags or train its "
            "voters in a way that reads the left-out rows. Use the class itself, or train it "
            "inside mvlib.FoldVoteClassifier."
        )
    if isinstance(ensemble, Pipeline):
        raise NoOutOfBagError(
            "ensemble is a Pipeline, whose preprocessing was fitted on all rows, the left-out "
            "ones too. Put the preprocessing inside each voter, with "
            "mvlib.MajorityVoteClassifier(make_pipeline(preprocessing, tree))."
        )
    if isinstance(ensemble, VoteClassifier):
        raise NoOutOfBagError(
            f"A fitted {name} needs no reading: its certificate is in certificate_."
        )
    if hasattr(ensemble, "best_params_"):
        raise NoOutOfBagError(
            f"ensemble is a {name}, which used every row to choose the parameters, so none is held "
            "out. Run the search inside mvlib.FoldVoteClassifier."
        )
    raise NoOutOfBagError(
        "ensemble must be a fitted RandomForestClassifier, ExtraTreesClassifier or "
        f"BaggingClassifier; got {name}, which is not bagged in a way that can be checked, so no "
        "row is known to be held out from its voters. Train it inside mvlib.FoldVoteClassifier."
    )


def _training_codes(members: Members, y: Any, n_rows: int) -> NDArray[Any]:
    labels = validate_y(y, n_rows)
    found, expected = np.unique(labels).tolist(), members.classes.tolist()
    if found != expected:
        raise NoOutOfBagError(
            f"y is not the training labels: it holds the classes {found!r:.80}, and the ensemble "
            f"was fitted on {expected!r:.80}. Pass the very X and y that were given to fit."
        )
    return label_codes(labels, members.classes)


def _check_voter(
    members: Members, index: int, X: Any, codes: NDArray[Any], bag: NDArray[Any]
) -> None:
    """Refuse a voter unless it is a function of its bag alone."""
    voter = members.voters[index]
    by_weights = has_fit_parameter(voter, "sample_weight")
    if not is_plain_tree(voter):
        check_learner(voter)
        if by_weights:
            check_ignores_zero_weights(voter)
            if len(np.unique(codes[bag])) < len(members.classes):
                raise NoOutOfBagError(
                    f"The bag of voter {index} lacks a class, and BaggingClassifier showed the "
                    "voter that class through left-out rows with zero weights. Train with "
                    "mvlib.MajorityVoteClassifier, which drops them."
                )
    if members.are_trees:
        weights = bag_weights(members.ensemble, codes, bag)
        if not tree_matches(voter, X, codes, weights):
            raise NoOutOfBagError(
                "X and y are not the training data in its training order: passing the bag of tree "
                f"{index} through it does not reproduce the weighted counts of its leaves. The "
                "rows were shuffled or changed, or the tree was grown with sample_weight or under "
                "other settings (a warm start). Pass the very X and y that were given to fit, or "
                "refit in one call."
            )
        if not ignores_missing(voter, X, codes, weights):
            raise NoOutOfBagError(
                f"Tree {index} was swayed by a NaN in a row that its bag left out, as trees with "
                "random splits are before scikit-learn 1.9. Refit with a later scikit-learn, or "
                "train with mvlib.MajorityVoteClassifier(ExtraTreeClassifier()), which hides "
                "those rows."
            )
    elif not refit_matches(voter, X, codes, bag, by_weights=by_weights):
        raise NoOutOfBagError(
            f"X and y are not the training data in its training order: refitting voter {index} on "
            "its bag does not reproduce it. The rows were shuffled or changed, or the voter had "
            "further arguments to fit, is not deterministic, or has per-class parameters and a "
            "bag that lacks a class. Pass the very X and y that were given to fit, or train with "
            "mvlib.MajorityVoteClassifier."
        )
