"""Event-driven process chains in EPML. Functions are activities; events are the states between."""

from typing import Any

from jaxmatch.process.model import Node, ProcessModel, Relation
from jaxmatch.process.readers.elements import bounds, child_text, descendant, required
from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.xml import Element, local_name

_NODES: dict[str, dict[str, Any]] = {
    "function": {},
    "processInterface": {},
    "event": {"kind": "routing"},
    "and": {"kind": "routing"},
    "xor": {"kind": "routing", "split": Relation.EXCLUSIVE},
    "or": {"kind": "routing", "split": Relation.INCLUSIVE},
}


def read_epml(root: Element, name: str) -> ProcessModel:
    chains = list(root.iter("{*}epc"))
    if not chains:
        raise InputError("holds no <epc>")
    definitions = {
        each.get("defId"): child_text(each, "name") for each in root.iter("{*}definition")
    }

    def label(element: Element) -> str:
        return child_text(element, "name") or definitions.get(element.get("defRef", ""), "")

    def ends(tag: str) -> list[tuple[str, str]]:
        found = (each for chain in chains for each in chain.iterfind(f"{{*}}arc/{{*}}{tag}"))
        return [
            (
                each.get("from") or required(each, "source"),
                each.get("to") or required(each, "target"),
            )
            for each in found
        ]

    roles = {each.get("id"): label(each) for each in root.iter("{*}participant", "{*}role")}
    relations = ends("relation")
    lanes = {a: roles[b] for pair in relations for a, b in (pair, pair[::-1]) if b in roles}
    nodes = [
        Node(
            id := required(element, "id"),
            label(element),
            lane=lanes.get(id, ""),
            box=bounds(descendant(element, "graphics", "position")),
            **_NODES[local_name(element)],
        )
        for chain in chains
        for element in chain
        if local_name(element) in _NODES
    ]
    # Some tools draw a flow from a role or a document to its function.
    others = {each.get("id") for chain in chains for each in chain} - {node.id for node in nodes}
    flows = [flow for flow in ends("flow") if others.isdisjoint(flow)]
    return ProcessModel(name, tuple(nodes), tuple(flows))
