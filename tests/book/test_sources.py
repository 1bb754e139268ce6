"""What can be checked of the book without building it."""

import importlib
import json
import pkgutil
import re

import pytest

import mvlib
from mvlib.site import source_root
from mvlib.site.citations import read_works
from mvlib.site.markup import numbered_name, opens_solution, text_of
from mvlib.site.mentions import cited_works
from mvlib.site.sources import list_pages, page_file

ROOT = source_root()
NOTEBOOKS = sorted(
    path
    for folder in ("notebooks", "book")
    for path in (ROOT / folder).rglob("*.ipynb")
    if ".ipynb_checkpoints" not in path.parts
)
CHAPTERS = [path for path in NOTEBOOKS if path.parent.name == "chapters"]
PAGES = [path for path in NOTEBOOKS if path.parent.name in ("chapters", "pages", "book")]


def each(paths):
    return pytest.mark.parametrize(
        "path", paths, ids=lambda path: f"{path.parent.name}/{path.stem}"
    )


def read_cells(path, kind):
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    return [cell for cell in cells if cell["cell_type"] == kind]


def test_the_contents_list_every_page_and_no_solutions():
    listed = {page_file(ROOT, page) for page in list_pages(ROOT)}
    texts = {path for path in (ROOT / "book").rglob("*.md") if path.parent.name != "lectures"}
    assert listed == {*PAGES, *texts}


@each(NOTEBOOKS)
def test_a_committed_notebook_holds_no_outputs(path):
    assert not any(cell["outputs"] or cell["execution_count"] for cell in read_cells(path, "code"))


@each(PAGES)
def test_a_notebook_reads_well_outside_the_site(path):
    prose = "\n".join(map(text_of, read_cells(path, "markdown")))
    assert re.findall(r"(?m)^(?:```|:::+)\{.*|\{[a-z:]+\}`|^\([\w-]+\)=|@[a-z]+\d{4}", prose) == []
    targets = re.findall(r"\]\((?!https?:)([\w./:-]+\.(?:md|ipynb)|page:[\w-]+)", prose)
    assert [target for target in targets if not (path.parent / target).is_file()] == []


@each(CHAPTERS)
def test_a_chapter_is_numbered_in_order_and_solves_its_exercises(path):
    cells = read_cells(path, "markdown")
    names = [name.split() for cell in cells if (name := numbered_name(text_of(cell)))]
    exercises = [number for kind, number in names if kind == "Exercise"]
    statements = [number for kind, number in names if kind != "Exercise"]
    for numbers in (exercises, statements):
        assert numbers == [f"{int(path.name[:2])}.{index + 1}" for index in range(len(numbers))]
    assert 3 <= len(exercises) <= 5
    assert sum(map(opens_solution, cells)) == len(exercises)


@each(CHAPTERS)
def test_equations_are_numbered_in_order(path):
    tags = re.findall(r"\\tag\{(.*?)\}", "".join(map(text_of, read_cells(path, "markdown"))))
    assert tags == [f"{int(path.name[:2])}.{index + 1}" for index in range(len(tags))]


@each(CHAPTERS)
def test_each_exercise_is_marked_and_one_is_open_ended(path):
    texts = map(text_of, read_cells(path, "markdown"))
    openings = [text.split("\n\n")[1] for text in texts if text.startswith("### Exercise")]
    marks = [re.match(r"\*(?:Pencil|Code|Hard)(, open-ended)?\.\*", text) for text in openings]
    assert all(marks) and sum(bool(mark[1]) for mark in marks) == 1


@each(CHAPTERS)
def test_the_reading_time_follows_the_rule_of_the_welcome_page(path):
    minutes = 0
    for cell in json.loads(path.read_text(encoding="utf-8"))["cells"]:
        text = text_of(cell)
        if text.startswith("## Exercises"):
            break
        if cell["cell_type"] == "markdown":
            minutes += len(text.split()) / 70 + text.count("$$") / 2
        else:
            minutes += "remove-cell" not in cell["metadata"].get("tags", [])
    prose = " ".join(map(text_of, read_cells(path, "markdown")))
    stated = int(re.search(r"\*\*Time:\*\*\s+about\s+(\d+)\s+minutes", prose)[1])
    assert stated == pytest.approx(minutes, abs=7)


@each(CHAPTERS)
def test_a_chapter_is_indexed_and_ends_with_further_reading(path):
    cells = read_cells(path, "markdown")
    assert re.findall(r"(?m)^## (.*)", "\n".join(map(text_of, cells)))[-1] == "Further reading"
    assert cited_works(text_of(cells[-1]), read_works(ROOT))
    assert sum(len(cell["metadata"].get("index", [])) for cell in cells) >= 5


def test_the_chapters_on_the_paper_say_what_is_in_it_and_carry_the_running_example():
    def with_box(opening):
        return {
            int(path.name[:2])
            for path in CHAPTERS
            if any(text_of(cell).startswith(opening) for cell in read_cells(path, "markdown"))
        }

    assert with_box("**In the paper.**") >= {*range(2, 6), *range(7, 14)}
    assert with_box("**Running example") >= set(range(1, 12))


def test_the_reference_covers_every_public_package():
    text = "".join(
        path.read_text(encoding="utf-8") for path in (ROOT / "book/reference").glob("*.md")
    )
    described = set(re.findall(r"generated: api mvlib\.(\w+)", text))
    packages = {module.name for module in pkgutil.iter_modules(mvlib.__path__) if module.ispkg}
    assert described == packages - {"cli"}
    names = {
        name
        for package in described
        for name in importlib.import_module(f"mvlib.{package}").__all__
    }
    assert set(mvlib.__all__) - names == {"__version__"}


def test_the_code_of_the_prerequisites_prints_two_equal_numbers(capsys):
    text = (ROOT / "book/prerequisites.md").read_text(encoding="utf-8")
    (code,) = re.findall(r"(?s)```python\n(.*?)```", text)
    exec(code, {})
    first, second = map(float, capsys.readouterr().out.split())
    assert first == pytest.approx(second)


@each(CHAPTERS)
def test_a_chapter_has_a_quiz_whose_answers_are_folded(path):
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    openings = [text_of(cell).partition("\n")[0] for cell in cells]
    start, end = openings.index("## Quiz"), openings.index("## Exercises")
    assert openings.index("**Summary.**") < start
    assert 3 <= end - start - 1 <= 5
    for number, cell in enumerate(cells[start + 1 : end], start=1):
        # JupyterLab shows the first line of a folded cell.
        assert text_of(cell).startswith(f"# Question {number}. ")
        assert text_of(cell).count("plots.quiz(") == 1
        assert "remove-input" in cell["metadata"]["tags"]
        assert cell["metadata"]["jupyter"]["source_hidden"]
