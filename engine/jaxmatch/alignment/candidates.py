"""Pairs that may match, as parallel arrays of positions in two lists of entities."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from jaxmatch.alignment.search import nearest


class Entities(NamedTuple):
    """One side of a match: a file's name, and the id and label of each thing in it."""

    name: str
    ids: Sequence[str]
    labels: Sequence[str]


class Candidates(NamedTuple):
    sources: np.ndarray
    targets: np.ndarray
    scores: np.ndarray

    def take(self, chosen: np.ndarray) -> "Candidates":
        return Candidates(*(column[chosen] for column in self))

    def among(self, pairs: np.ndarray) -> np.ndarray:
        """Which candidates are rows of `pairs[n, 2]`."""
        if not len(pairs):
            return np.zeros(len(self.scores), bool)
        return np.isin(_codes(self.sources, self.targets), _codes(*pairs.T))


def every_pair(scores: np.ndarray) -> Candidates:
    """The cells of a matrix `[sources, targets]`."""
    sources, targets = np.indices(scores.shape).reshape(2, -1)
    return Candidates(sources, targets, scores.ravel())


def nearest_pairs(sources: np.ndarray, targets: np.ndarray, k: int) -> Candidates:
    """Each source vector with its `k` nearest targets, and each target with its nearest sources."""
    if not len(sources) or not len(targets):
        return every_pair(np.zeros((len(sources), len(targets)), np.float32))

    def search(queries: np.ndarray, items: np.ndarray) -> Candidates:
        scores, found = nearest(queries, items, min(k, len(items)))
        return Candidates(np.indices(found.shape)[0].ravel(), found.ravel(), scores.ravel())

    back = search(targets, sources)
    return union(search(sources, targets), Candidates(back.targets, back.sources, back.scores))


def union(*lists: Candidates) -> Candidates:
    """Each pair once, with its score in the first list that has it, by source and then target."""
    joined = Candidates(*map(np.concatenate, zip(*lists, strict=True)))
    return joined.take(np.unique(_codes(joined.sources, joined.targets), return_index=True)[1])


def _codes(sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    return sources.astype(np.int64) << 32 | targets.astype(np.int64)
