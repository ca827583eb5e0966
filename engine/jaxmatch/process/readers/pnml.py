"""Petri nets in PNML. Named transitions are activities; places route."""

import re

from jaxmatch.labels.normalise import tidy
from jaxmatch.process.model import Node, ProcessModel, Relation
from jaxmatch.process.readers.elements import bounds, child_text, descendant, required
from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.xml import Element, local_name

# Names that editors and miners give to what the modeller left unnamed.
_UNNAMED = re.compile(
    r"[tp]_?\d+(_op_\d+)?|τ|tau([ _].*)?|(skip|init_loop|loop)_\d+", re.IGNORECASE
)
_SIZE = 40


def read_pnml(root: Element, name: str) -> ProcessModel:
    if descendant(root, "net") is None:
        raise InputError("holds no <net>")

    def elements(*tags: str) -> list[Element]:
        found = root.iter(*(f"{{*}}{tag}" for tag in tags))
        return [each for each in found if local_name(each.getparent()) in ("net", "page")]  # type: ignore[arg-type]

    stand_ins = {
        required(each, "id"): required(each, "ref")
        for each in elements("referencePlace", "referenceTransition")
    }

    def resolve(id: str) -> str:
        for _ in stand_ins:  # References may chain, but not for ever.
            if id not in stand_ins:
                break
            id = stand_ins[id]
        return id

    # WoPeD repeats a sub-process's entry and exit places on its page.
    places = {required(each, "id"): _node(each) for each in reversed(elements("place"))}
    nodes = (*reversed(places.values()), *map(_node, elements("transition")))
    flows = [
        (resolve(required(arc, "source")), resolve(required(arc, "target")))
        for arc in elements("arc")
    ]
    return ProcessModel(name, nodes, tuple(flows))


def _node(element: Element) -> Node:
    label = child_text(element, "name", "text") or child_text(element, "name", "value")
    label = tidy(label.replace("\\n", " "))
    marks = (each.get("activity") for each in element.iterchildren("{*}toolspecific"))
    silent = (
        "$invisible$" in marks
        or child_text(element, "toolspecific", "property[@key='invisible']") == "true"
    )
    if silent or _UNNAMED.fullmatch(label):
        label = ""
    box = bounds(descendant(element, "graphics", "position"), _SIZE)
    if local_name(element) == "place":
        return Node(required(element, "id"), label, "routing", Relation.EXCLUSIVE, box=box)
    resource = descendant(element, "toolspecific", "transitionResource")
    lane = "" if resource is None else tidy(resource.get("roleName", ""))
    return Node(required(element, "id"), label, lane=lane, box=box)
