"""A kernel ridge classifier on bags of patterns. It sees the rare ones that a vector leaves out."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from jaxmatch.graphs.bags import BagIndex, Bags
from jaxmatch.graphs.machines import RIDGE, solve
from jaxmatch.graphs.rows import fill
from jaxmatch.graphs.views import queries_at_once, similarity
from jaxmatch_kernels.radial_machine import as_probabilities

MAX_SUPPORT = 8192


class BagMachine(NamedTuple):
    indexes: dict[str, BagIndex]
    coefficients: np.ndarray

    def predict(self, bags: Mapping[str, Bags], graphs: int) -> np.ndarray:
        """Class vectors, float32[graphs, classes]."""
        coefficients = self.coefficients.astype(np.float64)

        def tile(part: slice) -> np.ndarray:
            return as_probabilities((similarity(self.indexes, bags, part) + 1) @ coefficients)

        out = np.empty((graphs, coefficients.shape[1]), np.float32)
        return fill(tile, out, queries_at_once(len(coefficients)))


def fit_bag_machine(
    views: Sequence[str], bags: Mapping[str, Bags], targets: np.ndarray, support: np.ndarray
) -> tuple[BagMachine, np.ndarray]:
    """Fit on the graphs `support`; also return class vectors that no graph's own class shaped."""
    own = {view: bags[view].take(support) for view in views}
    indexes = {view: BagIndex.of(own[view]) for view in views}
    gram = np.empty((len(support), len(support)), np.float32)
    fill(lambda part: similarity(indexes, own, part), gram, queries_at_once(len(support)))
    coefficients, scores = solve(gram, targets[support], RIDGE)
    machine, votes = BagMachine(indexes, coefficients), np.empty_like(targets)
    rest = np.setdiff1d(np.arange(len(targets)), support)
    votes[support] = as_probabilities(scores)
    votes[rest] = machine.predict({view: bags[view].take(rest) for view in views}, len(rest))
    return machine, votes
