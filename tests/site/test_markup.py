import pytest

from mvlib.site import generated, source_root
from mvlib.site.markup import markdown_cell, to_myst
from mvlib.site.mentions import link_markdown

CODE = {"cell_type": "code", "source": "1", "outputs": []}


def convert(*cells):
    cells = [markdown_cell(cell, "id") if isinstance(cell, str) else cell for cell in cells]
    return [cell["source"] for cell in to_myst(cells, "page")]


def test_a_statement_becomes_a_box_with_a_target():
    (box,) = convert("**Lemma 6.2 (Maurer; cited,\nnot proved here).** Let $x$.")
    assert box.splitlines()[:3] == [
        "(lemma-6-2)=",
        "::::::{admonition} Lemma 6.2 (Maurer; cited, not proved here)",
        ":class: statement cited",
    ]
    assert "Let $x$." in box


@pytest.mark.parametrize("text", ["**Notes** are plain.", "**Examples.** Two.", "A **Proof.**"])
def test_other_bold_text_is_no_box(text):
    assert convert(text) == [text]


def test_a_solution_takes_in_code_and_ends_at_the_next_heading_or_the_end():
    sources = convert(
        "#### Solution", CODE, "More.", "### Exercise 1.2 (B)\n\nDo.", "#### Solution"
    )
    assert sources[0].startswith('<details class="solution">')
    assert sources[1:4] == ["1", "More.", "</details>"]
    assert sources[4].startswith("(exercise-1-2)=")
    assert sources[-1] == "</details>"


def test_statements_and_works_are_linked(works):
    assert link_markdown("By Theorem 2.1, Wu and\nSeldin (2022) and Wu et al., 2021.", works) == (
        "By [Theorem 2.1](#theorem-2-1), [Wu and\nSeldin (2022)](#cite-wu2022) "
        "and [Wu et al., 2021](#cite-wu2021)."
    )


@pytest.mark.parametrize(
    "text",
    [
        "Theorem 2.19 of that book",
        "the paper's Theorem 7",
        "`Theorem 2.1`",
        "```python\n# Wu et al. (2021)\n```",
        r"$$\text{Theorem 2.1}$$",
        "[Theorem 2.1](other.md)",
        "## Theorem 2.1 again",
    ],
)
def test_only_prose_about_this_book_is_linked(text, works):
    assert link_markdown(text, works) == text


def test_no_two_works_are_cited_alike(works):
    assert len({(work.authors, work.year) for work in works}) == len(works)


def test_the_reference_knows_a_new_bound(monkeypatch):
    from mvlib.bounds import BOUNDS, Bound

    new = Bound("new", lambda evidence: 1.0, title="Newest")
    monkeypatch.setattr("mvlib.bounds.BOUNDS", {**BOUNDS, "new": new})
    assert "| `new` | Newest | **no** |" in generated.fill(
        "<!-- generated: bounds -->", [], source_root()
    )


def test_the_appendix_numbers_its_statements_with_a_letter():
    assert convert("**Lemma A.1 (Maurer).** It holds.")[0].startswith("(lemma-a-1)=")
    assert link_markdown("By Lemma A.10.", []) == "By [Lemma A.10](#lemma-a-10)."


def test_on_paper_an_equation_and_a_chapter_of_this_book_are_linked():
    assert link_markdown("By (E.2) of Chapter 6, or Chapter 2 of theirs.", []) == (
        "By [(E.2)](#equation-e-2) of [Chapter 6](#chapter-6), or Chapter 2 of theirs."
    )
