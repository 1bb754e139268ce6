"""One executed page as Markdown for pandoc: its text, and then its answers for the back."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mvlib.site import markup
from mvlib.site.citations import Work
from mvlib.site.errors import BookBuildError
from mvlib.site.mentions import link_markdown
from mvlib.site.printing.calls import code_block, escape_markdown, typst_call
from mvlib.site.sources import page_file

#: The line that parts a page's text from its answers.
ANSWERS = "// The answers"

_SHORT_ANSWER = re.compile(r'<details class="answer"><summary>(.*?)</summary>(.*?)</details>', re.S)
# The end of a proof, after a formula without a number, takes the number's place.
_LONE_SQUARE = re.compile(r"\$\$((?:(?!\\tag)[^$])*)\$\$\s*\$\\square\$")


class PageConverter:
    """A converter of one page, which numbers its figures, tables and questions on the way."""

    def __init__(self, page: str, number: str, works: Sequence[Work], pictures: Path) -> None:
        self._page, self._number, self._works, self._pictures = page, number, works, pictures
        self._counts: Counter[tuple[str, str]] = Counter()
        self._answers: list[str] = []
        self._in_solution = False

    def read(self, executed: Path) -> str:
        """Return the page, the line `ANSWERS`, and what goes to the back of the book."""
        path = page_file(executed, self._page)
        source = path.read_text(encoding="utf-8")
        if path.suffix == ".md":
            text = self._prose(source)
        else:
            text = self._notebook(json.loads(source)["cells"])
        return "\n\n".join([text, f"```{{=typst}}\n{ANSWERS}\n```", *self._answers])

    def _notebook(self, cells: list[markup.Cell]) -> str:
        text: list[str] = []
        exercise = ""
        for section in markup.split_at_headings(cells):
            self._in_solution = markup.opens_solution(section[0])
            if self._in_solution:
                text.append(self._answer("Solution", exercise, ""))
            elif box := markup.read_box(markup.text_of(section[0])):
                exercise = box.title
            for cell in section:
                (self._answers if self._in_solution else text).extend(self._cell(cell))
        return "\n\n".join(text)

    def _cell(self, cell: markup.Cell) -> list[str]:
        source, tags = markup.text_of(cell), set(cell["metadata"].get("tags", []))
        if "remove-cell" in tags:
            return []
        if cell["cell_type"] == "code":
            code = [] if tags & {"hide-input", "remove-input"} else [code_block(source, "python")]
            return [*code, *map(self._output, cell["outputs"])]
        marks = [typst_call("indexed", term) for term in cell["metadata"].get("index", [])]
        if (box := markup.read_box(source)) is None:
            return [*marks, self._prose(markup.SOLUTION.sub("", source))]
        if box.label:
            marks.append(typst_call("anchor", box.label))
        return [*marks, typst_call("boxed", box.kind, bodies=(box.title, self._prose(box.body)))]

    def _prose(self, text: str) -> str:
        def move_answer(match: re.Match[str]) -> str:
            title = "Check yourself" if match[1] == "Answer" else match[1]
            return self._answer("Answer", title, match[2])

        text = _LONE_SQUARE.sub(r"$$\1\\tag{qed}$$", link_markdown(text, self._works))
        return _SHORT_ANSWER.sub(move_answer, text)

    def _answer(self, word: str, title: str, body: str) -> str:
        """Open an entry at the back of the book, and return the line that leads to it."""
        key = f"{self._page}:{self._count('answer')}"
        self._answers += [typst_call("answer", key, bodies=(title,)), body]
        return typst_call("page-reference", key, word)

    def _linked(self, text: str) -> str:
        return link_markdown(escape_markdown(text), self._works)

    def _count(self, kind: str) -> str:
        number = self._number or Path(self._page).name[0].upper()  # The welcome's is Figure W.1.
        series = f"S{number}" if self._in_solution else number
        self._counts[kind, series] += 1
        return f"{series}.{self._counts[kind, series]}"

    def _output(self, output: dict[str, Any]) -> str:
        if output["output_type"] == "stream":
            return (
                code_block("".join(output["text"]), "output") if output["name"] == "stdout" else ""
            )
        data = output["data"]
        if figure := data.get("application/vnd.mvlib.figure+json"):
            return self._figure(**figure)
        if table := data.get("application/vnd.mvlib.table+json"):
            return self._table(**table)
        if quiz := data.get("application/vnd.mvlib.quiz+json"):
            return self._quiz(**quiz)
        if "text/markdown" in data:
            return self._prose("".join(data["text/markdown"]))
        if 'class="mv-download"' in "".join(data.get("text/html", "")):
            return ""
        if any(kind.startswith("image/") for kind in data):
            raise BookBuildError(f"{self._page} has a figure that mvlib.plots.show did not show.")
        return code_block("".join(data["text/plain"]), "output")

    def _figure(self, caption: str, alt: str, frames: list[dict[str, str]]) -> str:
        number, arguments = self._count("figure"), []
        for index, frame in enumerate(frames):
            name = f"{Path(self._page).name}-{number}-{index}.svg"
            (self._pictures / name).write_text(frame["svg"], encoding="utf-8")
            arguments += [name, frame["reading"]]
        return typst_call(
            "captioned-figure", number, alt, *arguments, bodies=(self._linked(caption),)
        )

    def _table(self, caption: str, sides: list[str], head: list[str], rows: list[list[str]]) -> str:
        rule = ["--:" if side == "right" else ":--" for side in sides]
        rows = [[re.sub(r"^-(?=\d)", "−", entry) for entry in row] for row in rows]
        lines = [map(self._linked, head), rule, *(map(self._linked, row) for row in rows)]
        table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
        return typst_call("captioned", self._count("table"), bodies=(self._linked(caption), table))

    def _quiz(self, question: str, choices: list[dict[str, Any]]) -> str:
        title = f"Question {self._count('question')}"
        linked = self._linked
        reasons = [
            f"**{'Right' if choice['right'] else 'Wrong'}.** {linked(choice['why'])}"
            for choice in choices
        ]
        pointer = self._answer("Answer", title, typst_call("lettered", bodies=tuple(reasons)))
        options = typst_call("lettered", bodies=tuple(linked(choice["text"]) for choice in choices))
        return typst_call("boxed", "question", bodies=(title, linked(question) + options + pointer))
