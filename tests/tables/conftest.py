import numpy as np
import pytest

from mvlib.tables.examples import Source, feature_matrix, read_examples
from mvlib.tables.leaks import check_features


@pytest.fixture
def save(tmp_path):
    """Write text, bytes or rows of cells to a file, and return its path."""

    def write(content, name="table.csv"):
        if isinstance(content, list):
            content = "".join(",".join(map(str, row)) + "\n" for row in content)
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(save):
    """Read a table as the command does, up to the matrix that the voters get."""

    def run(content, target="label", *, check=False, **options):
        examples = read_examples(Source(save(content), target, **options))
        features, _, X = feature_matrix(examples)
        if check:
            check_features(examples, features, X)
        return examples, X

    return run


@pytest.fixture
def shop():
    """A header and 120 rows whose label needs both a number and a category."""
    generator = np.random.default_rng(0)
    rows = [["price", "colour", "label"]]
    for _ in range(120):
        price = round(generator.uniform(0, 10), 2)
        colour = generator.choice(["red", "green", "blue"])
        rows.append([price, colour, "buy" if price < 5 and colour != "red" else "pass"])
    return rows
