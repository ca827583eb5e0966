"""Weisfeiler–Lehman subtree counts as a scikit-learn transformer."""

from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from jaxmatch.graphs.bags import Bags, Vocabulary
from jaxmatch.graphs.readers.objects import as_graphs
from jaxmatch.graphs.settings import GraphSettings, check_count
from jaxmatch.graphs.views import TILE_NODES, node_colours
from jaxmatch.runtime.tiles import spread


class WeisfeilerLehman(TransformerMixin, BaseEstimator):
    """Count every rooted subtree of up to `rounds` levels that the training graphs have.

    Gives a sparse float32[graphs, subtrees] F. The Weisfeiler–Lehman subtree kernel is F Fᵀ.
    """

    def __init__(self, rounds: int = GraphSettings.rounds) -> None:
        self.rounds = rounds

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> csr_array:
        bags = self._bags(X)
        self.vocabulary_ = Vocabulary.of(bags.frequencies()[0])
        return self._matrix(bags)

    def transform(self, X: Any) -> csr_array:
        check_is_fitted(self)
        return self._matrix(self._bags(X))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array([f"subtree {token:016x}" for token in self.vocabulary_.tokens], object)

    def _bags(self, X: Any) -> Bags:
        check_count("rounds", self.rounds, 0)
        graphs = as_graphs(X)

        def count(part: slice) -> Bags:
            tile = graphs[part]
            return Bags.of_nodes(tile.offsets, node_colours(tile, self.rounds))

        return Bags.stack(list(spread(count, graphs.parts(4 * TILE_NODES))))

    def _matrix(self, bags: Bags) -> csr_array:
        bounds, columns, counts = self.vocabulary_.rows(bags)
        shape = len(bounds) - 1, len(self.vocabulary_.tokens)
        # scikit-learn's solvers take only 32-bit indices.
        bounds = bounds.astype(np.int32) if bounds[-1] < 2**31 else bounds
        return csr_array((counts, columns, bounds), shape=shape)
