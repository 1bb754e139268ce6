"""`certify_model`: the transfer certificate of a fitted classifier, through a twin."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from mvlib._checks import check_delta
from mvlib._frames import take_rows
from mvlib.bounds import Certificate, transfer_certificate
from mvlib.bounds.holdout import refuse_groups
from mvlib.diagnostics import LeakageError
from mvlib.ensembles.fitting import MAX_SEED, draw_holdout, fit_on_rows, seeded_clone
from mvlib.ensembles.hard_vote import predict_labels
from mvlib.ensembles.independence import check_independent
from mvlib.ensembles.inputs import encode_labels, validate_unlabelled, validate_X
from mvlib.ensembles.settings import check_fraction, check_learner, random_generator
from mvlib.votes.labels import as_labels, check_comparable

_OWN_TWIN = "Train a twin yourself, and pass its labels to mvlib.transfer_certificate."


class Model(BaseEstimator):  # type: ignore[misc]
    """Holds the columns of X for scikit-learn's checks. A pipeline has no place for them."""


def certify_model(
    model: Any,
    X: Any,
    y: Any,
    X_unlabelled: Any,
    holdout: float = 0.2,
    delta: float = 0.05,
    random_state: int | np.random.RandomState | None = None,
    *,
    groups: None = None,
    assume_independent: bool = False,
) -> Certificate:
    """Certify the ``predict`` of a classifier that is already trained on every labelled row.

    A twin, a clone of the model, is trained without a random share of the rows and scored on
    them. The certificate is the limit of its error, plus the limit of the rate at which it differs
    from the model on unlabelled rows. That costs one more fit. The model is not changed.

    The twin inherits the model's settings, so **tuning on all rows voids the certificate**, as does
    any preprocessing that was fitted on X beforehand. Neither leaves a trace. Pass the fitted
    search or pipeline itself, and not its ``best_estimator_`` or last step: the twin then repeats
    those steps on its own rows.

    Parameters
    ----------
    model : fitted classifier
        Anything that ``sklearn.base.clone`` can copy and ``fit(X, y)`` can train: a forest,
        boosting, XGBoost, a pipeline, a search. It is refused if a parameter holds a fitted
        estimator, or is trained in place as a network's instance can be: the twin would inherit it.
    X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
        The labelled rows, independent draws from the distribution on which the model will be used.
    y : array-like of shape (n_samples,)
        Their labels, as the model predicts them.
    X_unlabelled : like X, of shape (n_unlabelled, n_features)
        Further rows from that distribution, which the model has not seen. Many rows copied from X,
        or a column that is plainly distributed otherwise, are refused. A few copies, altered
        copies (rounded, or with new identifiers) and a slight shift go unseen, and void the
        certificate all the same.
    holdout : float, default=0.2
        The fraction of the rows to withhold from the twin.
    delta : float, default=0.05
        The certificate fails with probability at most ``delta``.
    random_state : int, RandomState or None, default=None
        Seeds the withheld rows and the twin. Do not try several and keep the best.
    groups : None
        Grouped rows are refused. :func:`~mvlib.holdout_certificate` takes them.
    assume_independent : bool, default=False
        Vouch that the rows are independent draws, even if many look like copies of others. They
        are then not tested, and the certificate says so.

    Returns
    -------
    Certificate
        An upper bound on the error rate of ``model.predict``.

    Raises
    ------
    LeakageError
        If many rows are copies or near-copies of others, if the unlabelled rows are plainly no
        further draws, or if the twin would not start untrained.

    See Also
    --------
    mvlib.transfer_certificate : For a model from other software, or a twin of your own.
    mvlib.holdout_certificate : Prefer it if there are labelled rows that the model never saw.
    mvlib.ensemble_statistics : For a bagged ensemble, when there are no unlabelled rows.

    References
    ----------
    Kääriäinen (2005). Generalization error bounds using unlabeled data.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> from sklearn.linear_model import LogisticRegression
    >>> from mvlib import certify_model
    >>> rows, labels = make_classification(4000, class_sep=2, random_state=0)
    >>> X, y, X_unlabelled = rows[:2000], labels[:2000], rows[2000:]
    >>> model = LogisticRegression().fit(X, y)
    >>> certificate = certify_model(model, X, y, X_unlabelled, random_state=0)
    >>> certificate.bound, certificate.value < 0.1
    ('transfer', True)
    """
    refuse_groups(groups, "certify_model")
    check_learner(model, "model", _OWN_TWIN)
    check_fraction("holdout", holdout, allow_all=False)
    check_delta(delta)
    generator = random_generator(random_state)
    if X_unlabelled is None:
        raise ValueError(
            "X_unlabelled must hold further rows, on which to compare the model with its twin; "
            "got None. Without any, train with mvlib.FoldVoteClassifier, or withhold rows for "
            "mvlib.holdout_certificate."
        )
    columns = Model()
    X = validate_X(columns, X, for_trees=False, reset=True)
    classes, codes = encode_labels(y, X.shape[0])
    y = classes[codes]
    unlabelled = validate_unlabelled(columns, X_unlabelled, X, for_trees=False)
    withheld = draw_holdout(holdout, len(y), generator)
    own_labels = predict_labels(model, X_unlabelled, "model.predict")
    check_comparable("model.predict", own_labels, "y", as_labels("y", classes, 1))
    vouched = check_independent(X, codes, assume_independent)

    twin = seeded_clone(model, generator.randint(MAX_SEED))
    try:
        twin = fit_on_rows(twin, X, y, np.setdiff1d(np.arange(len(y)), withheld), classes)
    except LeakageError as error:
        raise LeakageError(f"{error} {_OWN_TWIN}") from None
    except (TypeError, ValueError, IndexError) as error:
        raise ValueError(
            "A clone of the model, in which nothing is fitted, cannot be trained on a part of "
            f"X and y alone. {_OWN_TWIN} Its fit said: {error}"
        ) from error
    certificate = transfer_certificate(
        predict_labels(twin, take_rows(X, withheld), "twin.predict"),
        y[withheld],
        predict_labels(twin, unlabelled, "twin.predict"),
        own_labels,
        delta,
    )
    return replace(certificate, vouched=vouched)
