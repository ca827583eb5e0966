"""GraphML and GXL, and the .cxl lists that give GXL files their classes."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from jaxmatch.graphs.readers.batch import Reading
from jaxmatch.graphs.readers.sketches import Sketch
from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.xml import Element, local_name, read_xml

MARKUP_SUFFIXES = (".graphml", ".gxl", ".xml")
_NUMERIC = ("int", "integer", "long", "float", "double")


def read_markup(path: Path, reading: Reading) -> Iterator[Sketch]:
    root = read_xml(path, reading.encoding)
    dialect = local_name(root).lower()
    if dialect not in ("graphml", "gxl"):
        raise InputError(f"{path}: its root is <{local_name(root)}>, not GraphML or GXL")
    graphs = root.findall("{*}graph")
    if not graphs:
        raise InputError(f"{path}: holds no graph")
    if dialect == "graphml":
        data, ends, mode = _graphml_data(path, root), ("source", "target"), "edgedefault"
    else:
        data, ends, mode = _gxl_data(path), ("from", "to"), "edgemode"
    for number, graph in enumerate(graphs, 1):
        name = path.stem if len(graphs) == 1 else graph.get("id") or str(number)
        sketch = Sketch(name, f"{path}, line {graph.sourceline}", data(graph))
        for element in graph.iter("{*}hyperedge", "{*}rel"):
            raise InputError(f"{path}, line {element.sourceline}: hyperedges are not supported")
        for node in graph.iter("{*}node"):  # Nested graphs are flattened.
            if (key := node.get("id")) is None or key in sketch.nodes:
                fault = "has no id" if key is None else f"repeats the id {key!r}"
                raise InputError(f"{path}, line {node.sourceline}: a node {fault}")
            sketch.nodes[key] = data(node)
        default = str(graph.get(mode) in ("directed", "defaultdirected")).lower()
        for edge in graph.iter("{*}edge"):
            directed = edge.get("directed", edge.get("isdirected", default)) in ("true", "1")
            sketch.edges.append((edge.get(ends[0]), edge.get(ends[1]), data(edge), directed))
        yield sketch


def read_class_list(path: Path, reading: Reading) -> dict[str, str]:
    """The class of each file that a .cxl names."""
    listed = read_xml(path, reading.encoding).iterfind(".//*[@file]")
    return {each.attrib["file"]: each.get("class", "") for each in listed}


def _value(path: Path, element: Element, kind: str) -> Any:
    text = (element.text or "").strip()
    if kind.lower() in ("bool", "boolean"):
        return text.lower() in ("true", "1")
    if kind.lower() not in _NUMERIC or not text:
        return text or None
    try:
        return float(text)
    except ValueError:
        raise InputError(f"{path}, line {element.sourceline}: {text!r} is not a {kind}") from None


def _graphml_data(path: Path, root: Element) -> Callable[[Element], dict[str, Any]]:
    keys: dict[Any, tuple[str, str]] = {}
    defaults: dict[str, dict[str, Any]] = {"graph": {}, "node": {}, "edge": {}}
    for key in root.iterfind("{*}key"):
        name, kind = key.get("attr.name") or key.get("id", ""), key.get("attr.type", "string")
        keys[key.get("id")] = name, kind
        for default in key.iterfind("{*}default"):
            for owner, values in defaults.items():
                if key.get("for", "all") in (owner, "all"):
                    values[name] = _value(path, default, kind)

    def data(element: Element) -> dict[str, Any]:
        values = dict(defaults[local_name(element)])
        for each in element.iterchildren("{*}data"):
            name, kind = keys.get(each.get("key"), (each.get("key", ""), "string"))
            if not len(each):
                values[name] = _value(path, each, kind)
            for drawn in each.iter("{*}NodeLabel", "{*}EdgeLabel"):  # yEd's own labels
                values.setdefault("label", _value(path, drawn, "string"))
        return values

    return data


def _gxl_data(path: Path) -> Callable[[Element], dict[str, Any]]:
    def value(element: Element) -> Any:
        if len(element):  # <seq>, <tup> and the like
            return [value(each) for each in element]
        return _value(path, element, local_name(element))

    return lambda element: {
        attribute.get("name", ""): value(attribute[-1])
        for attribute in element.iterchildren("{*}attr")
        if len(attribute)
    }
