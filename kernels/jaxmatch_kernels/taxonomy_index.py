"""Index a taxonomy with multiple inheritance, for `taxonomy`'s bulk queries.

Each concept keeps its deepest parent, which leaves a spanning tree under one added root. A
concept's ancestors are then the tree paths above a few *entries*: itself, and the other parents
met on the way up. A tree has one entry a concept however deep it is, so no table of all
ancestors is ever built.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from jaxmatch_kernels.native import native

MAX_ENTRIES = 1 << 27


class Taxonomy(NamedTuple):
    """n concepts and the added root, which has index n and depth 0.

    Attributes:
        depth: int32[n + 1], the number of concepts on the longest path from a top concept.
        content: float32[n + 1], information content −log(N(c) / N).
        entries: int32[n + 1, width], each concept's entries as rising preorder positions; the
            last one repeats to fill the row.
        order: int32[n + 1], the concept at each preorder position.
        table: int32[levels, n + 1], the least position of a tree parent among the positions
            p … p + 2^level − 1.
    """

    depth: np.ndarray
    content: np.ndarray
    entries: np.ndarray
    order: np.ndarray
    table: np.ndarray


def build_taxonomy(
    size: int, children: ArrayLike, parents: ArrayLike, counts: ArrayLike | None = None
) -> Taxonomy:
    """Index `size` concepts, given edges `children[e]` is-a `parents[e]`.

    N(c) sums `counts` (positive corpus frequencies; 1 each by default) over c and its
    descendants, each once. Raises ValueError for a cycle or an index out of range.

    >>> build_taxonomy(3, [1, 2], [0, 1]).depth
    array([1, 2, 3, 0], dtype=int32)
    """
    child, parent = np.asarray(children, np.int64), np.asarray(parents, np.int64)
    weight = np.ones(size) if counts is None else np.asarray(counts, np.float64)
    if child.ndim != 1 or child.shape != parent.shape:
        raise ValueError("children and parents must be vectors of one length")
    if any(((ends < 0) | (ends >= size)).any() for ends in (child, parent)):
        raise ValueError(f"an edge names a concept outside 0 … {size - 1}")
    if weight.shape != (size,) or not (np.isfinite(weight) & (weight > 0)).all():
        raise ValueError("counts must hold one positive number for each concept")

    tops = np.flatnonzero(np.bincount(child, minlength=size) == 0)
    child, parent = np.r_[child, tops], np.r_[parent, np.full(len(tops), size)]
    upward, downward = _adjacency(size + 1, child, parent), _adjacency(size + 1, parent, child)
    queue, depth, tree = _descend(*downward, np.diff(upward[0]))
    if len(queue) <= size:
        raise ValueError("the taxonomy has a cycle; merge the concepts on it first")

    position, extent = _preorder(queue, tree)
    order = np.argsort(position).astype(np.int32)
    table = _range_minima(position[tree[order]])
    stop = position + extent
    entries = _entries(queue, *upward, position, stop[order])

    # The paths above two successive entries overlap from their meeting point up.
    rows, slots = np.nonzero(np.diff(entries))
    low, high = entries[rows, slots], entries[rows, slots + 1]
    level = np.log2(high - low).astype(np.int64)
    meeting = np.minimum(table[level, low + 1], table[level, high + 1 - (1 << level)])
    places = np.r_[entries[:size, 0], high, meeting]
    mass = np.bincount(places, np.r_[weight, weight[rows], -weight[rows]], size + 1)
    running = np.r_[0.0, np.cumsum(mass)]
    below = running[stop] - running[position]
    content = np.log(below[size] / below) if size else np.zeros(1)
    return Taxonomy(depth, np.maximum(content, 0).astype(np.float32), entries, order, table)


def _adjacency(size: int, tails: np.ndarray, heads: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    starts = np.r_[0, np.cumsum(np.bincount(tails, minlength=size))]
    return starts, heads[np.argsort(tails, kind="stable")]


def _range_minima(values: np.ndarray) -> np.ndarray:
    rows = [values]
    while (step := 1 << (len(rows) - 1)) * 2 <= len(values):
        last = rows[-1]
        rows.append(np.r_[np.minimum(last[:-step], last[step:]), last[-step:]])
    return np.stack(rows).astype(np.int32)


@native
def _descend(
    starts: np.ndarray, children: np.ndarray, waiting: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Kahn's order from the root, with longest-path depths and each concept's deepest parent."""
    count = len(waiting)
    queue = np.full(count, count - 1)
    tree = np.full(count, count - 1)
    depth = np.zeros(count, np.int32)
    head, tail = 0, 1
    while head < tail:
        node = queue[head]
        head += 1
        for edge in range(starts[node], starts[node + 1]):
            child = children[edge]
            if depth[node] >= depth[child]:
                depth[child], tree[child] = depth[node] + 1, node
            waiting[child] -= 1
            if waiting[child] == 0:
                queue[tail] = child
                tail += 1
    return queue[:tail], depth, tree


@native
def _preorder(queue: np.ndarray, tree: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each concept's preorder position in the spanning tree, and the size of its subtree."""
    extent = np.ones(len(queue), np.int64)
    for node in queue[:0:-1]:
        extent[tree[node]] += extent[node]
    position = np.zeros(len(queue), np.int64)
    free = np.ones(len(queue), np.int64)
    for node in queue[1:]:
        position[node] = free[tree[node]]
        free[tree[node]] += extent[node]
        free[node] = position[node] + 1
    return position, extent


@native
def _entries(
    queue: np.ndarray,
    starts: np.ndarray,
    parents: np.ndarray,
    position: np.ndarray,
    stop: np.ndarray,
) -> np.ndarray:
    """Inherit the parents' entries, less those that lie on the tree path above another."""
    kept = [np.zeros(1, np.int64)] * len(queue)
    width = 1
    for node in queue[1:]:
        found = position[node : node + 1]
        for edge in range(starts[node], starts[node + 1]):
            found = np.concatenate((found, kept[parents[edge]]))
        found = np.sort(found)
        lowest = np.ones(len(found), np.bool_)
        for slot in range(len(found) - 1):
            lowest[slot] = found[slot + 1] >= stop[found[slot]]
        kept[node] = found[lowest]
        width = max(width, len(kept[node]))
        if width * len(queue) > MAX_ENTRIES:
            raise ValueError("the taxonomy has too many separate lines of inheritance")
    entries = np.empty((len(queue), width), np.int32)
    for node, row in enumerate(kept):
        for slot in range(width):
            entries[node, slot] = row[min(slot, len(row) - 1)]
    return entries
