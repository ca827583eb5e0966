"""The sparse graph of distances that K-Modes and the ant colony share."""

from typing import NamedTuple

import numpy as np


class Neighbours(NamedTuple):
    """Each concept's near concepts, which are its candidate centres. The relation is symmetric.

    Attributes:
        indices: int32[n, width]: the concept itself, then others by rising distance, then −1.
        distances: float32[n, width]: 0 for itself, `far` for padding.
        far: float32, the distance of every pair that is not stored.
    """

    indices: np.ndarray
    distances: np.ndarray
    far: np.float32


def build_neighbours(
    size: int, a: np.ndarray, b: np.ndarray, distances: np.ndarray, far: float, width: int = 1024
) -> Neighbours:
    """Lay out distinct unordered pairs (a[p], b[p]) of `size` concepts as rows.

    A pair stays if it is nearer than `far` and among the first `width` of both its ends.
    """
    a, b, distances = np.asarray(a), np.asarray(b), np.asarray(distances, np.float32)
    if any(((ends < 0) | (ends >= size)).any() for ends in (a, b)) or (a == b).any():
        raise ValueError(f"a pair must join two different concepts in 0 … {size - 1}")
    if not (distances >= 0).all():
        raise ValueError("a distance is negative or NaN")
    order = np.argsort(distances, kind="stable")[: np.count_nonzero(distances < far)]
    order = order[(_slots(np.c_[a, b][order]) < width).all(axis=1)]
    ends = np.c_[a, b][order].astype(np.int64)
    slots = _slots(ends)
    indices = np.full((size, slots.max(initial=0) + 1), -1, np.int32)
    table = np.full(indices.shape, far, np.float32)
    indices[:, 0], table[:, 0] = np.arange(size), 0
    indices[ends, slots], table[ends, slots] = ends[:, ::-1], distances[order, None]
    return Neighbours(indices, table, np.float32(far))


def _slots(ends: np.ndarray) -> np.ndarray:
    """For each end of each pair, 1 + the number of earlier pairs with that end."""
    flat = ends.ravel().astype(np.int64)
    order = np.argsort(flat, kind="stable")
    counts = np.bincount(flat)
    slots = np.empty(len(flat), np.int64)
    slots[order] = np.arange(len(flat)) - np.repeat(np.cumsum(counts) - counts, counts) + 1
    return slots.reshape(ends.shape)
