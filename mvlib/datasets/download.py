"""Fetching one file over HTTP, and what a download must match."""

import os
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from mvlib.datasets.catalogue import DataFile

_LISTING = Path(__file__).with_name("downloads.sha256").read_text(encoding="ascii")
#: SHA-256 of the decompressed files, from a source or a mirror, where it is known for certain.
#: Other files are checked only by rows, features and classes.
CHECKSUMS = {path: digest for digest, path in re.findall(r"([0-9a-f]{64})  (\S+)", _LISTING)}


def sources(file: DataFile) -> list[str]:
    """Return the addresses of `file`."""
    if mirror := os.environ.get("MVLIB_MIRROR"):
        return [f"{mirror.rstrip('/')}/{file.path}{end}" for end in (".xz", "")]
    return list(file.urls)


def fetch(url: str, timeout: float) -> bytes:
    """Return all that is at `url`, or raise the OSError or ValueError of the third attempt."""
    import pooch

    name = url.rsplit("/", 1)[-1]
    downloader = pooch.HTTPDownloader(progressbar=True, timeout=timeout)
    # Without a checksum pooch keeps whatever arrives, so it does not write to the cache itself.
    with TemporaryDirectory() as scratch:
        source = pooch.Pooch(scratch, "", {name: None}, {name: url}, retry_if_failed=2)
        return Path(source.fetch(name, downloader=downloader)).read_bytes()
