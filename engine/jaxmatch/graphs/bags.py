"""Graphs as bags of hashed patterns, and an inverted index that compares them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from jaxmatch.runtime.runs import run_owners, select_runs
from jaxmatch_kernels import token_counts
from jaxmatch_kernels.histogram_overlap import overlap


class Bags(NamedTuple):
    """Bag g holds tokens[bounds[g]:bounds[g + 1]], which are distinct, with their counts."""

    bounds: np.ndarray
    tokens: np.ndarray
    counts: np.ndarray

    @classmethod
    def of_nodes(cls, offsets: np.ndarray, tokens: np.ndarray) -> "Bags":
        """Count tokens uint64[nodes, each] in every graph."""
        flat = np.ascontiguousarray(tokens).ravel()
        return cls(*token_counts.count_tokens(offsets * tokens.shape[1], flat))

    @classmethod
    def stack(cls, parts: Sequence["Bags"]) -> "Bags":
        bounds, tokens, counts = zip(*parts, strict=True)
        sizes = np.concatenate([[0], *map(np.diff, bounds)])
        return cls(np.cumsum(sizes), np.concatenate(tokens), np.concatenate(counts))

    def take(self, graphs: slice | np.ndarray) -> "Bags":
        bounds, held = select_runs(self.bounds, graphs)
        return Bags(bounds, self.tokens[held], self.counts[held])

    @property
    def totals(self) -> np.ndarray:
        sums = np.bincount(run_owners(self.bounds), self.counts, len(self.bounds) - 1)
        return sums.astype(np.float32)

    def frequencies(self) -> tuple[np.ndarray, np.ndarray]:
        """The distinct tokens, sorted, and the number of bags that hold each."""
        return np.unique(self.tokens, return_counts=True)


class Vocabulary(NamedTuple):
    """Gives each of `tokens` its place as a column."""

    tokens: np.ndarray
    table: np.ndarray

    @classmethod
    def of(cls, tokens: np.ndarray) -> "Vocabulary":
        return cls(tokens, token_counts.index_tokens(tokens))

    def rows(self, bags: Bags) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The bags' known tokens as CSR arrays: bounds, columns and counts."""
        columns = token_counts.look_up(self.table, self.tokens, bags.tokens)
        known = np.flatnonzero(columns >= 0)
        return np.searchsorted(known, bags.bounds), columns[known], bags.counts[known]

    def is_sound(self) -> bool:
        return bool(self.table.min() < 0 and self.table.max() < len(self.tokens))


class BagIndex(NamedTuple):
    """For each token, the bags that hold it, in order, and how often."""

    vocabulary: Vocabulary
    bounds: np.ndarray
    items: np.ndarray
    counts: np.ndarray
    totals: np.ndarray

    @classmethod
    def of(cls, bags: Bags) -> "BagIndex":
        vocabulary = Vocabulary.of(bags.frequencies()[0])
        bounds, items, counts = token_counts.transpose(
            *vocabulary.rows(bags), len(vocabulary.tokens)
        )
        return cls(vocabulary, bounds, items, counts, bags.totals)

    def similarity(self, bags: Bags) -> np.ndarray:
        """The Tanimoto kernel Σ min / Σ max, float32[bags, items]; 1 where both are empty."""
        postings = self.bounds, self.items, self.counts
        shared = overlap(*self.vocabulary.rows(bags), *postings, len(self.totals))
        totals = bags.totals
        union = totals[:, None] + np.maximum(self.totals, 1e-30)
        union -= shared
        shared /= union
        shared[np.ix_(totals == 0, self.totals == 0)] = 1
        return shared

    def is_sound(self, items: int) -> bool:
        return bool(
            self.vocabulary.is_sound()
            and len(self.bounds) == len(self.vocabulary.tokens) + 1
            and np.diff(self.bounds, prepend=0).min() >= 0
            and self.bounds[-1] == len(self.items) == len(self.counts)
            and len(self.totals) == items
            and 0 <= self.items.min(initial=0) <= self.items.max(initial=0) < items
        )
