"""The marking page's server. It listens on the loopback address, under a secret path."""

import asyncio
import json
import mimetypes
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from tornado import httpserver, netutil, web

from mvlib.course.grading.class_list import class_rows
from mvlib.course.grading.grade_row import enter
from mvlib.course.grading.history import content_path
from mvlib.course.grading.outputs import class_notices, publish
from mvlib.course.grading.records import locked_store, read_store
from mvlib.course.grading.rendering import TEMPLATES, fill_template, html_page
from mvlib.course.grading.runs import load_answers, load_outputs

_SCRIPT = (TEMPLATES / "marking.js").read_text(encoding="utf-8")
# A browser would run a student's web page or SVG, so any other kind of file is a download.
_SHOWN_KINDS = ("application/pdf", "image/png", "image/jpeg", "image/gif", "image/webp")


def shown_kind(path: str) -> str:
    kind = mimetypes.guess_type(path)[0]
    return kind if kind in _SHOWN_KINDS else ""


# A template calls those that it needs, so that no page pays for another's.
_HELPERS = {f.__name__: f for f in (class_notices, load_answers, load_outputs, shown_kind)}


class _Handler(web.RequestHandler):
    def prepare(self) -> None:
        if not secrets.compare_digest(self.path_args[0].encode(), self.settings["token"].encode()):
            raise web.HTTPError(403)
        self.set_header("Cache-Control", "no-store")
        self.set_header("X-Content-Type-Options", "nosniff")

    def log_exception(self, *error: Any) -> None:
        if not isinstance(error[1], ValueError | OSError | web.HTTPError):
            super().log_exception(*error)

    def write_error(self, status_code: int, **details: Any) -> None:
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.finish(str(details["exc_info"][1]))

    def get(self, _: str) -> None:
        """Send the overview, a student's page, one answer, or a student's file."""
        store, given = read_store(self.settings["out"]), self.get_query_argument
        bundle, rows = store.bundle, class_rows(store)
        row = next((one for one in rows if one.student.key == given("student", "")), None)
        question = next((q for q in bundle.questions if q.name == given("question", "")), None)
        if row and (digest := row.result.other_files.get(path := given("file", "", strip=False))):
            how = "inline" if shown_kind(path) else "attachment"
            self.set_header("Content-Type", shown_kind(path) or "application/octet-stream")
            name = quote(path.rpartition("/")[2])
            self.set_header("Content-Disposition", f"{how}; filename*=UTF-8''{name}")
            self.write(content_path(store.out, digest).read_bytes())
            return
        page = "overview" if row is None else "student" if question is None else "answer"
        values = {"bundle": bundle, "store": store, "rows": rows, "row": row, "question": question}
        body = fill_template(f"{page}.html", **values, **_HELPERS)
        self.write(html_page(f"Marking {bundle.name}", body, _SCRIPT))

    def post(self, _: str) -> None:
        """Save one entry, or with an empty request write the gradebook and the rest."""
        with locked_store(self.settings["out"]) as store:
            if body := self.request.body:
                self.write({"id": enter(store, self.settings["reader"], **json.loads(body)).id})
            else:
                self.write({"notices": publish(store)[1]})


async def serve(out: Path, reader: str, on_start: Callable[[str], object]) -> None:
    """Serve the page until the task is cancelled. `on_start` gets its address."""
    token, sockets = secrets.token_urlsafe(24), netutil.bind_sockets(0, "127.0.0.1")
    settings: Any = {"out": out, "reader": reader, "token": token, "log_function": lambda _: None}
    server = httpserver.HTTPServer(web.Application([(r"/([^/]*)/?", _Handler)], **settings))
    server.add_sockets(sockets)
    on_start(f"http://127.0.0.1:{sockets[0].getsockname()[1]}/{token}/")
    try:
        await asyncio.Event().wait()
    finally:
        server.stop()
