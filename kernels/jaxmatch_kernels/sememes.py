"""Liu and Li's (2002) similarity of HowNet senses, for every pair of two batches.

Two sememes at path length d score α / (d + α). Two senses score Σ_i β_i Π_{j≤i} Sim_j over four
parts: the first sememe, the other sememes, the relation sememes, and the relation symbols. The
members of a part are paired greedily, best pair first, and averaged; one that is left over scores
δ. Relations and symbols pair only under the same key. Two empty parts score 1.

Senses share most of their parts, so each part is compared once, as a table of its distinct sets.
"""

from typing import NamedTuple

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

ALPHA = 1.6
BETAS = (0.5, 0.2, 0.17, 0.13)
DELTA = 0.2
"""Anything against nothing."""
GAMMA = 0.2
"""A literal word against a sememe."""
FAR = 20
"""The path length between sememes of different trees."""


class Sets(NamedTuple):
    """Padded sets: `items` [N, M] index a similarity matrix, -1 as padding; `keys` [N, M]."""

    items: ArrayLike
    keys: ArrayLike


def item_similarity(paths: ArrayLike, literal: ArrayLike) -> Array:
    """[S, S] similarities of sememes and literal words.

    Args:
        paths: [S, D] each item's ancestors from its root down to itself, then -1.
        literal: [S] which items are literal words. Two of them score 1 if equal, else 0.
    """
    paths, literal = jnp.asarray(paths, jnp.int32), jnp.asarray(literal, bool)
    depth = (paths >= 0).sum(1, jnp.int32)
    shared = ((paths[:, None] == paths[None]) & (paths[None] >= 0)).sum(2, jnp.int32)
    distance = jnp.where(shared > 0, depth[:, None] + depth[None] - 2 * shared, FAR)
    sememes = ALPHA / (distance.astype(jnp.float32) + ALPHA)
    literals = jnp.eye(len(paths), dtype=jnp.float32)
    mixed = literal[:, None] != literal[None]
    return jnp.where(mixed, GAMMA, jnp.where(literal[None], literals, sememes))


def set_similarity(a: Sets, b: Sets, similarity: ArrayLike) -> Array:
    """[A, B] the mean score of the greedy pairing of each two sets; ties go to earlier members."""
    a_items, b_items = jnp.asarray(a.items, jnp.int32).T, jnp.asarray(b.items, jnp.int32).T
    a_keys, b_keys = jnp.asarray(a.keys).T, jnp.asarray(b.keys).T
    rows, columns = len(a_items), len(b_items)
    similarity = jnp.asarray(similarity, jnp.float32)
    # [rows, columns, A, B], with -1 for members that cannot pair.
    left, right = a_items[:, None, :, None], b_items[None, :, None, :]
    able = (left >= 0) & (right >= 0) & (a_keys[:, None, :, None] == b_keys[None, :, None, :])
    scores = jnp.where(able, similarity[left, right], -1).reshape(rows * columns, *able.shape[2:])
    row, column = jnp.divmod(jnp.arange(rows * columns, dtype=jnp.int32)[:, None, None], columns)

    total = jnp.zeros(scores.shape[1:], jnp.float32)
    pairs = jnp.zeros(scores.shape[1:], jnp.int32)
    for _ in range(min(rows, columns)):
        best, at = scores.max(0), scores.argmax(0).astype(jnp.int32)[None]
        total, pairs = total + jnp.maximum(best, 0), pairs + (best >= 0)
        scores = jnp.where((row == at // columns) | (column == at % columns), -1, scores)
    members = (a_items >= 0).sum(0, jnp.int32)[:, None] + (b_items >= 0).sum(0, jnp.int32)[None]
    spare, count = (members - 2 * pairs).astype(jnp.float32), (members - pairs).astype(jnp.float32)
    return jnp.where(members > 0, (total + DELTA * spare) / jnp.maximum(count, 1), 1)


def sense_similarity(a: ArrayLike, b: ArrayLike, tables: tuple[Array, ...]) -> Array:
    """[A, B] similarities of senses.

    Args:
        a, b: [N, 5] for each sense, its row (for `a`) or column (for `b`) in each of the four
            `tables`, then 1 for a function word. That scores 0 against a content word.
        tables: The similarities of the distinct parts, as `set_similarity` gives them.
    """
    a, b = jnp.asarray(a, jnp.int32), jnp.asarray(b, jnp.int32)
    total = jnp.zeros((len(a), len(b)), jnp.float32)
    for part in reversed(range(len(BETAS))):
        table = jnp.asarray(tables[part], jnp.float32)
        total = table[a[:, part]][:, b[:, part]] * (BETAS[part] + total)
    return jnp.where(a[:, 4, None] == b[None, :, 4], total, 0)
