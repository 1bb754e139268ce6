import pickle
import re
from dataclasses import replace

import numpy as np
import pytest

from mvlib.cli import main
from mvlib.tables import certifying
from mvlib.tables.examples import Source
from mvlib.tables.job import Method


def random_labels(n_rows, n_classes):
    generator = np.random.default_rng(0)
    x, y = generator.random(n_rows).round(6), generator.integers(n_classes, size=n_rows)
    return [["x", "label"], *zip(x, map("c{}".format, y), strict=True)]


@pytest.mark.parametrize("options", [[], ["--holdout"], ["--ensemble", "fold-vote"]], ids=str)
def test_many_classes_are_refused_before_training(save, capsys, monkeypatch, options):
    monkeypatch.delattr(certifying, "make_vote")
    path = save(random_labels(20_000, 1000))
    assert main(["certify", str(path), "--target", "label", *options]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "GB of memory, and the limit is 4 GB. Pass --voters" in line


@pytest.mark.parametrize("ensemble", ["forest", "extra-trees", "fold-vote"])
def test_the_estimate_is_near_the_size_of_the_trained_vote(save, ensemble):
    source, method = Source(save(random_labels(1500, 100)), "label"), Method(ensemble=ensemble)
    with pytest.raises(ValueError, match="GB of memory") as refusal:
        certifying.certify_features(source, replace(method, max_memory=1e-6))
    estimate = 1e9 * float(re.search(r"about (\S+) GB", str(refusal.value))[1])
    size = len(pickle.dumps(certifying.certify_features(source, method).model))
    assert 0.8 < estimate / size < 1.25
