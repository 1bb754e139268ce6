"""Running a plan, and reporting on it."""

import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

from mvlib._outputs import adopt_outputs, check_unedited, write_outputs
from mvlib.experiments.protocol.training import ENSEMBLES
from mvlib.experiments.running.experiment import Experiment
from mvlib.experiments.running.local import run_locally
from mvlib.experiments.running.plan import Job, Plan
from mvlib.experiments.running.progress import Progress
from mvlib.experiments.running.repeats import delete_scores, mark_as_latest
from mvlib.experiments.store.paths import (
    LATEST,
    RESULTS,
    SCORECARD,
    TABLES,
    notebook_paths,
    report_paths,
)
from mvlib.experiments.store.results import load_results


def check_run_folder(out: Path, experiments: list[Experiment]) -> None:
    """Refuse a folder in which the run would replace a user's file."""
    earlier = [path.parent for path in out.glob(f"{RESULTS}/*/*/{LATEST}")]
    planned = [experiment.folder for experiment in experiments]
    # The tables cover every ensemble that has results, whether or not it runs now.
    reports = report_paths(out, {*ENSEMBLES, *(folder.parent.name for folder in earlier + planned)})
    if earlier:
        adopt_outputs(out, reports + [p for one in earlier for p in notebook_paths(out, one)])
    check_unedited(out, reports + [p for one in planned for p in notebook_paths(out, one)])


def print_plan(plan: Plan) -> None:
    """Print the work that each job has left, and an estimate of the time."""
    width = max((len(str(job.experiment)) for job in plan.jobs), default=0)
    for job in plan.jobs:
        print(f"{job.experiment!s:{width}}  {_describe_work(job)}")
    minutes = sum(job.milliseconds(repeat) for job in plan.jobs for repeat in job.pending) / 60_000
    print(f"{sum(len(job.pending) for job in plan.jobs)} repeats to run", end="")
    print(f", roughly {minutes:.1f} minutes of one core." if minutes else ".")


def run_plan(plan: Plan, out: Path, n_kernels: int, scheduler: str | None) -> bool:
    """Run what is missing, and write the reports. Return whether any experiment is finished."""
    if scheduler is not None and any(job.pending for job in plan.jobs):
        from mvlib.experiments.running.cluster import connect, run_on_cluster

        # Connect first, so that a wrong address changes nothing.
        with connect(scheduler) as client, closing(Progress(plan.jobs)) as progress:
            run_on_cluster(_prepare(plan), client, progress)
    else:
        with closing(Progress(plan.jobs)) as progress:
            run_locally(_prepare(plan), n_kernels, progress)
    finished = [job.experiment for job in plan.jobs if not job.error]
    print(f"{len(finished)} of {len(plan.jobs)} experiments finished: {out / RESULTS}")
    if finished:
        _report_results(finished, out)
    return bool(finished)


def _prepare(plan: Plan) -> list[Job]:
    """Clear what is out of date, and return the jobs that lack a repeat or their notebook."""
    for job in plan.jobs:
        mark_as_latest(job.experiment)
        if job.pending:
            # It would show other numbers than the records, if this run were cut short.
            job.experiment.notebook.unlink(missing_ok=True)
        if plan.rescore:
            delete_scores(job.experiment)
    return [job for job in plan.jobs if job.pending or not job.experiment.notebook.exists()]


def _report_results(finished: list[Experiment], out: Path) -> None:
    from mvlib.experiments.report.paper_tables import table_files
    from mvlib.experiments.report.ratio_figures import figure_files
    from mvlib.experiments.report.scorecard import scorecard_csv
    from mvlib.experiments.report.summary import summary

    results = load_results(out)
    asked_for = [
        (experiment.trainer.name, experiment.dataset_name, weighting.name)
        for experiment in finished
        for weighting in experiment.weightings
    ]
    own = results[results["source"] == "regenerated"]
    print(f"\n{summary(own, asked_for)}\n", flush=True)
    files = {name: text.encode() for name, text in table_files(own).items()} | figure_files(own)
    outputs = {out / TABLES / name: content for name, content in files.items()}
    write_outputs(out, outputs | {out / SCORECARD: scorecard_csv(results).encode()})
    print(f"Scorecard: {out / SCORECARD}")
    print(f"Your tables, as CSV and LaTeX, and figures: {out / TABLES}", flush=True)


def _describe_work(job: Job) -> str:
    needs = Counter(state.needs for state in job.pending.values())
    counts = {
        "to train and score": needs["training"],
        "to score": needs["scoring"],
        "finished": job.experiment.repeats - len(job.pending),
    }
    return ", ".join(f"{count} {label}" for label, count in counts.items() if count)


def print_problems(plan: Plan) -> None:
    """Print each stored file that is damaged, missing or out of date."""
    for job in plan.jobs:
        for repeat, state in job.pending.items():
            if state.problem:
                print(f"{state.problem}; repeat {repeat} will be run again.", file=sys.stderr)


def print_failures(plan: Plan) -> bool:
    """Print what could not run and what failed, and return whether anything failed."""
    for name, reason in plan.unavailable.items():
        print(f"Not run: {name}:", *reason.split())
    failures = plan.failed | {str(job.experiment): job.error for job in plan.jobs if job.error}
    sys.stdout.flush()
    for name, reason in failures.items():
        print(f"Failed: {name}:", *reason.split(), file=sys.stderr)
    return bool(failures)
