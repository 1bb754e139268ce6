"""The decks in a browser, from a folder of their own and with no network."""

import re
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup

from mvlib._outputs import write_outputs
from mvlib.site import source_root
from mvlib.site.slides.decks import build_slides

pytestmark = pytest.mark.slow

LECTURES = {path.stem: path for path in sorted(source_root().glob("book/lectures/*.md"))}
DECIMAL = re.compile(r"(?<![\w.])0\.\d*[1-9]")
SLIDE_FAULTS = Path(__file__).with_name("slide_faults.js").read_text(encoding="utf-8")
GO_TO = """selector => {
    const slide = document.querySelector(selector).closest('section');
    Reveal.slide(Reveal.getSlides().indexOf(slide));
    return Reveal.getIndices().h;
}"""
WHERE = "Reveal.getIndices().h"


@pytest.fixture(scope="module")
def decks(site, tmp_path_factory):
    out = tmp_path_factory.mktemp("decks")
    write_outputs(out, build_slides(site.with_name("executed"), out))
    return {path.stem: path for path in out.glob("slides/*.html")}


def show(tab, deck):
    tab.goto(deck.as_uri())
    tab.wait_for_function("Reveal.isReady()")


@pytest.mark.parametrize("chapter", LECTURES)
def test_every_slide_fits_and_can_be_read(tab, decks, site, chapter):
    show(tab, decks[chapter])
    assert tab.evaluate(SLIDE_FAULTS) == []
    assert tab.faults == []
    page = BeautifulSoup(decks[chapter].read_text(encoding="utf-8"), "html.parser")
    assert len(page.select(".mv-figure")) >= 4
    links = {link["href"].partition("#")[0] for link in page.select("a[href^='..']")}
    assert [link for link in links if not (site / link.removeprefix("../")).is_file()] == []


@pytest.mark.parametrize("chapter", LECTURES)
def test_a_decimal_in_a_lecture_is_one_that_its_page_has(site, chapter):
    lecture = re.sub(r"\]\([^)]*\)", "", LECTURES[chapter].read_text(encoding="utf-8"))
    [page] = site.with_name("executed").glob(f"notebooks/*/{chapter}.ipynb")
    known = []
    for cell in nbformat.read(page, as_version=4).cells:
        known.append(cell.source)
        for output in cell.get("outputs", []):
            markup = output.get("data", {}).get("text/html", "")
            known += [output.get("text", ""), re.sub(r"<[^>]*>", " ", markup)]
    assert set(DECIMAL.findall(lecture)) - set(DECIMAL.findall(" ".join(known))) == set()


def test_a_spoilt_slide_is_found(tab, decks):
    show(tab, decks["15_how_tight"])
    spoilers = {
        "overflows": ["<p>A line.</p>" * 15, rf"\[{'x + ' * 40} x\]"],
        "type of 20px": ['<p style="font-size: 20px">Small.</p>'],
        "bad formula": [r"\(\frac{1}\)"],
        "tall figure": [
            '<div class="mv-figure"><div class="mv-scroll"><img height="700"></div></div>'
        ],
    }
    cases = [(fault, markup) for fault, markups in spoilers.items() for markup in markups]
    for number, (_, markup) in enumerate(cases, 1):
        tab.locator(".body").nth(number).evaluate("(body, text) => body.innerHTML = text", markup)
    found = tab.evaluate(SLIDE_FAULTS)
    assert len(found) == len(cases)
    assert all(fault in report for (fault, _), report in zip(cases, found, strict=True))


def test_arrows_move_a_slider_and_a_clicker_moves_the_deck(tab, decks):
    show(tab, decks["02_first_order"])
    here = tab.evaluate(GO_TO, "input")
    picture = tab.locator(".present img:visible")
    before = picture.get_attribute("alt")
    for key, is_back in [("ArrowRight", False), ("ArrowLeft", True)]:
        tab.locator(".present input").press(key)
        assert (picture.get_attribute("alt") == before) == is_back
        assert tab.evaluate(WHERE) == here
    tab.keyboard.press("PageDown")
    assert tab.evaluate(WHERE) == here + 1


def test_a_quiz_answers_and_a_mention_recalls(tab, decks):
    show(tab, decks["02_first_order"])
    here = tab.evaluate(GO_TO, ".mv-quiz")
    reasons = tab.locator(".present .mv-quiz div:visible")
    assert reasons.count() == 0
    for kind in ("wrong", "right"):
        tab.locator(f".present .mv-{kind} summary").first.click()
        assert reasons.count() == 1
    tab.keyboard.press("Space")
    assert tab.evaluate(WHERE) == here + 1

    tab.evaluate(GO_TO, ".step:not(.fragment) button")
    tab.locator(".present button").first.click()
    assert tab.locator(":popover-open svg").first.is_visible()
    tab.keyboard.press("Escape")
    assert tab.locator(":popover-open").count() == 0
    assert not tab.evaluate("Reveal.isOverview()")


def test_the_speaker_sees_the_notes_and_leads_the_deck(tab, decks):
    show(tab, decks["02_first_order"])
    here = tab.evaluate(GO_TO, "section:not(:has(.fragment)) .notes .math")
    with tab.expect_popup() as opened:
        tab.keyboard.press("s")
    speaker = opened.value
    speaker.locator("#connection-status").wait_for(state="hidden")
    speaker.frame_locator("#current-slide iframe").locator(".reveal.ready").wait_for()
    formula = speaker.locator(".speaker-controls-notes .value .math:has(svg)").first
    # The formula takes the room of its picture, with no second copy beside it.
    picture = formula.locator("svg").first
    assert formula.bounding_box()["width"] == pytest.approx(picture.bounding_box()["width"], abs=2)
    speaker.keyboard.press("ArrowRight")
    tab.wait_for_function(f"{WHERE} === {here + 1}")
    assert tab.faults == []
