"""Random packed forests, and a plain walk down them."""

import numpy as np

from jaxmatch_kernels.packed_forest import PackedForest, join


def random_forest(random, features, classes, trees=7):
    """Lopsided trees with whole-number thresholds, so that values fall on them."""

    def tree():
        left, size = [], 1
        while len(left) < size:
            inner = size < 60 and random.random() < 0.75
            left.append(size if inner else len(left))
            size += 2 * inner
        leaf = np.array(left) == np.arange(size)
        return PackedForest(
            random.integers(0, features, size, np.uint32),
            np.where(leaf, np.inf, random.integers(-2, 3, size)).astype(np.float32),
            np.array(left, np.uint32),
            ~leaf & (random.random(size) < 0.5),
            random.integers(0, classes + 3, size, np.uint32),
            np.vstack([np.eye(classes), random.dirichlet(np.ones(classes), 3)], dtype=np.float32),
            np.zeros(1, np.uint32),
            np.ones(1, np.float32),
        )

    weights = random.dirichlet(np.ones(trees)).astype(np.float32)
    return join([tree() for _ in range(trees)])._replace(weights=weights)


def random_rows(random, rows, features, missing=0.1):
    x = random.integers(-3, 4, (rows, features)).astype(np.float32)
    return np.where(random.random(x.shape) < missing, np.float32("nan"), x)


def tree_votes(forest, x):
    """float64[trees, rows, classes]"""

    def walk(node, row):
        while forest.left[node] != node:
            value = row[forest.feature[node]]
            right = (
                forest.missing_right[node] if np.isnan(value) else value > forest.threshold[node]
            )
            node = forest.left[node] + right
        return forest.votes[forest.vote[node]]

    return np.array([[walk(root, row) for row in x] for root in forest.roots], np.float64)


def oracle(forest, x):
    return np.tensordot(forest.weights, tree_votes(forest, x), 1)
