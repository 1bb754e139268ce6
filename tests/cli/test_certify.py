import json
import pickle
import re
import subprocess
import sys

import numpy as np
import pytest

from mvlib.bounds import BOUNDS
from mvlib.cli import main
from mvlib.tables import certifying


@pytest.fixture
def data(tmp_path):
    """600 rows with two features, whose labels follow the first but for 3% of noise."""
    generator = np.random.default_rng(0)
    X = generator.normal(size=(600, 2)).round(3)
    y = np.where((X[:, 0] > 0) ^ (generator.random(600) < 0.03), "да", "no")
    path = tmp_path / "data.csv"
    rows = [f"{a},{b},{label}\n" for (a, b), label in zip(X, y, strict=True)]
    path.write_text("a,b,label\n" + "".join(rows), encoding="utf-8")
    return path


@pytest.fixture
def votes(tmp_path):
    generator = np.random.default_rng(0)
    y = generator.integers(2, size=(1000, 1))
    cells = np.hstack([y ^ (generator.random((1000, 5)) < 0.1), y])
    path = tmp_path / "votes.csv"
    np.savetxt(path, cells, fmt="%d", delimiter=",", header="a,b,c,d,e,label", comments="")
    return path


def test_the_default_is_a_seeded_forest_with_a_hold_out(certify, data):
    result = certify(data, "--json")
    keys = ("bound", "delta", "n_samples", "n_features", "n_classes", "n_voters", "proven")
    assert [result[key] for key in keys] == ["hold-out", 0.05, 600, 2, 2, 100, True]
    assert result["holdout_error"] < result["value"] < 0.12
    assert (result["n_holdout"], result["advice"]) == (120, [])
    first = certify(data, "--json --voters 5")
    assert first == certify(data, "--json --voters 5 --jobs 1 --holdout")
    assert first["weights"] != certify(data, "--json --voters 5 --seed 1")["weights"]


@pytest.mark.parametrize(
    ("options", "bound"),
    [("--held-out", "hold-out"), ("--held-out --weights optimize", "tnd"), ("--out-of-bag", "tnd")],
)
def test_given_voters_get_the_hold_out_unless_it_cannot_serve(certify, votes, options, bound):
    assert certify(votes, f"--json --predictions {options}")["bound"] == bound


def test_the_default_report_needs_no_word_from_the_book(certify, data):
    text = certify(data, "--voters 9")
    assert re.search(r"this model errs on at most.*preprocessing.*on 120 withheld rows", text)
    assert not re.search("tnd|delta|out-of-bag|bound", text, re.IGNORECASE)


@pytest.mark.parametrize("delta", ["0.05", "0.01", "0.2", "1e-9"])
def test_the_text_rounds_the_certificate_up(certify, votes, delta):
    options = f"--predictions --held-out --delta {delta}"
    value, text = certify(votes, options + " --json")["value"], certify(votes, options)
    shown, confidence, percent = re.match(
        r"Certificate: (\S+) With probability at least (\S+)% .* errs on at most (\S+)%", text
    ).groups()
    assert value <= float(shown) < value + 1e-4
    assert float(percent) == pytest.approx(100 * float(shown))
    assert float(confidence) == pytest.approx(100 * (1 - float(delta)), abs=1e-12)


@pytest.mark.parametrize("bound", BOUNDS)
def test_every_bound_runs_and_an_unproven_one_promises_nothing(certify, votes, bound):
    options = f"--predictions --held-out --bound {bound}"
    result, text = certify(votes, options + " --json"), certify(votes, options)
    assert (result["bound"], result["proven"]) == (bound, BOUNDS[bound].proven)
    assert ("NOT a certificate" in text) != result["proven"]
    assert result["proven"] or "errs on at most" not in text


@pytest.mark.parametrize(
    ("options", "bound", "n_voters", "words"),
    [
        ("--voters 6 --holdout", "hold-out", 6, "on 120 withheld rows"),
        ("--voters 6 --holdout 0.5 --bound fo", "hold-out", 6, "on 300 withheld rows"),
        ("--voters 6 --bound hold-out", "hold-out", 6, "Measured error"),
        ("--voters 6 --ensemble fold-vote", "fold-vote", 3, "3 forests of 2 trees"),
        ("--voters 10 --folds 5", "fold-vote", 5, "5 forests of 2 trees"),
        ("--voters 6 --ensemble extra-trees --weights uniform", "hold-out", 6, "equal weights"),
        ("--ensemble heterogeneous --bound tnd", "tnd", 7, "7 different classifiers"),
    ],
)
def test_other_votes(certify, data, options, bound, n_voters, words):
    result = certify(data, options + " --json")
    assert (result["bound"], result["n_voters"]) == (bound, n_voters)
    assert 0.03 < result["value"] < 1
    assert words in certify(data, options)


def test_the_hold_out_is_recommended_with_its_price_and_then_wins(certify, data, votes):
    for path, options in ((data, "--voters 9"), (votes, "--predictions --held-out")):
        text = certify(path, options + " --bound tnd")
        assert "We recommend --holdout" in text
        assert "run both with --delta 0.025" in text
        follower = certify(path, options + " --holdout --delta 0.025 --json")
        assert follower["value"] < certify(path, options + " --bound tnd --json")["value"]
        assert not follower["recommends_holdout"]


def test_the_hold_out_is_not_recommended_where_the_fold_vote_beats_it(certify, tmp_path):
    """Without errors they are about 4.5 ln(3/delta)/n and, once paid for, 5 ln(2/delta)/n."""
    path = tmp_path / "easy.csv"
    rows = "".join(f"{i % 2 * 1000 + i / 10},{i % 2}\n" for i in range(600))
    path.write_text("x,label\n" + rows, encoding="utf-8")
    result = certify(path, "--folds 3 --voters 9 --keep x --delta 0.01 --json")
    rival = certify(path, "--holdout --voters 9 --keep x --delta 0.005 --json")
    assert result["value"] < rival["value"]
    assert not result["recommends_holdout"]


def test_one_bad_label_does_not_hide_that_the_hold_out_wins(certify, tmp_path):
    path = tmp_path / "easy.csv"
    rows = "".join(f"{i % 2 * 1000 + i % 5},{i % 2}\n" for i in range(600))
    path.write_text("x,label\n0,1\n" + rows, encoding="utf-8")
    result = certify(path, "--folds 3 --voters 9 --keep x --json")
    assert result["recommends_holdout"]
    assert "--holdout in place of the fold vote" in result["advice"][0]


def test_a_vacuous_certificate_says_what_to_try(certify, data):
    lines = data.read_text(encoding="utf-8").splitlines(keepends=True)
    data.write_text("".join(lines[:30]), encoding="utf-8")
    text = certify(data, "--voters 9 --bound tnd")
    assert "Vacuous" in text
    assert "What to try" in text
    assert "--ensemble fold-vote" in text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--delta 95", "--delta must be between 0 and 1"),
        ("--delta nan", "--delta must be"),
        ("--voters 0", "--voters must be"),
        ("--voters 1000000000", "limit of 5,000"),
        ("--folds 4", "odd"),
        ("--holdout 0", "--holdout must be"),
        ("--holdout 1", "--holdout must be"),
        ("--target=", "no column ''"),
        ("--group=", "no column ''"),
        ("--seed -1", "--seed must be"),
        ("--jobs 0", "--jobs must be"),
        ("--encoding klingon", "--encoding must name"),
        ("--predictions", "goes with a declaration"),
        ("--held-out", "goes with a declaration"),
        ("--predictions --held-out --voters 3", "--voters does not apply"),
        ("--predictions --out-of-bag --holdout", "--out-of-bag does not apply"),
        ("--predictions --held-out --holdout --weights optimize", "optimize does not apply"),
        ("--predictions --held-out", "scores"),
        ("--predictions --held-out --holdout", "--ignore"),
        ("--ensemble fold-vote --bound fo", "--bound fo does not apply"),
        ("--ensemble fold-vote --holdout", "--holdout does not apply"),
        ("--ensemble forest --folds 3", "--ensemble forest does not apply"),
        ("--ensemble heterogeneous --voters 3", "has seven"),
    ],
)
def test_bad_options_get_one_line(certify, data, options, message):
    assert re.match(f"refused: .*{message}", certify(data, options))


def test_a_two_class_bound_refuses_three(certify, data):
    with data.open("a", encoding="utf-8") as file:
        file.write("1,2,maybe\n")
    assert "two classes only" in certify(data, "--bound c1")


def test_the_saved_model_predicts_and_may_replace_an_older_one(certify, data, tmp_path):
    path = tmp_path / "model.pkl"
    certify(data, "--voters 3 --save", path)
    result = certify(data, "--voters 9 --json --save", path)
    model = pickle.loads(path.read_bytes())
    assert model.certificate_.value == result["value"]
    assert model.predict([{"a": 1.0, "b": 0.0}, {"a": -1.0, "b": 0.0}]).tolist() == ["да", "no"]


def test_a_bad_destination_fails_before_training_and_destroys_nothing(
    certify, data, votes, tmp_path, monkeypatch
):
    monkeypatch.setattr(certifying, "certify_features", lambda *_: pytest.fail("trained"))
    (tmp_path / "link.pkl").hardlink_to(data)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for path, message in [
        (data, "not a saved model"),
        (tmp_path / "link.pkl", "not a saved model"),
        (votes, "not a saved model"),
        (tmp_path, "not a saved model"),
        (tmp_path / "absent" / "model.pkl", "no folder"),
    ]:
        assert message in certify(data, "--save", path)
    assert before == {path: path.read_bytes() for path in tmp_path.iterdir()}


def test_a_bare_install_on_a_windows_console(data):
    script = (
        "import sys; from importlib.machinery import PathFinder as P; find = P.find_spec; "
        "P.find_spec = lambda n, *a: None if n in ('pandas', 'matplotlib') else find(n, *a); "
        "sys.stdout.reconfigure(encoding='cp1252'); "
        "from mvlib.cli import main; sys.exit(main(sys.argv[1:]))"
    )
    arguments = ["certify", str(data), "--target", "label", "--voters", "3"]
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"'no', '\\u0434\\u0430'" in done.stdout


@pytest.mark.parametrize(("options", "total"), [("--voters 7", 7), ("--folds 3 --voters 6", 3)])
@pytest.mark.parametrize("is_terminal", [True, False])
def test_training_shows_progress_only_on_a_terminal(
    data, capsys, monkeypatch, options, total, is_terminal
):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    assert main(["certify", str(data), "--target", "label", "--json", *options.split()]) == 0
    out, err = capsys.readouterr()
    assert json.loads(out)["n_voters"] == total
    assert f"0/{total}" in err if is_terminal else err == ""
