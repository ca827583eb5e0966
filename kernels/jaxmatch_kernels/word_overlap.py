"""Scores for listed pairs: of sparse rows, of bags of words, and of spellings."""

import numpy as np

from jaxmatch_kernels.native import native
from jaxmatch_kernels.sparse_top_k import Rows


@native(inline="always")
def _value(rows: Rows, row: int, column: int) -> np.float32:
    low, high = rows.starts[row], rows.starts[row + 1]
    while low < high:
        middle = (low + high) >> 1
        if rows.columns[middle] == column:
            return rows.values[middle]
        if rows.columns[middle] < column:
            low = middle + 1
        else:
            high = middle
    return np.float32(0)


@native
def pair_products(left: Rows, right: Rows, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """float32[pairs]: the inner product of left[a[p]] and right[b[p]]. Columns must rise."""
    products = np.zeros(len(a), np.float32)
    for pair in range(len(a)):
        i, i_end = left.starts[a[pair]], left.starts[a[pair] + 1]
        j, j_end = right.starts[b[pair]], right.starts[b[pair] + 1]
        total = np.float32(0)
        while i < i_end and j < j_end:
            x, y = left.columns[np.uint32(i)], right.columns[np.uint32(j)]
            if x == y:
                total += left.values[i] * right.values[j]
            i += x <= y
            j += y <= x
        products[pair] = total
    return products


@native
def covered_weight(
    bags: Rows,
    related: Rows,
    contexts: Rows,
    assumed: np.ndarray,
    ceiling: float,
    ours: np.ndarray,
    theirs: np.ndarray,
    context: np.ndarray,
) -> np.ndarray:
    """float32[pairs]: how much of the bag ours[p] the bag theirs[p] says, or its context implies.

    That is Σ w(x)·(s + (1 − s)·c) over the bag's words x and their weights w. Here s is the best
    related[x, y] over the other bag's words y, 1 for x itself, and c is
    min(ceiling, assumed[x] + contexts[context[p], x]). Columns must rise.
    """
    covered = np.zeros(len(ours), np.float32)
    for pair in range(len(ours)):
        for entry in range(bags.starts[ours[pair]], bags.starts[ours[pair] + 1]):
            word, best = bags.columns[entry], 0.0
            for other in range(bags.starts[theirs[pair]], bags.starts[theirs[pair] + 1]):
                if bags.columns[other] == word:
                    best = 1.0
                    break
                best = max(best, _value(related, word, bags.columns[other]))
            if best < 1:
                implied = assumed[word] + _value(contexts, context[pair], word)
                best += (1 - best) * min(implied, ceiling)
            covered[pair] += bags.values[entry] * best
    return covered


@native
def edit_distances(
    letters: np.ndarray, lengths: np.ndarray, a: np.ndarray, b: np.ndarray
) -> np.ndarray:
    """int32[pairs]: Levenshtein distances between rows of `letters` [words, width]."""
    distances = np.empty(len(a), np.int32)
    row = np.empty(letters.shape[1] + 1, np.int32)
    for pair in range(len(a)):
        x, y = a[pair], b[pair]
        for j in range(lengths[y] + 1):
            row[j] = j
        for i in range(lengths[x]):
            diagonal, row[0] = row[0], i + 1
            for j in range(lengths[y]):
                change = diagonal + (letters[x, i] != letters[y, j])
                diagonal = row[j + 1]
                row[j + 1] = min(change, diagonal + 1, row[j] + 1)
        distances[pair] = row[lengths[y]]
    return distances
