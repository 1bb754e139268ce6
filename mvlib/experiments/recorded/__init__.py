"""The recorded study, which ships with the package so that the book needs no hours of computing.

``ENSEMBLE/DATASET.jsonl`` holds one record a line. ``python -m mvlib.experiments.recorded OUT``
refreshes these files from a run's folder.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from mvlib._names import unknown_name
from mvlib._records import Record
from mvlib.experiments.store.paths import RepeatFiles
from mvlib.experiments.store.records import RESULT_FORMAT
from mvlib.experiments.store.trained import TrainedRepeat, load_trained

FOLDER = Path(__file__).parent
FORESTS = ("pendigits", "adult", "svmguide1", "letter")
SEED = 0
DELTA = 0.05


def recorded_records(pattern: str = "*/*", folder: Path = FOLDER) -> Iterator[Record]:
    """Yield the records whose ``ENSEMBLE/DATASET`` matches `pattern`. Do not change them."""
    for path in sorted(folder.glob(f"{pattern}.jsonl")):
        yield from _read(path, path.stat().st_mtime_ns)


@cache
def _read(path: Path, modified: int) -> list[Record]:
    # Every page of results reads these files, so their checksums are left to the tests.
    return [
        RESULT_FORMAT.parse(line, path, verify=False)[0] for line in path.read_bytes().splitlines()
    ]


def forest_files(name: str, folder: Path = FOLDER) -> RepeatFiles:
    """Return the files of the one repeat that is kept whole."""
    return RepeatFiles(folder / "forest" / name, SEED, DELTA, repeat=0)


def recorded_forest(name: str) -> TrainedRepeat:
    """Return a real forest of 100 trees, ready to certify, without its data or any training.

    It is the first repeat of the recorded study.

    Parameters
    ----------
    name : {"pendigits", "adult", "svmguide1", "letter"}
        The data set that it was trained on.

    Returns
    -------
    TrainedRepeat
        With ``statistics`` (the out-of-bag `VoteStatistics`), ``test_predictions`` (test rows by
        trees) and ``test_labels``. Classes are numbered from 0.

    Examples
    --------
    >>> from mvlib.experiments import recorded_forest
    >>> forest = recorded_forest("pendigits")
    >>> forest.statistics.n_voters, forest.test_predictions.shape
    (100, (2199, 100))
    """
    if name not in FORESTS:
        raise unknown_name("recorded forest", name, FORESTS)
    return load_trained(forest_files(name))[0]
