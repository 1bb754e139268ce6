"""Planning the jobs of a run: which data can be had, and which repeats are missing."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import mean
from typing import Any

from mvlib.datasets import CATALOGUE, DatasetUnavailableError, is_available
from mvlib.experiments.protocol.lookup import find_dataset
from mvlib.experiments.protocol.scoring import find_bounds
from mvlib.experiments.protocol.user_code import absolute
from mvlib.experiments.recorded import recorded_records
from mvlib.experiments.running.experiment import Experiment, RepeatState
from mvlib.experiments.running.profiles import Profile

# The order of a forest's cost, for an experiment that was never recorded, and of one bound's.
_SECONDS_PER_VALUE = 5e-6
_SECONDS_PER_SCORE = 0.05


@dataclass(eq=False)
class Job:
    """An experiment, its unfinished repeats, and guesses at the CPU time of one."""

    experiment: Experiment
    pending: dict[int, RepeatState]
    training_seconds: float = 0
    scoring_seconds: float = 0
    error: str = ""

    def milliseconds(self, repeat: int) -> int:
        """Return the cost of a pending repeat. Whole numbers add up to a total exactly."""
        training = self.training_seconds if self.pending[repeat].needs == "training" else 0
        return round(1000 * (training + self.scoring_seconds))


@dataclass
class Plan:
    """The jobs, and the data sets without any, each with the reason."""

    rescore: bool
    jobs: list[Job] = field(default_factory=list)
    #: The profile's data sets that cannot be had. That is no failure.
    unavailable: dict[str, str] = field(default_factory=dict)
    #: Data sets that are damaged, or were asked for by name and cannot be had.
    failed: dict[str, str] = field(default_factory=dict)


def make_plan(
    experiments: Sequence[Experiment], *, require_data: bool, rescore: bool, download: bool
) -> Plan:
    """Load each data set for its hash, and find the repeats that the run's folder still lacks.

    A data set of the catalogue that cannot be had is a failure only with `require_data`.
    """
    plan = Plan(rescore)
    hashes: dict[str, tuple[str, int]] = {}
    for reference in dict.fromkeys(experiment.dataset for experiment in experiments):
        try:
            data = find_dataset(reference, download=download)
            hashes[reference] = data.sha256, data.X.size
        except (DatasetUnavailableError, ValueError) as error:
            absent = reference in CATALOGUE and not is_available(reference)
            if absent and not download:
                plan.unavailable[reference] = "it is not on this computer; a run would download it"
            else:
                reasons = plan.unavailable if absent and not require_data else plan.failed
                reasons[reference] = str(error)
    for experiment in experiments:
        if experiment.dataset in hashes:
            sha256, size = hashes[experiment.dataset]
            plan.jobs.append(_job(replace(experiment, data_sha256=sha256), size, rescore))
    return plan


def list_experiments(profile: Profile, bounds: Sequence[str], **shared: Any) -> list[Experiment]:
    """List the profile's experiments, refusing unknown names before any data are loaded."""
    bounds = [absolute(bound) for bound in bounds]
    experiments = [
        Experiment(dataset, ensemble, bounds=bounds, repeats=profile.repeats, **shared)
        for ensemble in dict.fromkeys(map(absolute, profile.ensembles))
        for dataset in dict.fromkeys(map(absolute, profile.datasets))
        if (ensemble, dataset) not in profile.excluded
    ]
    for bound, _ in find_bounds(name for name in bounds if name != "all"):
        if bound.validation_only and "half-forest" not in profile.ensembles:
            raise ValueError(
                f"The bound {bound.name!r} needs a validation set that no voter saw. Of the "
                "ensembles, only half-forest has one: ask for that."
            )
    names = [str(experiment).lower() for experiment in experiments]
    for name in names:
        if names.count(name) > 1:
            raise ValueError(f"Two experiments would be filed as {name!r}. Rename one function.")
    return experiments


def _job(experiment: Experiment, size: int, rescore: bool) -> Job:
    states = {repeat: experiment.state(repeat) for repeat in experiment.repeat_numbers}
    pending = {
        repeat: RepeatState("scoring") if state.needs == "nothing" else state
        for repeat, state in states.items()
        if rescore or state.needs != "nothing"
    }
    records = recorded_records(f"{experiment.trainer.name}/{experiment.dataset_name}")
    training = [record["training_seconds"] for record in records] or [size * _SECONDS_PER_VALUE]
    return Job(experiment, pending, mean(training), _SECONDS_PER_SCORE * len(experiment.weightings))
