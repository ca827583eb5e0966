"""BPMN 2.0. Sub-processes are laid open, and boundary and link events joined into the flow."""

from collections.abc import Iterator

from jaxmatch.labels.normalise import tidy
from jaxmatch.process.model import Node, ProcessModel, Relation
from jaxmatch.process.readers.elements import bounds, descendant, required
from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.progress import warn
from jaxmatch.runtime.xml import Element, local_name

_NESTING = ("subProcess", "adHocSubProcess", "transaction", "subChoreography")
_GATEWAYS = {
    "parallelGateway": Relation.PARALLEL,
    "inclusiveGateway": Relation.INCLUSIVE,
    "complexGateway": Relation.INCLUSIVE,
}
Flow = tuple[str, str]


def read_bpmn(root: Element, name: str) -> ProcessModel:
    space = str(root.tag).removesuffix("definitions")
    if space and "bpmn" not in space.lower():
        raise InputError(f"not BPMN 2.0: its namespace is {space[1:-1]}")
    called = {each.get("id"): tidy(each.get("name", "")) for each in root}
    pools = {
        _reference(each.get("processRef")): tidy(each.get("name", ""))
        for each in root.iter(f"{space}participant")
    }
    lanes = {  # Inner lanes come later in the file, and so win.
        _reference(member.text): label
        for lane in root.iter(f"{space}lane")
        if (label := tidy(lane.get("name", "")))
        for member in lane.iterchildren(f"{space}flowNodeRef")
    }
    boxes = {
        _reference(shape.get("bpmnElement")): bounds(descendant(shape, "Bounds"))
        for shape in reversed(list(root.iter("{*}BPMNShape")))
    }
    nodes: list[Node] = []
    flows: list[Flow] = []

    def read_scope(scope: Element, lane: str) -> tuple[list[str], list[str]]:
        """Add a process or sub-process, and give the nodes where it starts and where it ends."""
        members = [each for each in scope.iterchildren(f"{space or '{}'}*") if _is_node(each)]
        inner = list(_flows(scope, members, space))
        hosts = {_reference(each.get("attachedToRef")) for each in members}
        exits = {}
        for element in members:
            id, tag = required(element, "id"), local_name(element)
            label = tidy(element.get("name", ""))
            label = label or called.get(_reference(element.get("calledElement")), "")
            split = Relation.EXCLUSIVE if id in hosts else Relation.PARALLEL
            node = Node(id, label, "task", split, lanes.get(id, lane), boxes.get(id))
            if tag.endswith("Gateway"):
                node = node._replace(kind="routing", split=_GATEWAYS.get(tag, Relation.EXCLUSIVE))
            nodes.append(node._replace(kind="event") if tag.endswith("Event") else node)
            if tag in _NESTING:
                starts, ends = read_scope(element, node.lane)
                if starts:
                    exits[id] = f"{id} end"
                    nodes.append(Node(exits[id], kind="routing", split=split))
                    flows.extend([(id, each) for each in starts] + [(e, exits[id]) for e in ends])
        flows.extend((exits.get(a, a), b) for a, b in inner)
        ids = [required(each, "id") for each in members]
        sources, targets = {a for a, _ in inner}, {b for _, b in inner}
        starts = [id for id in ids if id not in targets] or ids[:1]
        ends = [id for id in ids if id not in sources] or ids[-1:]
        return starts, [exits.get(id, id) for id in ends]

    for process in root.iterchildren(f"{space}process", f"{space}choreography"):
        read_scope(process, pools.get(process.get("id", ""), ""))
    # Tools save arrows with a loose end, and a message may end at a pool. Neither orders anything.
    joins = {node.id for node in nodes}.issuperset
    if loose := [flow for flow in flows if not joins(flow)]:
        warn(f"{name}: {len(loose)} sequence flows with a loose end are not used")
    messages = map(_ends, root.iter(f"{space}messageFlow"))
    return ProcessModel(name, tuple(nodes), *(tuple(filter(joins, f)) for f in (flows, messages)))


def _is_node(element: Element) -> bool:
    tag = local_name(element)
    others = ("task", "callActivity", "callChoreography", *_NESTING)
    return tag.endswith(("Task", "Event", "Gateway")) or tag in others


def _flows(scope: Element, members: list[Element], space: str) -> Iterator[Flow]:
    yield from map(_ends, scope.iterchildren(f"{space}sequenceFlow"))
    thrown, caught = [], {}
    for element in members:
        id = required(element, "id")
        if host := _reference(element.get("attachedToRef")):
            yield host, id
        if (link := element.find(f"{space}linkEventDefinition")) is not None:
            name = tidy(link.get("name") or element.get("name", ""))
            if local_name(element) == "intermediateCatchEvent":
                caught[name] = id
            else:
                thrown.append((id, name))
    yield from ((id, caught[name]) for id, name in thrown if name in caught)


def _ends(flow: Element) -> Flow:
    return _reference(flow.get("sourceRef")), _reference(flow.get("targetRef"))


def _reference(qualified: str | None) -> str:
    return (qualified or "").strip().rpartition(":")[2]
