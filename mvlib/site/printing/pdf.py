"""Typesetting the PDF with pandoc and Typst, and the order of its pages."""

import json
import shutil
import tempfile
from pathlib import Path

from mvlib._source_root import source_root
from mvlib._version import __version__
from mvlib.site.citations import read_works
from mvlib.site.printing.calls import typst_call
from mvlib.site.printing.pages import ANSWERS, PageConverter
from mvlib.site.programs import run_program
from mvlib.site.repository import Repository
from mvlib.site.sources import list_pages, page_title, read_yaml

# The chapters come from _toc.yml. The guides, the studies and the reference stay on the site.
FRONT = ["book/welcome", "notebooks/pages/paper", "book/prerequisites", "book/notation"]
APPENDICES = {
    "notebooks/pages/appendix": "A",
    "notebooks/pages/errata": "B",
    "book/concordance": "C",
    "notebooks/pages/bounds_table": "D",
}
BACK = ["book/glossary"]

_HERE = Path(__file__).parent
_FILTER = _HERE / "filter.lua"
# Typst's own fonts are the same everywhere, and PDF/A refuses a letter that they lack.
_TYPST = ["--ignore-system-fonts", "--diagnostic-format=short"]
_MARKDOWN = (
    "markdown+gfm_auto_identifiers"
    "-citations-raw_tex-subscript-superscript-fancy_lists-example_lists-implicit_header_references"
    "-simple_tables-multiline_tables-yaml_metadata_block-markdown_in_html_blocks"
)


def printed_pages(executed: Path) -> dict[str, str]:
    """Return the printed pages in order, each with its number or letter if it has one.

    After a build of a few pages, only those are printed.
    """
    chapters = [page for pages in _book_parts(executed).values() for page in pages]
    numbers = {page: str(number) for number, page in enumerate(chapters, 1)}
    pages = dict.fromkeys(FRONT, "") | numbers | APPENDICES | dict.fromkeys(BACK, "")
    return {page: number for page, number in pages.items() if any(executed.glob(f"{page}.*"))}


def build_pdf(executed: Path) -> bytes:
    """Typeset the pages in `executed`, and return the PDF."""
    with tempfile.TemporaryDirectory(prefix="mvlib-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        for style in _HERE.glob("*.typ"):
            shutil.copyfile(style, folder / style.name)
        (folder / "main.typ").write_text(_typst_source(executed, folder), encoding="utf-8")
        _float_figures(folder)
        run_program("typst", "compile", *_TYPST, "--pdf-standard=a-2b", "main.typ", cwd=folder)
        return (folder / "main.pdf").read_bytes()


def _float_figures(folder: Path) -> None:
    """Let each figure float that would leave a hole. One that floats moves those after it."""
    floating: list[str] = []
    while True:
        (folder / "floating.json").write_text(json.dumps(floating), encoding="utf-8")
        question = ["eval", *_TYPST, "--in=main.typ", "query(<misplaced>).first().value"]
        misplaced = json.loads(run_program("typst", *question, cwd=folder))
        if not misplaced:
            return
        floating += misplaced


def _book_parts(executed: Path) -> dict[str, list[str]]:
    return {
        part["caption"]: [chapter["file"] for chapter in part["chapters"]]
        for part in read_yaml(executed / "_toc.yml")["parts"]
        if part.get("numbered")
    }


def _typst_source(executed: Path, folder: Path) -> str:
    """Return the whole book in Typst, and write its pictures into `folder`."""
    config, works = read_yaml(executed / "_config.yml"), read_works(executed)
    pages = printed_pages(executed)
    repository = Repository.from_setting(config["repository"]["url"])
    facts = {
        "title": config["title"],
        "author": config["author"],
        "year": config["copyright"],
        "licence": config["html"]["extra_footer"],
        "version": __version__,
        "site": repository.site if repository else "",
        "titles": {page: page_title(source_root(), page) for page in list_pages(source_root())},
    }
    (folder / "facts.json").write_text(json.dumps(facts), encoding="utf-8")

    printed = " ".join([*pages, "book/bibliography", "book/index", ""])

    def convert(markdown: str, page: str) -> str:
        options = [f"--from={_MARKDOWN}", "--to=typst", "--wrap=none"]
        options += [f"--metadata=page:{page}", f"--metadata=printed:{printed}"]
        return run_program("pandoc", *options, "--lua-filter", _FILTER, text=markdown)

    parts = enumerate(_book_parts(executed).items(), 1)
    openings = {first: f"#part({number})[{title}]" for number, (title, (first, *_)) in parts}
    front, main, answers, back = (list[str]() for _ in range(4))
    for page, number in pages.items():
        converter = PageConverter(page, number, works, folder)
        text, _, solutions = convert(converter.read(executed), page).partition(ANSWERS)
        unit = [openings.get(page, ""), f'#chapter("{number}")[\n{text}]']
        (front if page in FRONT else back if page in BACK else main).extend(unit)
        if solutions.strip():
            answers += [f'#answers-to("{page}", "{number}")', solutions]
    entries = [typst_call("anchor", work.label) + work.reference for work in works]
    references = convert("".join(entries), "book/bibliography")
    return "\n\n".join(
        [
            '#import "book.typ": *\n#show: book',
            *front,
            "#show: main-matter",
            *main,
            *(["#solutions[", *answers, "]"] if answers else []),
            *back,
            f"#references[{references}]\n#index()",
        ]
    )
