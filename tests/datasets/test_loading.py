import gzip
import hashlib
import shutil
import struct
from dataclasses import replace

import numpy as np
import pytest

from mvlib.datasets import (
    CATALOGUE,
    EMBEDDED_DATASETS,
    PAPER_DATASETS,
    Dataset,
    DatasetUnavailableError,
    is_available,
    jury,
    load_dataset,
)
from mvlib.datasets.cache import find_file, unpack
from mvlib.datasets.download import CHECKSUMS

SMALL = ("svmguide1", "mushroom", "splice", "pendigits", "letter", *EMBEDDED_DATASETS)


def write_splice(folder, ending="\n"):
    for name, count, value in (("splice", 1000, 1), ("splice.t", 2175, 2)):
        lines = [f"{(-1) ** row} 60:{value}{ending}" for row in range(count)]
        (folder / name).write_bytes("".join(lines).encode())


def test_the_catalogue_is_consistent():
    assert len(PAPER_DATASETS) == 17
    assert (len(CHECKSUMS), len(jury._PATHS)) == (40, 25)
    for name in PAPER_DATASETS:
        entry = CATALOGUE[name]
        rows = sum(file.n_rows for file in entry.files if "labels" not in file.path)
        assert rows == entry.n_samples
    assert set(CHECKSUMS) - set(jury._PATHS) < {
        file.path for entry in CATALOGUE.values() for file in entry.files
    }
    assert set(CHECKSUMS) > {file.path for file in CATALOGUE["fashion-mnist"].files}


@pytest.mark.parametrize(
    "name", [n if n in SMALL else pytest.param(n, marks=pytest.mark.slow) for n in CATALOGUE]
)
def test_loads_at_its_stated_size(name, request):
    folder = request.getfixturevalue("real_data") if name in PAPER_DATASETS else None
    if not is_available(name, folder=folder):
        pytest.skip(f"MVLIB_DATA lacks {name}")
    data, entry = load_dataset(name, folder=folder), CATALOGUE[name]
    assert data.X.shape == (entry.n_samples, entry.n_features)
    assert set(data.y) == set(range(entry.n_classes))
    assert name == "usps" or not data.stand_in


@pytest.mark.slow
@pytest.mark.parametrize("path", CHECKSUMS)
def test_checksums_match_the_files(path, real_data):
    if (copy := find_file(path, real_data)) is None:
        pytest.skip(f"MVLIB_DATA lacks {path}")
    assert hashlib.sha256(unpack(copy.read_bytes())).hexdigest() == CHECKSUMS[path]


def test_training_rows_come_before_test_rows(tmp_path, monkeypatch):
    write_splice(tmp_path)
    monkeypatch.setenv("MVLIB_DATA", str(tmp_path))
    data = load_dataset("splice")
    assert data.X[:, -1].tolist() == [1] * 1000 + [2] * 2175
    assert data.classes[data.y[:2]].tolist() == [1, -1]


def test_a_stand_in_is_known_by_its_numbers(tmp_path, monkeypatch):
    write_splice(tmp_path)
    clean = load_dataset("splice", folder=tmp_path)
    entry = replace(CATALOGUE["splice"], stand_in_sha256=clean.sha256)
    monkeypatch.setitem(CATALOGUE, "splice", entry)
    write_splice(tmp_path, ending=" \r\n")
    assert load_dataset("splice", folder=tmp_path).stand_in
    write_splice(tmp_path, ending=".5\n")
    assert not load_dataset("splice", folder=tmp_path).stand_in


def test_mnist_is_scaled_and_cut_as_in_the_paper(tmp_path, monkeypatch):
    entry = CATALOGUE["mnist"]
    files = tuple(replace(file, n_rows=10) for file in entry.files)
    monkeypatch.setitem(CATALOGUE, "mnist", replace(entry, files=files))
    (tmp_path / "mnist").mkdir()
    labels = struct.pack(">2I", 0x801, 10) + bytes(range(10))
    images = struct.pack(">4I", 0x803, 10, 28, 28) + bytes([51] * 780 + [0] * 4) * 10
    for file in files:
        content = labels if "labels" in file.path else images
        (tmp_path / f"{file.path}.gz").write_bytes(gzip.compress(content))
    data = load_dataset("mnist", folder=tmp_path)
    np.testing.assert_array_equal(data.X, np.full((20, 780), 0.2))
    assert data.y.tolist() == [*range(10)] * 2


def test_the_message_names_only_the_missing_file(tmp_path):
    write_splice(tmp_path)
    (tmp_path / "splice.t").unlink()
    with pytest.raises(DatasetUnavailableError) as caught:
        load_dataset("splice", folder=tmp_path)
    assert str(caught.value).endswith(f"binary/splice.t as {tmp_path / 'splice.t'}.")
    assert str(caught.value).count("https://") == 1
    with pytest.raises(DatasetUnavailableError, match="typo does not exist"):
        load_dataset("splice", folder=tmp_path / "typo")


@pytest.mark.parametrize(
    ("line", "cause"), [("3 1:1\n", "there are 3 in"), ("1 1:nan\n", "missing"), ("", "999 rows")]
)
def test_a_damaged_file_is_named_and_kept(tmp_path, line, cause):
    write_splice(tmp_path)
    (tmp_path / "splice").write_text("1 1:1\n" * 999 + line, encoding="utf-8")
    with pytest.raises(DatasetUnavailableError, match=cause) as caught:
        load_dataset("splice", folder=tmp_path)
    assert str(tmp_path / "splice") in str(caught.value)
    assert (tmp_path / "splice").exists()


@pytest.mark.parametrize(
    ("name", "sample", "file"),
    [("protein", "protein.val", "protein"), ("sensorless", "Sensorless.sample", "Sensorless")],
)
def test_a_sample_never_passes_as_the_whole(name, sample, file, partial_data, tmp_path):
    assert not is_available(name, folder=partial_data)
    shutil.copyfile(partial_data / f"{sample}.xz", tmp_path / f"{file}.xz")
    with pytest.raises(DatasetUnavailableError, match="rows, and the whole file has"):
        load_dataset(name, folder=tmp_path)


def test_bad_arguments():
    with pytest.raises(ValueError, match="'Pendigit'.*mean 'pendigits'"):
        load_dataset("Pendigit")
    with pytest.raises(ValueError, match="timeout.*got 0"):
        load_dataset("digits", timeout=0)


def test_the_hash_follows_every_number_and_the_shape():
    X, y = np.arange(6.0).reshape(3, 2), [0, 1, 0]
    cases = [(X, y), (X + np.eye(3, 2) * 1e-12, y), (X, [0, 1, 1]), (X[:, :1], y)]
    assert len({Dataset.from_arrays("a", *case).sha256 for case in cases}) == 4
    same = Dataset.from_arrays("b", np.asfortranarray(X, dtype=int), ["a", "b", "a"])
    assert same.sha256 == Dataset.from_arrays("a", X, y).sha256


@pytest.mark.parametrize(
    ("X", "y", "cause"),
    [
        ([1, 2], [0, 1], "2D array"),
        ([[1], [2]], [0, 1, 1], r"\[2, 3\]"),
        ([["a"], ["b"]], [0, 1], "string to float"),
        ([[1], [np.nan]], [0, 1], "X contains NaN"),
        ([[1], [2]], [0, np.nan], "y contains NaN"),
        ([[1], [2]], ["a", None], "NoneType"),
        ([[1], [2]], [1, 1], "two classes"),
    ],
)
def test_unfit_arrays_are_refused(X, y, cause):
    with pytest.raises(ValueError, match=cause):
        Dataset.from_arrays("mine", X, y)
