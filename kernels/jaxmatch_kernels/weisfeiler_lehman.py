"""Weisfeiler–Lehman colours of a batch of graphs, as 64-bit hashes.

Graphs come as one adjacency list: node v's neighbours are ``neighbours[starts[v]:starts[v + 1]]``.
A colour is a hash of what it stands for, never a place in a dictionary, so it is the same in every
batch and process. Summing the neighbours' hashes ignores their order without a sort. Among ten
million distinct colours, the chance that any two collide is 3 in a million.
"""

import numpy as np

from jaxmatch_kernels.native import native


@native
def mix(a: np.uint64, b: np.uint64) -> np.uint64:
    """Hash the ordered pair (a, b), with SplitMix64's finaliser."""
    z = np.uint64(a) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(b) + np.uint64(1)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@native
def colours(
    starts: np.ndarray,
    neighbours: np.ndarray,
    node_labels: np.ndarray,
    edge_labels: np.ndarray,
    rounds: int,
) -> np.ndarray:
    """Return uint64[nodes, rounds + 1]: each node's label, then its colour after each round.

    Two nodes share a colour when they shared the last and have the same multiset of
    (edge label, neighbour's colour). Labels are uint64, an edge's beside each of `neighbours`.
    """
    out = np.empty((len(node_labels), rounds + 1), np.uint64)
    for node, label in enumerate(node_labels):
        out[node, 0] = label
    for r in range(rounds):
        for node in range(len(node_labels)):
            around = np.uint64(0)
            for edge in range(starts[node], starts[node + 1]):
                around += mix(out[neighbours[edge], r], edge_labels[edge])
            out[node, r + 1] = mix(out[node, r], around)
    return out


@native
def grid_cells(
    values: np.ndarray, labels: np.ndarray, widths: np.ndarray, shifts: np.ndarray
) -> np.ndarray:
    """Return uint64[nodes, grids]: the hash of a node's label and its cell in each random grid.

    These are the colours of real-valued attributes, values[nodes, columns]. With widths[grids,
    columns] drawn from Gamma(2, s) and uniform shifts, two nodes share a cell with probability
    exp(−‖a − b‖₁ / s) (Rahimi and Recht's random binning).
    """
    out = np.empty((len(values), len(widths)), np.uint64)
    for node in range(len(values)):
        for grid in range(len(widths)):
            cell = mix(labels[node], np.uint64(grid))
            for column in range(values.shape[1]):
                place = np.floor(values[node, column] / widths[grid, column] + shifts[grid, column])
                cell = cell * np.uint64(0xD1342543DE82EF95) + np.uint64(np.int64(place))
            out[node, grid] = mix(cell, np.uint64(grid))
    return out
