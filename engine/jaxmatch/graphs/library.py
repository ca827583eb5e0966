"""Find the graphs most like a query in a library that is indexed once."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from jaxmatch.graphs import storage
from jaxmatch.graphs.bags import BagIndex, Vocabulary
from jaxmatch.graphs.readers.objects import as_graphs
from jaxmatch.graphs.settings import GraphSettings, check_count
from jaxmatch.graphs.views import TILE_NODES, Views, queries_at_once, similarity
from jaxmatch.runtime.errors import InputError, StrPath
from jaxmatch.runtime.tiles import slices, spread

KIND, FORMAT = "graph library", 1


@dataclass(frozen=True, eq=False)
class GraphLibrary:
    """An inverted index of graphs' patterns. A score is 1 for equal graphs, 0 for none shared."""

    names: np.ndarray
    classes: np.ndarray | None
    views: Views
    indexes: dict[str, BagIndex]

    @classmethod
    def build(
        cls, graphs: Any, classes: Any = None, *, rounds: int = GraphSettings.rounds
    ) -> "GraphLibrary":
        """Index anything that `as_graphs` takes. `classes` are only kept, to show with results."""
        graphs = as_graphs(graphs)
        if classes is not None and len(classes := np.asarray(classes)) != len(graphs):
            raise InputError(f"there are {len(graphs):,} graphs but {len(classes):,} classes")
        views = Views.of(graphs, rounds)
        bags = views.all_bags(graphs)
        indexes = dict(zip(bags, spread(BagIndex.of, bags.values()), strict=True))
        return cls(graphs.names, classes, views, indexes)

    def __len__(self) -> int:
        return len(self.names)

    def nearest(self, queries: Any, k: int = GraphSettings.top_k) -> tuple[np.ndarray, np.ndarray]:
        """Exact scores and indices, each [queries, min(k, library)]; best first, ties in order."""
        check_count("k", k, 1)
        graphs, k = as_graphs(queries), min(k, len(self))
        self.views.check(graphs)
        scores = np.empty((len(graphs), k), np.float32)
        indices = np.empty((len(graphs), k), np.int64)

        def search(part: slice) -> None:
            bags = self.views.bags(graphs[part])
            for some in slices(part.stop - part.start, queries_at_once(len(self))):
                found = similarity(self.indexes, bags, some)
                floors = np.partition(found, -k, axis=1)[:, -k]
                for query, (row, floor) in enumerate(
                    zip(found, floors, strict=True), part.start + some.start
                ):
                    close = np.flatnonzero(row >= floor)
                    indices[query] = close[np.argsort(-row[close], kind="stable")[:k]]
                    scores[query] = row[indices[query]]

        list(spread(search, graphs.parts(TILE_NODES // 4)))
        return scores, indices

    def save(self, path: StrPath) -> None:
        storage.save(path, KIND, FORMAT, vars(self))

    @classmethod
    def load(cls, path: StrPath) -> "GraphLibrary":
        with storage.loading(path, KIND, FORMAT, BagIndex, Views, Vocabulary) as state:
            library = cls(**state)
            storage.require(library.views.is_sound())
            storage.require(all(i.is_sound(len(library)) for i in library.indexes.values()))
            return library
