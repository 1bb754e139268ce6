import json
from unittest import mock

import pytest
from bs4 import BeautifulSoup

from mvlib import plots
from mvlib._outputs import write_outputs
from mvlib.site import BookBuildError
from mvlib.site.slides.decks import build_slides

THEOREM = (
    "**Theorem 1.1 (Small).** Let $x < 1$, as in [Chapter 2](02_other.ipynb). Then\n\n"
    "$$\nx < 2. \\tag{1.1}\n$$"
)
FIGURE = '<figure class="mv-figure"><img alt="ALT"><figcaption>Long.</figcaption></figure>'


def quiz_html():
    with mock.patch("mvlib.plots.fragments.display_or_print") as display:
        plots.quiz(
            "Is $x < 2$?", [("Yes", True, "By the theorem."), ("No", False, "It is <small>.")]
        )
    return display.call_args.args[0]["text/html"]


def markdown(text):
    return {"cell_type": "markdown", "metadata": {}, "source": text}


def code(output, source="", **metadata):
    return {"cell_type": "code", "metadata": metadata, "source": source, "outputs": [output]}


PAGES = {
    "01_small": [
        markdown(THEOREM),
        code({"data": {"text/html": [FIGURE.replace("ALT", "own")]}}, label="picture"),
        code({"name": "stdout", "text": ["a < b\n"]}, label="printed"),
        code({"data": {"text/html": [quiz_html()]}}, "# Question 1. Run this cell."),
    ],
    "02_other": [
        markdown("Two formulas, $$y = 1,$$ and\n\n$$\ny < 3. \\tag{2.1}\n$$"),
        code({"data": {"text/html": [FIGURE.replace("ALT", "other")]}}, label="picture"),
    ],
}


@pytest.fixture
def deck(tmp_path):
    """Build a lecture of one slide after the title, and return its page."""

    def build(slide):
        files = {f"notebooks/chapters/{name}.ipynb": {"cells": PAGES[name]} for name in PAGES}
        files = {name: json.dumps(content) for name, content in files.items()}
        files["_config.yml"] = "title: A book"
        files["book/lectures/01_small.md"] = f"# Small things\n\n## A point\n\n{slide}\n"
        files["book/lectures/03_not_built.md"] = "# Absent\n\n{{ Lemma 3.1 }}\n"
        for name, text in files.items():
            (tmp_path / "executed" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "executed" / name).write_text(text, encoding="utf-8")
        write_outputs(tmp_path, build_slides(tmp_path / "executed", tmp_path / "html"))
        [path] = tmp_path.glob("html/slides/*.html")
        return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")

    return build


def test_a_statement_comes_whole_and_an_equation_alone(deck):
    page = deck("{{ Theorem 1.1 }}\n\n{{ (2.1) }}")
    statement, equation = page.select_one(".statement"), page.select_one(".equation").get_text()
    assert "as in Chapter 2" in statement.get_text() and r"\tag{1.1}" in statement.get_text()
    assert statement.select("a, button") == []
    assert "y < 3" in equation and "y = 1" not in equation


def test_a_label_is_the_pages_own_unless_it_names_another(deck):
    page = deck("{{ picture }}\n\n{{ 02_other: picture }}\n\n{{ printed }}")
    assert [picture["alt"] for picture in page.select("img")] == ["own", "other"]
    assert page.select("figcaption") == []
    assert page.pre.get_text() == "a < b"


@pytest.mark.parametrize("label", ["Theorem 1.2", "(1.2)", "pictur", "Question 2", "03: picture"])
def test_an_unknown_label_stops_the_build(deck, label):
    with pytest.raises(BookBuildError) as error:
        deck(f"{{{{ {label} }}}}")
    assert "01_small.md" in str(error.value) and label in str(error.value)


def test_a_pause_makes_a_step_and_notes_stay_off_the_slide(deck):
    slide = deck("First.\n\n. . .\n\nSecond.\n\nNotes: Wait for $x$.").select("section")[1]
    assert [step.get_text().strip() for step in slide.select(".fragment")] == ["Second."]
    assert "Wait" in slide.aside.get_text() and "Wait" not in slide.select_one(".body").get_text()


def test_a_quiz_gives_the_speaker_every_answer(deck):
    slide = deck("{{ Question 1 }}\n\nNotes: Hands up.").select("section")[1]
    assert [choice["class"] for choice in slide.select("details")] == [["mv-right"], ["mv-wrong"]]
    assert all(words in slide.aside.get_text() for words in ("Hands", "A is right", "<small>"))


def test_a_mention_recalls_its_statement_but_a_formula_mentions_nothing(deck):
    page = deck("By Theorem 1.1 and (2.1), $f(1.1) < 2$.")
    targets = {button.get_text(): button["popovertarget"] for button in page.select("button")}
    assert list(targets) == ["Theorem 1.1", "(2.1)"]
    assert "y < 3" in page.find(id=targets["(2.1)"]).get_text()


def test_links_lead_into_the_site(deck):
    page = deck("[Try it](../../notebooks/pages/explorer.ipynb#g=0.2)")
    assert [link["href"] for link in page.select("section a")] == [
        "../notebooks/chapters/01_small.html",
        "../notebooks/pages/explorer.html#g=0.2",
    ]


@pytest.mark.parametrize(("terms", "lines"), [(3, 1), (40, 2)])
def test_a_formula_broken_for_a_phone_is_joined_if_it_fits(deck, terms, lines):
    page = deck(f"$$\na &= {'b + ' * terms} c \\\\ &\\quad {{}} + d\n$$")
    assert len(page.select_one(".math").get_text().split("\\\\")) == lines
