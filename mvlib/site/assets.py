"""Moving the pictures and downloads that a notebook's outputs carry into files of the site."""

import base64
import hashlib
import html
import re
from pathlib import Path

from mvlib.site.markup import Cell

_EMBEDDED = re.compile(
    r'(src|download="([^"]+)" href)="data:(?:image/png|application/octet-stream);base64,([\w+/=]*)"'
)


def extract_assets(cells: list[Cell], page: str, site: Path) -> None:
    """Write the files embedded in `cells` under `site`, link to them, and drop data for print."""

    def store(embedded: re.Match[str]) -> str:
        attribute, download, payload = embedded.groups()
        content = base64.b64decode(payload)
        digest = hashlib.sha256(content).hexdigest()[:16]
        name = re.sub(r"[^\w.-]|^\.+", "_", html.unescape(download or ""))
        path = f"_downloads/{digest}/{name}" if download else f"_images/{digest}.png"
        (site / path).parent.mkdir(parents=True, exist_ok=True)
        (site / path).write_bytes(content)
        return f'{attribute}="{"../" * page.count("/")}{path}"'

    for cell in cells:
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            for kind in [kind for kind in data if kind.startswith("application/vnd.mvlib.")]:
                del data[kind]  # It is for the PDF and the slides, and Sphinx cannot show it.
            if "text/html" in data:
                data["text/html"] = _EMBEDDED.sub(store, "".join(data["text/html"]))
