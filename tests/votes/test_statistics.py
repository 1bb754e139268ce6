import pickle

import numpy as np
import pandas as pd
import pytest

from mvlib import VoteStatistics

count = VoteStatistics.from_predictions


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    return rng.integers(3, size=(60, 4)), rng.integers(3, size=60), rng.random((60, 4)) < 0.6


def test_counts_match_a_loop(table):
    votes, y, mask = table
    stats = count(votes, y, mask)
    for i, j in np.ndindex(4, 4):
        rows = [r for r in range(60) if mask[r, i] and mask[r, j]]
        errs = [(votes[r, i] != y[r], votes[r, j] != y[r]) for r in rows]
        assert stats.pair_counts[i, j] == len(rows) >= stats.n2
        assert stats.error_counts[i, j] == sum(a for a, _ in errs)
        assert stats.tandem_counts[i, j] == sum(a and b for a, b in errs)
        assert stats.one_errs_rates[i, j] == sum(a != b for a, b in errs) / len(rows)
    assert stats.n1 == mask.sum(axis=0).min()


def test_counts_stay_exact_past_single_precision():
    n = 2**24 + 3
    votes, y = np.broadcast_to(np.int8(1), (n, 1)), np.broadcast_to(np.int8(0), n)
    assert count(votes, y, np.broadcast_to(True, (n, 1)), [0, 1]).tandem_counts[0, 0] == n


@pytest.mark.parametrize(
    "labels",
    [
        ["a", "nan", "ü"],
        [-5, 7, 10**15],
        [0.5, 1.5, 2.5],
        [b"x", b"y", b"z"],
        [2**53, 2**53 + 1, 2**53 + 2],
    ],
)
@pytest.mark.parametrize("container", [np.asarray, np.ndarray.tolist, lambda a: a.astype(object)])
def test_any_labels_give_the_same_counts(table, labels, container):
    votes, y, mask = table
    names = np.array(labels)
    stats = count(container(names[votes]), container(names[y]), mask.astype(int))
    assert np.array_equal(stats.error_counts, count(*table).error_counts)
    assert stats.n_classes == 3


def test_data_frames(table):
    votes, y, mask = table
    names = np.array(["a", "b", "c"])
    framed = pd.DataFrame(names[votes]), pd.Series(names[y], dtype="category"), pd.DataFrame(mask)
    assert count(*framed) == count(names[votes], names[y], mask)
    nullable = pd.DataFrame(votes, dtype="Int64"), pd.Series(y), pd.DataFrame(mask, dtype="boolean")
    assert count(*nullable) == count(*table)


def test_all_is_a_full_mask(table):
    votes, y, mask = table
    assert count(votes, y, "all") == count(votes, y, mask | True) != count(*table)


def test_classes_include_those_that_are_only_predicted_or_declared():
    assert count([[0, 1], [2, 2]], [0, 2], "all").classes.tolist() == [0, 1, 2]
    assert count([[0]], [0], "all", classes=[3, 0]).classes.tolist() == [0, 3]


def test_blocks_add(table):
    first, rest = (count(*(part[rows] for part in table)) for rows in (slice(1), slice(1, None)))
    assert first + rest == count(*table)
    with pytest.raises(ValueError, match="same voters"):
        first + count([[0]], [0], "all")
    with pytest.raises(ValueError, match="both be text"):
        first + count([["a"] * 4], ["a"], "all")


@pytest.mark.parametrize("classes", [[7], [0.0, 2.0], ["a", "bb", "é"], range(40)])
def test_disagreements_are_counted_for_any_number_of_classes(classes):
    votes = np.random.default_rng(0).choice(classes, size=(5000, 70))  # more than one block
    stats = VoteStatistics.from_predictions(votes[:3], votes[:3, 0], "all", classes)
    differ = stats.with_unlabelled(votes).unlabelled_disagreements
    assert np.array_equal(differ, (votes[:, :, None] != votes[:, None]).sum(0))


def test_unlabelled_rows(table):
    votes, y, mask = table
    stats = count(votes % 2, y % 2, mask)
    extra = votes[::-1] % 2
    richer = stats.with_unlabelled(extra[:10]).with_unlabelled(extra[10:])
    assert np.array_equal(
        richer.unlabelled_disagreements, (extra[:, :, None] != extra[:, None]).sum(0)
    )
    assert (richer.n_unlabelled, stats.n_unlabelled, (stats + richer).n_unlabelled) == (60, 0, 60)
    for action, cause in [
        (lambda: stats.with_unlabelled(votes), "not among the classes"),
        (lambda: stats.with_unlabelled(extra[:, :2]), "each of the 4 voters"),
    ]:
        with pytest.raises(ValueError, match=cause):
            action()


@pytest.mark.parametrize(
    ("votes", "y", "held_out", "cause"),
    [
        ([0, 1], [0, 1], "all", "samples, voters"),
        ([[0, 1]], [0, 1], "all", "Transpose"),
        ([[0], [0, 1]], [0, 1], "all", "rectangular"),
        (np.empty((0, 2)), [], "all", "at least one row"),
        (np.empty((1, 0)), [0], "all", "at least one voter"),
        ([[0, np.nan]], [0], "all", r"missing.*predictions\[0, 1\]"),
        ([["a", np.nan]], ["a"], "all", "missing"),
        ([["a"]], [None], "all", "y has 1 missing"),
        ([["a"]], pd.Series([pd.NA], dtype="string"), "all", "missing"),
        (np.ma.array([[0]], mask=True), [0], "all", "missing"),
        ([["a", 1]], ["a"], "all", "only numbers or only text"),
        ([["1"]], [1], "all", "both be numbers"),
        ([[0.93]], [1], "all", "scores"),
        ([[0]], [0], None, "held_out must be"),
        ([[0]], [0], "oob", "held_out must be"),
        ([[0, 0]], [0], [True], "shape of predictions"),
        ([[0]], [0], [[2]], "only True"),
        ([[0]], [0], [[np.nan]], "only True"),
        ([[0]], [0], [["False"]], "only True"),
        ([[0, 0]] * 2, [0, 0], [[1, 1], [1]], "held_out must be rectangular"),
        ([[2.0**60]], [2**60 + 1], "all", "to tell labels as large as"),
        (np.zeros((1, 10_001), int), [0], "all", "at most 10,000"),
    ],
)
def test_refusals(votes, y, held_out, cause):
    with pytest.raises(ValueError, match=cause):
        count(votes, y, held_out)


def test_counts_cannot_be_changed_or_invented(table):
    stats = count(*table)
    with pytest.raises(ValueError, match="read-only"):
        stats.tandem_counts[0, 0] = 0
    with pytest.raises(ValueError, match="contradict"):
        VoteStatistics([0, 1], 5, [[3]], [[4]], [[4]])


def test_saving(tmp_path):
    stats = count([["é", "b"]], ["b"], "all")
    for original in (stats, stats.with_unlabelled([["b", "é"]])):
        original.save(tmp_path / "counts")
        assert VoteStatistics.load(tmp_path / "counts") == original
        assert pickle.loads(pickle.dumps(original)) == original
    assert [path.name for path in tmp_path.iterdir()] == ["counts"]


def version_1(**changes):
    return {
        "format": "mvlib.VoteStatistics",
        "format_version": 1,
        "classes": ["a", "b"],
        "n_samples": 4,
        "pair_counts": [[4]],
        "error_counts": [[1]],
        "tandem_counts": [[1]],
        "n_unlabelled": 0,
    } | changes


def test_format_version_1_opens(tmp_path):
    np.savez(tmp_path / "old.npz", **version_1())
    assert VoteStatistics.load(tmp_path / "old.npz").losses.tolist() == [0.25]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format_version": 4}, "Upgrade"),
        ({"format": "other"}, "not written by"),
        ({"error_counts": [[9]]}, "damaged"),
        ({"classes": np.array([{}, {}])}, "damaged"),
    ],
)
def test_other_files_are_refused(tmp_path, changes, cause):
    np.savez(tmp_path / "other.npz", **version_1(**changes))
    with pytest.raises(ValueError, match=cause):
        VoteStatistics.load(tmp_path / "other.npz")


def test_a_truncated_file_is_refused(tmp_path, table):
    path = tmp_path / "counts.npz"
    count(*table).save(path)
    whole = path.read_bytes()
    for size in (0, 3, len(whole) // 2, len(whole) - 5):
        path.write_bytes(whole[:size])
        with pytest.raises(ValueError, match="damaged"):
            VoteStatistics.load(path)


def test_a_mask_may_mix_columns_of_booleans_and_of_floats():
    mask = pd.DataFrame({"first": [True, True], "second": [1.0, 0.0]})
    assert count([[0, 0], [1, 1]], [0, 0], mask).pair_counts.tolist() == [[2, 1], [1, 1]]


def test_a_trees_probabilities_are_not_taken_for_votes():
    y = np.arange(200) % 3
    table = np.eye(3)[y]
    with pytest.raises(ValueError, match="not scores.*as integers"):
        count(table, y, "all")
    for votes in (table.astype(int), table[:19], np.vstack([table[:-1], [1, 1, 0]])):
        assert count(votes, y[: len(votes)], "all").n_voters == 3
