"""The k largest inner products between sparse rows, through an inverted index."""

from typing import NamedTuple

import numpy as np

from jaxmatch_kernels.native import native

_SPARE = 48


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

    `postings` is `items` transposed, and the columns are numbered from the rarest. A query reads
    the lists of its features until `budget` postings are spent, then scores its most promising
    items in full; if it read every list the answer is exact. Items in the query's own group are
    skipped. Equal scores go to the lower index. The two outputs come filled with 0 and −1.
    """
    rows, k = scores.shape
    sums = np.zeros(len(item_groups), np.float32)
    met = np.zeros(len(item_groups) + 1, np.int32)
    dense = np.zeros(len(postings.starts) - 1, np.float32)
    shortlist, promise = np.zeros(k + _SPARE, np.int32), np.zeros(k + _SPARE, np.float32)
    for row in range(rows):
        low, high = queries.starts[first + row], queries.starts[first + row + 1]
        count, spent, complete = 0, 0, True
        for entry in range(low, high):
            feature, weight = queries.columns[entry], queries.values[entry]
            start, stop = postings.starts[feature], postings.starts[feature + 1]
            spent += stop - start
            if spent > budget and count:
                complete = False
                break
            for posting in range(np.uint64(start), np.uint64(stop)):
                item = np.uint32(postings.columns[posting])
                # Always stored, kept only if new: a branch here would be mispredicted.
                met[np.uint64(count)] = item
                count += sums[item] == 0
                sums[item] += max(weight * postings.values[posting], np.float32(1e-30))

        kept, kept_scores = (found[row], scores[row]) if complete else (shortlist, promise)
        bar, group = np.float32(0), query_groups[first + row]
        for place in range(count):
            item = np.uint32(met[place])
            if sums[item] >= bar and item_groups[item] != group:
                bar = _insert(kept_scores, kept, sums[item], met[place])
            sums[item] = 0
        if complete:
            continue
        for entry in range(low, high):
            dense[queries.columns[entry]] = queries.values[entry]
        for place in range(len(shortlist)):
            if promise[place] == 0:
                break
            other, score, promise[place] = shortlist[place], np.float32(0), 0
            for cell in range(np.uint64(items.starts[other]), np.uint64(items.starts[other + 1])):
                score += items.values[cell] * dense[np.uint32(items.columns[cell])]
            _insert(scores[row], found[row], score, other)
        for entry in range(low, high):
            dense[queries.columns[entry]] = 0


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
