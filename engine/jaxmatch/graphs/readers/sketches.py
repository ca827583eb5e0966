"""A graph as the formats with named data describe it, and the rule for what that data means."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from numbers import Real
from typing import Any

import numpy as np

from jaxmatch.graphs.collection import WEIGHT, Labels, assemble, label_text
from jaxmatch.graphs.readers.batch import BATCH_NODES, Batch, Reading
from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.progress import note

Data = Mapping[Any, Any]

CLASS_KEYS = ("class", "graph_label", "graph_class", "label", "y", "target", "activity", "类别")
NODE_KEYS = ("label", "node_label", "labels", "symbol", "element", "atom", "type", "chem")
EDGE_KEYS = ("label", "edge_label", "labels", "bond", "type", "valence")
IDENTIFIERS = ("id", "name")


@dataclass
class Sketch:
    name: str
    place: str
    """Where it stands, for a message."""
    data: Data = field(default_factory=dict)
    nodes: dict[Any, Data] = field(default_factory=dict)
    edges: list[tuple[Any, Any, Data, bool]] = field(default_factory=list)
    """Source, target, data, and whether the edge is directed."""


def batches(sketches: Iterable[Sketch], reading: Reading) -> Iterator[Batch]:
    """Pack sketches as they come, about `BATCH_NODES` nodes at a time."""
    pending: list[Sketch] = []
    size = 0
    for sketch in sketches:
        pending.append(sketch)
        size += len(sketch.nodes) + 1
        if size >= BATCH_NODES // 4:  # Python's dicts are far larger than the packed arrays.
            yield pack(pending, reading)
            pending, size = [], 0
    if pending:
        yield pack(pending, reading)


def pack(sketches: Sequence[Sketch], reading: Reading) -> Batch:
    owners: list[int] = []
    ends: list[tuple[int, int]] = []
    for owner, sketch in enumerate(sketches):
        places = {node: place for place, node in enumerate(sketch.nodes, len(owners))}
        owners += [owner] * len(places)
        try:
            ends += [(places[source], places[target]) for source, target, _, _ in sketch.edges]
        except KeyError as error:
            raise InputError(f"{sketch.place}: an edge names the unknown node {error}") from None
    nodes = [data for sketch in sketches for data in sketch.nodes.values()]
    edges = [edge for sketch in sketches for edge in sketch.edges]
    place = sketches[0].place if sketches else ""
    node_labels, node_values = _interpret(nodes, reading.node_label, NODE_KEYS, place)
    edge_data = [edge[2] for edge in edges]
    edge_labels, edge_values = _interpret(edge_data, reading.edge_label, EDGE_KEYS, place)
    graphs = assemble(
        [sketch.name for sketch in sketches],
        np.array(owners, np.int64),
        np.array(ends, np.int64).reshape(-1, 2),
        node_labels,
        edge_labels,
        node_values,
        edge_values,
        np.array([edge[3] for edge in edges], bool),
    )
    keys = (reading.target,) if reading.target else CLASS_KEYS
    classes = [sketch.data.get(_first(tuple(sketch.data), keys)) for sketch in sketches]
    return Batch(graphs, [label_text(each) for each in classes])


@lru_cache(maxsize=1024)
def _first(present: tuple[Any, ...], wanted: tuple[str, ...]) -> Any:
    """The key among `present` that spells the earliest of `wanted`, in any case."""
    folded = {str(key).casefold(): key for key in present}
    return next((folded[key.casefold()] for key in wanted if key.casefold() in folded), None)


def _interpret(
    items: Sequence[Data], chosen: str | None, usual: tuple[str, ...], place: str
) -> tuple[Labels, dict[str, np.ndarray]]:
    """Split the data of nodes or edges into a label and numeric attributes.

    The label is under the chosen or a usual key; failing that, it is all the text there is.
    """
    labels: list[Any] = []
    columns: dict[str, np.ndarray] = {}
    ignored: set[str] = set()
    found = False
    for row, data in enumerate(items):
        key = _first(tuple(data), (chosen,) if chosen else usual) if data else None
        found |= key is not None
        texts = []
        for name, value in data.items() if len(data) > (key is not None) else ():
            if name == key or value is None or name in IDENTIFIERS:
                continue
            numbers = _numbers(str(name), value)
            if numbers is None:
                texts.append((str(name), str(value)))
            for column, number in numbers or ():
                if column not in columns:
                    columns[column] = np.full(len(items), np.nan)
                columns[column][row] = number
        if key is None and not chosen:
            labels.append(" ".join(text for _, text in sorted(texts)))
        else:
            labels.append(str(data[key]) if key is not None and data[key] is not None else "")
            ignored.update(name for name, _ in texts)
    if chosen and items and not found:
        has = ", ".join(map(str, items[0])) or "nothing"
        raise InputError(f"{place}: no data is named {chosen!r}; the first has {has}")
    if ignored:
        note(f"{place}: text under {', '.join(sorted(ignored))} is not used")
    if WEIGHT in columns and usual is EDGE_KEYS and (columns[WEIGHT] == 1).all():
        del columns[WEIGHT]
    return Labels.of(labels), dict(sorted(columns.items()))


def _numbers(name: str, value: Any) -> list[tuple[str, Any]] | None:
    """A number or a vector of them as named columns; None for anything else."""
    if isinstance(value, Real | np.bool_):
        return [(name, value)]
    if isinstance(value, list | tuple | np.ndarray):
        values = np.ravel(value) if isinstance(value, np.ndarray) else value
        if all(isinstance(each, Real) for each in values):
            # As in TU files, the columns of a vector called `attributes` are only numbered.
            prefix = "" if name == "attributes" else f"{name} "
            return [(f"{prefix}{i}", each) for i, each in enumerate(values)]
    return None
