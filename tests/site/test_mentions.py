import pytest
from bs4 import BeautifulSoup

from mvlib.site.mentions import link_html


def links(markup, works=()):
    body = BeautifulSoup(markup, "html.parser")
    before = body.text
    link_html(body, works, lambda label: f"#{label}")
    assert body.text == before
    return {link.text: link["href"] for link in body.select("a.internal")}


def test_numbers_are_linked_in_prose_and_in_outputs():
    markup = "<p>By (6.4), a &lt;b&gt; (E.12).</p><figcaption>(10.1), Lemma 2.4</figcaption>"
    assert links(markup) == {
        "(6.4)": "#equation-6-4",
        "(E.12)": "#equation-e-12",
        "(10.1)": "#equation-10-1",
        "Lemma 2.4": "#lemma-2-4",
    }


def test_a_work_is_linked_however_it_is_cited(works):
    assert links(
        "<p>Wu and\nSeldin (2022)</p><figcaption>(Wu et al., 2021)</figcaption>", works
    ) == {
        "Wu and\nSeldin (2022)": "#cite-wu2022",
        "Wu et al., 2021": "#cite-wu2021",
    }


@pytest.mark.parametrize(
    "markup",
    [
        "<p>A loss (0.25), log(1.2), arXiv (2106.13624), Theorem 2.1 of another book</p>",
        "<pre><span># Formula (5.5)</span></pre>",
        r'<span class="math">\(2 (1.5)\)</span>',
        '<a href="b.html"><em>(1.1)</em></a>',
        "<summary>By (1.1)</summary>",
        '<div id="equation-1-1"><p>(1.1)</p></div>',
    ],
)
def test_other_numbers_are_left_alone(markup):
    assert links(markup) == {}
