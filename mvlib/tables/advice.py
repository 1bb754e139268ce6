"""What to try next. Advice never holds a second certificate, which a user could pick unpaid."""

from mvlib._options import option
from mvlib.inequalities import clopper_pearson_lower, clopper_pearson_upper
from mvlib.tables.job import HOLDOUT_FRACTION, Method, Outcome
from mvlib.tables.reading.wording import quote


def recommends_holdout(outcome: Outcome, method: Method) -> bool:
    """Tell whether a hold-out is expected to certify less, even after paying for the choice.

    The forecast is the hold-out's limit at half of delta, if the withheld rows err at the rate
    that was seen out of bag. It is not a certificate, so it is never shown.
    """
    if method.holdout is not None:
        return False
    error, n_rows = outcome.uniform_error, len(outcome.examples.y)
    if not method.predictions:
        error, n_rows = outcome.oob_error, int(HOLDOUT_FRACTION * n_rows)
    if error is None or n_rows == 0:
        return False
    forecast = clopper_pearson_upper(round(error * n_rows), n_rows, method.delta / 2)
    return bool(forecast < outcome.model.certificate_.value)


def advise(outcome: Outcome, method: Method) -> list[str]:
    """Return suggestions in plain words, ending with the price of following any of them."""
    value, baseline = outcome.model.certificate_.value, outcome.examples.baseline_error
    error = outcome.oob_error if outcome.holdout_error is None else outcome.holdout_error
    advice = []
    if recommends_holdout(outcome, method):
        how = (
            "It scores the equal-weight vote itself on every row."
            if method.predictions
            else "It withholds a fifth of the rows and scores the vote itself on them."
        )
        instead = " in place of the fold vote" if method.ensemble == "fold-vote" else ""
        advice.append(
            f"We recommend {option('holdout')}{instead}: expect a lower certificate on this "
            f"table. {how}"
        )
    if value >= baseline:
        if error is not None and error >= 0.9 * baseline:
            advice.append(
                "The vote does little or no better than always answering the commonest class. "
                "No bound can mend that: it needs better "
                f"{'voters' if method.predictions else 'features'} or more rows."
            )
        else:
            advice.append(
                "The certificate does not show that the vote beats always answering the commonest "
                "class. More rows tighten every bound."
            )
        if method.holdout is None and method.ensemble != "fold-vote":
            if not method.predictions:
                fold_vote = option("ensemble", "fold-vote")
                advice.append(f"Try {fold_vote}: usually tighter, and all rows train it.")
            if method.bound != "fo":
                advice.append(
                    f"Try {option('bound', 'fo')}: it needs fewer rows, but can worsen the vote."
                )
    errors, sizes = outcome.class_errors, outcome.class_sizes
    least = clopper_pearson_lower(errors, sizes, method.delta / len(sizes))
    if not method.per_class and least.max() > value:
        k = least.argmax()  # the class whose error is most surely above the certificate
        needed = ["per_class"] if method.holdout else ["holdout", "per_class"]
        advice.append(
            f"The vote missed {errors[k] / sizes[k]:.0%} of the class "
            f"{quote(outcome.examples.classes[k])}. The certificate is an average over the "
            f"classes, and does not cover that. {' '.join(map(option, needed))} limits each."
        )
    if advice:
        advice.append(
            "Trying again is a choice made from the data, and has a price. To keep the better of "
            f"two settings at this confidence, run both with {option('delta', method.delta / 2)} "
            "(of j settings or seeds, with delta divided by j)."
        )
    return advice
