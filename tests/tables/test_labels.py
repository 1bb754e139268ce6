import pytest

from mvlib.tables.model import typed_labels


def table(labels, times=4):
    return [["x", "label"]] + [[i % 7, label] for i, label in enumerate(list(labels) * times)]


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["NA", "EU", "None"], ["EU", "NA", "None"]),
        (["None", "1", "2"], ["1", "2", "None"]),
        (["10", "01", "2"], ["01", "2", "10"]),
        (["1.0", "0.0"], ["0.0", "1.0"]),
        (["0.5", "1.5"], ["0.5", "1.5"]),
        (["a b", "a\u00a0b", "c"], ["a b", "c"]),
        (["+", "-"], ["+", "-"]),
        ([" yes", "yes ", "no"], ["no", "yes"]),
        (["9007199254740993", "9007199254740992"], ["9007199254740992", "9007199254740993"]),
    ],
)
def test_labels_stay_as_written(read, labels, classes):
    examples, X = read(table(labels))
    assert examples.classes == classes
    assert len(X) == 4 * len(labels)


@pytest.mark.parametrize("pair", [("yes", "Yes"), ("1", "01"), ("1", "1.0"), ("1.1", "1.10")])
def test_labels_that_look_alike_are_never_guessed_at(read, pair):
    rows = table([*pair, pair[0], "7"])
    with pytest.raises(ValueError, match="labels='merge' .* labels='exact'"):
        read(rows)
    assert read(rows, labels="merge")[0].class_counts == {pair[0]: 12, "7": 4}
    assert read(rows, labels="exact")[0].class_counts == {pair[0]: 8, pair[1]: 4, "7": 4}


@pytest.mark.parametrize(
    ("labels", "options"),
    [(["a", "", "b"], {}), (["0", "NA", "1"], {}), (["a", "?", "b"], {"missing_labels": ["?"]})],
)
def test_rows_without_a_label_are_counted_aloud(read, labels, options):
    examples, X = read(table(labels), **options)
    assert X.ravel().tolist() == [i % 7 for i in range(12) if i % 3 != 1]
    assert "Left out 4 rows without a label" in examples.table.notes[0]
    assert "line 3" in examples.table.notes[0]


def test_doubtful_classes_are_pointed_out(read):
    notes = " ".join(read([*table(["NA", "EU"]), [3, "UE"]])[0].table.notes)
    assert "Counted 'NA' among the classes" in notes
    assert "Only one row has the label 'UE' (see line 10)" in notes


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (table(["a", ""]), "only one class, 'a'"),
        (table([""]), "no labels"),
        (table([i / 7 for i in range(30)], 20), "continuous"),
        (table([0.3, 1.7, 2.2, 5.1, 0.3], 1), "continuous"),
        (table(range(1000, 1100), 2), "continuous"),
        (table([f"name{i}" for i in range(50)], 1), "identifier"),
        (table([f"kind{i}" for i in range(1001)], 3), "Too many classes"),
    ],
)
def test_targets_that_are_not_classes(read, rows, message):
    with pytest.raises(ValueError, match=message):
        read(rows)


def test_many_small_classes_on_request(read):
    assert len(read(table(range(100), 2), labels="exact")[0].classes) == 100


def test_only_plain_integers_are_returned_as_integers():
    assert typed_labels(["-1", "1"]).tolist() == [-1, 1]
    assert typed_labels(["01", "2"]).tolist() == ["01", "2"]
