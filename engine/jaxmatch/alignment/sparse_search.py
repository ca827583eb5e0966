"""Nearest neighbours among sparse vectors, such as n-gram or word TF-IDF, in near-linear time."""

from typing import Any

import numpy as np

from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.tiles import slices, spread
from jaxmatch_kernels.sparse_top_k import Rows, sparse_top_k

BUDGET = 4096
TILE = 1024


def sparse_nearest(
    queries: Any,
    items: Any,
    k: int,
    *,
    groups: tuple[np.ndarray, np.ndarray] | None = None,
    budget: int | None = BUDGET,
) -> tuple[np.ndarray, np.ndarray]:
    """Each query's k items of largest inner product, as (float32 scores, int32 indices) [n, k].

    Best first; spare slots hold 0 and −1. Every score is exact, but a query looks only at items
    that share one of its rarer features: as many as have `budget` occurrences in all. With
    `budget=None` the search is exact.

    Args:
        queries, items: SciPy sparse matrices of one width, with no negative value.
        groups: An integer for each query and for each item; equal ones are never paired.
    """
    queries, items = queries.tocsr(), items.tocsr()
    if queries.shape[1] != items.shape[1] or k < 1:
        raise InputError("queries and items must have one width, and k must be at least 1")
    if not all(((each.data >= 0) & np.isfinite(each.data)).all() for each in (queries, items)):
        raise InputError("sparse vectors must be finite and not negative")
    count = queries.shape[0]
    ours, theirs = groups or (np.zeros(count), np.ones(items.shape[0]))
    if (len(ours), len(theirs)) != (count, items.shape[0]):
        raise InputError("groups must give one number for each query and for each item")
    rarest = np.argsort(np.bincount(items.indices, minlength=items.shape[1]), kind="stable")
    queries, items = queries[:, rarest], items[:, rarest]
    arguments = (
        *map(as_rows, (queries, items, items.T.tocsr())),
        np.ascontiguousarray(ours, np.int32),
        np.ascontiguousarray(theirs, np.int32),
        items.nnz if budget is None else budget,
    )
    scores, found = np.zeros((count, k), np.float32), np.full((count, k), -1, np.int32)

    def search(part: slice) -> None:
        sparse_top_k(*arguments, part.start, scores[part], found[part])

    list(spread(search, slices(count, TILE)))
    return scores, found


def as_rows(matrix: Any) -> Rows:
    """A SciPy CSR matrix in the form that numba kernels take, each row's columns rising."""
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return Rows(
        matrix.indptr.astype(np.int32, copy=False),
        matrix.indices.astype(np.int32, copy=False),
        matrix.data.astype(np.float32, copy=False),
    )
