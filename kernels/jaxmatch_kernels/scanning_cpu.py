"""Multi-grained scanning for CPUs: the numba twin of `scanning`, walking as `forest_cpu` does."""

import numpy as np

from jaxmatch_kernels.forest_cpu import add_votes, places
from jaxmatch_kernels.native import native
from jaxmatch_kernels.packed_forest import PackedForest
from jaxmatch_kernels.windows import DRAWS, Grain


@native
def scan(forest: PackedForest, grain: Grain, x: np.ndarray, voters: np.ndarray) -> np.ndarray:
    """Return float32[rows, pools, classes], as `scanning.scan`, from the trees voters[trees, rows].

    A row with no voter gets equal probabilities.
    """
    classes = forest.votes.shape[1]
    pooled = np.zeros((len(x), len(grain.pool_sizes), classes))
    leaf, moving = np.empty(DRAWS, np.uint32), np.empty(DRAWS, np.uint32)
    for row in range(len(x)):
        trees = places(voters[:, row])
        # A block is one round of the draws, so its windows share their shift.
        for first in range(0, len(grain.starts), DRAWS):
            windows = places(np.ones(min(DRAWS, len(grain.starts) - first), np.bool_))
            votes = np.zeros((len(windows), classes))
            for tree in trees:
                for window in windows:
                    leaf[window], moving[window] = forest.roots[tree], window
                _walk(forest, grain, x[row], first, len(windows), leaf, moving)
                add_votes(forest, tree, windows, leaf, votes)
            for window in windows:
                for k in range(classes):
                    pooled[row, grain.pool[first + window], k] += votes[window, k]
        for sums in pooled[row]:
            total = sums.sum()
            for k in range(classes):
                sums[k] = sums[k] / total if len(trees) else 1 / classes
    return pooled.astype(np.float32)


@native
def _walk(
    forest: PackedForest,
    grain: Grain,
    values: np.ndarray,
    first: int,
    windows: int,
    leaf: np.ndarray,
    moving: np.ndarray,
) -> None:
    feature, threshold, left = forest.feature, forest.threshold, forest.left
    missing_right, offsets, draws = forest.missing_right, grain.offsets, grain.draws
    starts, width, size = grain.starts[first:], np.uint64(len(offsets)), np.uint64(len(values))
    shift, count = np.uint64(first // DRAWS), np.uint64(windows)
    while count:
        before, count = count, np.uint64(0)
        for i in range(before):
            window = moving[i]
            node = leaf[window]
            slot = np.uint64(feature[node])
            if slot < width:
                column = np.uint64(starts[window]) + offsets[slot]
            else:
                column = draws[window, slot - width] + shift
                column -= size * np.uint64(column >= size)
            value = values[column]
            right = (value > threshold[node]) | ((value != value) & missing_right[node])
            leaf[window] = child = left[node] + np.uint32(right)
            moving[count] = window
            count += np.uint64(left[child] != child)
