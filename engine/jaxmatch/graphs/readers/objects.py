"""Graphs that are already in memory."""

import os
from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import Any

from jaxmatch.graphs.collection import Graphs, concatenate
from jaxmatch.graphs.readers import read_graphs
from jaxmatch.graphs.readers.batch import Reading
from jaxmatch.graphs.readers.matrices import matrix_graph
from jaxmatch.graphs.readers.molecules import molecule_sketch, parse_smiles
from jaxmatch.graphs.readers.sketches import Sketch, batches, pack
from jaxmatch.runtime.errors import InputError


def as_graphs(
    graphs: Any, *, node_label: str | None = None, edge_label: str | None = None
) -> Graphs:
    """Make a `Graphs` of a path, an edge or SMILES data frame, one graph, or a sequence of graphs.

    A graph is a networkx graph, an adjacency matrix (dense or sparse), an RDKit molecule or, in a
    sequence, a SMILES string.
    """
    if isinstance(graphs, Graphs):
        return graphs
    if isinstance(graphs, str | os.PathLike | Mapping) or hasattr(graphs, "columns"):
        return read_graphs(graphs, node_label=node_label, edge_label=edge_label)[0]
    one = _is_networkx(graphs) or _is_molecule(graphs) or getattr(graphs, "ndim", 0) == 2
    if not one and not isinstance(graphs, Iterable):
        raise InputError(f"expected graphs, not a {type(graphs).__name__}")
    reading = Reading(node_label=node_label, edge_label=edge_label)
    items = (_convert(item, number) for number, item in enumerate([graphs] if one else graphs))
    parts: list[Any] = []
    for sketched, run in groupby(items, lambda item: isinstance(item, Sketch)):
        parts += [batch.graphs for batch in batches(run, reading)] if sketched else run
    return concatenate(parts or [pack([], reading).graphs])


def _is_networkx(item: Any) -> bool:
    return hasattr(item, "is_directed") and hasattr(item, "adjacency")


def _is_molecule(item: Any) -> bool:
    return hasattr(item, "GetAtoms")


def _convert(item: Any, number: int) -> Any:
    name, place = str(number), f"graph {number}"
    if isinstance(item, Graphs):
        return item
    if _is_networkx(item):
        directed = item.is_directed()
        edges = [(a, b, data, directed) for a, b, data in item.edges(data=True)]
        return Sketch(str(item.name or name), place, item.graph, dict(item.nodes(data=True)), edges)
    if isinstance(item, str):
        return molecule_sketch(parse_smiles(item, place), name, place)
    if _is_molecule(item):
        return molecule_sketch(item, name, place)
    if isinstance(item, list | tuple) or hasattr(item, "shape"):
        return matrix_graph(item, name, place)
    raise InputError(
        f"{place}: a {type(item).__name__} is not a graph; give networkx graphs, "
        "adjacency matrices, RDKit molecules or SMILES"
    )
