"""A process model of any notation, as one kind of flow graph."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Literal, NamedTuple

from jaxmatch.alignment.candidates import Entities
from jaxmatch.runtime.errors import InputError, StrPath

MAX_NODES = 20_000
MAX_ACTIVITIES = 2_000


class Relation(IntEnum):
    """How two fragments run. The numbers index the kernels' relation vectors."""

    SEQUENCE = 0
    PARALLEL = 1
    EXCLUSIVE = 2
    INCLUSIVE = 3
    LOOP = 4


class Node(NamedTuple):
    id: str
    label: str = ""
    kind: Literal["task", "event", "routing"] = "task"
    """Tasks and events with a label are activities. Gateways, places and EPC states route."""
    split: Relation = Relation.PARALLEL
    """How the flows that leave it run."""
    lane: str = ""
    box: tuple[float, float, float, float] | None = None
    """Left, top, width and height in the file's own diagram."""


@dataclass(frozen=True)
class ProcessModel:
    """Nodes, and the control flows and messages between them as pairs of ids."""

    name: str
    nodes: tuple[Node, ...]
    flows: tuple[tuple[str, str], ...] = ()
    messages: tuple[tuple[str, str], ...] = ()

    def __post_init__(self) -> None:
        for what, count, limit in (
            ("nodes", len(self.nodes), MAX_NODES),
            ("flows", len(self.flows) + len(self.messages), 4 * MAX_NODES),
            ("activities", len(self.activities), MAX_ACTIVITIES),
        ):
            if count > limit:
                raise InputError(f"{count:,} {what}, over the limit of {limit:,}")
        for place, node in enumerate(self.nodes):
            if self.places[node.id] != place:
                raise InputError(f"the id {node.id!r} is used twice")
        for flow in (*self.flows, *self.messages):
            for end in flow:
                if end not in self.places:
                    raise InputError(f"a flow joins {flow[0]!r} to {flow[1]!r}; {end!r} is no node")

    @cached_property
    def places(self) -> dict[str, int]:
        """Each id's position in `nodes`."""
        return {node.id: place for place, node in enumerate(self.nodes)}

    @cached_property
    def activities(self) -> list[Node]:
        return [node for node in self.nodes if node.label and node.kind != "routing"]

    @cached_property
    def entities(self) -> Entities:
        activities = self.activities
        return Entities(self.name, [a.id for a in activities], [a.label for a in activities])

    def arcs(self, flows: Iterable[tuple[str, str]]) -> list[tuple[int, int]]:
        """Distinct `flows` as positions in `nodes`."""
        return [(self.places[a], self.places[b]) for a, b in dict.fromkeys(flows)]


Source = StrPath | ProcessModel
