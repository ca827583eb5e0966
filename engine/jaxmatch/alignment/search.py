"""Exact nearest neighbours by inner product, on every core or device."""

import operator
from typing import Any

import numpy as np

from jaxmatch.runtime.arrays import real_array
from jaxmatch.runtime.buckets import aligned, bucket
from jaxmatch.runtime.devices import using
from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.tiles import map_tiles, slices

CHUNK_ITEMS = 1 << 17
TILE_QUERIES = 256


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
    found = []
    with using(device):
        for part in slices(len(items), CHUNK_ITEMS):
            count = part.stop - part.start
            padded = aligned(items[part], bucket(count, 64, steps=8 if count > 8192 else 1))
            scores, indices = map_tiles(
                top_k, [queries], padded, np.int32(count), tile=TILE_QUERIES, k=min(k, count)
            )
            if not np.isfinite(scores).all():
                raise InputError("the inner products are too large for float32; scale the vectors")
            found.append((scores, indices.astype(np.int64) + part.start))
            if len(found) > 1:
                scores, indices = (np.hstack(each) for each in zip(*found, strict=True))
                best = np.argsort(-scores, kind="stable")[:, :k]
                found = [
                    (np.take_along_axis(scores, best, 1), np.take_along_axis(indices, best, 1))
                ]
    return found[0]
