"""Loading a data set by name: find or fetch each file, check it, and pool the rows."""

import gzip
import hashlib
import math
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mvlib._checks import one_in_range
from mvlib._files import PathLike, atomic_write_bytes
from mvlib._names import unknown_name
from mvlib.datasets import readers
from mvlib.datasets.cache import (
    DatasetUnavailableError,
    cache_folder,
    data_folder,
    find_file,
    unpack,
)
from mvlib.datasets.catalogue import CATALOGUE, DataFile, Entry
from mvlib.datasets.dataset import Dataset
from mvlib.datasets.download import CHECKSUMS, fetch, sources

# A text file holds features and labels; an IDX file holds one or the other.
_Arrays = dict[str, NDArray[Any]]
_TEXT_READERS = {
    "libsvm": readers.read_libsvm,
    "numeric-csv": readers.read_numeric_csv,
    "categorical-csv": readers.read_categorical_csv,
}


def load_dataset(
    name: str = "digits",
    *,
    folder: PathLike | None = None,
    download: bool = True,
    timeout: float = 30.0,
) -> Dataset:
    """Load a data set by name, with its training and test files pooled as in the paper.

    Each file is read from ``folder`` if it is there, else from :func:`cache_folder`, into which
    it is downloaded once. It may be plain, or compressed as ``.xz``, ``.gz`` or ``.bz2``.

    Parameters
    ----------
    name : str, default="digits"
        A key of ``CATALOGUE``. ``"digits"`` and ``"breast-cancer"`` need no files.
    folder : path, optional
        A folder of data files. The default is the environment variable ``MVLIB_DATA``.
    download : bool, default=True
        Whether to fetch a missing file. The environment variable ``MVLIB_OFFLINE=1`` forbids it.
    timeout : float, default=30
        Seconds to wait for a server that is silent, in each of three attempts at an address.

    Returns
    -------
    Dataset

    Raises
    ------
    DatasetUnavailableError
        If a file cannot be had, is damaged, or holds only a part of the data set.

    Examples
    --------
    >>> data = load_dataset("breast-cancer")
    >>> data.X.shape, data.classes.tolist()
    ((569, 30), [0, 1])
    """
    entry = _entry(name)
    timeout = one_in_range("timeout", timeout, 0, math.inf, "()")
    if entry.format == "embedded":
        from sklearn.datasets import load_breast_cancer, load_digits

        load = {"digits": load_digits, "breast-cancer": load_breast_cancer}[name]
        return Dataset.from_arrays(name, *load(return_X_y=True))

    parts = load_files(entry, folder, download, timeout)
    X, y = (np.concatenate([part[key] for part in parts if key in part]) for key in ("X", "y"))
    if (n_classes := len(np.unique(y))) != entry.n_classes:
        copies = [str(find_file(file.path, data_folder(folder))) for file in entry.files]
        raise DatasetUnavailableError(
            f"{entry.title} has {entry.n_classes} classes, but there are {n_classes} in "
            f"{', '.join(copies)}. Replace or delete these files."
        )
    data = Dataset.from_arrays(name, X / entry.divisor, y)
    return replace(data, stand_in=data.sha256 == entry.stand_in_sha256)


def is_available(name: str, *, folder: PathLike | None = None) -> bool:
    """Return whether a data set's files are on this computer, without reading or fetching them.

    Parameters
    ----------
    name : str
        A key of ``CATALOGUE``.
    folder : path, optional
        As in :func:`load_dataset`.

    Examples
    --------
    >>> is_available("digits")
    True
    """
    return all(find_file(file.path, data_folder(folder)) for file in _entry(name).files)


def _entry(name: str) -> Entry:
    if isinstance(name, str) and name in CATALOGUE:
        return CATALOGUE[name]
    raise unknown_name("data set", name, CATALOGUE)


def load_files(
    entry: Entry, folder: PathLike | None, download: bool = True, timeout: float = 30.0
) -> list[_Arrays]:
    """Find or fetch each file of `entry`, and return its checked arrays."""
    download = download and os.environ.get("MVLIB_OFFLINE", "") in ("", "0")
    return [_load_file(entry, file, data_folder(folder), download, timeout) for file in entry.files]


def _load_file(
    entry: Entry, file: DataFile, folder: Path | None, download: bool, timeout: float
) -> _Arrays:
    copy = find_file(file.path, folder)
    if copy is not None:
        try:
            return _parse(entry, file, unpack(copy.read_bytes()))
        except (ValueError, OSError) as error:
            raise DatasetUnavailableError(
                f"{copy} is not {entry.title}'s file: {str(error).rstrip('.')}. "
                f"Replace it with {file.urls[0]}, or delete it to have it downloaded."
            ) from error

    failures = []
    for url in sources(file) if download else ():
        try:
            return _cache_download(entry, file, unpack(fetch(url, timeout)))
        except (ValueError, OSError) as error:
            failures.append(f"downloading {url} failed: {str(error).rstrip('.')}")
    cause = "; ".join(failures) or "downloads are switched off"
    raise DatasetUnavailableError(_missing_message(entry, folder, cause))


def _cache_download(entry: Entry, file: DataFile, content: bytes) -> _Arrays:
    """Parse a download, and cache it only once it has passed every check."""
    digest = hashlib.sha256(content).hexdigest()
    if digest != CHECKSUMS.get(file.path, digest):
        raise ValueError(f"its SHA-256 is {digest}, not {CHECKSUMS[file.path]}")
    arrays = _parse(entry, file, content)
    target = cache_folder() / f"{file.path}.gz"
    # gzip carries a checksum, so later damage to the cache is noticed too.
    atomic_write_bytes(target, gzip.compress(content, compresslevel=1), parents=True)
    return arrays


def _parse(entry: Entry, file: DataFile, content: bytes) -> _Arrays:
    arrays: _Arrays
    if entry.format == "replies":
        arrays = dict(zip("Xy", readers.read_replies(content), strict=True))
    elif entry.format != "idx":
        X, y = _TEXT_READERS[entry.format](content, entry.n_features)
        if not np.isfinite(X).all():
            raise ValueError("a feature is missing or infinite")
        arrays = {"X": X, "y": y}
    elif "labels" in file.path:
        arrays = {"y": readers.read_idx(content, 1)}
    else:
        images = readers.read_idx(content, 3)
        if images.shape[1:] != (28, 28):
            raise ValueError(f"its images have shape {images.shape[1:]}, not (28, 28)")
        arrays = {"X": images.reshape(-1, 28 * 28)[:, : entry.n_features]}
    for array in arrays.values():
        if len(array) != file.n_rows:
            raise ValueError(f"it has {len(array)} rows, and the whole file has {file.n_rows}")
    return arrays


def _missing_message(entry: Entry, folder: Path | None, cause: str) -> str:
    home = folder or cache_folder()
    steps = [
        f"{file.urls[0]} as {(home / file.path).with_name(file.urls[0].rsplit('/', 1)[-1])}"
        for file in entry.files
        if find_file(file.path, folder) is None
    ]
    if folder is None:
        remark = " Or set MVLIB_DATA to a folder that holds the files."
    else:
        remark = "" if folder.is_dir() else f" The data folder {folder} does not exist."
    return (
        f"{entry.title} is not on this computer, and {cause}. Save {' and '.join(steps)}.{remark}"
    )
