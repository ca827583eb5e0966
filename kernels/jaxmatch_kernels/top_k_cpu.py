"""Exact top k for CPUs: the numba twin of `top_k.top_k`, with the same answers.

Six items meet sixteen queries in vector registers, and their scores are dropped there unless one
beats its query's kth best so far. So no score is stored, and the items are read where they lie.

A score and its item are kept as one int64 key, which sorts by score and then by lower index.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from jaxmatch_kernels.lanes import LANES, aligned, fill, fused, load, maximum, splat, store
from jaxmatch_kernels.native import native

MOST_ITEMS = 1 << 32
_ROWS = 6
_EMPTY = ~0x7F800000 << 32  # The key of -inf.


@intrinsic
def _above(_: Any, a: Any, b: Any) -> Any:
    """A bit for each lane in which a > b, or either is NaN."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_unordered(">", *args), ir.IntType(LANES))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(a, b), build


@native
def best_keys(
    queries: np.ndarray, items: np.ndarray, first: int, k: int
) -> tuple[np.ndarray, bool]:
    """Each query's k best keys, int64[queries, k] in no order, and whether they can be trusted.

    Both arrays are contiguous float32, and items are numbered from `first`. NaN or infinity among
    the items spoils the first query's scores, so only those are watched for it.
    """
    count, width = queries.shape
    lanes = -(-count // LANES) * LANES
    panels, bars, scores = aligned(lanes * width), aligned(lanes), aligned(_ROWS * LANES)
    panels[:] = 0
    for query in range(count):
        for step in range(width):
            panels[(query // LANES * width + step) * LANES + query % LANES] = queries[query, step]
    bars[:count], bars[count:] = -np.inf, np.inf
    heaps, flat = np.full((count, k), _EMPTY, np.int64), items.reshape(-1)
    bits, bar_bits = scores.view(np.int32), bars.view(np.int32)
    spoiled, last = fill(0), len(items) - 1
    for item in range(0, len(items), _ROWS):
        # Rows past the end repeat the last item, and are never offered.
        at, bt, ct = item * width, min(item + 1, last) * width, min(item + 2, last) * width
        dt, et = min(item + 3, last) * width, min(item + 4, last) * width
        ft = min(item + 5, last) * width
        for panel in range(0, lanes, LANES):
            a = b = c = d = e = f = fill(0)
            for step in range(width):
                column = load(panels, panel * width + step * LANES)
                a = fused(splat(flat, at + step), column, a)
                b = fused(splat(flat, bt + step), column, b)
                c = fused(splat(flat, ct + step), column, c)
                d = fused(splat(flat, dt + step), column, d)
                e = fused(splat(flat, et + step), column, e)
                f = fused(splat(flat, ft + step), column, f)
            if panel == 0:
                for sums in (a, b, c, d, e, f):
                    spoiled = fused(sums, fill(0), spoiled)
            best = maximum(maximum(maximum(a, b), maximum(c, d)), maximum(e, f))
            hits = _above(best, load(bars, panel))
            if hits != 0:
                for row, sums in enumerate((a, b, c, d, e, f)):
                    store(scores, row * LANES, sums)
                while hits != 0:
                    lane = _lowest_bit(hits)
                    hits &= hits - 1
                    query = panel + lane
                    for row in range(min(_ROWS, len(items) - item)):
                        if scores[row * LANES + lane] > bars[query]:
                            key = (
                                _flip(bits[row * LANES + lane]) << 32
                                | MOST_ITEMS - 1 - first - item - row
                            )
                            bar_bits[query] = _replace_worst(heaps, query, key)
    return heaps, _above(spoiled, fill(0)) == 0


@intrinsic
def _lowest_bit(_: Any, bits: Any) -> Any:
    return bits(bits), lambda context, builder, signature, args: builder.cttz(
        *args, ir.IntType(1)(1)
    )


@native
def _flip(bits: Any) -> Any:
    """A float's bits as an integer in the float's order, and back again."""
    return bits ^ (bits >> 31 & 0x7FFFFFFF)


@native
def _replace_worst(heaps: np.ndarray, query: int, key: int) -> int:
    """Sift `key` down a query's min-heap, and return the bits of the score now to be beaten."""
    k, hole, child = heaps.shape[1], 0, 1
    while child < k:
        child += heaps[query, np.uint64(min(child + 1, k - 1))] < heaps[query, np.uint64(child)]
        if heaps[query, np.uint64(child)] >= key:
            break
        heaps[query, np.uint64(hole)] = heaps[query, np.uint64(child)]
        hole, child = child, 2 * child + 1
    heaps[query, np.uint64(hole)] = key
    return _flip(heaps[query, 0] >> 32)


def ranked(keys: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """`(scores, indices)` of each row's k best keys, best first. An unfilled place scores -inf."""
    keys = np.sort(keys)[:, : -k - 1 : -1]
    scores = _flip.py_func((keys >> 32).astype(np.int32)).view(np.float32)
    return scores, ~keys & MOST_ITEMS - 1
