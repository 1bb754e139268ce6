"""What a user asks of ``mvlib certify``, and what comes of it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from mvlib.tables import limits
from mvlib.tables.examples import Examples
from mvlib.tables.model import TableModel
from mvlib.tables.report.report import VoteReport

HOLDOUT_FRACTION = 0.2


@dataclass(frozen=True)
class Method:
    """One vote and one certificate, chosen before the file is read."""

    bound: str = "tnd"
    weights: Literal["optimize", "uniform"] = "optimize"
    delta: float = 0.05
    ensemble: str = "forest"
    n_voters: int = 100
    n_folds: int = 3
    holdout: float | None = None
    seed: int = 0
    n_jobs: int = 1
    max_memory: float = limits.MAX_GIGABYTES
    per_class: bool = False
    progress: bool = False
    report: bool = False

    @property
    def predictions(self) -> bool:
        """Whether the voters exist already, each as a column of the table."""
        return self.ensemble == "predictions"

    @property
    def trees_per_fold(self) -> int:
        """The size of each forest in a fold vote."""
        return max(1, self.n_voters // self.n_folds)


@dataclass(frozen=True)
class Outcome:
    """The certified model, and the facts that a report gives about it.

    `class_errors` and `class_sizes` count each class's errors and rows, among those that were
    scored: the withheld rows if there are any.
    """

    examples: Examples
    model: TableModel
    class_errors: NDArray[np.intp]
    class_sizes: NDArray[np.intp]
    oob_error: float | None = None
    uniform_error: float | None = None
    report: VoteReport | None = None

    @property
    def holdout_error(self) -> float | None:
        """The error on the withheld rows, if the certificate rests on such rows."""
        return self.model.certificate_.parameters.get("holdout_loss")
