"""Grow forests on every core, and get their votes on the rows that each tree did not see."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from jaxmatch.graphs.rows import tile_rows
from jaxmatch.runtime.tiles import slices, spread
from jaxmatch_kernels import forest_cpu, tree_growth
from jaxmatch_kernels.packed_forest import PackedForest, join

SEEN_SHARE = 0.75
TREES_A_CALL = 16


class Training(NamedTuple):
    """Binned rows and their classes."""

    codes: np.ndarray
    edges: np.ndarray
    y: np.ndarray
    classes: int

    @classmethod
    def of(cls, x: np.ndarray, y: np.ndarray, classes: int) -> "Training":
        def cut(part: slice) -> tuple[np.ndarray, np.ndarray]:
            columns = np.ascontiguousarray(x[:, part].T)
            return tree_growth.bin_columns(np.sort(columns, axis=1), columns)

        codes, edges = map(np.vstack, zip(*spread(cut, slices(x.shape[1], 32)), strict=True))
        return cls(codes, edges, y, classes)


def draw_seen(trees: int, rows: int, random: np.random.Generator) -> np.ndarray:
    """bool[trees, rows]: each tree's sample, without replacement and never empty."""
    seen = random.integers(0, 256, (trees, rows), np.uint8) < 256 * SEEN_SHARE
    seen[np.arange(trees), random.integers(0, rows, trees)] = True
    return seen


def grow(
    training: Training,
    kind: str,
    seen: np.ndarray,
    smallest_split: int,
    random: np.random.Generator,
) -> tuple[PackedForest, np.ndarray]:
    """A "random", "extra" or "completely random" forest, and the impurity each feature removed."""
    candidates = 1 if kind == "completely random" else round(len(training.codes) ** 0.5)
    seeds = random.integers(0, 2**64, len(seen), np.uint64)

    def some(part: slice) -> tuple[PackedForest, np.ndarray]:
        rule = candidates, kind == "random", int(smallest_split)
        return tree_growth.grow(*training, seen[part], seeds[part], *rule)

    forests, gains = zip(*spread(some, slices(len(seen), TREES_A_CALL)), strict=True)
    forest = join(forests)._replace(weights=np.full(len(seen), 1 / len(seen), np.float32))
    return forest, np.maximum(sum(gains), 0)


def held_out(
    forest: PackedForest, x: np.ndarray, y: np.ndarray, seen: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Class vectors float32[rows, classes] from the trees that did not see a row; trees' merits."""

    def some(part: slice) -> tuple[np.ndarray, np.ndarray]:
        return forest_cpu.predict_unseen(forest, x[part], y[part], ~seen[:, part])

    sums, merits = zip(*spread(some, slices(len(x), 4 * tile_rows(x.shape[1]))), strict=True)
    votes = np.vstack(sums) + 1e-12
    votes /= votes.sum(axis=1, keepdims=True)
    # One imagined half-right row gives a merit to a tree that saw everything.
    return votes.astype(np.float32), (sum(merits) + 0.5) / (len(x) - seen.sum(axis=1) + 1)


def weigh(forest: PackedForest, merit: np.ndarray, earlier: Sequence[PackedForest]) -> PackedForest:
    """Weigh trees by merit, each no higher than its counterpart in the `earlier` level's forest."""
    weights = np.min([merit / merit.sum(), *(each.weights for each in earlier)], axis=0)
    return forest._replace(weights=(weights / weights.sum()).astype(np.float32))
