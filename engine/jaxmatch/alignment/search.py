"""Exact nearest neighbours by inner product, on every core or device."""

import operator
from typing import Any

import numpy as np

from jaxmatch.runtime.arrays import real_array
from jaxmatch.runtime.buckets import aligned, bucket
from jaxmatch.runtime.devices import cores, on_cpu, using
from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.tiles import map_tiles, slices, spread

CHUNK_ITEMS = 1 << 17
TILE_QUERIES = 256
# A tile of queries stays in a core's second-level cache while the items stream past.
TILE_BYTES = 3 << 17
# Below this many multiplications, starting a thread costs more than it saves.
THREAD_WORK = 1 << 25


def nearest(
    queries: Any, items: Any, k: int, *, device: str | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """`(scores, indices)`, each `[queries, k]` and best first, of `queries @ items.T`.

    Ties go to the lower index. The whole matrix of scores is never held.
    """
    queries, items = real_array(queries, "queries", 2), real_array(items, "items", 2, finite=False)
    if queries.shape[1] != items.shape[1]:
        raise InputError(f"queries have width {queries.shape[1]}, items {items.shape[1]}")
    if not 1 <= operator.index(k) <= len(items):
        raise InputError(f"k must be from 1 to the number of items, {len(items)}, not {k}")
    with using(device):
        scores, indices = (on_cores if on_cpu() else on_devices)(queries, items, int(k))
    if not np.isfinite(scores).all():
        real_array(items, "items", 2)
        raise InputError("the inner products are too large for float32; scale the vectors")
    return scores, indices


def on_cores(queries: np.ndarray, items: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Share the queries among the cores, or the items when the queries are too few."""
    from jaxmatch_kernels.lanes import LANES
    from jaxmatch_kernels.top_k_cpu import FEW_QUERIES, MOST_ITEMS, best_keys, ranked

    if len(items) > MOST_ITEMS:
        raise InputError(f"at most {MOST_ITEMS:,} items can be searched at once")
    queries, items = np.ascontiguousarray(queries), np.ascontiguousarray(items)
    panels = -(-len(queries) // LANES)
    workers = min(cores(), 1 + panels * LANES * items.size // THREAD_WORK)
    most = max(1, TILE_BYTES // (LANES * (4 * items.shape[1] + 8 * k)))
    tiles = workers * max(1, -(-panels // (most * workers)))
    shares = slices(len(items), -(-len(items) // max(1, workers // max(panels, 1))))
    scores, indices = np.empty((len(queries), k), np.float32), np.empty((len(queries), k), np.int64)

    def search(rows: slice) -> None:
        own, few = queries[rows], len(queries) <= FEW_QUERIES
        found = spread(lambda part: best_keys(own, items[part], part.start, k, few), shares)
        keys, sound = zip(*found, strict=True)
        scores[rows], indices[rows] = ranked(np.hstack(keys), k)
        if not all(sound):
            scores[rows] = np.nan

    list(spread(search, slices(len(queries), LANES * max(1, -(-panels // tiles)))))
    return scores, indices


def on_devices(queries: np.ndarray, items: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Search a chunk of the items at a time with the JAX kernel, and merge."""
    from jaxmatch_kernels.top_k import top_k

    real_array(items, "items", 2)

    scores, indices = np.empty((len(queries), 0), np.float32), np.empty((len(queries), 0), np.int64)
    for part in slices(len(items), CHUNK_ITEMS):
        count = part.stop - part.start
        padded = aligned(items[part], bucket(count, 64, steps=8 if count > 8192 else 1))
        more, places = map_tiles(
            top_k, [queries], padded, np.int32(count), tile=TILE_QUERIES, k=min(k, count)
        )
        scores = np.hstack([scores, more])
        indices = np.hstack([indices, places.astype(np.int64) + part.start])
        best = np.argsort(-scores, kind="stable")[:, :k]
        scores, indices = np.take_along_axis(scores, best, 1), np.take_along_axis(indices, best, 1)
    return scores, indices
