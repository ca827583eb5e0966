"""The result of clustering."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from jaxmatch.alignment.candidates import Entities
from jaxmatch.alignment.result import Alignment
from jaxmatch.ontology.model import Concept
from jaxmatch.ontology.pool import Pool
from jaxmatch.ontology.scoring import Scored
from jaxmatch.ontology.settings import SKOS_SUFFIXES
from jaxmatch.runtime.errors import StrPath
from jaxmatch.runtime.table_output import write_table


class Member(NamedTuple):
    source: str
    id: str
    label: str
    cluster: int
    representative: str
    """The label of the cluster's mode."""
    representative_source: str
    representative_id: str


@dataclass(frozen=True, repr=False)
class Clusters:
    """A row for every concept. Clusters count from 0, largest first, each led by its mode."""

    columns: dict[str, list[Any]]
    concepts: Sequence[Concept]
    """Each row's concept, with its synonyms and links."""
    settings: dict[str, Any]
    """The method, the encoder, KMACC's k, and its objective before and after the ants."""
    _pool: Pool = field(compare=False)
    _scored: Scored = field(compare=False)
    _inside: np.ndarray = field(compare=False)
    """The scored pairs that lie within a cluster, by cluster."""

    @classmethod
    def of(cls, pool: Pool, mode: np.ndarray, scored: Scored) -> "Clusters":
        order = np.lexsort((mode != np.arange(len(pool)), mode, -np.bincount(mode)[mode]))
        sources = [pool.names[owner] for owner in pool.owner.tolist()]
        ids = [id for side in pool.sides for id in side.ids]
        labels = [label for side in pool.sides for label in side.labels]
        rows, modes = order.tolist(), mode[order].tolist()
        columns = (
            *([column[row] for row in rows] for column in (sources, ids, labels)),
            (np.cumsum(mode[order] == order) - 1).tolist(),
            *([column[row] for row in modes] for column in (labels, sources, ids)),
        )
        concepts = [pool.concepts[row] for row in rows]
        a, b, _ = scored.pairs
        inside = np.flatnonzero((mode[a] == mode[b]) & ~scored.rejected)
        inside = inside[np.argsort(np.argsort(order)[a[inside]], kind="stable")]
        named = dict(zip(Member._fields, columns, strict=True))
        return cls(named, concepts, scored.settings, pool, scored, inside)

    def __len__(self) -> int:
        return len(self.concepts)

    def __iter__(self) -> Iterator[Member]:
        return map(Member._make, zip(*self.columns.values(), strict=True))

    @property
    def count(self) -> int:
        """The number of clusters."""
        return self.columns["cluster"][-1] + 1

    @cached_property
    def links(self) -> Alignment:
        """The scored pairs within clusters, with their evidence."""
        pool, scored, inside = self._pool, self._scored, self._inside
        pairs = scored.pairs.take(inside)
        labels = [label for side in pool.sides for label in side.labels]
        every = Entities("", [concept.id for concept in pool.concepts], labels)
        evidence = {name: values[inside] for name, values in scored.evidence.items()}
        columns = Alignment.between(every, every, pairs, evidence, scored.known[inside]).columns
        for end, concepts in (("source", pairs.sources), ("target", pairs.targets)):
            columns[end] = [pool.names[owner] for owner in pool.owner[concepts].tolist()]
        return Alignment(columns, self.settings, inputs=(pool,))

    def groups(self) -> list[list[Member]]:
        found = defaultdict(list)
        for member in self:
            found[member.cluster].append(member)
        return list(found.values())

    def pairs(self) -> list[tuple[str, str, str, str]]:
        """(source, id, source, id) for every two members from different ontologies."""
        return [
            (one.source, one.id, other.source, other.id)
            for group in self.groups()
            for one, other in combinations(group, 2)
            if one.source != other.source
        ]

    def to_arrow(self) -> Any:
        import pyarrow as pa

        return pa.table(self.columns, metadata={k: str(v) for k, v in self.settings.items()})

    def to_pandas(self) -> Any:
        return self.to_arrow().to_pandas()

    def save(self, path: StrPath) -> None:
        """Write the table; or the merged hierarchy as SKOS, to a .ttl, .nt or .rdf file."""
        if Path(path).suffix.lower() in SKOS_SUFFIXES:
            from jaxmatch.ontology.skos import write_skos

            write_skos(self, path)
        else:
            write_table(self.columns, path)

    def __repr__(self) -> str:
        return f"<Clusters: {len(self):,} concepts in {self.count:,} clusters>"
