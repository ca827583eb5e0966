"""Stratified cross-validation, with everything fitted inside the training fold."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold

from jaxmatch.graphs.classifier import GraphClassifier
from jaxmatch.graphs.readers.objects import as_graphs
from jaxmatch.graphs.settings import GraphSettings, check_count
from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.progress import progress


@dataclass(frozen=True)
class Validation:
    classes: np.ndarray
    accuracies: np.ndarray
    """One for each fold of each repeat."""
    levels: np.ndarray
    """The cascade's depth in each of them."""
    confusion: np.ndarray
    """Counts [true class, predicted class], summed over the repeats."""

    @property
    def largest_class(self) -> float:
        """The accuracy of always answering the commonest class."""
        return float(self.confusion.sum(axis=1).max() / self.confusion.sum())


def cross_validate(
    graphs: Any,
    y: Any,
    model: Any = None,
    *,
    folds: int = GraphSettings.folds,
    repeats: int = 1,
    seed: int = 0,
) -> Validation:
    """Score `model`, by default a `GraphClassifier`. Repeat r shuffles and fits with seed + r."""
    check_count("folds", folds, 2)
    check_count("repeats", repeats, 1)
    graphs = as_graphs(graphs)
    if y is None or len(y) != len(graphs):
        raise InputError(f"y must hold one class for each of the {len(graphs):,} graphs")
    classes, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
    if len(classes) < 2:
        raise InputError("evaluation needs graphs of at least two classes")
    if counts.max() < folds:
        raise InputError(
            f"{folds} folds need a class of at least {folds} graphs, but the largest has "
            f"{counts.max()}; ask for fewer folds"
        )
    accuracies, levels = [], []
    confusion = np.zeros((len(classes), len(classes)), np.int64)
    with progress("folds", folds * repeats) as advance:
        for state in range(seed, seed + repeats):
            splitter = StratifiedKFold(folds, shuffle=True, random_state=state)
            for train, test in splitter.split(codes, codes):
                fitted = clone(GraphClassifier() if model is None else model)
                seeds = [name for name in fitted.get_params() if name.endswith("random_state")]
                fitted.set_params(**dict.fromkeys(seeds, state)).fit(graphs[train], codes[train])
                predicted = fitted.predict(graphs[test])
                np.add.at(confusion, (codes[test], predicted), 1)
                accuracies.append(np.mean(predicted == codes[test]))
                levels.append(getattr(fitted, "n_levels_", 1))
                advance()
    return Validation(classes, np.array(accuracies), np.array(levels), confusion)
