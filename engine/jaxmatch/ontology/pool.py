"""The concepts of several ontologies, numbered in one row, with their links as sparse matrices."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array, diags_array

from jaxmatch.alignment.candidates import Entities
from jaxmatch.ontology.model import Concept, Ontology
from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.progress import note

_LINKS = ("parents", "wholes", "disjoint", "domains", "ranges")
_FADING = 0.6


@dataclass(frozen=True)
class Pool:
    """`owner[i]` is the ontology of concept i; `parents[i, j]` is 1 if j is a parent of i."""

    names: Sequence[str]
    concepts: Sequence[Concept]
    owner: np.ndarray
    kind: np.ndarray
    parents: csr_array
    wholes: csr_array
    disjoint: csr_array
    domains: csr_array
    ranges: csr_array

    def __len__(self) -> int:
        return len(self.concepts)

    def seats(self, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The two seats that a pair takes: a concept has one for each other ontology."""
        count = np.int64(len(self.names))
        return a * count + self.owner[b], b * count + self.owner[a]

    @cached_property
    def members(self) -> csr_array:
        """[ontologies, concepts]."""
        return csr_array((np.ones(len(self), np.float32), (self.owner, np.arange(len(self)))))

    @cached_property
    def above(self) -> csr_array:
        """Parents and wholes up to three steps away, the nearer weighing more."""
        return _within(pattern(self.parents + self.wholes), steps=3)

    @cached_property
    def below(self) -> csr_array:
        """Children and parts, likewise, up to two steps away."""
        return _within(pattern((self.parents + self.wholes).T), steps=2)

    @cached_property
    def sides(self) -> list[Entities]:
        starts = np.searchsorted(self.owner, range(len(self.names) + 1))
        parts = (self.concepts[start:stop] for start, stop in pairwise(starts))
        return [
            Entities(name, [c.id for c in part], [c.label for c in part])
            for name, part in zip(self.names, parts, strict=True)
        ]


def _within(step: csr_array, steps: int) -> csr_array:
    near = reached = step
    for distance in range(1, steps):
        reached = pattern(reached @ step)
        near = near.maximum(reached * _FADING**distance)
    return tidy(near)


def gather(ontologies: Sequence[Ontology]) -> Pool:
    """Pool all but the deprecated concepts, each ontology's in the order of their ids."""
    concepts: list[Concept] = []
    owner: list[int] = []
    edges: dict[str, list[tuple[int, int]]] = {link: [] for link in _LINKS}
    for number, ontology in enumerate(ontologies):
        current = sorted((c for c in ontology.concepts if not c.deprecated), key=lambda c: c.id)
        if not current:
            raise InputError(f"{ontology.name}: holds no concept that is not deprecated")
        if nameless := [
            c.id for c in current if not c.names or not all(n.text.strip() for n in c.names)
        ]:
            raise InputError(f"{ontology.name}: the concept {nameless[0]!r} has an empty name")
        if retired := len(ontology) - len(current):
            note(f"{ontology.name}: {retired:,} deprecated concepts are left out")
        index = {concept.id: row for row, concept in enumerate(current, len(concepts))}
        if len(index) < len(current):
            twice = next(c.id for row, c in enumerate(current, len(concepts)) if index[c.id] != row)
            raise InputError(f"{ontology.name}: two concepts have the id {twice!r}")
        for link, found in edges.items():
            found += [
                (row, index[other])
                for row, concept in enumerate(current, len(concepts))
                for other in getattr(concept, link)
                if other in index and other != concept.id
            ]
        concepts += current
        owner += [number] * len(current)
    return Pool(
        [ontology.name for ontology in ontologies],
        concepts,
        np.array(owner, np.int32),
        np.array([concept.kind for concept in concepts], np.int8),
        **{link: relation_of(found, len(concepts)) for link, found in edges.items()},
    )


def relation(rows: np.ndarray, columns: np.ndarray, size: int) -> csr_array:
    """A square float32 matrix with 1 at each of the places, however often it is given."""
    return pattern(csr_array((np.ones(len(rows), np.float32), (rows, columns)), (size, size)))


def relation_of(places: Sequence[tuple[int, int]], size: int) -> csr_array:
    rows, columns = np.array(places, np.int32).reshape(-1, 2).T
    return relation(rows, columns, size)


def pattern(matrix: csr_array) -> csr_array:
    """1 wherever `matrix` is not 0."""
    return tidy(matrix != 0)


def tidy(matrix: csr_array) -> csr_array:
    """The same matrix as float32 rows with rising columns, as the kernels want them."""
    matrix = csr_array(matrix, dtype=np.float32)
    matrix.sum_duplicates()
    return matrix


def unit_rows(matrix: csr_array) -> csr_array:
    lengths = np.sqrt(matrix.multiply(matrix).sum(axis=1))
    return tidy(diags_array(1 / np.maximum(lengths, 1e-12)) @ matrix)


def incidence(rows: Iterable[Sequence[int]], width: int) -> csr_array:
    """A float32 matrix that counts the column numbers listed for each row."""
    listed = list(rows)
    starts = np.cumsum([0, *map(len, listed)], dtype=np.int32)
    columns = np.array([column for row in listed for column in row], np.int32)
    return tidy(csr_array((np.ones(len(columns)), columns, starts), (len(listed), width)))
