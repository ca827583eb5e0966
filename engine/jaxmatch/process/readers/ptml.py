"""Process trees in PTML, unfolded into the flow graph that they describe."""

from collections import defaultdict
from itertools import pairwise

from jaxmatch.labels.normalise import tidy
from jaxmatch.process.model import Node, ProcessModel, Relation
from jaxmatch.process.readers.elements import descendant, required
from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.xml import Element, local_name

_OPERATORS = {
    "sequence": Relation.SEQUENCE,
    "and": Relation.PARALLEL,
    "interleaved": Relation.PARALLEL,
    "xor": Relation.EXCLUSIVE,
    "def": Relation.EXCLUSIVE,
    "placeHolder": Relation.EXCLUSIVE,
    "or": Relation.INCLUSIVE,
    "xorLoop": Relation.LOOP,
    "defLoop": Relation.LOOP,
}
_LEAVES = ("manualTask", "automaticTask", "timeOut", "message")


def read_ptml(root: Element, name: str) -> ProcessModel:
    tree = descendant(root, "processTree")
    if tree is None:
        raise InputError("holds no <processTree>")
    elements = [each for each in tree if local_name(each) in (*_OPERATORS, *_LEAVES)]
    operators = {required(each, "id") for each in elements if local_name(each) in _OPERATORS}
    children = defaultdict(list)
    for edge in tree.iterchildren("{*}parentsNode"):
        if (parent := required(edge, "sourceId")) not in operators:
            raise InputError(f"line {edge.sourceline}: the parent {parent!r} is no operator")
        children[parent].append(required(edge, "targetId"))

    def end(id: str) -> str:
        return f"{id} end" if id in operators else id

    nodes: list[Node] = []
    flows: list[tuple[str, str]] = []
    for element in elements:
        id, tag = required(element, "id"), local_name(element)
        if tag in _LEAVES:
            label = tidy(element.get("name", ""))
            silent = tag == "automaticTask" and label.lower().partition(" ")[0] in ("tau", "τ")
            nodes.append(Node(id, "" if silent else label, "task" if "Task" in tag else "event"))
            continue
        relation, parts = _OPERATORS[tag], children[id]
        split = relation if relation in (Relation.PARALLEL, Relation.INCLUSIVE) else None
        nodes += [
            Node(id, "", "routing", split or Relation.EXCLUSIVE),
            Node(end(id), "", "routing"),
        ]
        if relation == Relation.LOOP and len(parts) > 1:  # Do, redo, and then exit.
            turn = f"{id} turn"
            nodes.append(Node(turn, "", "routing", Relation.EXCLUSIVE))
            paths = [[id, parts[0], turn], [turn, parts[1], id], [turn, *parts[2:], end(id)]]
        elif relation == Relation.SEQUENCE or not parts:
            paths = [[id, *parts, end(id)]]
        else:
            paths = [[id, part, end(id)] for part in parts]
        flows += [(a if a == id else end(a), b) for path in paths for a, b in pairwise(path)]
    # Miners write an activity out again, id and all, for each place where the tree uses it.
    return ProcessModel(name, tuple(dict.fromkeys(nodes)), tuple(flows))
