"""Forest inference in JAX: every row steps down every tree at once."""

from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as jnp

from jaxmatch_kernels.packed_forest import PackedForest

State = tuple[jax.Array, jax.Array]
"""The nodes reached, and their left children."""


def take(table: jax.Array, *index: jax.Array) -> jax.Array:
    """`table[index]` without the bounds checks, which cost as much as the gather."""
    return jnp.asarray(table).at[index].get(mode="promise_in_bounds")


def vote(
    forest: PackedForest,
    read: Callable[[jax.Array], jax.Array],
    shape: tuple[int, ...],
    missing: bool = True,
) -> jax.Array:
    """Return float32[*shape, classes]: Σ_t weights[t] · votes[leaf reached in tree t].

    `read` maps features uint32[trees, *shape] to their values. A value equal to a threshold goes
    left, and the loop ends when nothing moves. Memory is trees × shape. With `missing` off, NaN
    is not looked for, which saves a gather a step.
    """

    def step(state: State) -> State:
        node, left = state
        value = read(take(forest.feature, node))
        right = value > take(forest.threshold, node)
        if missing:
            right |= jnp.isnan(value) & take(forest.missing_right, node)
        child = left + right.astype(jnp.uint32)
        return child, take(forest.left, child)

    root = jax.lax.broadcast_in_dim(forest.roots, (len(forest.roots), *shape), (0,))
    leaf, _ = jax.lax.while_loop(
        lambda state: jnp.any(state[0] != state[1]), step, (root, take(forest.left, root))
    )
    votes = take(forest.votes, take(forest.vote, leaf))
    weights = jax.lax.broadcast_in_dim(forest.weights, votes.shape, (0,))
    return jnp.sum(weights * votes, axis=0, dtype=jnp.float32)


def predict(forest: PackedForest, x: jax.Array) -> jax.Array:
    """Return class probabilities, float32[rows, classes], for a tile x[rows, features]."""
    x = jnp.asarray(x, jnp.float32)
    row = jnp.arange(len(x), dtype=jnp.uint32)[None, :]
    walk = partial(vote, forest, partial(take, x, row), (len(x),))
    return jax.lax.cond(jnp.isnan(x).any(), partial(walk, True), partial(walk, False))
