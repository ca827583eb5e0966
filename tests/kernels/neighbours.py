"""Random graphs of distances, for the K-Modes and ant colony tests."""

import numpy as np

from jaxmatch_kernels.k_modes_graph import build_neighbours

FAR = 0.2


def random_graph(seed, size=150):
    """Points in a square; gives the sparse graph, and the same distances as a full matrix."""
    points = np.random.default_rng(seed).random((size, 2))
    full = np.minimum(np.linalg.norm(points[:, None] - points, axis=-1), FAR).astype(np.float32)
    a, b = np.triu_indices(size, 1)
    return build_neighbours(size, a, b, full[a, b], FAR), full.astype(np.float64)
