"""Writing a command's outputs under a user's folder, but never over a file that they edited."""

import hashlib
import json
import shutil
import sys
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from mvlib._files import atomic_write_bytes, errors_naming
from mvlib._formats import check_format
from mvlib._options import option

# One line for each version of each output. Lines are only added, and before the file is written,
# so that neither a killed run nor two runs at once can make a file of ours look edited.
_CHECKSUMS = ".mvlib-checksums.jsonl"
_FORMAT = 1


def write_outputs(out: Path, files: Mapping[Path, bytes]) -> None:
    """Write `files`, which lie under `out`, or none of them if one would replace a user's work."""
    check_unedited(out, files)
    _append_checksums(out, {(path, _checksum(content)) for path, content in files.items()})
    for path, content in files.items():
        atomic_write_bytes(path, content, parents=True)


def check_unedited(out: Path, paths: Iterable[Path], advice: str = "") -> None:
    """Raise `FileExistsError` unless each of `paths` is absent, or as `write_outputs` left it."""
    if edited := sorted(str(path) for path, _ in _checksums(paths) - read_checksums(out)):
        advice = advice or f"Move that away, or give another {option('out')}."
        more = f" and {len(edited) - 3} more" if len(edited) > 3 else ""
        raise FileExistsError(
            f"Refusing to replace what was edited, or not written by mvlib: {', '.join(edited[:3])}"
            f"{more}. {advice}"
        )


def adopt_outputs(out: Path, paths: Collection[Path]) -> None:
    """Back up and record what mvlib 0.1 wrote without checksums, unless any of `paths` has one."""
    if dict(read_checksums(out)).keys().isdisjoint(paths) and (found := _checksums(paths)):
        backup = out / "backup-0.1"
        for path, _ in found:
            copy = backup / path.relative_to(out)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
        _append_checksums(out, found)
        print(f"The files of mvlib 0.1 are kept in {backup}, with any edits.", file=sys.stderr)


def read_checksums(out: Path) -> set[tuple[Path, str]]:
    """Return the path and checksum of every output that was ever written under `out`."""
    log, recorded = out / _CHECKSUMS, set()
    for line in log.read_bytes().decode(errors="replace").splitlines() if log.exists() else []:
        with suppress(json.JSONDecodeError):  # a line that was cut short
            entry = json.loads(line)
            check_format(log, entry["format"], _FORMAT)
            recorded.add((out / entry["path"], entry["sha256"]))
    return recorded


def _append_checksums(out: Path, checksums: set[tuple[Path, str]]) -> None:
    out.mkdir(parents=True, exist_ok=True)
    with errors_naming(out / _CHECKSUMS), (out / _CHECKSUMS).open("ab") as log:
        for path, sha256 in sorted(checksums - read_checksums(out)):
            entry = {"format": _FORMAT, "path": path.relative_to(out).as_posix(), "sha256": sha256}
            log.write(f"\n{json.dumps(entry)}".encode())


def _checksums(paths: Iterable[Path]) -> set[tuple[Path, str]]:
    return {(path, _checksum(path.read_bytes())) for path in paths if path.is_file()}


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
