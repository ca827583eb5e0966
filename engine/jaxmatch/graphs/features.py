"""A graph as a vector of fixed length that ignores the order of its nodes."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from jaxmatch.graphs.bags import Bags, Vocabulary
from jaxmatch.graphs.collection import Graphs
from jaxmatch.graphs.readers.objects import as_graphs
from jaxmatch.graphs.settings import GraphSettings, check_count
from jaxmatch.graphs.views import TILE_NODES, Views
from jaxmatch.runtime.runs import run_owners
from jaxmatch.runtime.tiles import spread
from jaxmatch_kernels import graph_shape

COUNTED = ("subtrees", "paths")
SHAPE_HORIZON = 8192
SIZES = ("nodes", "edges", "cycles", "density")


class Description(NamedTuple):
    """The columns: sizes, statistics of node measures and attributes, then roots of counts."""

    views: Views
    patterns: dict[str, Vocabulary]

    @classmethod
    def of(cls, views: Views, bags: Mapping[str, Bags], n_patterns: int) -> "Description":
        """Count the `n_patterns` subtrees and paths that the most graphs have."""
        check_count("n_patterns", n_patterns, 0)
        found = {view: bags[view].frequencies() for view in COUNTED}
        frequencies = np.concatenate([counts for _, counts in found.values()])
        chosen = np.argsort(-frequencies, kind="stable")[:n_patterns]
        patterns, first = {}, 0
        for view, (tokens, _) in found.items():
            own = chosen[(chosen >= first) & (chosen < first + len(tokens))] - first
            patterns[view], first = Vocabulary.of(tokens[own]), first + len(tokens)
        return cls(views, patterns)

    def names(self) -> list[str]:
        attributes = [f"attribute {name}" for name in self.views.attribute_names]
        measured = [*graph_shape.MEASURES, *attributes, *(f"{a} contrast" for a in attributes)]
        return [
            *SIZES,
            *(f"{what}: {statistic}" for what in measured for statistic in graph_shape.STATISTICS),
            *(f"{view[:-1]} {t:016x}" for view in COUNTED for t in self.patterns[view].tokens),
        ]

    def vectors(self, graphs: Graphs, bags: Mapping[str, Bags]) -> np.ndarray:
        """float32[graphs, columns], given these graphs' bags."""

        def tile(part: slice) -> np.ndarray:
            counts = [_dense(self.patterns[view], bags[view].take(part)) for view in COUNTED]
            return np.hstack([*self._measures(graphs[part]), *counts], dtype=np.float32)

        return np.vstack(list(spread(tile, graphs.parts(TILE_NODES))))

    def _measures(self, graphs: Graphs) -> tuple[np.ndarray, np.ndarray]:
        adjacency = graphs.starts, graphs.neighbours
        nodes, edges = np.diff(graphs.offsets), np.diff(graphs.starts[graphs.offsets]) / 2
        sizes = nodes, edges, edges - nodes + 1, 2 * edges / np.maximum(nodes * (nodes - 1), 1)
        values = graphs.columns(self.views.attribute_names)
        measures = graph_shape.node_measures(*adjacency, SHAPE_HORIZON)
        columns = np.hstack([measures, values, graph_shape.contrasts(*adjacency, values)])
        summary = graph_shape.summarise(graphs.offsets, np.ascontiguousarray(columns.T))
        flat = summary.reshape(len(graphs), summary.shape[1] * summary.shape[2])
        return np.column_stack(sizes), np.nan_to_num(flat)


def _dense(vocabulary: Vocabulary, bags: Bags) -> np.ndarray:
    bounds, columns, counts = vocabulary.rows(bags)
    out = np.zeros((len(bounds) - 1, len(vocabulary.tokens)), np.float32)
    out[run_owners(bounds), columns] = np.sqrt(counts)
    return out


class GraphFeatures(TransformerMixin, BaseEstimator):
    """Turn graphs into float32[graphs, columns], for any scikit-learn model.

    The columns are sizes; statistics of degrees, clustering, distances and attributes; and the
    square roots of the counts of the Weisfeiler–Lehman subtrees and labelled shortest paths that
    are commonest in the training graphs.

    Args:
        rounds: The depth of the subtrees.
        n_patterns: How many subtrees and paths are counted.
    """

    def __init__(
        self, rounds: int = GraphSettings.rounds, n_patterns: int = GraphSettings.n_patterns
    ) -> None:
        self.rounds = rounds
        self.n_patterns = n_patterns

    def fit(self, X: Any, y: Any = None) -> Self:
        self._learn(as_graphs(X))
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        graphs = as_graphs(X)
        bags = self._learn(graphs)
        return self.description_.vectors(graphs, bags)

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        graphs, views = as_graphs(X), self.description_.views
        views.check(graphs)
        return self.description_.vectors(graphs, views.all_bags(graphs))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array(self.description_.names(), object)

    def _learn(self, graphs: Graphs) -> dict[str, Bags]:
        views = Views.of(graphs, self.rounds)
        bags = views.all_bags(graphs)
        self.description_ = Description.of(views, bags, self.n_patterns)
        return bags
