"""What every reader gives: concepts with their names and their links to one another."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple


class Kind(IntEnum):
    """A SKOS concept and a table's row count as classes."""

    CLASS = 0
    OBJECT_PROPERTY = 1
    DATA_PROPERTY = 2


class Rank(IntEnum):
    """How surely a name stands for its concept."""

    LABEL = 0
    SYNONYM = 1
    RELATED = 2
    LOOSE = 3


class Name(NamedTuple):
    text: str
    language: str = ""
    rank: Rank = Rank.LABEL


class Attribute(NamedTuple):
    name: str
    type: str = ""
    value: str = ""


@dataclass(slots=True)
class Concept:
    """A class or a property. Links hold ids; one to an id outside the ontology is ignored."""

    id: str
    names: Sequence[Name]
    kind: Kind = Kind.CLASS
    parents: Sequence[str] = ()
    wholes: Sequence[str] = ()
    """What it is part of."""
    disjoint: Sequence[str] = ()
    domains: Sequence[str] = ()
    ranges: Sequence[str] = ()
    attributes: Sequence[Attribute] = ()
    deprecated: bool = False

    @property
    def label(self) -> str:
        """The name to show: a label before a synonym, and English or untagged before the rest."""
        if len(self.names) < 2:
            return self.names[0].text if self.names else self.id
        return min(self.names, key=lambda n: (n.rank, n.language not in ("en", ""), n[1::-1])).text


@dataclass(frozen=True)
class Ontology:
    name: str
    concepts: Sequence[Concept]
    imports: Sequence[str] = ()
    """The ontologies that it asks for. They are never fetched."""

    def __len__(self) -> int:
        return len(self.concepts)

    def __repr__(self) -> str:
        return f"<Ontology {self.name}: {len(self):,} concepts>"
