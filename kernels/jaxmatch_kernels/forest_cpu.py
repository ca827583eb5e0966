"""Forest inference for CPUs: the numba twin of `forest`, on the same layout.

A tile of rows goes through one tree at a time, a level at a time. The steps of different rows do
not depend on one another and contain no branch, so the processor overlaps them; that, and the tree
staying in cache, is where the speed comes from. Indices are unsigned to spare numba's wrap-around.
"""

import numpy as np

from jaxmatch_kernels.native import native
from jaxmatch_kernels.packed_forest import PackedForest

_FEW_CLASSES = 4
_FEW_ROWS = 8

uncounted = native(_nrt=False)
"""For short inner functions that allocate nothing: counting references outweighs their work."""


def predict(forest: PackedForest, x: np.ndarray, missing: bool = True) -> np.ndarray:
    """Return float64[rows, classes] for a tile x float32[rows, features], as `forest.predict`.

    It is faster with `missing` off, which promises that x holds no NaN.
    """
    # numba works out a named tuple's type in Python, which takes longer than predicting a row.
    return _predict(tuple(forest), x, missing)


@native
def _predict(arrays: tuple[np.ndarray, ...], x: np.ndarray, missing: bool) -> np.ndarray:
    forest = PackedForest(*arrays)
    rows, classes = len(x), forest.votes.shape[1]
    out = np.zeros((rows, classes), np.float64)
    if rows < _FEW_ROWS and not missing:
        for row in range(rows):
            _across_trees(forest, x[row], forest.roots.copy(), out[row])
        return out
    leaf, moving = np.empty(rows, np.uint32), np.empty(rows, np.uint32)
    everyone = places(np.ones(rows, np.bool_))
    for tree in range(len(forest.roots) if rows else 0):
        leaf[:] = forest.roots[tree]
        if not missing:
            _advance(forest, x, leaf)
        _finish(forest, x, everyone, leaf, moving, missing)
        add_votes(forest, tree, everyone, leaf, out)
    return out


@native
def predict_unseen(
    forest: PackedForest, x: np.ndarray, y: np.ndarray, unseen: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Let each tree vote on only the rows that it did not see, unseen bool[trees, rows].

    Returns the weighted sums of votes, float64[rows, classes], and each tree's merit,
    float64[trees]: over those rows, 1 where its top class is y, else its probability for y.
    """
    out = np.zeros((len(x), forest.votes.shape[1]), np.float64)
    merit = np.zeros(len(forest.roots), np.float64)
    leaf, moving = np.empty(len(x), np.uint32), np.empty(len(x), np.uint32)
    missing = not all_finite(x)
    for tree in range(len(forest.roots)):
        rows = places(unseen[tree])
        leaf[:] = forest.roots[tree]
        _finish(forest, x, rows, leaf, moving, missing)
        add_votes(forest, tree, rows, leaf, out)
        for row in rows:
            vote = forest.vote[leaf[row]]
            share = forest.votes[vote, y[row]]
            top = share > 0
            for k in range(out.shape[1] if 0 < share < 1 else 0):
                top &= share >= forest.votes[vote, k]
            merit[tree] += 1.0 if top else share
    return out, merit


@native
def places(mask: np.ndarray) -> np.ndarray:
    """`np.flatnonzero` as uint32, without a branch."""
    out, count = np.empty(len(mask), np.uint32), 0
    for place in range(len(mask)):
        out[count] = place
        count += mask[place]
    return out[:count]


@native
def all_finite(x: np.ndarray) -> bool:
    """Whether contiguous float32 x is free of NaN and infinity, in one pass at memory speed."""
    largest = np.uint32(0)
    bits = x.reshape(-1).view(np.uint32)
    for i in range(np.uint64(len(bits))):
        largest = max(largest, np.uint32(bits[i] & 0x7FFFFFFF))
    return bool(largest < 0x7F800000)


@uncounted
def _across_trees(forest: PackedForest, row: np.ndarray, leaf: np.ndarray, out: np.ndarray) -> None:
    """One row has no other to overlap its steps with, so it goes down all trees together."""
    feature, threshold, left = forest.feature, forest.threshold, forest.left
    moved = True
    while moved:
        moved = False
        for tree in range(np.uint64(len(leaf))):
            node = leaf[tree]
            leaf[tree] = left[node] + np.uint32(row[feature[node]] > threshold[node])
            moved |= left[node] != node
    for tree in range(len(leaf)):
        for k in range(len(out)):
            out[k] += np.float64(forest.weights[tree]) * forest.votes[forest.vote[leaf[tree]], k]


@uncounted
def _advance(forest: PackedForest, x: np.ndarray, leaf: np.ndarray) -> None:
    """Move every row down as many levels as the first row needs, a fair guess at the usual path."""
    feature, threshold, left = forest.feature, forest.threshold, forest.left
    while left[leaf[0]] != leaf[0]:
        for row in range(np.uint64(len(leaf))):
            node = leaf[row]
            leaf[row] = left[node] + np.uint32(x[row, feature[node]] > threshold[node])


@uncounted
def _finish(
    forest: PackedForest,
    x: np.ndarray,
    rows: np.ndarray,
    leaf: np.ndarray,
    moving: np.ndarray,
    missing: bool,
) -> None:
    """Take `rows` to their leaves, dropping each from the list `moving` as it arrives."""
    feature, threshold, left = forest.feature, forest.threshold, forest.left
    missing_right = forest.missing_right
    count = np.uint64(0)
    for row in rows:
        moving[count] = row
        count += np.uint64(left[leaf[row]] != leaf[row])
    while count:
        before, count = count, np.uint64(0)
        for i in range(before):
            row = moving[i]
            node = leaf[row]
            value = x[row, feature[node]]
            right = value > threshold[node]
            if missing:
                right |= (value != value) & missing_right[node]
            child = left[node] + np.uint32(right)
            leaf[row] = child
            moving[count] = row
            count += np.uint64(left[child] != child)


@uncounted
def add_votes(
    forest: PackedForest, tree: int, rows: np.ndarray, leaf: np.ndarray, out: np.ndarray
) -> None:
    """Add the tree's weighted vote at leaf[row] to out[row], for each of `rows`."""
    weight = np.float64(forest.weights[tree])
    vote, votes, classes = forest.vote, forest.votes, np.uint64(out.shape[1])
    if classes <= _FEW_CLASSES and len(votes) > classes:
        # With the classes inside, the loop would spend its time starting and stopping.
        for k in range(classes):
            for row in rows:
                out[row, k] += weight * votes[vote[leaf[row]], k]
        return
    for row in rows:
        chosen = vote[leaf[row]]
        if chosen < classes:
            out[row, chosen] += weight
        else:
            for k in range(classes):
                out[row, k] += weight * votes[chosen, k]
