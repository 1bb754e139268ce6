"""The layout of a run's folder.

::

    OUT/scorecard.csv                        every published cell beside ours
    OUT/tables/forest-bounds.csv, .tex       the run's tables
    OUT/tables/forest-ratios.pdf             its figure
    OUT/notebooks/forest-pendigits.ipynb     the executed notebook
    OUT/results/forest/pendigits/
        latest.json                          the seed, delta and data last asked for
        seed-0/repeat-00.statistics.npz      VoteStatistics
        seed-0/repeat-00.predictions.npz     test predictions and labels
        seed-0/repeat-00.delta-0.05.json     the record

Seed and delta are part of the names, so that a run with others overwrites nothing.
"""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

LATEST = "latest.json"
RESULTS = "results"
SCORECARD = "scorecard.csv"
TABLES = "tables"


def report_paths(out: Path, ensembles: Collection[str]) -> list[Path]:
    """List the scorecard, and every table and figure that a run may write for `ensembles`."""
    tables = ["all-{}-bounds", "all-{}-losses", "all-{}-results"]
    for kind in ("bounds", "test-losses", "moments"):
        tables += ["{}-" + kind, "{}-nonnegative-mu-" + kind]
    stems = [out / TABLES / table.format(name) for name in ensembles for table in tables]
    files = [stem.with_suffix(end) for stem in stems for end in (".csv", ".tex")]
    return [out / SCORECARD, *files, *(out / TABLES / f"{name}-ratios.pdf" for name in ensembles)]


def notebook_paths(out: Path, experiment_folder: Path) -> tuple[Path, Path]:
    """Return the paths of an experiment's executed notebook, if it finishes and if it fails."""
    stem = f"{experiment_folder.parent.name}-{experiment_folder.name}"
    # A failed notebook has another name, so that it is never taken for a finished one.
    return out / "notebooks" / f"{stem}.ipynb", out / "notebooks" / f"{stem}.failed.ipynb"


def record_paths(experiment_folder: Path, seed: int, delta: float) -> list[Path]:
    """Return the records that exist for one seed and delta."""
    return sorted((experiment_folder / f"seed-{seed}").glob(f"repeat-*.delta-{delta!r}.json"))


class RepeatFiles:
    """The paths of one repeat's files, whether or not they exist."""

    def __init__(self, experiment_folder: Path, seed: int, delta: float, repeat: int) -> None:
        folder, stem = experiment_folder / f"seed-{seed}", f"repeat-{repeat:02d}"
        self.statistics = folder / f"{stem}.statistics.npz"
        self.predictions = folder / f"{stem}.predictions.npz"
        self.record = folder / f"{stem}.delta-{delta!r}.json"
        self.lock = folder / f".{stem}.lock"
        #: The files in the order of writing: each vouches for those before it.
        self.stored = self.statistics, self.predictions, self.record

    def read(self) -> list[bytes]:
        """Return the contents of `stored`, empty for a file that does not exist."""
        return [path.read_bytes() if path.exists() else b"" for path in self.stored]

    def stamp(self) -> list[tuple[int, int]]:
        """Return a value that changes whenever the repeat has been trained or scored."""
        written = []
        for path in (self.predictions, self.record):
            with suppress(FileNotFoundError):
                written.append(path.stat())
        return [(status.st_ino, status.st_mtime_ns) for status in written]

    def remove_partial_files(self) -> None:
        """Clear what a killed writer left. Only the holder of the lock may call this."""
        for partial in self.lock.parent.glob(f"{self.lock.stem}.*.part"):
            partial.unlink(missing_ok=True)

    def remove_records(self) -> None:
        """Remove the repeat's records, at every delta. Only the holder of the lock may."""
        for record in self.lock.parent.glob(f"{self.lock.stem[1:]}.delta-*.json"):
            record.unlink()
