"""One experiment, that is one ensemble on one data set: its parameters and what it still needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from mvlib._checks import check_delta, check_integer
from mvlib._records import DamagedRecordError, Record
from mvlib.datasets import Dataset
from mvlib.experiments.protocol import scoring, training
from mvlib.experiments.protocol.lookup import (
    dataset_name,
    find_dataset,
    find_ensemble,
    unpack_dataset,
)
from mvlib.experiments.protocol.user_code import Resolved
from mvlib.experiments.running.parameters import as_names, as_text
from mvlib.experiments.store.paths import RESULTS, RepeatFiles, notebook_paths
from mvlib.experiments.store.records import fingerprint, read_record
from mvlib.experiments.store.trained import load_trained

MAX_REPEATS = 1000


@dataclass(frozen=True)
class RepeatState:
    """The work that a repeat still needs, and any problem with its files."""

    needs: Literal["training", "scoring", "nothing"]
    problem: str = ""


@dataclass(frozen=True)
class Experiment:
    """The parameters of the experiment notebook.

    Training and scoring are stored apart, each with a fingerprint of what it depends on, so that
    only what is missing, damaged or out of date is done.

    Parameters
    ----------
    dataset, ensemble : str
        A name from the package, or ``FILE.py:NAME`` for a function of your own.
    out : str
        The run's folder.
    bounds : sequence of str
        Names of bounds, ``FILE.py:NAME`` or ``"all"``.
    repeats, first_repeat : int
        How many repeats to run, and the number of the first.
    seed : int
        With the repeat's number, it fixes the split and the voters.
    delta : float
        Each certificate holds with probability ``1 - delta``.
    data_sha256 : str
        The hash that the data must have. If given, data are loaded only when training needs them.
    data_file : str
        A copy of the data, for a machine that cannot load them by name.
    """

    dataset: str
    ensemble: str
    out: str
    bounds: Sequence[str] = ("all",)
    repeats: int = 10
    first_repeat: int = 0
    seed: int = 0
    delta: float = 0.05
    data_sha256: str = ""
    data_file: str = ""

    def __post_init__(self) -> None:
        check_integer("repeats", self.repeats, 1, MAX_REPEATS)
        check_integer("first_repeat", self.first_repeat, 0, MAX_REPEATS - 1)
        check_integer("seed", self.seed, 0, 2**32 - 1)
        object.__setattr__(self, "delta", check_delta(self.delta))
        for name in ("dataset", "ensemble", "out", "data_sha256", "data_file"):
            object.__setattr__(self, name, as_text(name, getattr(self, name)))
        object.__setattr__(self, "bounds", as_names("bounds", self.bounds))
        _ = self.folder, self.weightings  # refuse unknown names now, not after an hour

    def __str__(self) -> str:
        return f"{self.trainer.name} on {self.dataset_name}"

    @property
    def repeat_numbers(self) -> range:
        """The numbers of its repeats."""
        return range(self.first_repeat, self.first_repeat + self.repeats)

    @cached_property
    def trainer(self) -> Resolved:
        """The trainer that `ensemble` names."""
        return find_ensemble(self.ensemble)

    @cached_property
    def dataset_name(self) -> str:
        """The name that the data set's results are filed under."""
        return self.dataset if self.data_file else dataset_name(self.dataset)

    @cached_property
    def data(self) -> Dataset:
        """The data set that `dataset` names."""
        if self.data_file:
            data = unpack_dataset(self.dataset, self.data_file)
        else:
            data = find_dataset(self.dataset)
        if self.data_sha256 and data.sha256 != self.data_sha256:
            raise ValueError(
                f"The data of {self.dataset_name} changed during the run. A function that makes "
                "a data set must return the same rows every time: give it a seed."
            )
        return data

    @cached_property
    def weightings(self) -> list[scoring.Weighting]:
        """The weightings that are scored in each repeat."""
        return scoring.weightings_for(self.trainer.name, self.bounds)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that training depends on, but for the repeat's number."""
        return fingerprint(
            self.data_sha256 or self.data.sha256,
            self.trainer.name,
            self.trainer.code_sha256,
            self.seed,
            training.training_version(self.trainer.name),
        )

    @property
    def folder(self) -> Path:
        """The folder of its records."""
        return Path(self.out, RESULTS, self.trainer.name, self.dataset_name)

    @property
    def notebook(self) -> Path:
        """The path of its executed notebook."""
        return notebook_paths(Path(self.out), self.folder)[0]

    def files(self, repeat: int) -> RepeatFiles:
        """Return the files of `repeat`."""
        return RepeatFiles(self.folder, self.seed, self.delta, repeat)

    def state(self, repeat: int) -> RepeatState:
        """Return what `repeat` still needs, without changing anything."""
        files = self.files(repeat)
        record, problem = read_record(files.record)
        try:
            trained, provenance = load_trained(files)
        except FileNotFoundError:
            return RepeatState("training", f"{files.predictions} is missing" if record else problem)
        except DamagedRecordError as error:
            return RepeatState("training", str(error))
        if not self.matches(provenance, repeat):
            return RepeatState(
                "training", f"{files.predictions} was made from other data, code or parameters"
            )
        unscored = self.unscored(self.valid_scores(record, repeat))
        counts_only = trained.statistics is not None and trained.statistics.packed_rows is None
        if counts_only and any(weighting.uses_rows for weighting in unscored):
            return RepeatState("training", f"{files.statistics} lacks the rows that a bound reads")
        return RepeatState("scoring" if unscored else "nothing", problem)

    def matches(self, provenance: Record, repeat: int) -> bool:
        """Return whether a record or a stored repeat has this experiment's voters for `repeat`."""
        return (provenance.get("setting"), provenance.get("repeat")) == (self.fingerprint, repeat)

    def valid_scores(self, record: Record, repeat: int) -> dict[str, Record]:
        """Return the scores worth keeping, those of bounds not asked for this time included."""
        if not self.matches(record, repeat) or record["delta"] != self.delta:
            return {}
        scores = record["scores"].items()
        return {key: score for key, score in scores if score["version"] == scoring.SCORING_VERSION}

    def unscored(self, scores: dict[str, Record]) -> list[scoring.Weighting]:
        """Return the weightings of which `scores` holds no up-to-date score."""
        return [
            weighting
            for weighting in self.weightings
            if not weighting.is_current(scores.get(weighting.key, {}), self.delta)
        ]
