"""The k largest inner products between sparse rows, through an inverted index."""

from typing import NamedTuple

import numpy as np

from jaxmatch_kernels.native import native


class Rows(NamedTuple):
    """A CSR matrix with values above 0: int32 `starts` and `columns`, float32 `values`."""

    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray


@native
def sparse_top_k(
    queries: Rows,
    items: Rows,
    postings: Rows,
    query_groups: np.ndarray,
    item_groups: np.ndarray,
    budget: int,
    first: int,
    scores: np.ndarray,
    found: np.ndarray,
) -> None:
    """Fill `scores` and `found` [rows, k], best first, for the queries `first`, `first` + 1, …

    `postings` is `items` transposed. A query reads the lists of its rarest features until
    `budget` postings are spent, then scores its most promising items in full; if it read every
    list the answer is exact. Items in the query's own group are skipped. Equal scores go to the
    lower index, and spare slots get 0 and −1.
    """
    rows, k = scores.shape
    sums = np.zeros(len(item_groups), np.float32)
    met = np.empty(len(item_groups) + 1, np.uint32)
    dense = np.zeros(len(postings.starts) - 1, np.float32)
    shortlist, promise = np.empty(k + 48, np.int32), np.empty(k + 48, np.float32)
    for row in range(rows):
        low, high = queries.starts[first + row], queries.starts[first + row + 1]
        features, weights = queries.columns[low:high], queries.values[low:high]
        lengths = postings.starts[features + 1] - postings.starts[features]
        count, spent, complete = 0, 0, True
        for place in np.argsort(lengths):
            spent += lengths[place]
            if spent > budget and count:
                complete = False
                break
            start, weight = postings.starts[features[place]], weights[place]
            for posting in range(np.uint64(start), np.uint64(start + lengths[place])):
                item = np.uint32(postings.columns[posting])
                # Always stored, kept only if new: a branch here would be mispredicted.
                met[np.uint64(count)] = item
                count += sums[item] == 0
                sums[item] += max(weight * postings.values[posting], np.float32(1e-30))

        scores[row], found[row] = 0, -1
        kept, kept_scores = (found[row], scores[row]) if complete else (shortlist, promise)
        kept[:], kept_scores[:] = -1, 0
        bar, group = np.float32(0), query_groups[first + row]
        for item in met[:count]:
            if sums[item] >= bar and item_groups[item] != group:
                bar = _insert(kept_scores, kept, sums[item], np.int32(item))
            sums[item] = 0
        if complete:
            continue
        dense[features] = weights
        for other in shortlist:
            if other < 0:
                break
            score = np.float32(0)
            for entry in range(np.uint64(items.starts[other]), np.uint64(items.starts[other + 1])):
                score += items.values[entry] * dense[np.uint32(items.columns[entry])]
            _insert(scores[row], found[row], score, other)
        dense[features] = 0


@native
def _insert(scores: np.ndarray, items: np.ndarray, score: np.float32, item: np.int32) -> np.float32:
    """Put an item into a list sorted best first, if it belongs; give the list's last score."""
    slot = len(scores)
    while slot and (
        score > scores[slot - 1] or (score == scores[slot - 1] and item < items[slot - 1])
    ):
        if slot < len(scores):
            scores[slot], items[slot] = scores[slot - 1], items[slot - 1]
        slot -= 1
    if slot < len(scores):
        scores[slot], items[slot] = score, item
    return scores[-1]
