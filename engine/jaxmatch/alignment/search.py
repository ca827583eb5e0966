"""Exact nearest neighbours by inner product, on every core or device."""

import operator
from typing import Any

import numpy as np

from jaxmatch.runtime.arrays import real_array
from jaxmatch.runtime.buckets import bucket, pad
from jaxmatch.runtime.devices import using
from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.tiles import map_tiles


def nearest(
    queries: Any, items: Any, k: int, *, device: str | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """`(scores, indices)`, each `[queries, k]` and best first, of `queries @ items.T`.

    The whole matrix of scores is never held.
    """
    from jaxmatch_kernels.top_k import top_k

    queries, items = real_array(queries, "queries", 2), real_array(items, "items", 2)
    if queries.shape[1] != items.shape[1]:
        raise InputError(f"queries have width {queries.shape[1]}, items {items.shape[1]}")
    if not 1 <= operator.index(k) <= len(items):
        raise InputError(f"k must be from 1 to the number of items, {len(items)}, not {k}")
    padded = pad(items, bucket(len(items), 64, steps=8))
    with using(device):
        scores, indices = map_tiles(top_k, [queries], padded, np.int32(len(items)), tile=128, k=k)
    return scores, indices
