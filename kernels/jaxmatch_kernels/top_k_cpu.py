"""Exact top k for CPUs: the numba twin of `top_k.top_k`, with the same answers.

Six items meet sixteen queries in vector registers, and their scores are dropped there unless one
beats its query's kth best so far. So no score is stored, and the items are read where they lie.

A score and its item are kept as one int64 key, which sorts by score and then by lower index.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from jaxmatch_kernels.lanes import LANES, aligned, fill, fused, intrinsic, load, maximum, store
from jaxmatch_kernels.native import native
from jaxmatch_kernels.register_tile import ROWS, products, to_panels

MOST_ITEMS = 1 << 32
FEW_QUERIES = 4
_EMPTY = ~0x7F800000 << 32  # The key of -inf.


@intrinsic
def _above(_: Any, a: Any, b: Any) -> Any:
    """A bit for each lane in which a > b, or either is NaN."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_unordered(">", *args), ir.IntType(LANES))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(a, b), build


def best_keys(
    queries: np.ndarray, items: np.ndarray, first: int, k: int, few: bool = False
) -> tuple[np.ndarray, bool]:
    """Each query's k best keys, int64[queries, k] in no order, and whether they can be trusted.

    Both arrays are float32 and contiguous. Items are numbered from `first`. NaN or infinity among
    the items spoils the first query's scores, so only those are watched for it. `few` is faster
    for up to `FEW_QUERIES`, and rounds differently.
    """
    heaps = np.full((len(queries), k), _EMPTY, np.int64)
    if few:
        return heaps, _scan(queries, items, first, heaps)
    return heaps, _search(to_panels(queries), items, first, heaps)


@native(fastmath={"reassoc", "contract"})
def _product(query: np.ndarray, item: np.ndarray) -> np.float32:
    total = np.float32(0)
    for column in range(np.uint64(len(query))):
        total += query[column] * item[column]
    return total


@native
def _scan(queries: np.ndarray, items: np.ndarray, first: int, heaps: np.ndarray) -> bool:
    """Too few queries to fill a register, so the lanes run along the width."""
    bars, score = np.full(len(queries), -np.inf, np.float32), np.empty(1, np.float32)
    bits, bar_bits, spoiled = score.view(np.int32), bars.view(np.int32), False
    for item in range(len(items)):
        for query in range(len(queries)):
            score[0] = _product(queries[query], items[item])
            spoiled |= not np.isfinite(score[0])
            if score[0] > bars[query]:
                bar_bits[query] = _replace_worst(heaps, query, _key(bits[0], first + item))
    return not spoiled


@native
def _search(panels: np.ndarray, items: np.ndarray, first: int, heaps: np.ndarray) -> bool:
    count, flat, spoiled = len(heaps), items.reshape(-1), fill(0)
    bars, scores = aligned(count + LANES), aligned(ROWS * LANES)
    bars[:count], bars[count:] = -np.inf, np.inf
    bits, bar_bits = scores.view(np.int32), bars.view(np.int32)
    for item in range(0, len(items), ROWS):
        for panel in range(0, count, LANES):
            a, b, c, d, e, f = products(flat, item, len(items) - 1, items.shape[1], panels, panel)
            if panel == 0:
                for sums in (a, b, c, d, e, f):
                    spoiled = fused(sums, fill(0), spoiled)
            best = maximum(maximum(maximum(a, b), maximum(c, d)), maximum(e, f))
            hits = _above(best, load(bars, panel))
            if hits == 0:
                continue
            for row, sums in enumerate((a, b, c, d, e, f)):
                store(scores, row * LANES, sums)
            while hits != 0:
                lane = _lowest_bit(hits)
                hits &= hits - 1
                for row in range(min(ROWS, len(items) - item)):
                    if scores[row * LANES + lane] > bars[panel + lane]:
                        key = _key(bits[row * LANES + lane], first + item + row)
                        bar_bits[panel + lane] = _replace_worst(heaps, panel + lane, key)
    return _above(spoiled, fill(0)) == 0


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
def _key(score_bits: int, item: int) -> int:
    return _flip(score_bits) << 32 | MOST_ITEMS - 1 - item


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
