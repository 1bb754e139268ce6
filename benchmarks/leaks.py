"""How often does `mvlib certify` miss a leak, and how often does it refuse a clean table?

``python benchmarks/leaks.py`` prints the tables of book/leaks.md. Each table is written to a CSV
file and read as the command reads it. The paper's data sets are read from ``MVLIB_DATA`` or the
cache, and skipped if they are in neither.
"""

import argparse
import csv
import datetime
import itertools
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from sklearn import datasets

from mvlib import LeakageError
from mvlib.datasets import PAPER_DATASETS, DatasetUnavailableError, load_dataset
from mvlib.tables.examples import Source, feature_matrix, read_examples
from mvlib.tables.leaks import check_features

SIZES = (60, 300, 3000)
SHARES = ([0.5, 0.5], [0.9, 0.1], [0.1] * 10)


def draw(generator, n_rows, shares):
    """Labels, and four columns of noise that are rounded as a file's would be."""
    y = generator.choice(len(shares), n_rows, p=shares)
    y[: len(shares)] = range(len(shares))
    return {"label": y} | {name: generator.normal(size=n_rows).round(3) for name in "abcd"}


def take(table, rows):
    return {name: np.asarray(column)[rows] for name, column in table.items()}


def serial(generator, n_rows, shares, *, step=1, spell=str, by_class=True):
    """A serial number with one repeated, one empty and one odd cell."""
    table = draw(generator, n_rows, shares)
    if by_class:
        table = take(table, np.argsort(table["label"]))
    numbers = 1000 + generator.integers(1, step + 1, n_rows).cumsum()
    cells = [spell(number) for number in numbers.tolist()]
    repeated, empty, odd = generator.choice(np.arange(1, n_rows), 3, replace=False)
    cells[repeated], cells[empty], cells[odd] = cells[repeated - 1], "", "unknown"
    return table | {"suspect": cells}


def customers(generator, n_rows, shares, *, noise=0.0, spread=0.05, spell="C{}".format):
    """About five near-copies of each customer. A share `noise` of the labels is drawn afresh."""
    who = generator.integers(n_rows // 5, size=n_rows)
    table = take(draw(generator, n_rows // 5, shares), who)
    for name in "abcd":
        table[name] = (table[name] + generator.normal(0, spread, n_rows)).round(3)
    fresh = draw(generator, n_rows, shares)["label"]
    table["label"] = np.where(generator.random(n_rows) < noise, fresh, table["label"])
    return table | {"suspect": [spell(number) for number in who]}


def left_out_customers(generator, n_rows, shares):
    table = customers(generator, n_rows, shares)
    return {"id": table.pop("suspect")} | table


def unnamed_customers(generator, n_rows, shares, *, columns="abcd", spread=0.05):
    table = customers(generator, n_rows, shares, spread=spread)
    return {name: table[name] for name in ("label", *columns)}


def dated(generator, n_rows, shares, *, drift):
    """Two years, in random order. With `drift`, the class moves with the date and with `a`."""
    table, days = draw(generator, n_rows, shares), generator.integers(730, size=n_rows)
    if drift:
        table["label"][np.argsort(table["a"] + days / 365)] = np.sort(table["label"])
    start = datetime.date(2023, 1, 1)
    return table | {"suspect": [start + datetime.timedelta(day) for day in days.tolist()]}


def sharp_rule(generator, n_rows, shares):
    """Two columns, whose sum decides the class without any noise."""
    table = draw(generator, n_rows, shares)
    table["label"][np.argsort(table["a"] + table["b"])] = np.sort(table["label"])
    return {name: table[name] for name in ("label", "a", "b")}


def status(generator, n_rows, shares, *, exceptions=0.0):
    """Four statuses to a class, and a share of the rows with the status of a random other row."""
    table = draw(generator, n_rows, shares)
    codes = 4 * table["label"] + generator.integers(4, size=n_rows)
    codes = np.where(generator.random(n_rows) < exceptions, generator.permutation(codes), codes)
    return table | {"suspect": [f"s{code}" for code in codes]}


def target_copy(generator, n_rows, shares):
    table = draw(generator, n_rows, shares)
    return table | {"suspect": ["", "unknown", *table["label"][2:]]}


def amount(generator, n_rows, shares):
    """A measurement that was computed from the label."""
    table = draw(generator, n_rows, shares)
    return table | {"suspect": (table["label"] + generator.random(n_rows)).round(4)}


def join(generator, n_rows, shares, *, fold, hidden=False, coarse=False):
    table = draw(generator, n_rows // fold, shares)
    if coarse:
        table |= {name: generator.integers(4, size=n_rows // fold) for name in "abcdefgh"}
    table = take(table, generator.permutation(n_rows) // fold)
    return table | ({"unique": generator.random(n_rows).round(8)} if hidden else {})


def oversampled(generator, n_rows, shares, *, coarse=False):
    """A third of the rows are copies of rows of the last class."""
    table = draw(generator, n_rows * 2 // 3, shares)
    if coarse:
        table |= {name: generator.integers(3, size=n_rows * 2 // 3) for name in "abcdefghijkl"}
    copies = generator.choice(np.flatnonzero(table["label"] == len(shares) - 1), n_rows // 3)
    return take(table, np.concatenate([np.arange(len(table["label"])), copies]))


def measurements(generator, n_rows, shares, *, digits, by_class=False):
    """Classes whose means lie two standard deviations apart in each of two columns."""
    table = draw(generator, n_rows, shares)
    for name in "ab":
        table[name] = (table[name] + 2 * table["label"]).round(digits)
    return take(table, np.argsort(table["label"])) if by_class else table


def categories(generator, n_rows, shares):
    """Only categories, so that rows repeat by chance. One names the class in 60% of the rows."""
    y = draw(generator, n_rows, shares)["label"]
    hint = np.where(generator.random(n_rows) < 0.6, y, generator.permutation(y))
    noise = {
        name: generator.integers(k, size=n_rows) for name, k in zip("abc", (2, 5, 50), strict=True)
    }
    return {"label": y, "hint": [f"h{code}" for code in hint]} | noise


def towns(generator, n_rows, shares):
    """Four people to a town, whose two coordinates are columns."""
    places = generator.normal(size=(n_rows // 4, 2))[generator.integers(n_rows // 4, size=n_rows)]
    return draw(generator, n_rows, shares) | dict(zip("xy", places.T.round(4), strict=True))


def wide(generator, n_rows, shares):
    table = draw(generator, n_rows, shares)
    return table | {f"x{j}": generator.integers(2 + j, size=n_rows) for j in range(100)}


LEAKS = {
    "serial number": serial,
    "serial number with gaps": partial(serial, step=5),
    "time in seconds": partial(serial, step=3600),
    "customer code": customers,
    "customer number": partial(customers, spell=str),
    "customer code, 20% of labels redrawn": partial(customers, noise=0.2),
    "customer code in a left-out `id`": left_out_customers,
    "customers without a code": unnamed_customers,
    "the same in two columns, closer together": partial(
        unnamed_customers, columns="ab", spread=0.01
    ),
    "drift with the date": partial(dated, drift=True),
    "status": status,
    "status, 3% redrawn": partial(status, exceptions=0.03),
    "copy of the target": target_copy,
    "amount computed from the label": amount,
    "twofold join": partial(join, fold=2),
    "fourfold join": partial(join, fold=4),
    "twofold join and a unique column": partial(join, fold=2, hidden=True),
    "fourfold join and a unique column": partial(join, fold=4, hidden=True),
    "twofold join of categories and a unique column": partial(
        join, fold=2, hidden=True, coarse=True
    ),
    "oversampling": oversampled,
    "oversampling of categories": partial(oversampled, coarse=True),
}
CLEAN = {
    "noise": draw,
    "100 more columns of noise": wide,
    "strong measurements": partial(measurements, digits=3),
    "the same, rounded and sorted by class": partial(measurements, digits=1, by_class=True),
    "categories": categories,
    "a rule without noise in two columns": sharp_rule,
    "dates without drift": partial(dated, drift=False),
    "people who share towns": towns,
    "serial number, labels in random order": partial(serial, step=5, by_class=False),
}


def write(table, path):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(table)
        writer.writerows(
            zip(*(np.asarray(cells).tolist() for cells in table.values()), strict=True)
        )
    return Source(path, "label")


def screen(table, path):
    """Return the message with which the table is refused, or an empty one."""
    examples = read_examples(write(table, path))
    features, _, X = feature_matrix(examples)
    try:
        check_features(examples, features, X)
    except LeakageError as error:
        return str(error)
    return ""


def synthetic(makers, seeds, path):
    print(f"\n| Table | {' | '.join(f'{size:,} rows' for size in SIZES)} |")
    print("|---" + "|--:" * len(SIZES) + "|")
    for kind, make in makers.items():
        cells = []
        for size in SIZES:
            caught = 0
            for shares, seed in itertools.product(SHARES, seeds):
                table = make(np.random.default_rng([seed, size]), size, shares)
                message = screen(table, path)
                named = makers is CLEAN or "suspect" not in table or "'suspect'" in message
                caught += bool(message) and named
            cells.append(str(caught))
        print(f"| {kind} | {' | '.join(cells)} |", flush=True)


def real_tables():
    for name in ("iris", "wine", "breast_cancer", "digits"):
        yield name, *getattr(datasets, f"load_{name}")(return_X_y=True)
    for name in PAPER_DATASETS:
        try:
            data = load_dataset(name, download=False)
        except DatasetUnavailableError:
            print(f"| {name} | not available | |")
        else:
            yield name, data.X, data.y


def as_table(X, y):
    return {"label": y} | {f"x{j + 1}": column for j, column in enumerate(X.T)}


def real(most_cells, seed, path):
    print("\n| Data set | Rows | Result |\n|---|---|---|")
    for name, X, y in real_tables():
        order = np.random.default_rng(seed).permutation(len(y))
        rows = np.sort(order[: most_cells // X.shape[1]])
        message = screen(as_table(X[rows], y[rows]), path)
        used = f"{len(rows):,}" + f" of {len(y):,}" * (len(rows) < len(y))
        print(f"| {name} | {used} | {message[:150] or 'passes'} |", flush=True)


def main():
    """Print the chosen tables as Markdown."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["leaks", "clean", "real"])
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--cells", type=int, default=4_200_000, help="subsample larger data sets")
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    parts = {
        "leaks": partial(synthetic, LEAKS, seeds),
        "clean": partial(synthetic, CLEAN, seeds),
        "real": partial(real, arguments.cells, seeds[0]),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name in [arguments.only] if arguments.only else parts:
            parts[name](Path(folder) / "table.csv")


if __name__ == "__main__":
    main()
