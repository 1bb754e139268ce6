import numpy as np
import pytest

from mvlib import LeakageError


def with_column(rows, name, values):
    return [[*row, value] for row, value in zip(rows, [name, *values], strict=True)]


@pytest.fixture
def by_class(shop):
    return [shop[0], *sorted(shop[1:], key=lambda row: row[2])]


@pytest.mark.parametrize(
    ("name", "values"), [("case", range(500, 620)), (" ID", [f"p{i}" for i in range(120)])]
)
def test_identifiers_are_left_out_aloud_unless_kept(read, by_class, name, values):
    rows = with_column(by_class, name, values)
    examples, _ = read(rows)
    assert examples.columns == ["price", "colour"]
    assert f"Left out '{name.strip()}'" in examples.table.notes[0]
    assert len(read(rows, keep=[name])[0].columns) == 3


def test_a_serial_number_with_gaps_is_refused_where_it_gives_the_label_away(read, shop, by_class):
    serial = range(0, 360, 3)
    assert "serial" in read(with_column(shop, "serial", serial), check=True)[0].columns
    with pytest.raises(LeakageError, match="'serial': it runs like a serial"):
        read(with_column(by_class, "serial", serial), check=True)


def test_a_copy_of_the_target_is_refused(read, shop):
    copy = [row[2].upper() for row in shop[1:]]
    rows = with_column(shop, "answer", ["", *copy[1:]])
    with pytest.raises(LeakageError, match="'answer': it is a copy of the target"):
        read(rows, check=True)
    assert read(rows, ignore=["Answer, colour"])[0].columns == ["price"]


def test_a_recoded_target_is_refused(read, shop):
    rows = with_column(shop, "code", [int(row[2] == "buy") for row in shop[1:]])
    with pytest.raises(LeakageError, match="'code': it alone gives the label"):
        read(rows, check=True)


def test_an_ordinary_table_draws_no_remark(read, shop):
    examples, _ = read(shop, check=True)
    assert examples.table.notes == []


def test_repeated_rows_are_kept_if_vouched_for(read, shop):
    _, X = read(shop + shop[1:], check=True, assume_independent=True)
    np.testing.assert_array_equal(X[:120], X[120:])
    with pytest.raises(LeakageError, match="copied row"):
        read(shop + shop[1:], check=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ignore": ["prize"]}, "nearest name is 'price'"),
        ({"ignore": ["label"]}, "names the target"),
        ({"ignore": ["price", "colour"]}, "No column is left"),
        ({"ignore": ["price"], "keep": ["price"]}, "both name"),
    ],
)
def test_bad_choices_of_columns(read, shop, options, message):
    with pytest.raises(ValueError, match=message):
        read(shop, **options)
