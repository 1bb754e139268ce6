import bz2
import errno
import gzip
import hashlib
import lzma
from dataclasses import replace

import pytest

from mvlib.datasets import CATALOGUE, DatasetUnavailableError, is_available, load_dataset
from mvlib.datasets.download import CHECKSUMS

TOY = b"+1 1:0.5\n-1 2:2\n+1 1:3 2:4\n"
PACKED = bz2.compress(TOY)


def files_in(folder):
    return [path.name for path in folder.rglob("*") if path.is_file()]


def set_addresses(monkeypatch, *urls):
    entry = CATALOGUE["toy"]
    file = replace(entry.files[0], urls=urls)
    monkeypatch.setitem(CATALOGUE, "toy", replace(entry, files=(file,)))


def test_downloads_once_with_a_progress_bar(server, cache, capsys):
    server.files["/toy.bz2"] = PACKED
    assert not is_available("toy")
    first, second = load_dataset("toy"), load_dataset("toy")
    assert first.X.tolist() == [[0.5, 0], [0, 2], [3, 4]]
    assert first.sha256 == second.sha256
    assert server.requests == ["/toy.bz2"]
    assert is_available("toy")
    assert files_in(cache) == ["toy.gz"]
    assert gzip.decompress((cache / "toy.gz").read_bytes()) == TOY
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (None, "404"),
        (b"<html>Please log in to the hotel's network</html>", "not LIBSVM text"),
        (b"", "0 rows"),
        (TOY[:16], "2 rows, and the whole file has 3"),
        (PACKED[:-8], "cut short"),
        (lambda handler: handler.reply(TOY[:-4], len(TOY)), "Connection broken"),
        (lambda handler: None, "closed connection"),
    ],
)
def test_a_bad_download_leaves_nothing_and_says_what_to_do(server, cache, answer, cause):
    server.files["/toy.bz2"] = answer
    with pytest.raises(DatasetUnavailableError, match=cause) as caught:
        load_dataset("toy")
    assert f"Save {server.url}/toy.bz2 as {cache / 'toy.bz2'}" in str(caught.value)
    assert files_in(cache) == []


def test_a_silent_server_times_out(server):
    server.files["/toy.bz2"] = lambda handler: server.finished.wait()
    with pytest.raises(DatasetUnavailableError, match="timed out"):
        load_dataset("toy", timeout=0.1)


def test_a_server_that_falls_silent_midway_times_out(server, cache):
    def stall(handler):
        handler.reply(TOY[:-4], len(TOY))
        server.finished.wait()

    server.files["/toy.bz2"] = stall
    with pytest.raises(DatasetUnavailableError, match="timed out"):
        load_dataset("toy", timeout=0.1)
    assert files_in(cache) == []


def test_a_busy_server_and_a_cut_transfer_are_tried_again(server):
    answers = [
        lambda handler: handler.send_error(503),
        lambda handler: handler.reply(TOY[:-4], len(TOY)),
        lambda handler: handler.reply(TOY, len(TOY)),
    ]
    server.files["/toy.bz2"] = lambda handler: answers.pop(0)(handler)
    assert load_dataset("toy").X[2].tolist() == [3, 4]
    assert server.requests == ["/toy.bz2"] * 3


def test_a_sources_download_must_match_its_checksum(server, cache, monkeypatch):
    monkeypatch.setitem(CHECKSUMS, "toy", hashlib.sha256(TOY).hexdigest())
    server.files["/toy.bz2"] = bz2.compress(TOY.replace(b"0.5", b"0.6"))
    with pytest.raises(DatasetUnavailableError, match="SHA-256"):
        load_dataset("toy")
    assert files_in(cache) == []
    server.files["/toy.bz2"] = PACKED
    assert load_dataset("toy").X[0, 0] == 0.5


def test_a_known_checksum_is_enforced(server, cache, monkeypatch):
    monkeypatch.setitem(CHECKSUMS, "toy", hashlib.sha256(TOY).hexdigest())
    server.files["/toy.bz2"] = TOY.replace(b"0.5", b"0.6")
    with pytest.raises(DatasetUnavailableError, match="SHA-256"):
        load_dataset("toy")
    assert files_in(cache) == []
    server.files["/toy.bz2"] = PACKED
    assert load_dataset("toy").X[0, 0] == 0.5


def test_a_full_disk_leaves_no_half_written_file(server, cache, monkeypatch):
    def no_space(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    server.files["/toy.bz2"] = PACKED
    monkeypatch.setattr("os.fsync", no_space)
    with pytest.raises(DatasetUnavailableError, match="No space"):
        load_dataset("toy")
    assert files_in(cache) == []


def test_the_second_address_is_tried(server, monkeypatch):
    set_addresses(monkeypatch, f"{server.url}/gone", f"{server.url}/other")
    server.files["/other"] = TOY
    assert len(load_dataset("toy").y) == 3
    assert server.requests == ["/gone"] * 3 + ["/other"]


def test_the_message_has_the_error_of_every_address(server, monkeypatch):
    set_addresses(monkeypatch, f"{server.url}/busy", f"{server.url}/closed")
    server.files["/busy"] = lambda handler: handler.send_error(503)
    server.files["/closed"] = lambda handler: handler.send_error(403)
    with pytest.raises(DatasetUnavailableError, match="/busy failed: 503.*/closed failed: 403"):
        load_dataset("toy")


def test_a_mirror_replaces_upstream(server, monkeypatch):
    monkeypatch.setenv("MVLIB_MIRROR", f"{server.url}/class/")
    server.files["/class/toy.xz"] = lzma.compress(TOY)
    load_dataset("toy")
    assert server.requests == ["/class/toy.xz"]


def test_a_mirror_is_checked_by_its_contents_however_it_packs_them(server, monkeypatch):
    monkeypatch.setitem(CHECKSUMS, "toy", hashlib.sha256(TOY).hexdigest())
    monkeypatch.setenv("MVLIB_MIRROR", server.url)
    server.files["/toy.xz"] = lzma.compress(TOY.replace(b"0.5", b"0.6"))
    server.files["/toy"] = TOY
    assert load_dataset("toy").X[0, 0] == 0.5


def test_nothing_is_fetched_when_forbidden_or_not_needed(server, tmp_path, monkeypatch):
    with pytest.raises(DatasetUnavailableError, match="switched off"):
        load_dataset("toy", download=False)
    (tmp_path / "toy").write_bytes(TOY)
    load_dataset("toy", folder=tmp_path)
    monkeypatch.setenv("MVLIB_OFFLINE", "1")
    with pytest.raises(DatasetUnavailableError, match="switched off"):
        load_dataset("toy")
    assert server.requests == []


@pytest.mark.parametrize(("name", "pack"), [("toy.bz2", bz2.compress), ("toy.gz", gzip.compress)])
def test_a_file_saved_by_hand_or_cached_by_a_release_is_read(server, cache, name, pack):
    cache.mkdir()
    (cache / name).write_bytes(pack(TOY))
    assert len(load_dataset("toy").y) == 3
    assert server.requests == []
