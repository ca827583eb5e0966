"""Ragged rows laid end to end: run n is `offsets[n] : offsets[n + 1]` of one flat array."""

from typing import Any

import numpy as np


def run_offsets(sizes: Any) -> np.ndarray:
    """Where each run of these sizes starts, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def run_owners(offsets: np.ndarray) -> np.ndarray:
    """The number of each element's run."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def runs(starts: np.ndarray | int, sizes: np.ndarray) -> np.ndarray:
    """`arange(start, start + size)` for each start and size, joined."""
    offsets = run_offsets(sizes)
    return np.repeat(starts - offsets[:-1], sizes) + np.arange(offsets[-1])


def select_runs(offsets: np.ndarray, key: Any) -> tuple[np.ndarray, np.ndarray]:
    """The new offsets of the runs that `key` selects, and the indices of what they hold."""
    starts = offsets[:-1][key]
    sizes = offsets[1:][key] - starts
    return run_offsets(sizes), runs(starts, sizes)


def crossed(
    ours: np.ndarray, a: np.ndarray, theirs: np.ndarray, b: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Every element of run `a[p]` of the offsets `ours` with every one of run `b[p]` of `theirs`.

    Gives each crossing's p and its two elements, and where the crossings of each p begin.
    """
    left, right = ours[a + 1] - ours[a], theirs[b + 1] - theirs[b]
    offsets = run_offsets(left * right)
    pair = run_owners(offsets)
    row, column = np.divmod(np.arange(len(pair)) - offsets[pair], right[pair])
    return pair, ours[a][pair] + row, theirs[b][pair] + column, offsets[:-1]
