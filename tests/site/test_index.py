import json

from mvlib.site.index import write_index
from mvlib.site.markup import markdown_cell, to_myst


def indexed(text, identifier, *terms):
    return markdown_cell(text, identifier) | {"metadata": {"index": list(terms)}}


def test_the_index_is_sorted_and_leads_to_anchors_that_the_pages_have(tmp_path):
    pages = {
        "chapters/06_learning": [
            indexed("# Learning", "a", "risk"),
            indexed("**Theorem 6.4 (Hoeffding).** It holds.", "b", "Hoeffding", "hypothesis"),
            indexed("The risk again.", "c", "risk"),
        ],
        "pages/appendix": [indexed("# Appendix: proofs", "a", "risk")],
    }
    for page, cells in pages.items():
        path = tmp_path / "notebooks" / f"{page}.ipynb"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps({"cells": cells}), encoding="utf-8")

    assert [line for line in write_index(tmp_path).splitlines() if line] == [
        "## H",
        "- Hoeffding: [Theorem 6.4](#index-learning-b)",
        "- hypothesis: [Theorem 6.4](#index-learning-b)",
        "## R",
        "- risk: [Chapter 6](#index-learning-a), [Appendix](#index-appendix-a)",
    ]
    converted = to_myst(pages["chapters/06_learning"], "learning")
    assert converted[1]["source"].startswith("(index-learning-b)=\n(theorem-6-4)=\n")
