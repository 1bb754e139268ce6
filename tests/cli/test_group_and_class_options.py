import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta

import mvlib
from mvlib.bounds import round_up
from mvlib.tables import TableModel


@pytest.fixture
def save(tmp_path):
    def write(columns):
        pd.DataFrame(columns).to_csv(tmp_path / "table.csv", index=False)
        return tmp_path / "table.csv"

    return write


@pytest.fixture
def visits():
    """200 patients with five visits each. Their outcomes are coin flips."""
    rng, who = np.random.default_rng(0), np.arange(1000) // 5
    return {
        "patient": [f"P{number}" for number in who],
        "age": rng.uniform(20, 90, 200).round(2)[who],
        "weight": (rng.normal(75, 10, 200)[who] + rng.normal(0, 0.1, 1000)).round(2),
        "label": rng.choice(["ill", "well"], 200)[who],
    }


@pytest.fixture
def screening():
    """6% of the rows are ill, and two fifths of those look well."""
    rng = np.random.default_rng(0)
    ill = rng.random(3000) < 0.06
    marker = rng.normal(size=3000) + 6 * (ill & (rng.random(3000) < 0.6))
    return {"marker": marker.round(1), "label": np.where(ill, "ill", "well")}


def test_the_refusal_leads_to_group_which_mends_the_certificate(certify, save, visits):
    path = save(visits)
    assert certify(path, "--json --voters 10 --assume-independent")["value"] < 0.1
    for options in ("", "--ignore patient"):
        assert re.match("refused: .*'patient'.*--group", certify(path, options))
    mended = certify(path, "--json --voters 10 --group Patient")
    assert mended["value"] > 0.5 and mended["warnings"] == mended["notes"] == []
    assert (mended["columns"], mended["group"]) == (["age", "weight"], "patient")
    assert (mended["parameters"]["n_groups"], mended["n_holdout"]) == (40, 200)
    assert mended["oob_error"] is None
    assert "a new group" in mvlib.Certificate.from_dict(mended).promise
    assert "over 40 groups of 'patient'" in certify(path, "--voters 1 --holdout --group patient")


def test_groups_that_are_too_fine_are_refused(certify, save, visits):
    path = save(visits | {"sheet": [f"S{row // 2}-{row // 5}" for row in range(1000)]})
    assert re.match("refused: .*'patient'", certify(path, "--group sheet"))


def test_spellings_of_one_group_are_never_split(certify, save, visits):
    options = "--json --voters 3 --holdout --group patient"
    clean = certify(save(visits), options)
    visits["patient"] = [
        f" {name.lower()}" if k % 3 else name for k, name in enumerate(visits["patient"])
    ]
    untidy = certify(save(visits), options)
    assert untidy["parameters"] == clean["parameters"]
    assert "other spellings of a group" in untidy["notes"][0]


@pytest.mark.parametrize("gap", ["", "NA"])
def test_a_row_without_a_group_is_refused_with_its_line(certify, save, visits, gap):
    visits["patient"][8] = gap
    assert "no group in 1 row, first on line 10" in certify(
        save(visits), "--holdout --group patient"
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--group patient --bound tnd", "--group needs --holdout,"),
        ("--group patient --ensemble fold-vote", "--holdout in place of the fold vote"),
        ("--group patient --predictions --out-of-bag", "--holdout and --held-out"),
        ("--per-class --bound fo", "--per-class needs --holdout"),
        ("--holdout --group label", "--group and --target both name"),
        ("--holdout --group patient --keep patient", "--group and --keep both name"),
        ("--holdout --group patiant", "The nearest name is 'patient'"),
        ("--holdout --group clinic", "leave a group to train on; got 0.2 with n_groups=1"),
    ],
)
def test_what_cannot_honour_them_is_refused(certify, save, visits, options, message):
    assert message in certify(save(visits | {"clinic": "North"}), options)


@pytest.mark.parametrize(
    "options", ["--holdout", "--bound tnd --weights uniform", "--ensemble fold-vote"]
)
def test_every_report_shows_a_neglected_class(certify, save, screening, options):
    result = certify(save(screening), f"--json --voters 9 {options}")
    ill, well = result["class_errors"].values()
    assert 0.3 < ill["error"] < 0.5 and well["error"] < 0.02
    overall = result["holdout_error"] if "holdout" in options else result["oob_error"]
    assert (ill["errors"] + well["errors"]) / (ill["n"] + well["n"]) == pytest.approx(overall)
    assert result["class_certificates"] == {}
    text = certify(save(screening), f"--voters 9 {options}")
    assert f"'ill' {ill['errors']} of {ill['n']} {ill['error']:.2%}" in text
    assert "--per-class limits each" in text
    assert ("--holdout --per-class" in text) != ("--holdout" in options)


def test_the_classes_share_delta_with_the_overall_certificate(certify, save, screening, tmp_path):
    path, options = save(screening), "--voters 9 --holdout --per-class --delta 0.1"
    result = certify(path, f"--json {options} --save", tmp_path / "model.pkl")
    errors, n = result["parameters"]["errors"], result["parameters"]["n"]
    assert result["value"] == pytest.approx(beta.isf(0.05, errors + 1, n - errors))
    assert (result["delta"], result["joint_delta"], len(result["weights"])) == (0.05, 0.1, 9)
    model, text = TableModel.load(tmp_path / "model.pkl"), certify(path, options)
    assert model.certificate_.value == result["value"]
    for label, seen in result["class_errors"].items():
        limit = mvlib.Certificate.from_dict(result["class_certificates"][label])
        exact = beta.isf(0.025, seen["errors"] + 1, seen["n"] - seen["errors"])
        assert limit.value == pytest.approx(exact) and f"class {label!r}" in limit.promise
        assert model.class_certificates_[label] == limit
        assert f"{round_up(exact):.2%}" in text
    assert "at least 90%, the certificate above and these limits hold at once" in text
    assert "classes in these rows ('ill', 'well')" in text


def test_existing_predictions_by_group_and_class_match_the_library(certify, save, visits):
    y, groups = visits["label"], visits["patient"]
    votes = np.where(np.arange(1000) % 17, y, "abstain")
    path = save({"patient": groups, "svm": votes, "label": y})
    options = "--json --predictions --held-out --holdout"
    assert "--group" in certify(path, options)
    result = certify(path, f"{options} --group patient --per-class")
    assert result["value"] == mvlib.holdout_certificate(votes, y, delta=0.025, groups=groups).value
    limits = mvlib.class_certificates(votes, y, 0.025, classes=["ill", "well"], groups=groups)
    for name, limit in limits.items():  # The command was not given the classes, and says so.
        found = result["class_certificates"][name]
        assert found == limit.to_dict() | {"note": found["note"]}
        assert "all" in limit.note.split() and "all" not in found["note"].split()


def test_the_baseline_weighs_groups_as_the_error_does(certify, save):
    who = np.r_[np.arange(100), np.repeat([100, 101], 1000)]
    label = np.where((who < 100) & (who % 2 == 0) | (who == 1), "ill", "well")
    path = save({"patient": who, "model": np.where(who < 6, "well", label), "label": label})
    report = certify(path, "--json --predictions --held-out --holdout --group patient")
    assert report["baseline_error"] == pytest.approx(0.5)
