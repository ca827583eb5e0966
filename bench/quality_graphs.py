"""Accuracy on public graph collections and on UCI letter.

python -m bench.quality_graphs [defaults] [letter] [variants] [splits] [--sets NAME...]
"""

import argparse

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.pipeline import make_pipeline

from bench.data import data_folder, print_table
from jaxmatch.graphs import (
    DeepForestClassifier,
    GraphClassifier,
    GraphFeatures,
    cross_validate,
    read_graphs,
)
from jaxmatch.graphs.settings import METHODS, GraphSettings

SEEDS = 3
TARGETS = {
    "MUTAG": 90,
    "PTC_MR": 65,
    "COX2": 83,
    "PROTEINS": 77.5,
    "NCI1": 86,
    "ENZYMES": 73,
    "IMDB-BINARY": 74,
}
PAPER = {"MUTAG": 94.5, "PTC_MR": 73.7, "COX2": 94.1}


def letter(folder=None):
    """Training rows and classes, then test rows and classes."""
    file = (folder or data_folder("graphs", "letter")) / "letter-recognition.data"
    cells = np.loadtxt(file, str, delimiter=",", skiprows=1)
    x, y = cells[:, 1:].astype(np.float32), np.unique(cells[:, 0], return_inverse=True)[1]
    return x[:16_000], y[:16_000], x[16_000:], y[16_000:]


def models():
    trees = ExtraTreesClassifier(GraphSettings.n_trees)
    paper = {method: GraphClassifier(method) for method in METHODS if method != "auto"}
    return paper | {"extra trees": make_pipeline(GraphFeatures(), trees)}


def collections(names):
    return ((name, *read_graphs(data_folder("graphs", name))) for name in names)


def ten_fold(graphs, y, model=None):
    result = cross_validate(graphs, y, model, repeats=SEEDS)
    percent = 100 * result.accuracies
    seeds = " ".join(f"{each:.1f}" for each in percent.reshape(SEEDS, -1).mean(axis=1))
    return f"{percent.mean():.2f} ± {percent.std(ddof=1):.1f}", seeds, f"{result.levels.mean():.2f}"


def defaults(names):
    header = ["Set", "Target", "Accuracy ± deviation of folds", "By seed", "Levels"]
    return header, (
        [name, str(TARGETS[name]), *ten_fold(*data)] for name, *data in collections(names)
    )


def variants(names):
    return ["Set", "Method", "Accuracy ± deviation of folds", "By seed", "Levels"], (
        [name, method, *ten_fold(*data, model)]
        for name, *data in collections(name for name in names if name in PAPER)
        for method, model in models().items()
    )


def splits(names):
    def row(name, graphs, y, method, model):
        splitter = StratifiedShuffleSplit(20, test_size=0.2, random_state=0)
        percent = [
            100 * clone(model).fit(graphs[train], y[train]).score(graphs[test], y[test])
            for train, test in splitter.split(y, y)
        ]
        spread = f"{min(percent):.1f}–{max(percent):.1f}"
        return [name, method, f"{np.mean(percent):.1f}", spread, str(PAPER[name])]

    chosen = {"auto": GraphClassifier()} | models()
    chosen["extra trees"].set_params(extratreesclassifier__random_state=0)
    return ["Set", "Method", "Mean of twenty 80/20 splits", "Range", "Paper's IDF"], (
        row(*data, *each)
        for data in collections(name for name in names if name in PAPER)
        for each in chosen.items()
    )


def letter_table(names):
    x, y, *test = letter()
    fitted = [DeepForestClassifier(random_state=seed).fit(x, y) for seed in range(SEEDS)]
    percent = [100 * model.score(*test) for model in fitted]
    seeds, levels = " ".join(f"{p:.2f}" for p in percent), np.mean([m.n_levels_ for m in fitted])
    header = ["Set", "Target", "Accuracy", "By seed", "Levels"]
    return header, [["letter", "97.3", f"{np.mean(percent):.2f}", seeds, f"{levels:.2f}"]]


if __name__ == "__main__":
    tables = {"defaults": defaults, "letter": letter_table, "variants": variants, "splits": splits}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=list(tables))
    parser.add_argument("--sets", nargs="+", default=list(TARGETS), choices=list(TARGETS))
    arguments = parser.parse_args()
    for table in arguments.tables:
        print_table(*tables[table](arguments.sets))
        print()
