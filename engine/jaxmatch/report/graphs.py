"""The pages for graphs: a confusion matrix, and each query drawn beside its neighbours."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from jaxmatch.graphs.collection import Graphs
from jaxmatch.graphs.library import GraphLibrary
from jaxmatch.graphs.readers.objects import as_graphs
from jaxmatch.graphs.settings import GraphSettings
from jaxmatch.graphs.views import node_colours
from jaxmatch.report.layout import sprung
from jaxmatch.report.page import Page, counted
from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.progress import note, progress

if TYPE_CHECKING:
    from jaxmatch.graphs.evaluation import Validation

MOST_NODES = 150
"""A larger graph is listed but not drawn."""
MOST_DRAWN = 2_000


@dataclass(frozen=True)
class Neighbours:
    """A search to report: `library.nearest(queries, k)`, from the score `threshold` up."""

    library: GraphLibrary
    queries: Any
    graphs: Any = None
    """What the library was built from. An index holds no edges to draw."""
    k: int = GraphSettings.top_k
    threshold: float = 0.0


def validation_page(validation: "Validation") -> Page:
    confusion, accuracies = validation.confusion, validation.accuracies
    right = confusion.diagonal()
    data = {
        "classes": validation.classes.tolist(),
        "counts": confusion.tolist(),
        "shares": (confusion / confusion.sum(1, keepdims=True).clip(1)).tolist(),
        "recall": (right / confusion.sum(1).clip(1)).tolist(),
        "precision": [a / b if b else None for a, b in zip(right, confusion.sum(0), strict=True)],
        "accuracies": accuracies.tolist(),
        "mean": accuracies.mean(),
        "deviation": accuracies.std(ddof=1),
        "largest_class": validation.largest_class,
    }
    facts = [
        counted(confusion.sum(), "prediction"),
        counted(len(confusion), "class", "classes"),
        counted(len(accuracies), "fold"),
    ]
    return Page("validation", "Cross-validation", facts, data)


def neighbours_page(search: Neighbours) -> Page:
    library, queries = search.library, as_graphs(search.queries)
    graphs = None if search.graphs is None else as_graphs(search.graphs)
    if graphs is not None and len(graphs) != len(library):
        raise InputError(f"the library has {len(library):,} graphs, not these {len(graphs):,}")
    scores, indices = library.nearest(queries, search.k)
    numbers: dict[tuple[bool, int], int] = {}
    """The graphs in the page, as (is a query, index), in the order in which they are met."""
    rows = []
    for query, (row, found) in enumerate(zip(scores, indices, strict=True)):
        kept = row >= search.threshold
        ends = [(True, query), *((False, index) for index in found[kept].tolist())]
        first, *others = (numbers.setdefault(end, len(numbers)) for end in ends)
        shown = row[kept].astype(float).round(4).tolist()
        rows.append({"query": first, "found": others, "scores": shown})

    entries: list[dict[str, Any]] = []
    drawn = 0
    with progress("Drawing graphs", len(numbers)) as advance:
        for is_query, index in numbers:
            source = queries if is_query else graphs
            entry = {"name": (queries if is_query else library).names[index]}
            if not is_query and library.classes is not None:
                entry["class"] = str(library.classes[index])
            if source is None:
                entry["absent"] = "An index holds no edges to draw"
            elif (size := source.offsets[index + 1] - source.offsets[index]) > MOST_NODES:
                entry["absent"] = f"{size:,} nodes are too many to draw"
            elif (drawn := drawn + 1) > MOST_DRAWN:
                entry["absent"] = f"Only the first {MOST_DRAWN:,} graphs are drawn"
            else:
                entry |= _drawing(source[index])
            entries.append(entry)
            advance()
    if graphs is None:
        note("An index holds no edges: give the library's own graphs to have them drawn")
    return Page(
        "neighbours",
        "Nearest graphs",
        [counted(len(queries), "query", "queries"), f"a library of {len(library):,}"],
        {"rows": rows, "graphs": entries},
        ("elements", "scroller", "neighbours"),
    )


def _drawing(graph: Graphs) -> dict[str, Any]:
    (network,) = graph.to_networkx()
    return {
        "points": (100 * sprung(network)).round().astype(int).tolist(),
        "labels": [label for _, label in network.nodes(data="label")],
        "edges": list(network.edges(data="label")),
        # Equal where two nodes have the same label and the same labelled edges and neighbours.
        "colours": (node_colours(graph, 1)[:, 1] >> np.uint64(32)).tolist(),
    }
