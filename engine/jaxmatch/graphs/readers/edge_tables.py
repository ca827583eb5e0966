"""Tables of edges, with optional tables of nodes and of graphs, and tables of SMILES."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from jaxmatch.graphs.collection import WEIGHT, label_text
from jaxmatch.graphs.readers.batch import Reading
from jaxmatch.graphs.readers.molecules import molecule_sketch, parse_smiles
from jaxmatch.graphs.readers.sketches import CLASS_KEYS, NODE_KEYS, Sketch
from jaxmatch.graphs.readers.table_pieces import is_large, pieces, regroup
from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.numerals import read_number
from jaxmatch.runtime.progress import note
from jaxmatch.runtime.tables import Table

GRAPH = ("graph", "graph_id", "gid", "graph_name", "graph_index", "图", "图编号")
SOURCE = ("source", "src", "from", "source_id", "node1", "u", "起点")
TARGET = ("target", "dst", "to", "target_id", "dest", "destination", "node2", "v", "终点")
NODE = ("node", "node_id", "id", "vertex", "节点")
NAME = ("name", "id", "file", "filename", "mol_id", "compound_id")


def _classes(reading: Reading, *never: str) -> Sequence[str]:
    return [reading.target] if reading.target else [k for k in CLASS_KEYS if k not in never]


def open_molecules(source: Any, reading: Reading) -> Iterator[Sketch]:
    """Raises at once, not on the first `next`, if the table has no SMILES column."""
    headings = {"smiles": ("smiles", "canonical_smiles"), "class": _classes(reading), "name": NAME}
    tables = pieces(source, headings, ["smiles"], reading)
    rows = ((table, row) for table in chain([next(tables)], tables) for row in range(len(table)))

    def sketch(number: int, table: Table, row: int) -> Sketch:
        cells, place = {name: each[row] for name, each in table.columns.items()}, table.place(row)
        molecule, data = parse_smiles(cells["smiles"], place), _class_data(cells, reading)
        return molecule_sketch(molecule, cells.get("name") or str(number), place, data)

    return (sketch(number, *row) for number, row in enumerate(rows, 1))


def open_edges(sources: Mapping[str, Any], reading: Reading) -> Iterator[Sketch]:
    """`sources` has "edges" and may have "nodes" and "graphs". Raises at once on wrong headings."""
    edge_label = [reading.edge_label] if reading.edge_label else ["edge_label", "type", "relation"]
    edges = {
        "class": _classes(reading, "label", "target"),
        "edge_label": edge_label,
        "source": SOURCE,
        "target": TARGET,
        "graph": GRAPH,
        "label": ("label",),
        "source_label": ("source_label", "src_label", "from_label"),
        "target_label": ("target_label", "dst_label", "to_label"),
        WEIGHT: (WEIGHT, "权重"),
    }
    node_label = [reading.node_label] if reading.node_label else NODE_KEYS
    layouts: dict[str, Any] = {
        "graphs": class_layout(reading),
        "nodes": ({"graph": GRAPH, "node": NODE, "label": node_label}, ["node"]),
        "edges": (edges, ["source", "target", *["edge_label"] * bool(reading.edge_label)]),
    }
    tables = {
        kind: pieces(sources[kind], headings, required, reading)
        for kind, (headings, required) in layouts.items()
        if kind in sources
    }
    first = {kind: next(each) for kind, each in tables.items()}
    if unused := first["edges"].others:
        note(f"{first['edges'].origin}: the columns {', '.join(unused)} are not used")
    stem = sources["edges"].stem if isinstance(sources["edges"], Path) else "1"
    if any(map(is_large, sources.values())):
        groups = regroup({kind: chain([first[kind]], tables[kind]) for kind in tables})
    else:
        groups = iter([{kind: [table] for kind, table in first.items()}])
    role = _label_role(first)
    return (sketch for group in groups for sketch in _Group(group, stem, role, reading).sketches())


def class_layout(reading: Reading) -> tuple[dict[str, Sequence[str]], list[str]]:
    """The headings, and those required, of a table that gives each graph or file its class."""
    return {"class": _classes(reading), "graph": (*GRAPH, *NAME)}, ["graph"]


def _class_data(cells: Mapping[str, str], reading: Reading) -> dict[str, str]:
    return {reading.target or "class": cells.get("class", "")}


def _label_role(tables: Mapping[str, Table]) -> str:
    """An edge table's bare `label` is the class if nothing else is and no graph has two."""
    columns = tables["edges"].columns
    if "graphs" in tables or "class" in columns or not {"label", "graph"} <= set(columns):
        return "edge_label"
    filled = {pair for pair in zip(columns["graph"], columns["label"], strict=True) if pair[1]}
    if len(filled) != len(dict(filled)):
        return "edge_label"
    note(f"{tables['edges'].origin}: 'label' is read as the class; see --edge-label")
    return "class"


class _Group:
    """The graphs of some rows, in order of first mention."""

    def __init__(
        self, tables: Mapping[str, list[Table]], stem: str, label_role: str, reading: Reading
    ) -> None:
        self.tables, self.stem, self.label_role, self.reading = tables, stem, label_role, reading
        self.found: dict[str, Sketch] = {}
        self.node_key = reading.node_label or "label"

    def sketches(self) -> Iterator[Sketch]:
        for sketch, cells, table, row in self.rows("graphs"):
            self.set_class(sketch, cells, table, row)
        for sketch, cells, table, row in self.rows("nodes"):
            if (node := label_text(cells["node"])) in sketch.nodes or not node:
                raise InputError(f"{table.place(row)}: the node {node!r} is empty or repeated")
            data = {name: _value(each[row], table, row) for name, each in table.others.items()}
            sketch.nodes[node] = data | (
                {self.node_key: cells["label"]} if "label" in cells else {}
            )
        for entry in self.rows("edges"):
            self.add_edge(*entry)
        return iter(self.found.values())

    def rows(self, kind: str) -> Iterator[tuple[Sketch, dict[str, str], Table, int]]:
        for table in self.tables.get(kind, ()):
            for row, values in enumerate(zip(*table.columns.values(), strict=True)):
                cells = dict(zip(table.columns, values, strict=True))
                if not (name := label_text(cells.get("graph", self.stem))):
                    raise InputError(f"{table.place(row)}: the graph's id is empty")
                if name not in self.found:
                    self.found[name] = Sketch(name, table.place(row))
                yield self.found[name], cells, table, row

    def set_class(self, sketch: Sketch, cells: dict[str, str], table: Table, row: int) -> None:
        if given := label_text(cells.get("class")):
            data = _class_data({"class": given}, self.reading)
            if sketch.data and sketch.data != data:
                raise InputError(f"{table.place(row)}: graph {sketch.name} has a second class")
            sketch.data = data

    def add_edge(self, sketch: Sketch, cells: dict[str, str], table: Table, row: int) -> None:
        if "label" in cells:
            cells.setdefault(self.label_role, cells["label"])
        self.set_class(sketch, cells, table, row)
        ends = [label_text(cells[end]) for end in ("source", "target")]
        if not any(ends):
            raise InputError(f"{table.place(row)}: has neither a source nor a target")
        for node, end in zip(ends, ("source_label", "target_label"), strict=True):
            if not node:  # A row with one end is a node without edges.
                continue
            if node not in sketch.nodes and "nodes" in self.tables:
                raise InputError(f"{table.place(row)}: node {node!r} is not in the table of nodes")
            data = sketch.nodes.setdefault(node, {})
            if label := label_text(cells.get(end)):
                if label_text(data.get(self.node_key, label)) != label:
                    raise InputError(f"{table.place(row)}: node {node!r} has a second label")
                sketch.nodes[node] = {**data, self.node_key: label}
        if all(ends):
            edge = {self.reading.edge_label or "label": cells.get("edge_label", "")}
            if WEIGHT in cells and isinstance(weight := _value(cells[WEIGHT], table, row), str):
                raise InputError(f"{table.place(row)}: the weight {weight!r} is not a number")
            weighted = edge | {WEIGHT: weight} if WEIGHT in cells else edge
            sketch.edges.append((ends[0], ends[1], weighted, False))


def _value(cell: str, table: Table, row: int) -> Any:
    """A number, None for an empty cell, or else the text."""
    number = read_number(cell, table.place(row))
    return cell or None if number is None else number
