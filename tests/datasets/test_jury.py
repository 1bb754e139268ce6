import hashlib
import json

import numpy as np
import pytest

from mvlib.datasets import DatasetUnavailableError, jury, load_jury
from mvlib.datasets.download import CHECKSUMS
from mvlib.datasets.readers import read_replies
from mvlib.experiments.supplements import load_supplement


def replies(*texts):
    records = [{"id": f"q#{i}", "answer": "# 1,200", "output": [t]} for i, t in enumerate(texts)]
    return json.dumps(records[::-1]).encode()


def test_an_answer_is_the_first_number_of_the_last_field():
    texts = (
        '{"answer": "3"} or {"answer": "$1,200.00 or 5"}',
        '"answer": -2.5}',
        '"answer": "no"\n7',
    )
    answers, truth = read_replies(replies(*texts, "42"))
    assert answers.tolist() == ["1200", "-2.5", "", ""] and set(truth) == {"1200"}


def test_a_download_must_match_its_checksum(server, cache, monkeypatch):
    path, content = "zeroeval-gsm/model.json", replies(*['"answer": 7'] * 1319)
    monkeypatch.setattr(jury, "_SOURCE", f"{server.url}/")
    monkeypatch.setattr(jury, "_PATHS", [path])
    monkeypatch.setitem(CHECKSUMS, path, hashlib.sha256(content).hexdigest())
    server.files["/model.json"] = content.replace(b"7", b"8")
    with pytest.raises(DatasetUnavailableError, match="SHA-256"):
        load_jury()
    server.files["/model.json"] = content
    assert set(load_jury()[0]["model"]) == {"7"}


@pytest.mark.slow
def test_the_recorded_counts_are_those_of_the_files(real_data):
    if not (real_data / "zeroeval-gsm").is_dir():
        pytest.skip("MVLIB_DATA lacks the jury")
    answers, y = load_jury(folder=real_data)
    wrong = (np.column_stack(list(answers.values())) != y[:, None]).astype(int)
    assert (wrong.T @ wrong).tolist() == load_supplement("jury").parameters["counts"]["both_wrong"]
