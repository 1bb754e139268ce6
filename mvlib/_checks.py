"""Checks of numerical arguments. Each error names the parameter, what it may be and what it was."""

import math
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

FloatArray = NDArray[np.float64]
#: A float where every argument was a number, else an array of the broadcast shape.
Numbers = Any

_SUM_TOLERANCE = 1e-6  # lets weights that were normalised in single precision pass


def as_floats(name: str, value: ArrayLike) -> FloatArray:
    """Return `value` as floats, refusing text, complex numbers and ragged lists."""
    try:
        array = np.asarray(value)
        if value is not None and array.dtype.kind in "biufO":
            return array.astype(np.float64, copy=False)
    except (TypeError, ValueError):
        pass
    raise ValueError(f"{name} must be a real number or an array of them; got {value!r:.60}.")


def in_range(
    name: str, value: ArrayLike, low: float = -math.inf, high: float = math.inf, ends: str = "[]"
) -> Numbers:
    """Return `value` as a float or a float array, if all of it lies between `low` and `high`.

    `ends` is the interval's pair of brackets: "[)" admits `low` and not `high`. NaN never passes.
    """
    # A user's formula calls this thousands of times with one number, where NumPy is slow.
    numbers: Numbers = float(value) if isinstance(value, int | float) else as_floats(name, value)
    inside = (numbers >= low if ends[0] == "[" else numbers > low) & (
        numbers <= high if ends[1] == "]" else numbers < high
    )
    if inside is True:
        return numbers
    if not np.all(inside):
        outside = np.asarray(numbers)[~np.asarray(inside)].flat[0]
        raise ValueError(f"{name} must lie in {ends[0]}{low:g}, {high:g}{ends[1]}; got {outside}.")
    return plain(numbers)


def probability(name: str, value: ArrayLike) -> Numbers:
    """Check numbers in [0, 1]."""
    return in_range(name, value, 0, 1)


def finite(name: str, value: ArrayLike) -> Numbers:
    """Check finite numbers."""
    return in_range(name, value, ends="()")


def positive(name: str, value: ArrayLike) -> Numbers:
    """Check finite numbers above 0."""
    return in_range(name, value, 0, ends="()")


def nonnegative(name: str, value: ArrayLike) -> Numbers:
    """Check finite numbers of at least 0."""
    return in_range(name, value, 0, ends="[)")


def counts(name: str, value: ArrayLike, least: int = 0) -> Numbers:
    """Check whole numbers of at least `least`."""
    numbers = in_range(name, value, least, ends="[)")
    if np.any(numbers % 1):
        raise ValueError(f"{name} must be a whole number; got {value!r:.60}.")
    return numbers


def count(name: str, value: ArrayLike, least: int = 0) -> int:
    """Check one whole number of at least `least`."""
    return int(counts(name, one_in_range(name, value, least, math.inf, "[)"), least))


def check_integer(name: str, value: object, least: int, most: float = math.inf) -> None:
    """Check a setting that must be an integer, and not a float or a truth value that equals one."""
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        allowed = f"from {least} to {most}" if most < math.inf else f"of at least {least}"
        raise ValueError(f"{name} must be a whole number {allowed}; got {value!r}.")


def check_flag(name: str, value: object) -> bool:
    """Check a truth value. Truthiness would not do: "no" must not make a promise."""
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False; got {value!r:.60}.")
    return bool(value)


def check_delta(delta: ArrayLike) -> float:
    """Check the probability with which one certificate may fail."""
    return one_in_range("delta", delta, 0, 1, "()")


def one_in_range(name: str, value: ArrayLike, low: float, high: float, ends: str = "[]") -> float:
    """Check one number, as `in_range` checks many."""
    numbers = in_range(name, value, low, high, ends)
    if not isinstance(numbers, float):
        raise ValueError(f"{name} must be one number; got an array of shape {numbers.shape}.")
    return numbers


def distribution(name: str, value: ArrayLike | None, size: int) -> FloatArray:
    """Return a new array of `size` probabilities that sum to 1: uniform if `value` is None."""
    if value is None:
        return np.full(size, 1 / size)
    array = as_floats(name, value)
    if array.shape != (size,):
        raise ValueError(f"{name} must have shape ({size},), one entry a voter; got {array.shape}.")
    wrong = ~(np.isfinite(array) & (array >= 0))
    if wrong.any():
        raise ValueError(
            f"{name} must be a distribution, finite and not negative; "
            f"entry {wrong.argmax()} is {array[wrong.argmax()]}."
        )
    total = float(array.sum())
    if abs(total - 1) > _SUM_TOLERANCE:
        raise ValueError(f"{name} must be a distribution and sum to 1; the sum is {total:.9g}.")
    # Dividing twice must not move a last digit, or a certified tie could fall the other way.
    return array.copy() if abs(total - 1) < 1e-14 else array / total


def plain(numbers: Numbers) -> Numbers:
    """Return a Python float in place of an array without dimensions."""
    return numbers if getattr(numbers, "ndim", 0) else float(numbers)
