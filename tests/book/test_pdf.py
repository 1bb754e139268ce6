"""The printed book, read back from its PDF."""

import json
import re
import shutil
import unicodedata
from collections import defaultdict

import numpy as np
import pypdfium2 as pdfium
import pytest

from mvlib.site import BookBuildError, source_root
from mvlib.site.markup import numbered_name, text_of
from mvlib.site.printing import pdf as printing
from mvlib.site.repository import Repository

pytestmark = pytest.mark.slow

CM = 72 / 2.54
INSIDE, OUTSIDE, ABOVE, BELOW = 3.2 * CM, 2.8 * CM, 1.5 * CM, 1.5 * CM  # with head and foot
OVERHANG = 4  # Typst lets a hyphen or a full stop hang into the margin.


def ink_in_margins(page, number):
    ink = page.render(grayscale=True).to_numpy() < 250
    left, right = (INSIDE, OUTSIDE) if number % 2 else (OUTSIDE, INSIDE)
    ink[int(ABOVE) : -int(BELOW), int(left - OVERHANG) : -int(right - OVERHANG)] = False
    return ink.any()


def overprinted(page):
    """Return the pairs of letters or digits of which one covers over a third of the other."""
    text, squares, pairs = page.get_textpage(), defaultdict(list), []
    for index in range(text.count_chars()):
        letter = chr(pdfium.raw.FPDFText_GetUnicode(text, index))
        if not (letter.isascii() and letter.isalnum()):
            continue
        left, bottom, right, top = box = text.get_charbox(index)
        square = squares[(left + right) // 24, (bottom + top) // 24]
        for other_index, other, (x0, y0, x1, y1) in square:
            shared = max(0, min(right, x1) - max(left, x0)) * (min(top, y1) - max(bottom, y0))
            # The letters of a ligature such as "ffi" have one box.
            if index - other_index > 2 and shared > (right - left) * (top - bottom) / 3:
                pairs.append(other + letter)
        square.append((index, letter, box))
    return pairs


def faults(pdf):
    found = []
    for number, page in enumerate(pdf, 1):
        if ink_in_margins(page, number):
            found.append(f"page {number}: something is in the margin")
        if pairs := overprinted(page):
            found.append(f"page {number}: overprinted {pairs[:5]}")
    return found


def read_pages(pdf):
    """Return the text of each page, by the number that is printed on it."""
    return {
        pdf.get_page_label(index): page.get_textpage().get_text_range()
        for index, page in enumerate(pdf)
    }


def body_lines(page):
    """Return the lines of a page, without its head, its number and its footnotes."""
    text = page.get_textpage().get_text_bounded(bottom=2.6 * CM, top=page.get_height() - 2.8 * CM)
    return [line for line in text.splitlines() if "On the book’s website, at" not in line]


def largest_hole(page):
    """Return the share of the text block's height that its tallest empty strip takes."""
    has_ink = (page.render(grayscale=True).to_numpy() < 250).any(axis=1)
    rows = np.flatnonzero([True, *has_ink[int(3 * CM) : -int(2.8 * CM)], True])
    return np.diff(rows).max() / rows[-1]


def stray_footnotes(pdf):
    """Return the footnotes whose mark is on another page. Mark and note link to each other."""
    stray = []
    for index, page in enumerate(pdf):
        label, text = pdf.get_page_label(index), page.get_textpage().get_text_range()
        for number in re.findall(r"^(\d+)\s*On the book’s website", text, re.M):
            if [(words.strip(), to) for words, to in page_links(page)].count((number, label)) < 2:
                stray.append((label, number))
    return stray


def squeezed(text):
    return "".join(text.split()).replace("’", "'").replace("−", "-").replace("\ufffe", "-")


def page_links(page):
    """Yield the text of each link within the book, and the number of the page that it leads to."""
    text, raw = page.get_textpage(), pdfium.raw
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation, box = raw.FPDFPage_GetAnnot(page, index), raw.FS_RECTF()
        raw.FPDFAnnot_GetRect(annotation, box)
        if target := raw.FPDFLink_GetDest(page.pdf, raw.FPDFAnnot_GetLink(annotation)):
            words = text.get_text_bounded(box.left + 1, box.bottom + 2, box.right - 1, box.top - 2)
            yield words, page.pdf.get_page_label(raw.FPDFDest_GetDestPageIndex(page.pdf, target))
        raw.FPDFPage_CloseAnnot(annotation)


@pytest.fixture(scope="module")
def pdf(site):
    if not (site / "book.pdf").is_file():
        pytest.fail(f"There is no book.pdf in {site}. Run `make print`.")
    with pdfium.PdfDocument(site / "book.pdf") as document:
        yield document


@pytest.fixture(scope="module")
def pages(pdf):
    return read_pages(pdf)


@pytest.fixture(scope="module")
def cells(site):
    """The cells that a reader sees, of all the printed notebooks."""
    executed = site.parent / "executed"
    paths = [executed / f"{page}.ipynb" for page in printing.printed_pages(executed)]
    return [
        cell
        for path in paths
        if path.is_file()
        for cell in json.loads(path.read_text(encoding="utf-8"))["cells"]
        if "remove-cell" not in cell["metadata"].get("tags", [])
    ]


def outputs(cells, kind):
    bundles = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
    name = f"application/vnd.mvlib.{kind}+json"
    return [bundle[name] for bundle in bundles if name in bundle]


def test_nothing_is_overprinted_or_leaves_the_text_block(pdf):
    assert faults(pdf) == []


def test_no_page_within_a_chapter_has_a_big_hole(pdf):
    openings = {mark.get_dest().get_index() for mark in pdf.get_toc(max_depth=1)}
    holes = [
        pdf.get_page_label(index)
        for index in range(min(openings), len(pdf) - 1)
        # A chapter may end early, and a table of numbers is not split to fill a page.
        if index not in openings and index + 1 not in openings
        if (following := body_lines(pdf[index + 1])) and not following[0].startswith("Table ")
        if largest_hole(pdf[index]) > 0.4
    ]
    assert holes == []


def test_no_heading_caption_or_footnote_is_stranded(pdf, cells):
    prose = "\n".join(text_of(cell) for cell in cells if cell["cell_type"] == "markdown")
    headings = {squeezed(title) for title in re.findall(r"^#{2,3} (.*)", prose, re.M)}
    captions = {squeezed(table["caption"])[-25:] for table in outputs(cells, "table")}
    assert "Quiz" in headings and captions
    for lines in filter(None, map(body_lines, pdf)):
        last = squeezed(re.sub(r"^\w+\.\d+ | page \w+$", "", lines[-1]))
        assert last not in headings and last[-25:] not in captions
        assert not re.match(r"Question \S+ page|Each question has", lines[-1])
    assert stray_footnotes(pdf) == []


def test_the_chapters_ask_nothing_that_needs_a_screen(pages):
    screen = re.compile(
        r"\b(sliders?|click|hover|drag|scroll|dropdown|next\s+cell|cell\s+below|this\s+page)\b",
        re.I,
    )
    numbered = [text for number, text in pages.items() if number.isdigit()]
    assert numbered and [match[0] for text in numbered for match in screen.finditer(text)] == []


def test_each_line_of_code_and_of_output_is_whole_on_one_line(pages, cells):
    printed = {squeezed(line) for text in pages.values() for line in text.splitlines()}
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    texts = [
        text_of(cell)
        for cell in code
        if not {"hide-input", "remove-input"} & set(cell["metadata"].get("tags", []))
    ]
    outs = [output for cell in code for output in cell["outputs"]]
    texts += ["".join(output["text"]) for output in outs if output.get("name") == "stdout"]
    lines = [line for text in texts for line in text.splitlines() if line.strip()]
    assert lines and [line for line in lines if squeezed(line) not in printed] == []


def test_every_figure_table_and_question_is_there(pages, cells):
    text = "\n".join(pages.values())
    for kind in ["figure", "table"]:
        numbers = re.findall(rf"^{kind.title()} (\w+(?:\.\d+)?)\. ", text, re.M)
        assert len(set(numbers)) == len(numbers) == len(outputs(cells, kind)) > 0
    assert len(re.findall(r"^A\. (Right|Wrong)\.", text, re.M)) == len(outputs(cells, "quiz"))
    entries = {entry for table in outputs(cells, "table") for row in table["rows"] for entry in row}
    everything = squeezed(text)
    assert {e for e in entries if not set(e) & set("$`") and squeezed(e) not in everything} == set()


def test_no_markup_is_left(pages):
    left = re.compile(r"\\[a-z]{2,}\b|\*\*[A-Z]|:::|</?[a-z]+>|\]\(\S+\)|\$\S+\$")
    prose = [line for text in pages.values() for line in text.splitlines() if '"' not in line]
    assert [line for line in prose if left.search(line)] == []


def test_links_lead_to_what_they_name(pdf, pages):
    kinds = {
        r"on page (\w+)$|^page (\w+)$|\(p\. (\w+)\)$": "page",
        r"^(?:Theorem|Lemma|Proposition|Definition) \w+\.\d+$": "statement",
        r"^\(\w+\.\d+\)$": "formula",
    }
    checked = dict.fromkeys(kinds.values(), 0)
    for words, target in (link for page in pdf for link in page_links(page)):
        for pattern, kind in kinds.items():
            if match := re.search(pattern, " ".join(words.split())):
                checked[kind] += 1
                if kind == "page":
                    assert match[match.lastindex] == target
                else:
                    ending = "(" if kind == "statement" else ""
                    assert squeezed(words) + ending in squeezed(pages[target]), (words, target)
    assert min(checked.values()) > 50, checked


def test_the_index_gives_the_page_of_each_statement(pages, cells):
    opening = next(number for number, text in pages.items() if text.startswith("Index\r"))
    index = "\n".join(list(pages.values())[list(pages).index(opening) :])
    index = re.sub(r",\s+", ",", index.replace("’", "'"))
    named = [
        (term, name)
        for cell in cells
        for term in cell["metadata"].get("index", [])
        if "," not in term and (name := numbered_name(text_of(cell)))
    ]
    assert named
    for term, name in named:
        letters = r"\s*".join(map(re.escape, squeezed(term) + ","))
        entry = re.search(rf"^{letters}([\d,]+)", index, re.M)
        assert entry, term
        numbers = entry[1].split(",")
        assert any(re.search(rf"^{name} \(", pages[n], re.M) for n in numbers), (term, numbers)


@pytest.fixture
def print_page(tmp_path):
    """Print a book whose only page is the given Markdown."""

    def build(markdown):
        (tmp_path / "book").mkdir(exist_ok=True)
        for name in ["_config.yml", "_toc.yml", "book/references.bib"]:
            shutil.copyfile(source_root() / name, tmp_path / name)
        (tmp_path / "book/notation.md").write_text(f"# Trial\n\n{markdown}", encoding="utf-8")
        return pdfium.PdfDocument(printing.build_pdf(tmp_path))

    return build


def test_a_wide_table_is_set_smaller_where_typsts_own_would_overprint(
    print_page, tmp_path, monkeypatch
):
    rows = [[f"{row}.{column:02}12345678901234567" for column in range(5)] for row in range(4)]
    lines = [rows[0], ["--:"] * 5, *rows[1:]]
    table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    fitted = print_page(table)
    assert faults(fitted) == []
    assert {entry for row in rows for entry in row} <= set(read_pages(fitted)["v"].split())

    without = printing._FILTER.read_text(encoding="utf-8").replace("Table = Table,", "")
    (tmp_path / "plain.lua").write_text(without, encoding="utf-8")
    monkeypatch.setattr(printing, "_FILTER", tmp_path / "plain.lua")
    assert any("overprinted" in fault for fault in faults(print_page(table)))


def test_long_code_and_formulas_stay_inside_and_a_wide_box_is_caught(print_page):
    formula = " + ".join(f"x_{{{index}}}" for index in range(24))
    assert faults(print_page(f"```\n{'x' * 300}\n```\n\n$${formula} \\tag{{1.1}}$$")) == []
    wide = print_page("```{=typst}\n#rect(width: 16cm)\n```")
    assert faults(wide) == ["page 5: something is in the margin"]


@pytest.mark.parametrize(
    ("markdown", "cause"),
    [
        (f"| a |\n|---|\n| {'x' * 300} |", "wider than the page"),
        ("| 0.001234567 " * 16 + "|\n" + "|--:" * 16 + "|", "wider than the page"),
        (r"$\nosuchcommand x$", "nosuchcommand"),
        ("A letter of no font here: 語", "語"),
    ],
)
def test_what_cannot_be_printed_is_refused(print_page, markdown, cause):
    with pytest.raises(BookBuildError, match=cause):
        print_page(markdown)


@pytest.mark.parametrize(
    ("rows", "lines"),
    [
        (r"1 &= 2 \\ &\quad {} + 3", ["1=2+3"]),
        (r"1 &= 2, \\ -3 &= 4", ["1=2,", "-3=4"]),
        (r"1 &= 2 \\ 3 &= 4", ["1=2", "3=4"]),
    ],
)
def test_only_the_lines_of_one_statement_are_joined(print_page, rows, lines):
    text = read_pages(print_page(rf"$$\begin{{aligned}} {rows} \end{{aligned}}$$"))["v"]
    assert [squeezed(line) for line in text.splitlines() if "=" in line] == lines


def test_a_formula_keeps_the_lines_that_the_text_counts(print_page):
    formula = r"$$\begin{aligned} 1 &= 2 \\ &= 3 \end{aligned}$$"
    text = read_pages(print_page(f"{formula}\n\nThe second line is clear."))["v"]
    assert [squeezed(line) for line in text.splitlines() if "=" in line] == ["1=2", "=3"]


@pytest.mark.parametrize(
    ("fraction", "above", "below"),
    [(r"\frac{1.5}{22{,}000}", "5", "2"), (r"\tfrac\Omega2", "Ω", "2"), (r"\dfrac{5}2", "5", "2")],
)
def test_a_fraction_keeps_its_parts(print_page, fraction, above, below):
    pdf = print_page(f"$${fraction} = 7$$")
    text = pdf[4].get_textpage()
    letters = unicodedata.normalize("NFKC", text.get_text_range())
    heights = [text.get_charbox(letters.index(letter))[1] for letter in (above, "7", below)]
    assert heights == sorted(heights, reverse=True) and len(set(heights)) == 3


@pytest.mark.parametrize(
    "markdown",
    [
        "FIRST leads to\n\n$$\\text{SECOND}$$",
        "```python\nFIRST\n```\n\n```output\nSECOND\n```",
        "## FIRST\n\nOne line.\n\n```\nSECOND\n```",
        "FIRST [SECOND](data.md) " + "and more words " * 14,
        "## FIRST\n\n[SECOND](data.md).\n\n```\n" + "x\n" * 5 + "```",
        "| a | b |\n|---|---|\n| FIRST | [c](data.md) |\n| d | e |\n| f | SECOND |",
        "| a | b |\n|---|---|\n" + "| c | d |\n" * 3 + "| | FIRST |\n" + "| e | SECOND |\n" * 12,
    ],
    ids=[
        "formula",
        "output",
        "heading",
        "footnote",
        "footnote after a heading",
        "footnote in a table",
        "heading in a table",
    ],
)
def test_what_belongs_together_shares_a_page_wherever_the_page_ends(print_page, markdown):
    trials = [
        f"```{{=typst}}\n#pagebreak()#block(height: 100% - {room}mm)\n```\n\n{markdown}"
        for room in range(4, 44, 2)
    ]
    pdf = print_page("\n\n".join(trials))
    texts = [text for page in pdf if "FIRST" in (text := " ".join(body_lines(page)))]
    assert len(texts) == len(trials) and all("SECOND" in text for text in texts)
    assert stray_footnotes(pdf) == []


def test_a_number_that_opens_a_line_of_a_paragraph_is_no_list(print_page):
    assert "better on 6. They" in read_pages(print_page("It is better on\n6. They agree."))["v"]


def test_a_page_that_is_not_printed_goes_by_its_title_while_the_site_has_no_address(
    print_page, monkeypatch
):
    monkeypatch.setattr(Repository, "from_setting", lambda url: None)
    pdf = print_page("See [it](../notebooks/pages/explorer.ipynb#g=0.2&n=9).")
    text = read_pages(pdf)["v"]
    assert "“The explorer”" in text and ".html" not in text


def test_a_page_that_is_not_printed_gets_its_address(print_page, monkeypatch):
    home = Repository.from_setting("https://github.com/owner/book")
    monkeypatch.setattr(Repository, "from_setting", lambda url: home)
    text = read_pages(print_page("See [it](../notebooks/pages/explorer.ipynb#g=0.2&n=9)."))["v"]
    assert "https://owner.github.io/book/notebooks/pages/explorer.html#g=0.2&n=9" in squeezed(text)
