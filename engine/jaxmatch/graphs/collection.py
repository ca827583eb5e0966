"""Many graphs in a few flat arrays."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from itertools import pairwise
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np

from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.runs import run_owners, select_runs

MAX_NODES = 2**31 - 1
EDGE_PREFIX, WEIGHT = "edge ", "weight"
_DECIMAL = re.compile(r"-?\d{1,15}\.\d*([eE][-+]\d\d)?")


def label_text(value: Any) -> str:
    """One spelling for a label, so that 6, 6.0 and "6" agree. No label is the empty text."""
    text = "" if value is None else normalize("NFKC", str(value)).strip()
    whole = "." in text and _DECIMAL.fullmatch(text) and float(text).is_integer()
    return str(int(float(text))) if whole else text


class Labels(NamedTuple):
    """Item i has the label ``texts[codes[i]]``."""

    codes: np.ndarray
    texts: Sequence[str]

    @classmethod
    def of(cls, values: Iterable[Any]) -> "Labels":
        places: dict[Any, int] = {}
        codes = np.array([places.setdefault(value, len(places)) for value in values], np.int32)
        texts: dict[str, int] = {}
        merged = [texts.setdefault(label_text(value), len(texts)) for value in places]
        return cls(np.array(merged, np.int32)[codes], list(texts))

    @classmethod
    def blank(cls, count: int) -> "Labels":
        return cls(np.zeros(count, np.int32), [""])

    def take(self, index: np.ndarray) -> "Labels":
        return Labels(self.codes[index], self.texts)

    def used(self) -> set[str]:
        return {self.texts[code] for code in np.unique(self.codes).tolist()}

    def hashes(self) -> np.ndarray:
        """uint64[items], the same for the same text in every batch and process."""
        digests = (
            blake2b(text.encode(errors="surrogatepass"), digest_size=8) for text in self.texts
        )
        return np.frombuffer(b"".join(each.digest() for each in digests), "<u8")[self.codes]


@dataclass(frozen=True, eq=False, repr=False)
class Graphs:
    """A sequence of graphs. An integer, a slice, a mask or an integer array selects a `Graphs`."""

    names: np.ndarray
    """object[graphs]: each graph's id, as text."""
    offsets: np.ndarray
    """int64[graphs + 1]: graph g has the nodes offsets[g] to offsets[g + 1]."""
    starts: np.ndarray
    """int64[nodes + 1]: node v's edges are starts[v] to starts[v + 1]. Both ends list an edge."""
    neighbours: np.ndarray
    """int32[edge ends]: the node at the far end."""
    node_labels: Labels
    edge_labels: Labels
    attributes: np.ndarray
    """float32[nodes, columns], NaN where a node has no value."""
    attribute_names: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"<Graphs: {len(self):,} graphs, {self.offsets[-1]:,} nodes>"

    def __iter__(self) -> Iterator["Graphs"]:
        return (self[index] for index in range(len(self)))

    @property
    def shape(self) -> tuple[int]:
        """Tells scikit-learn to split this as it would an array."""
        return (len(self),)

    @property
    def degrees(self) -> np.ndarray:
        return np.diff(self.starts)

    @property
    def owners(self) -> np.ndarray:
        """Each node's graph."""
        return run_owners(self.offsets)

    def __getitem__(self, key: Any) -> "Graphs":
        key = key[0] if isinstance(key, tuple) and key[1:] == (...,) else key
        if isinstance(key, int | np.integer) or not (isinstance(key, slice) or len(key)):
            key = np.array(key, np.int64, ndmin=1)
        offsets, nodes = select_runs(self.offsets, key)
        starts, edges = select_runs(self.starts, nodes)
        shift = np.repeat(offsets[:-1] - self.offsets[:-1][key], np.diff(starts[offsets]))
        return Graphs(
            self.names[key],
            offsets,
            starts,
            (self.neighbours[edges] + shift).astype(np.int32),
            self.node_labels.take(nodes),
            self.edge_labels.take(edges),
            self.attributes[nodes],
            self.attribute_names,
        )

    def columns(self, names: Sequence[str]) -> np.ndarray:
        """These attributes, float32[nodes, names]; one that is absent is what `assemble` gives."""
        out = np.full((len(self.attributes), len(names)), np.nan, np.float32)
        for place, name in enumerate(names):
            if name in self.attribute_names:
                out[:, place] = self.attributes[:, self.attribute_names.index(name)]
            elif name.startswith(EDGE_PREFIX):
                out[:, place] = (self.degrees > 0) & (name == EDGE_PREFIX + WEIGHT)
        return out

    def parts(self, nodes: int) -> list[slice]:
        """Consecutive slices of about this many nodes."""
        work = (self.offsets[:-1] + np.arange(len(self))) // nodes
        cuts = [0, *(np.flatnonzero(np.diff(work)) + 1).tolist(), len(self)]
        return [slice(*pair) for pair in pairwise(cuts)]

    def to_networkx(self) -> list[Any]:
        """One `networkx.Graph` for each graph, with `label` and the attributes on its nodes."""
        import networkx as nx

        graphs = [nx.Graph(name=name) for name in self.names]
        for node, owner in enumerate(self.owners):
            graph, first = graphs[owner], int(self.offsets[owner])
            values = dict(zip(self.attribute_names, self.attributes[node].tolist(), strict=True))
            values["label"] = self.node_labels.texts[self.node_labels.codes[node]]
            graph.add_nodes_from([(node - first, values)])
            for edge in range(self.starts[node], self.starts[node + 1]):
                if self.neighbours[edge] <= node:
                    label = self.edge_labels.texts[self.edge_labels.codes[edge]]
                    graph.add_edge(int(self.neighbours[edge]) - first, node - first, label=label)
        return graphs


def assemble(
    names: Sequence[str],
    owners: np.ndarray,
    edges: np.ndarray,
    node_labels: Labels,
    edge_labels: Labels,
    node_values: dict[str, np.ndarray],
    edge_values: dict[str, np.ndarray],
    directed: np.ndarray | None = None,
) -> Graphs:
    """Build graphs from each node's graph, owners[nodes], and from edges[edges, 2], in any order.

    An edge may be listed once or from both ends. Where `directed` marks an edge that has no
    reverse, its two ends get different labels. A node takes the mean of its edges' values.
    """
    nodes = len(owners)
    if nodes > MAX_NODES:
        raise InputError(f"{nodes:,} nodes are over the limit of {MAX_NODES:,} in one collection")
    order = np.argsort(owners, kind="stable")
    place = np.empty(nodes, np.int64)
    place[order] = np.arange(nodes)
    source, target = place[edges[:, 0]], place[edges[:, 1]]
    near, far = np.concatenate([source, target]), np.concatenate([target, source])
    codes, texts = np.tile(edge_labels.codes, 2), list(edge_labels.texts)
    pairs = near * nodes + far
    if directed is not None and directed.any():
        one_way = directed & ~np.isin(pairs[len(edges) :], pairs[: len(edges)])
        codes += np.concatenate([one_way, 2 * one_way]).astype(np.int32) * len(texts)
        texts = [text + arrow for arrow in ("", "→", "←") for text in texts]
    ranked = np.lexsort((codes, pairs))
    fresh = (np.diff(pairs[ranked], prepend=-1) != 0) | (np.diff(codes[ranked], prepend=-1) != 0)
    kept = ranked[fresh]

    columns = {name: values[order] for name, values in node_values.items()}
    for name, given in edge_values.items():
        values = np.where(np.isnan(given), 1, given) if name == WEIGHT else given
        known = np.tile(~np.isnan(values), 2)
        sums = np.bincount(near[known], np.tile(values, 2)[known], nodes)
        columns[EDGE_PREFIX + name] = sums / np.maximum(np.bincount(near[known], None, nodes), 1)
    with np.errstate(over="ignore"):
        attributes = np.array(list(columns.values()), np.float32).reshape(len(columns), nodes).T
    for node, column in np.argwhere(np.abs(attributes) > 1e18)[:1]:
        raise InputError(
            f"graph {names[owners[order[node]]]}: attribute {list(columns)[column]!r} "
            "is infinite or beyond ±1e18"
        )
    return Graphs(
        np.array(names, object),
        np.searchsorted(owners[order], np.arange(len(names) + 1)),
        np.searchsorted(near[kept], np.arange(nodes + 1)),
        far[kept].astype(np.int32),
        node_labels.take(order),
        Labels(codes[kept], texts),
        np.ascontiguousarray(attributes),
        tuple(columns),
    )


def concatenate(parts: Sequence[Graphs]) -> Graphs:
    """One collection of all the graphs. Attributes line up by name."""
    if len(parts) == 1:
        return parts[0]

    def bounds(each: list[np.ndarray]) -> np.ndarray:
        return np.cumsum(np.concatenate([[0], *map(np.diff, each)]))

    def labels(each: list[Labels]) -> Labels:
        places: dict[str, int] = {}
        codes = [
            np.array([places.setdefault(text, len(places)) for text in texts], np.int32)[codes]
            for codes, texts in each
        ]
        return Labels(np.concatenate(codes), list(places))

    names = list(dict.fromkeys(name for part in parts for name in part.attribute_names))
    firsts = np.cumsum([0] + [part.offsets[-1] for part in parts]).tolist()
    return Graphs(
        np.concatenate([part.names for part in parts]),
        bounds([part.offsets for part in parts]),
        bounds([part.starts for part in parts]),
        np.concatenate([p.neighbours + first for p, first in zip(parts, firsts, strict=False)]),
        labels([part.node_labels for part in parts]),
        labels([part.edge_labels for part in parts]),
        np.vstack([part.columns(names) for part in parts]),
        tuple(names),
    )
