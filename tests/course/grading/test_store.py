"""Whatever happens, and in whatever order, no mark or file is lost or mistaken."""

import json
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.error import HTTPError

import pytest

from mvlib.course.grading import autograde, grade
from mvlib.course.grading.grade_row import enter
from mvlib.course.grading.records import merge_copy, read_store

pytestmark = pytest.mark.usefixtures("no_kernel")
WRONG_TRIPLE = "def triple(x):\n    return 0"
TYPED = {"double": "0.5", "proof": "3.5", "proof comment": "Take μ = 0.", "comment": "Trés bien."}
STORED = Path(__file__).parents[2] / "release" / "stored"


def typed(row):
    return {column: row.get(column) for column in TYPED}


def download(course, name, files, day=None):
    for path, content in files.items():
        (file := course.root / name / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else course.encode(content))
        if day:
            os.utime(file, (86400 * day,) * 2)
    return course.root / name


@pytest.fixture
def marked(course, no_kernel):
    course.submit("ann.ipynb", course.notebook(triple_code=WRONG_TRIPLE))
    course.submit("bo.ipynb", course.notebook())
    course.grade()
    for student in ("ann", "bo"):
        course.type_in(student, **TYPED)
    course.grade()
    return course


def test_a_corrected_accent_and_an_emptied_field_count(marked):
    marked.type_in("ann", comment="Très bien.", double="")
    assert typed(marked.grade()["ann"]) == TYPED | {"comment": "Très bien.", "double": "1"}


def test_a_mark_belongs_to_the_answer_that_was_seen(marked):
    key = marked.key("ann")
    seen = read_store(marked.grades).by_key()[key]
    marked.submit("ann.ipynb", marked.notebook(proof="A later proof."))
    marked.grade()
    basis, entry = seen.result.basis["proof"], seen.entries["proof"][0]
    enter(read_store(marked.grades), "", key, "proof", "4", basis, [entry.id])
    assert marked.grade()["ann"]["status"] == "awaiting reader"
    assert "has changed since this mark" in marked.marking("ann")
    marked.type_in("ann", proof="4")
    assert marked.grade()["ann"]["status"] == "graded"


def test_a_zero_for_a_broken_file_is_not_final_once_the_work_arrives(course, capsys):
    course.submit("ann.ipynb", b"")
    course.grade()
    course.type_in("ann", triple="0")
    course.submit("ann.ipynb", course.notebook(proof=None))
    assert "the code or its tests' result changed" in course.grade()["ann"]["notes"]
    assert re.search(r"again \(1\).*ann, triple", capsys.readouterr().out)
    course.type_in("ann", triple="")
    ann = course.grade()["ann"]
    assert (ann["status"], ann["triple"]) == ("graded", "2")


def test_an_overrule_asks_again_for_other_code_with_the_same_score(marked):
    marked.type_in("ann", triple="2")
    assert marked.grade()["ann"]["status"] == "graded"
    marked.submit("ann.ipynb", marked.notebook(triple_code="def triple(x):\n    return -x"))
    ann = marked.grade()["ann"]
    assert (ann["status"], ann["triple"]) == ("awaiting reader", "2")


def test_a_total_above_full_marks_is_pointed_out(marked):
    marked.type_in("bo", adjustment="5")
    assert "more than full marks" in marked.grade()["bo"]["notes"]


@pytest.mark.parametrize("is_listed", [True, False])
def test_a_changed_name_keeps_its_row_if_canvas_lists_the_number(course, is_listed):
    (roster := course.root / "roster.csv").write_text(
        'Student,ID,Section,HW (71)\nPoints Possible,,,7\n"King, A",101,A,\n', encoding="utf-8"
    )
    options = ["--roster", str(roster)] * is_listed
    for name in ("lovelace", "king"):
        source = download(course, name, {f"{name}_101_5001_hw.ipynb": course.notebook()})
        course.grade(*options, source=source)
        if name == "lovelace":
            course.type_in(name, proof="4")
    rows = course.rows()
    assert list(rows) == (["lovelace"] if is_listed else ["king", "lovelace"])
    assert (rows["lovelace"]["status"], rows["lovelace"]["total"]) == ("graded", "7")


def test_a_forgotten_return_is_suggested(course):
    course.submit("ann.ipynb", course.notebook(triple_code="def triple(x):\n    a, b = None"))
    course.grade()
    assert "lack its return" in course.feedback("ann")


def test_readers_copies_are_brought_together_and_a_conflict_waits(marked):
    copy = shutil.copytree(marked.grades, marked.root / "copy")
    marked.type_in("ann", "first", proof="1", triple="1")
    marked.type_in("ann", "second", copy, proof="2", triple="1", comment="")
    marked.type_in("bo", "second", copy, proof="4")
    for _ in range(2):
        merge_copy(marked.grades, copy)
        ann, bo = marked.grade().values()
        assert (ann["status"], ann["comment"], bo["proof"]) == ("awaiting reader", "", "4")
        assert re.findall(r"(\w+): readers differ", ann["notes"]) == ["proof"]
    assert "first gave “1”; second gave “2”" in marked.marking("ann")
    marked.type_in("ann", proof="1.5")
    merge_copy(marked.grades, copy)
    ann = marked.grade()["ann"]
    assert (ann["status"], ann["proof"]) == ("graded", "1.5")


def test_a_copy_with_other_students_marks_is_refused(marked):
    copy = shutil.copytree(marked.grades, marked.root / "copy")
    marked.grade(source=download(marked, "late", {"cy.ipynb": marked.notebook()}))
    marked.type_in("cy", proof="1")
    with pytest.raises(ValueError, match="cy"):
        merge_copy(copy, marked.grades)


def test_the_page_needs_its_token(marked):
    assert marked.address.startswith("http://127.0.0.1:")
    for data in (None, b"{}"):
        with pytest.raises(HTTPError, match="403") as refusal:
            marked.fetch(marked.address.rsplit("/", 2)[0] + "/guess/", data)
        refusal.value.close()


def test_a_namesake_in_a_later_download_stops_the_run(marked, capsys):
    late = download(marked, "late", {"ann.ipynb": marked.notebook(proof="Another's words.")})
    assert marked.run(source=late) == 2
    assert "late/ann.ipynb" in capsys.readouterr().err
    (late / "ann.ipynb").rename(late / "ann_v2.ipynb")
    marked.grade(source=late)
    assert marked.grade()["ann"]["file"] == "ann_v2.ipynb"
    assert "words." in marked.feedback("ann")


@pytest.mark.parametrize("order", ["012", "210", "102", "0120", "0212"])
@pytest.mark.parametrize("start", ["Ann_11_assignsubmission_file/", "ann_123_50{}_"])
def test_later_files_add_to_the_earlier_or_replace_their_like_in_any_order(course, order, start):
    handed_in = [
        {"hw.ipynb": course.notebook(), "proof.pdf": b"draft"},
        {"sketch.pdf": b"sketch"},
        {"proof.pdf": b"final"},
    ]
    folders = [
        download(
            course,
            f"d{n}",
            {start.format(f"{n}{len(k)}") + k: v for k, v in files.items()},
            1000 + n,
        )
        for n, files in enumerate(handed_in)
    ]
    for number in order:
        (row,) = course.grade(source=folders[int(number)]).values()
    (record,) = read_store(course.grades).students.values()
    kept = [
        (course.grades / "records/files" / d).read_bytes()
        for d in record.result.other_files.values()
    ]
    assert row["automatic"] == "3" and sorted(kept) == [b"final", b"sketch"]


def test_a_later_download_beats_an_earlier_ones_numbered_copy(course):
    for day, name in enumerate(["hw (1).ipynb", "hw.ipynb"], 1000):
        files = {f"Ann_11_assignsubmission_file/{name}": course.notebook(proof=name)}
        row = course.grade(source=download(course, f"d{day}", files, day))["Ann"]
    assert row["file"].endswith("/hw.ipynb")


def test_a_folder_of_other_peoples_documents_is_refused(marked, capsys):
    assert marked.run(source=download(marked, "papers", {"ann.pdf": b"", "wu.pdf": b""})) == 2
    assert "no .ipynb" in capsys.readouterr().err


def test_a_copied_download_does_not_undo_a_resubmission(course):
    path = "Ann_11_assignsubmission_file/hw.ipynb"
    first = {path: course.notebook(triple_code=WRONG_TRIPLE)}
    course.grade(source=download(course, "first", first, 1000))
    course.grade(source=download(course, "second", {path: course.notebook()}, 1001))
    assert course.grade(source=download(course, "first", first, 1002))["Ann"]["triple"] == "2"


def test_runs_and_a_reader_at_once_lose_nothing(marked):
    folders = [download(marked, f"d{n}", {f"s{n}.ipynb": marked.notebook()}) for n in range(6)]
    with ThreadPoolExecutor(7) as pool:
        runs = [pool.submit(marked.run, source=folder) for folder in folders]
        pool.submit(marked.type_in, "ann", proof="1").result()
    assert [run.result() for run in runs] == [0] * 6
    rows = marked.grade()
    assert len(rows) == 8 and rows["ann"]["proof"] == "1"


def test_whatever_one_submission_sets_off_costs_only_that_one(marked, monkeypatch):
    run = autograde.execute_submission

    def execute(notebook, *arguments):
        assert "# odd" not in str(notebook), "unforeseen"
        run(notebook, *arguments)

    monkeypatch.setattr(autograde, "execute_submission", execute)
    marked.submit("cy.ipynb", marked.notebook(double_code="# odd"))
    rows = marked.grade("--rerun")
    assert [row["status"] for row in rows.values()] == ["graded", "graded", "not graded"]
    assert "unforeseen" in rows["cy"]["notes"]


def test_a_failed_write_of_any_file_leaves_the_next_run_right(marked, monkeypatch):
    marked.submit("bo.ipynb", marked.notebook(triple_code=WRONG_TRIPLE))
    marked.type_in("ann", proof="2")
    start = shutil.copytree(marked.grades, marked.root / "start")
    replace, failed = Path.replace, []

    def fail_at_a_new_file(source, target):
        if target.name not in failed:
            failed.append(target.name)
            raise OSError("No space left on device")
        return replace(source, target)

    while True:
        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", fail_at_a_new_file)
            if marked.run() == 0:
                break
        marked.submit("bo.ipynb", marked.notebook())
        ann, bo = marked.grade().values()
        assert (typed(ann), typed(bo), bo["triple"]) == (TYPED | {"proof": "2"}, TYPED, "2"), failed
        marked.submit("bo.ipynb", marked.notebook(triple_code=WRONG_TRIPLE))
        shutil.rmtree(marked.grades)
        shutil.copytree(start, marked.grades)
    assert {"gradebook.csv", "gradebook.json"} < set(failed)


@pytest.mark.parametrize("damage", [("{", ""), ("outcome", "income"), ("2.0", "9.0")])
def test_a_damaged_cache_is_rebuilt(marked, no_kernel, damage):
    cache = (
        marked.grades
        / "records/answers"
        / read_store(marked.grades).by_key()[marked.key("bo")].result.kept
    )
    cache.write_text(cache.read_text(encoding="utf-8").replace(*damage), encoding="utf-8")
    for path in [*marked.grades.glob("records/files/*"), *marked.grades.glob("marking/ann_*")]:
        path.write_bytes(b"")
    assert marked.grade()["bo"]["triple"] == "2" and len(no_kernel) == 3
    assert "return 0" in next(marked.grades.glob("marking/ann_*")).read_text(encoding="utf-8")
    assert "My own words." in marked.feedback("bo")


@pytest.mark.parametrize("damage", [("{", ""), ("3.5", "1.5"), ('"format": 3', '"format": 1')])
def test_damaged_records_stop_the_run_and_the_way_out_keeps_the_marks(marked, capsys, damage):
    records = marked.grades / "records" / "gradebook.json"
    records.write_text(records.read_text(encoding="utf-8").replace(*damage), encoding="utf-8")
    assert marked.run() == 2
    assert "delete the damaged file" in capsys.readouterr().err
    records.unlink()
    assert typed(marked.grade()["ann"]) == TYPED
    assert "The records were missing" in capsys.readouterr().out


def test_a_row_follows_its_file_when_the_name_is_read_better(course, monkeypatch):
    course.submit("anon_aB3x9_5678_hw.ipynb", course.notebook())
    with monkeypatch.context() as patch:
        patch.setattr("mvlib.course.grading.submissions.parse_canvas_name", lambda part: None)
        course.grade()
    course.type_in("anon_aB3x9_5678", proof="4")
    assert {who: row["total"] for who, row in course.grade().items()} == {"anon_aB3x9": "7"}


@pytest.fixture(params=["1041cca", "fc13f35"])
def older(request, tmp_path, open_course):
    stored = shutil.copytree(STORED / request.param / "course", tmp_path / "stored")
    course = open_course(stored / "built" / "sums")
    course.submissions = stored / "submissions"
    shutil.copytree(stored / "grades", course.grades)
    return course


@pytest.mark.parametrize(("encoding", "delimiter"), [("utf-8", ","), ("cp1252", ";")])
def test_an_older_gradebook_is_taken_over_whole(older, encoding, delimiter):
    cells = {"proof": "2,5", "comment": "Trés bien.", "adjustment": "mine", "total": "6"}
    older.edit_gradebook("student-a", encoding, delimiter, **cells)
    found = older.gradebook.read_bytes()
    for _ in range(2):
        row = older.grade()["student-a"]
        assert [row[name] for name in ("proof", "comment", "late", "total", "status")] == [
            *("2.5", "Trés bien.", "-1", "6", "graded")
        ]
        text = older.gradebook.read_text(encoding="utf-8")
        assert "adjustment (own column)" in text and ",mine" in text and ",-1.5," in text
        older.gradebook.unlink()
    assert (older.grades / "previous" / "gradebook-taken-over.csv").read_bytes() == found
    assert json.loads((older.grades / "records" / "gradebook.json").read_bytes())["format"] == 3


def test_a_pdf_that_follows_an_older_run_keeps_the_notebooks_points(older):
    late = download(older, "late", {"student-a.pdf": b"%PDF", "new.ipynb": older.notebook()})
    row = older.grade(source=late)["student-a"]
    assert (row["automatic"], row["proof"], row["file"]) == ("5", "3.5", "student-a.ipynb")
    assert "For the reader" not in older.feedback("student-a")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda t: [t[0], t[2][:3] + t[1][3:], t[1][:3] + t[2][3:]], "sorted"),
        (lambda t: [t[0], [*t[1][:5], "3", "5", *t[1][6:]]], "line up"),
        (lambda t: [t[0], [*t[1][:5], "9", *t[1][6:]]], "0 to 4"),
        (lambda t: t[1:], "headings"),
    ],
)
def test_an_older_gradebook_that_is_unclear_is_refused(older, capsys, change, cause):
    older.rewrite(change)
    before = older.gradebook.read_bytes()
    assert older.run() == 2
    assert cause in capsys.readouterr().err and older.gradebook.read_bytes() == before


def test_older_records_put_back_are_not_opened_for_marking(older):
    records = older.grades / "records" / "gradebook.json"
    released = records.read_bytes()
    older.grade()
    records.write_bytes(released)
    with pytest.raises(ValueError, match="earlier release"):
        read_store(older.grades)


def test_a_gradebook_saved_during_the_take_over_is_not_passed_over(older, monkeypatch, capsys):
    edited, run = older.gradebook.read_bytes() + b"a late edit", grade.run_submissions

    def save_and_run(*arguments):
        older.gradebook.write_bytes(edited)
        return run(*arguments)

    monkeypatch.setattr(grade, "run_submissions", save_and_run)
    assert older.run() == 2
    assert "was edited" in capsys.readouterr().err and older.gradebook.read_bytes() == edited
    older.gradebook.unlink()
    monkeypatch.setattr(grade, "run_submissions", run)
    assert older.grade()["student-a"]["proof"] == "3.5"


def test_an_older_download_may_have_been_renamed(older):
    renamed = older.submissions.rename(older.submissions.with_name("again"))
    assert older.grade(source=renamed)["student-a"]["proof"] == "3.5"


def test_a_wiped_column_of_an_older_gradebook_is_put_back(older):
    older.rewrite(lambda t: [t[0], *([*row[:5], "", *row[6:]] for row in t[1:])])
    assert {row["proof"] for row in older.rows().values()} == {""}
    assert older.grade()["student-a"]["proof"] == "3.5"


@pytest.mark.parametrize("older", ["fc13f35"], indirect=True)
def test_letters_that_a_code_page_lost_are_taken_from_the_older_records(older):
    comment = older.rows()["student-a"]["comment"]
    assert not comment.isascii()
    older.edit_gradebook("student-a", "ascii")
    assert older.grade()["student-a"]["comment"] == comment


def test_a_mark_in_doubt_stays_so_when_the_records_are_lost(marked):
    marked.submit("ann.ipynb", marked.notebook(proof="A later proof."))
    assert marked.grade()["ann"]["status"] == "awaiting reader"
    (marked.grades / "records" / "gradebook.json").unlink()
    ann = marked.grade()["ann"]
    assert (ann["status"], ann["proof"]) == ("awaiting reader", TYPED["proof"])


def test_an_answer_that_was_not_kept_is_not_called_empty(marked):
    shutil.rmtree(marked.grades / "records" / "answers")
    assert "grade its download again" in marked.marking("ann")


def test_half_a_character_costs_nobody_their_feedback(marked):
    odd = marked.notebook()
    odd.metadata.mvlib.assignment = "hw\ud83d"
    marked.submit("cy.ipynb", json.dumps(odd).encode())
    marked.type_in("ann", comment="Good \ud83d")
    assert marked.grade()["cy"]["status"] == "wrong notebook"
    assert "Good ?" in marked.feedback("ann")


def test_an_adjustment_alone_shows_in_the_total(course):
    course.submit("ann_101_5_hw.ipynb", course.notebook())
    roster = course.root / "roster.csv"
    roster.write_text("Student,ID\nAnn,101\nBo,102\n", encoding="utf-8")
    course.grade("--roster", str(roster))
    course.type_in("Bo", adjustment="5")
    assert course.grade()["Bo"]["total"] == "5"
