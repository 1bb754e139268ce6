"""The Sphinx extension, named in ``_config.yml``, that ties this package into Jupyter Book."""

import base64
import json
import re
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util import logging

from mvlib._version import __version__
from mvlib.site import generated, markup
from mvlib.site.assets import extract_assets
from mvlib.site.citations import read_works
from mvlib.site.equations import number_equations
from mvlib.site.index import terms_by_label
from mvlib.site.mentions import UNLINKED, link_html
from mvlib.site.parameters import list_parameters, shorten_signature
from mvlib.site.passages import read_passages
from mvlib.site.repository import Repository
from mvlib.site.sources import page_label
from mvlib.site.standalone import standalone
from mvlib.site.state_links import keep_states

_LONGEST_WHOLE_WORD = 24  # A longer word of code may not fit a phone's line.
_SITE_BRANCH = "gh-pages"  # The Pages workflow pushes the built site to it.


def _repository(config: Config) -> Repository | None:
    options = config.html_theme_options
    return Repository.from_setting(options["repository_url"], options["repository_branch"])


def _configure(app: Sphinx, config: Config) -> None:
    config.templates_path.append(str(Path(__file__).with_name("templates")))
    # This one fetches no TeX package later, which a page that is being printed cannot wait for.
    config.mathjax_path = "mathjax/tex-chtml-full-speech.js"
    if repository := _repository(config):
        config.html_theme_options.update(
            repository_url=repository.url,
            use_repository_button=True,
            use_edit_page_button=True,
            use_issues_button=True,
            launch_buttons={
                "binderhub_url": "https://mybinder.org",
                "colab_url": "https://colab.research.google.com",
                "notebook_interface": "jupyterlab",
            },
        )


def _is_notebook(app: Sphinx, page: str) -> bool:
    return page in app.env.found_docs and str(app.env.doc2path(page)).endswith(".ipynb")


def _read_page(app: Sphinx, page: str, source: list[str]) -> None:
    root = Path(app.srcdir)
    target = f"({page_label(page)})="
    opening = "" if target in source[0] else f"{target}\n"
    if _is_notebook(app, page):
        notebook = json.loads(source[0])
        cells = markup.to_myst(notebook["cells"], page_label(page))
        extract_assets(cells, page, Path(app.outdir))
        notebook["cells"] = [markup.markdown_cell(opening, "page-label"), *cells]
        source[0] = json.dumps(notebook)
    else:
        source[0] = opening + generated.fill(source[0], read_works(root), root)


def _link_public_names(app: Sphinx, page: str, body: BeautifulSoup) -> None:
    """Make ``mvlib.certify`` in the prose a link to the reference, if it is described there."""
    for code in body.select(f"code:not(:is({UNLINKED}) *)"):
        if entry := app.env.domains["py"].objects.get(code.text.removesuffix("()")):
            target = f"{app.builder.get_relative_uri(page, entry.docname)}#{entry.node_id}"
            code.wrap(body.new_tag("a", attrs={"class": "reference internal", "href": target}))


def _adjust_page(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    # Both are always loaded and unused. Thebe throws an error, and the other erases history.state.
    context["script_files"][:] = [
        script
        for script in context["script_files"]
        if not re.search("(?i)thebe|sphinx_highlight", f"{script.filename} {script.attributes}")
    ]
    # Colab opens the site's copy of a notebook, which installs mvlib, and not the source.
    for group in context["header_buttons"]:
        for button in group.get("buttons", []):
            if button["text"] == "Colab":
                source = f"/blob/{app.config.html_theme_options['repository_branch']}/"
                button["url"] = button["url"].replace(source, f"/blob/{_SITE_BRANCH}/_sources/")


def _passages_file(app: Sphinx, page: str) -> Path:
    return Path(app.doctreedir, f"{page}.passages.json")


def _link_and_index(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    """Link the mentions in a page's finished text, and keep its passages for the search."""

    def address(label: str) -> str | None:
        if label not in (labels := app.env.domains["std"].anonlabels):
            message = f"The text refers to {label}, which the book does not have."
            logging.getLogger(__name__).warning(message, location=page, type="ref", subtype="ref")
            return None
        return f"{app.builder.get_relative_uri(page, labels[label][0])}#{label}"

    if doctree is not None:
        body = BeautifulSoup(context["body"], "html.parser")
        link_html(body, read_works(Path(app.srcdir)), address)
        _link_public_names(app, page, body)
        for word in body.select("code .pre"):  # The class keeps a word, such as a flag, whole.
            if len(word.text) > _LONGEST_WHOLE_WORD:
                del word["class"]
        terms = terms_by_label(Path(app.env.doc2path(page))) if _is_notebook(app, page) else {}
        passages = {"page": f"{page}.html", "passages": read_passages(body, terms)}
        _passages_file(app, page).write_text(json.dumps(passages), encoding="utf-8")
        context["body"] = str(body)


def _write_passages(app: Sphinx, error: Exception | None) -> None:
    if error is None and app.builder.format == "html":
        files = [_passages_file(app, page) for page in app.env.collect_relations()]
        pages = ",\n".join(file.read_text(encoding="utf-8") for file in files)
        Path(app.outdir, "passages.js").write_text(f"const PAGES = [{pages}];", encoding="utf-8")


def _write_downloads(app: Sphinx, error: Exception | None) -> None:
    """Replace the sources that the download buttons offer by notebooks that stand alone."""
    if error is not None or app.builder.format != "html":
        return
    works, repository = read_works(Path(app.srcdir)), _repository(app.config)
    titles = {page: title.astext() for page, title in app.env.titles.items()}
    for page in app.env.found_docs:
        if _is_notebook(app, page):
            notebook = json.loads(Path(app.env.doc2path(page)).read_text(encoding="utf-8"))
            text = json.dumps(standalone(notebook, page, works, repository, titles), indent=1)
            Path(app.outdir, "_sources", f"{page}.ipynb").write_text(text, encoding="utf-8")
    # From a plain folder a browser shows a file instead of saving it, and can read only scripts.
    for folder in ("_sources", "_downloads"):
        for file in list(Path(app.outdir, folder).rglob("*")):
            if file.is_file() and not file.name.endswith(".save.js"):
                content = base64.b64encode(file.read_bytes()).decode()
                script = f'document.currentScript.save("{content}");'
                Path(f"{file}.save.js").write_text(script, encoding="utf-8")


def setup(app: Sphinx) -> dict[str, Any]:
    """Register the extension."""
    app.set_html_assets_policy("always")  # Sphinx cannot see the formulas in a figure's caption.
    app.connect("config-inited", _configure)
    app.connect("source-read", _read_page)
    app.connect("autodoc-process-signature", shorten_signature)
    app.connect("autodoc-process-docstring", list_parameters, priority=800)
    app.connect("doctree-read", number_equations)
    app.connect("doctree-read", keep_states)
    app.connect("html-page-context", _adjust_page, priority=900)
    app.connect("html-page-context", _link_and_index)
    app.connect("build-finished", _write_passages)
    app.connect("build-finished", _write_downloads)
    return {"version": __version__, "parallel_read_safe": True}
