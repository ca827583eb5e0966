"""The layout of a forest, shared by the JAX kernel, its numba twin and the tree grower."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np


class PackedForest(NamedTuple):
    """The nodes of all trees in flat arrays, each tree breadth first.

    Siblings are adjacent, so one step down is ``left[n] + (x[feature[n]] > threshold[n])``.
    A leaf is its own left child with an infinite threshold, so further steps leave it in place.
    """

    feature: Any  # uint32[nodes]
    threshold: Any  # float32[nodes]
    left: Any  # uint32[nodes]
    missing_right: Any  # bool[nodes]: where NaN goes
    vote: Any  # uint32[nodes]: a leaf's row of `votes`
    votes: Any  # float32[votes, classes]: the identity, which pure leaves share, then mixed leaves
    roots: Any  # uint32[trees]
    weights: Any  # float32[trees], summing to one


def join(forests: Sequence[PackedForest]) -> PackedForest:
    """Return one forest of all the trees, in which each of `forests` has an equal say."""
    classes = forests[0].votes.shape[1]
    parts: list[PackedForest] = []
    nodes = mixed = 0
    for forest in forests:
        parts.append(
            forest._replace(
                left=forest.left + np.uint32(nodes),
                roots=forest.roots + np.uint32(nodes),
                vote=forest.vote + np.uint32(mixed) * (forest.vote >= classes),
                votes=forest.votes[classes if parts else 0 :],
                weights=forest.weights / np.float32(len(forests)),
            )
        )
        nodes += len(forest.left)
        mixed += len(forest.votes) - classes
    return PackedForest(*map(np.concatenate, zip(*parts, strict=True)))


def is_sound(forest: PackedForest, features: int, classes: int) -> bool:
    """Whether every walk stays in bounds and ends, which the kernels take on trust."""
    node = np.arange(len(forest.left))
    leaf = (forest.left == node) & (forest.threshold == np.inf) & ~forest.missing_right
    inner = (forest.left > node) & (forest.left < len(node) - 1)
    indices = forest.feature, forest.left, forest.vote, forest.roots
    return bool(
        all(each.dtype == np.uint32 for each in indices)
        and {each.shape for each in forest[:5]} == {node.shape}
        and (leaf | inner).all()
        and forest.feature.max() < features
        and forest.vote.max() < len(forest.votes)
        and forest.votes.shape[1:] == (classes,)
        and forest.roots.max() < len(node)
        and forest.roots.shape == forest.weights.shape
    )
