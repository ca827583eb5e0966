"""A third ontology as outside knowledge: more synonyms, and a taxonomy that both sides share."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from jaxmatch.ontology import words
from jaxmatch.ontology.hierarchy import Hierarchy
from jaxmatch.ontology.model import Concept, Kind, Ontology, Rank
from jaxmatch.ontology.pool import Pool, gather
from jaxmatch.runtime.progress import note


class Background:
    """Places each concept of `pool` at the one background concept that best shares a name with it.

    Attributes:
        pool: The same pool, with the names of those places as further synonyms.
    """

    def __init__(self, pool: Pool, background: Ontology) -> None:
        self._reference = gather([background])
        everything = [*pool.concepts, *self._reference.concepts]
        texts = list({name.text for concept in everything for name in concept.names})
        phrases = words.keyed([words.split(text) for text in sorted(texts)])
        keys = dict(zip(sorted(texts), map(frozenset, phrases), strict=True))

        def exact(concept: Concept) -> list[tuple[tuple[bool, frozenset[str]], Rank]]:
            names = (name for name in concept.names if name.rank < Rank.LOOSE)
            return [((concept.kind == Kind.CLASS, keys[name.text]), name.rank) for name in names]

        index = defaultdict(list)
        for row, concept in enumerate(self._reference.concepts):
            for key, rank in exact(concept):
                index[key].append((rank, row))
        self._place = np.full(len(pool), -1)
        concepts = list(pool.concepts)
        for row, concept in enumerate(concepts):
            hits = [(r + rank, at) for key, rank in exact(concept) for r, at in index.get(key, ())]
            best = {at for rank, at in hits if rank == min(hits)[0]}
            if len(best) == 1:
                self._place[row] = place = best.pop()
                theirs = self._reference.concepts[place].names
                borrowed = (name._replace(rank=max(name.rank, Rank.SYNONYM)) for name in theirs)
                concepts[row] = replace(concept, names=(*concept.names, *borrowed))
        self.pool = replace(pool, concepts=concepts)
        note(f"{background.name}: knows {(self._place >= 0).sum():,} of {len(pool):,} concepts")

    def similarities(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """float32[2, pairs]: by information content and by distance; NaN unless both are placed."""
        found = np.full((2, len(a)), np.nan, np.float32)
        placed = (self._place[a] >= 0) & (self._place[b] >= 0)
        places = self._place[a[placed]], self._place[b[placed]]
        found[:, placed] = Hierarchy(self._reference).similarities(*places)
        return found
