import codecs
import gzip

import numpy as np
import pytest

from mvlib.tables import limits
from mvlib.tables.reading.formats import read_content

HEADER = "größe,mass,colour,label\n"
BODY = """\
5.1,1234.5,red,café
4.9,30,grün,tea
-4.7,3.25,dark blue,café
4.6,,red,tea
4.6,,red,tea
5.125,3600,,café
"""
CLEAN = HEADER + BODY
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
NUMBERS = [[5.1, 1234.5], [4.9, 30], [-4.7, 3.25], [4.6, np.nan], [4.6, np.nan], [5.125, 3600]]


def each_line(change, text=CLEAN):
    return "".join(change(line) + "\n" for line in text.splitlines())


SAVED_AS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": GERMAN,
    "decimal commas and tabs": GERMAN.replace(";", "\t"),
    "quoted decimal commas": each_line(lambda s: '"' + s.replace(";", '","') + '"', GERMAN),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"').replace("3600", '"3,600"'),
    "thousands points": GERMAN.replace("1234", "1.234").replace("3600", "3.600"),
    "thousands spaces": GERMAN.replace("1234", "1\u202f234"),
    "currency": CLEAN.replace(",30,", ",$30.00,"),
    "missing words": CLEAN.replace("4.6,,", "4.6,#N/A,"),
    "utf-8 mark": codecs.BOM_UTF8 + CLEAN.encode(),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "gzip": gzip.compress(GERMAN.encode("cp1252")),
    "utf-32": CLEAN.encode("utf-32"),
    "windows": GERMAN.replace("\n", "\r\n").encode("cp1252"),
    "split accent": CLEAN.replace("é", "e\u0301", 1),
    "old mac": CLEAN.replace("\n", "\r"),
    "excel hint": "sep=;\n" + GERMAN,
    "title": "Drinks, by size; 2024\n\n" + CLEAN,
    "title with a stray quote": '"Drinks" survey\n' + CLEAN,
    "title that is the target": "Label,,,\n,,,\n" + CLEAN,
    "export details": "Target:,label\nRows:,6\n\n" + CLEAN,
    "group names": "measured,,seen,seen\n" + CLEAN,
    "full title row": "these,are,the,data\n" + CLEAN,
    "units": HEADER + "cm,g,,\n" + BODY,
    "units above the label": HEADER + "cm,g,-,class\n" + BODY,
    "units that are all dashes": HEADER + "-,-,-,-\n" + BODY,
    "blank rows": "\n" + each_line(lambda s: s + "\n  \n,,,"),
    "spaces": each_line(lambda s: " " + s.replace(",", " , ") + "\u00a0"),
    "capitals": "GRÖSSE,Mass,Colour, LABEL \n" + BODY,
    "category in capitals": CLEAN.replace("red", "RED", 1),
    "empty last column": each_line(lambda s: s + ","),
    "separator after each row": HEADER + each_line(lambda s: s + ",", BODY),
    "reversed": each_line(lambda s: ",".join(s.split(",")[::-1])),
    "frame index": "," + HEADER + "".join(f"{i},{s}\n" for i, s in enumerate(BODY.splitlines())),
    "quoted newline": CLEAN.replace("dark blue", '"dark\nblue"'),
    "totals": CLEAN + "Total,4867.75,,6\n",
    "footnotes": CLEAN + "Source: a survey,,,\n\n(6 rows)\n",
    "header again": CLEAN.replace("-4.7", "\ufeff" + HEADER + "-4.7"),
}


@pytest.mark.parametrize("how", SAVED_AS)
def test_a_file_as_people_save_it_reads_like_the_clean_one(read, how):
    examples, X = read(SAVED_AS[how])
    assert examples.classes == ["café", "tea"]
    assert examples.y.tolist() == [0, 1, 0, 1, 1, 0]
    np.testing.assert_array_equal(X[:, :2], NUMBERS)
    np.testing.assert_array_equal(X, read(CLEAN)[1])


@pytest.mark.parametrize(
    ("how", "said"),
    [
        ("title", "Skipped 1 line above"),
        ("units", "line 2, which holds units"),
        ("totals", "line 8, a total"),
        ("footnotes", "line 10, below the table"),
        ("header again", "first on line 4"),
        ("windows", "Windows-1252"),
        ("frame index", "Left out 'unnamed 1'"),
    ],
)
def test_what_is_skipped_or_guessed_is_said(read, how, said):
    assert any(said in note for note in read(SAVED_AS[how])[0].table.notes)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("\ufeff \n\n", "empty"),
        (HEADER, "no rows"),
        ("label\na\nb\n", "No column is left"),
        ("x:label\n1:a\n2:b\n", "two or more columns"),
        ("% by Weka\n\n@RELATION toy\n@attribute label {a,b}\n@data\na\n", "ARFF.*Save it as CSV"),
        (BODY, "no column 'label'.*header_line=0"),
        (b"PK\x03\x04" + bytes(40), "damaged, or holds no table"),
        (b"\xd0\xcf\x11\xe0" + bytes(40), "damaged, or holds no table"),
        (gzip.compress(CLEAN.encode())[:-9], "damaged"),
        (b"PAR1\x15" + bytes(40), "damaged"),
        ('{"x": 1, "label": "a"}\n{"x": ', "damaged"),
        (CLEAN.encode("utf-16-be"), "encoding must name.*utf-16"),
        (bytes(range(256)) * 4, "binary"),
        (CLEAN.replace("mass", "colour"), "2 columns 'colour'"),
        (CLEAN.replace("4.9,30,", "4.9,"), "Line 3 has 3 cells"),
        (CLEAN.replace("4.9,", "4,9,"), "Line 3 has 5 cells"),
        (CLEAN.replace("4.9,", "Part two\n4.9,"), "Line 3 has 1 cell"),
        (CLEAN.replace("red", '"a\nb"', 1).replace("4.9,", ""), "Line 4 has 3 cells"),
        (CLEAN.replace("grün", '"grün'), "Line 3 has a quotation mark"),
        (CLEAN.replace("label", "labels"), "nearest name is 'labels'"),
        (GERMAN.replace("label", "lable"), "nearest name is 'lable'"),
        (CLEAN.replace("mass", "LABEL").replace("label", "Label"), "fits the columns"),
        ("7,2,3,label\n1,2,3,a\n", "Line 1 looks like data"),
        ("a,label,b;label\n1,x,2;y\n", "semicolon or comma"),
        ("x;label\n1,234;a\n2,500;b\n", r"'x' is ambiguous: '1,234' \(line 2\)"),
        ("x;label\n987;a\n2.500;b\n", "2.5 with decimal='point' and 2500"),
        ("x;label\n1.5;a\n2,5;b\n", r"'1.5' \(line 2\) has a decimal point"),
    ],
)
def test_a_file_that_cannot_be_read_for_certain_is_refused(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_a_file_that_mixes_two_encodings_is_read_as_one_and_says_so(read):
    examples, _ = read(CLEAN[:50].encode() + CLEAN[50:].encode("cp1252"))
    assert "read as Windows-1252" in examples.table.notes[0]


def test_a_label_given_as_the_target_is_not_taken_for_a_header(read):
    with pytest.raises(ValueError, match="no column 'tea'"):
        read(CLEAN, target="tea")


def test_a_file_without_a_header_is_told_how_to_say_so(read):
    with pytest.raises(ValueError, match="header_line=0"):
        read(BODY, target="4")


def test_a_target_may_share_its_name_with_a_label(read):
    examples, _ = read(CLEAN.replace("label", "tea"), target="tea")
    assert examples.class_counts == {"café": 3, "tea": 3}


def test_options_settle_what_is_ambiguous(read):
    table = "x;label\n987;a\n2.500;b\n"
    assert read(table, decimal=",")[1].ravel().tolist() == [987, 2500]
    assert read(table, decimal=".")[1].ravel().tolist() == [987, 2.5]
    np.testing.assert_array_equal(read(BODY, "4", header_line=0)[1][:, :2], NUMBERS)
    russian = "x,класс\n1,да\n2,нет\n".encode("cp1251")
    assert read(russian, "Класс", encoding="cp1251")[0].classes == ["да", "нет"]
    assert len(read(CLEAN.encode("utf-16-be"), encoding="utf-16-be")[1]) == 6
    assert len(read("a,label,b,c\n" + CLEAN, header_line=2)[1]) == 6


def test_columns_may_be_named_by_numbers(read):
    examples, _ = read("0,1,2\n0,1,2\n7,8,1\n3,1,2\n", target="2")
    assert examples.class_counts == {"1": 1, "2": 2}


def test_an_example_that_begins_like_a_total_is_kept(read):
    assert len(read("film,x,label\nUp,1,a\nHeat,2,b\nJaws,3,a\nTotal Recall,4,b\n")[1]) == 4


def test_a_folder_or_no_file(tmp_path):
    with pytest.raises(ValueError, match="is a folder"):
        read_content(tmp_path)
    with pytest.raises(FileNotFoundError, match="no file"):
        read_content(tmp_path / "absent.csv")


@pytest.mark.parametrize("limit", ["BYTES", "ROWS", "COLUMNS", "CELLS"])
def test_limits_are_checked_before_the_rows_are_parsed(read, monkeypatch, limit):
    monkeypatch.setattr(limits, f"MAX_{limit}", 3)
    with pytest.raises(ValueError, match=f"Too many {limit.lower()}.*the limit is 3"):
        read(CLEAN + '"a broken row')


def films(**titles):
    rows = [f"{titles.get(f'row{k}', 'plain')}\t{k % 7}\t{'ab'[k % 2]}\n" for k in range(40)]
    return "title\tx\tlabel\n" + "".join(rows)


@pytest.mark.parametrize(
    "titles",
    [{"row3": '"Best" film ever'}, {"row3": '"Unclosed'}, {"row3": '"Big', "row30": 'screen 24"'}],
    ids=str,
)
def test_a_stray_quotation_mark_between_tabs_loses_no_row(read, titles):
    examples, _ = read(films(**titles))
    assert len(examples.table) == 40
    assert examples.table.column("title")[3] == titles["row3"]
    assert "quotation mark as text" in examples.table.notes[0]


def test_two_stray_quotation_marks_between_commas_are_refused_with_their_lines(read):
    with pytest.raises(ValueError, match="Lines 5 to 32 look like rows"):
        read(films(row3='"Big', row30='screen 24"').replace("\t", ","))


@pytest.mark.parametrize("delimiter", [",", "\t"])
def test_a_quoted_cell_may_hold_line_breaks(read, delimiter):
    examples, _ = read(films(row3='"Part one\npart two"').replace("\t", delimiter))
    assert examples.table.column("title")[3:5] == ["Part one\npart two", "plain"]


@pytest.mark.parametrize("delimiter", [",", " ", "\t"])
def test_the_row_names_that_r_writes_are_left_out(read, delimiter):
    text = '"x","label"\n' + "".join(f'"{k + 1}",{k % 7},"{"ab"[k % 2]}"\n' for k in range(9))
    examples, X = read(text.replace(",", delimiter))
    assert examples.columns == ["x"]
    assert X.ravel().tolist() == [k % 7 for k in range(9)]


@pytest.mark.parametrize("gap", [" ", "    "])
def test_spaces_may_separate_the_cells(read, gap):
    examples, X = read("x z label\n -1.5 2 a\n3.25 4 b\n".replace(" ", gap))
    assert (examples.classes, X.tolist()) == (["a", "b"], [[-1.5, 2], [3.25, 4]])
