import pytest

from mvlib._cells import escape_cell, unescape_cell
from mvlib.cli import main

pytestmark = pytest.mark.usefixtures("no_kernel")
WRONG_TRIPLE = "def triple(x):\n    return 0"


@pytest.fixture
def graded(course, no_kernel):
    course.submit("Łucja Müller.ipynb", course.notebook(triple_code=WRONG_TRIPLE))
    course.submit("=1+1.ipynb", course.notebook())
    course.submit("007.ipynb", course.notebook(solved=False))
    course.grade()
    return course


def test_the_first_gradebook(graded):
    assert graded.gradebook.read_bytes().startswith(b"\xef\xbb\xbfstudent,id,status,double (of 1),")
    columns = ("status", "double", "triple", "proof", "total")
    assert {name: [row[c] for c in columns] for name, row in graded.rows().items()} == {
        "'007": ["graded", "0", "0", "no answer", "0"],
        "'=1+1": ["awaiting reader", "1", "2", "awaiting reader", "3"],
        "Łucja Müller": ["awaiting reader", "1", "0", "awaiting reader", "1"],
    }


@pytest.mark.parametrize("mark", ["2.5E+00", "2,5", " 2.50 / 4"])
def test_what_a_reader_typed_survives_every_regrade(graded, no_kernel, mark):
    typed = {"proof": mark, "comment": "Très bien;\n<b>but</b>"}
    graded.type_in("Łucja Müller", **typed)
    for options, runs in (((), 3), (("--rerun",), 6)):
        row = graded.grade(*options)["Łucja Müller"]
        assert [row[name] for name in typed] == ["2.5", typed["comment"]]
        assert (row["total"], row["status"], row["notes"]) == ("3.5", "graded", "")
        assert len(no_kernel) == runs
    page = graded.feedback("Łucja Müller")
    assert "3.5 of 7 points" in page and "&lt;b&gt;but" in page


def test_an_adjustment_enters_the_total_and_needs_its_reason(graded):
    graded.type_in("'=1+1", proof="4", adjustment="\u22121,5")
    row = graded.grade()["'=1+1"]
    assert (row["adjustment"], row["total"], row["status"]) == ("-1.5", "5.5", "awaiting reader")
    graded.type_in("'=1+1", **{"adjustment reason": "Two days late."})
    assert graded.grade()["'=1+1"]["status"] == "graded"
    assert "Two days late." in graded.feedback("'=1+1")
    graded.type_in("'=1+1", adjustment="-99")
    assert graded.grade()["'=1+1"]["total"] == "0"


@pytest.mark.parametrize("cells", [{"total": "1"}, {"comment": "Très"}, {"own column": "x"}])
def test_a_gradebook_edited_by_hand_is_neither_overwritten_nor_ignored(graded, cells, capsys):
    ((column, text),) = cells.items()
    graded.rewrite(
        lambda table: [
            [*(text if h == column and at == 1 else c for h, c in zip(table[0], row, strict=True))]
            + ([] if column in table[0] else [text])
            for at, row in enumerate(table)
        ]
    )
    edited = graded.gradebook.read_bytes()
    assert graded.run() == main(["assignments", "mark", str(graded.grades)]) == 2
    assert capsys.readouterr().err.count("only on the marking page") == 2
    assert graded.gradebook.read_bytes() == edited
    graded.gradebook.rename(graded.root / "mine.csv")
    assert len(graded.grade()) == 3


def test_a_new_version_runs_the_tests_again_and_keeps_the_marks(graded, no_kernel, monkeypatch):
    graded.type_in("Łucja Müller", proof="2.5", triple="1", comment="Good.")
    before = graded.grade()
    monkeypatch.setattr("mvlib.course.grading.runs.__version__", "99.0")
    assert graded.grade() == before and len(no_kernel) == 6


@pytest.mark.parametrize("mark", ["5", "-1", "good", "nan", "1e9", "03-Apr", "2/5", "1.2.3"])
def test_an_unclear_mark_is_refused(graded, mark):
    with pytest.raises(ValueError, match="from 0 to 4"):
        graded.type_in("'=1+1", proof=mark)


def test_a_resubmission_gets_new_points_and_keeps_its_flagged_mark(graded):
    graded.type_in("Łucja Müller", proof="3")
    graded.submit("Łucja Müller.ipynb", graded.notebook(proof="A better proof."))
    for _ in range(2):
        row = graded.grade()["Łucja Müller"]
        assert (row["triple"], row["proof"]) == ("2", "3")
        assert row["notes"].startswith("resubmission")
        assert "proof: the answer changed after it was marked" in row["notes"]
    graded.type_in("Łucja Müller", proof="4")
    assert "changed" not in graded.grade()["Łucja Müller"]["notes"]


def test_a_reader_may_overrule_a_test_and_take_it_back(graded):
    graded.type_in("Łucja Müller", triple="1.5")
    for _ in range(2):
        row = graded.grade()["Łucja Müller"]
        assert (row["triple"], row["notes"]) == (
            "1.5",
            "triple: set by a reader (the tests give 0)",
        )
    graded.type_in("Łucja Müller", triple="")
    assert graded.grade()["Łucja Müller"]["triple"] == "0"


def test_a_late_submission_graded_alone_joins_the_others(graded):
    graded.type_in("'=1+1", proof="4")
    late = graded.root / "late.ipynb"
    late.write_bytes(graded.encode(graded.notebook()))
    rows = graded.grade(source=late)
    assert (len(rows), rows["'=1+1"]["total"], rows["late"]["automatic"]) == (4, "7", "3")


def test_marks_survive_the_loss_of_everything_but_the_gradebook(graded):
    graded.type_in("'=1+1", proof="4")
    graded.grade()
    (graded.grades / "records" / "gradebook.json").unlink()
    row = graded.grade()["'=1+1"]
    assert (row["total"], row["notes"]) == ("7", "")


def test_the_grades_of_another_seed_are_not_mixed_in(graded, capsys):
    manifest = graded.assignment / "grading" / "bundle.json"
    manifest.write_text('{"format": 1, "assignment": "hw", "seed": 6}', encoding="utf-8")
    assert graded.run() == 2
    assert "holds the grades of hw with seed 5" in capsys.readouterr().err


def test_feedback_gives_reasons_and_only_readers_see_the_rubric(graded):
    page = graded.feedback("Łucja Müller")
    assert "Wrong for a large x." in page
    assert "4711" not in page and "Secret" not in page
    assert "Secret rubric." in graded.marking("Łucja Müller")


@pytest.mark.parametrize(
    "text", ["=A1", "+1", "-x", "@x", " =1", "'x", "007", "1e5", "3-4", "1" * 16]
)
def test_text_that_a_spreadsheet_would_change_is_marked_as_text(text):
    assert escape_cell(text) == f"'{text}"
    assert unescape_cell(escape_cell(text)) == text


@pytest.mark.parametrize("text", ["0", "123456", "Zoë Müller", "2nd try", "a=b"])
def test_other_text_is_left_as_it_is(text):
    assert escape_cell(text) == text
