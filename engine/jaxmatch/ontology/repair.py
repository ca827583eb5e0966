"""Drop the mappings that would make the merged ontology contradict itself.

Mappings are admitted one by one, the best first. One is refused if it joins a class with a
property, closes a subclass cycle, or puts some class under two disjoint ones.
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from jaxmatch.alignment.candidates import Candidates
from jaxmatch.ontology.model import Kind
from jaxmatch.ontology.pool import Pool, relation


def coherent(pool: Pool, pairs: Candidates, fixed: np.ndarray) -> np.ndarray:
    """bool[pairs]: those that stay. The `fixed` ones (bool[pairs]) come first and always stay."""
    return _Merged(pool, pairs, np.zeros((0, 2), int), exclusive=False).admit(pairs, fixed)


def merge(
    pool: Pool, pairs: Candidates, fixed: np.ndarray | None = None, apart: np.ndarray | None = None
) -> np.ndarray:
    """int32[concepts]: a member of each one's group, after joining along the pairs that stay.

    A group takes no pair `apart` [n, 2], and no two concepts of one ontology, which rules out
    disjoint ones. Disjointness is not inherited here: chained through many ontologies, it
    forbids more true pairs than false ones.
    """
    merged = _Merged(pool, pairs, np.zeros((0, 2), int) if apart is None else apart, exclusive=True)
    merged.admit(pairs, np.zeros(len(pairs.scores), bool) if fixed is None else fixed)
    return np.array([merged.group(concept) for concept in range(len(pool))], np.int32)


def _lists(matrix: csr_array) -> list[list[int]]:
    columns, starts = matrix.indices.tolist(), matrix.indptr.tolist()
    return [columns[starts[row] : starts[row + 1]] for row in range(len(starts) - 1)]


class _Merged:
    """The hierarchies with the admitted pairs joined, as a union-find forest.

    A group holds two bit sets over the classes that are declared disjoint from some other:
    those that it lies under, and those that it therefore must not lie under.
    """

    def __init__(self, pool: Pool, pairs: Candidates, apart: np.ndarray, exclusive: bool) -> None:
        size = len(pool)
        self.leader = list(range(size))
        self.owners = [exclusive << owner for owner in pool.owner.tolist()]
        self.is_class = pool.kind == Kind.CLASS
        self.apart = _lists(relation(apart.ravel(), apart[:, ::-1].ravel(), size))
        self.children = _lists(pool.parents.T.tocsr())
        # A cycle can only close among concepts that are on one when every pair is joined.
        joined = relation(
            np.r_[pairs.sources, pairs.targets], np.r_[pairs.targets, pairs.sources], size
        )
        component = connected_components(pool.parents + joined, connection="strong")[1]
        child, parent = pool.parents.nonzero()
        inside = component[child] == component[parent]
        self.parents = _lists(relation(child[inside], parent[inside], size))

        self.sets = [(0, 0)] * size
        disjoint = [] if exclusive else _lists(pool.disjoint + pool.disjoint.T.tocsr())
        bits = {c: 1 << n for n, c in enumerate(c for c, others in enumerate(disjoint) if others)}
        for concept, bit in bits.items():
            barred = sum(bits[other] for other in disjoint[concept])
            for group, sets in list(self._inherited([concept], bit, barred)):
                self.sets[group] = sets

    def group(self, concept: int) -> int:
        while (above := self.leader[concept]) != concept:
            self.leader[concept] = concept = self.leader[above]
        return concept

    def admit(self, pairs: Candidates, fixed: np.ndarray) -> np.ndarray:
        kept = fixed | (self.is_class[pairs.sources] == self.is_class[pairs.targets])
        order = np.lexsort((-pairs.scores, ~fixed))
        order = order[kept[order]]
        rows = np.c_[pairs.sources, pairs.targets, fixed][order].tolist()
        kept[order] = [self._join(self.group(a), self.group(b), forced) for a, b, forced in rows]
        return kept

    def _join(self, a: int, b: int, forced: bool) -> bool:
        if a == b:
            return True
        if not forced and (
            self.owners[a] & self.owners[b]
            or b in map(self.group, self.apart[a])
            or self._under(a, b) != self._under(b, a)
        ):
            return False
        if self.sets[a] != self.sets[b]:
            (under, barred), (other_under, other_barred) = self.sets[a], self.sets[b]
            changes = {}
            for group, sets in self._inherited([a, b], under | other_under, barred | other_barred):
                # A contradiction that an ontology has by itself is not the mapping's fault.
                if sets[0] & sets[1] and not (forced or self.sets[group][0] & self.sets[group][1]):
                    return False
                changes[group] = sets
            for group, sets in changes.items():
                self.sets[group] = sets
        self.leader[b] = a
        self.owners[a] |= self.owners[b]
        for links in (self.parents, self.children, self.apart):
            links[a] += links[b]
            links[b] = []
        return True

    def _under(self, low: int, high: int) -> bool:
        stack, seen = [low], {low}
        while stack and high not in seen:
            fresh = set(map(self.group, self.parents[stack.pop()])) - seen
            seen |= fresh
            stack += fresh
        return high in seen

    def _inherited(
        self, tops: list[int], under: int, barred: int
    ) -> Iterator[tuple[int, tuple[int, int]]]:
        """The groups at or below `tops` that would gain bits, with their new sets."""
        stack, seen = list(tops), set(tops)
        while stack:
            group = stack.pop()
            old = self.sets[group]
            if (new := (old[0] | under, old[1] | barred)) != old:
                yield group, new
                fresh = set(map(self.group, self.children[group])) - seen
                seen |= fresh
                stack += fresh
