"""Multi-grained scanning in JAX. No window is ever built: each node reads the input in place."""

import jax
import jax.numpy as jnp

from jaxmatch_kernels.forest import take, vote
from jaxmatch_kernels.packed_forest import PackedForest
from jaxmatch_kernels.windows import Grain


def scan(forest: PackedForest, grain: Grain, x: jax.Array, block: int = 32) -> jax.Array:
    """Return float32[rows, pools, classes]: the forest's mean class vector in each pool of windows.

    x is [rows, values]. Memory is trees × rows × block, however many windows there are.
    """
    x = jnp.asarray(x, jnp.float32)
    rows, values = x.shape
    positions, width, draws = len(grain.starts), len(grain.offsets), len(grain.draws)
    block = min(block, positions)
    row = jnp.arange(rows, dtype=jnp.uint32)[None, :, None]

    def add_block(pooled: jax.Array, first: jax.Array) -> tuple[jax.Array, None]:
        wanted = first + jnp.arange(block, dtype=jnp.uint32)
        position = jnp.minimum(wanted, positions - 1)
        p = position[None, None, :]

        def read(slot: jax.Array) -> jax.Array:
            column = take(grain.starts, p) + take(grain.offsets, jnp.minimum(slot, width - 1))
            if grain.draws.size:
                drawn = take(grain.draws, p % draws, jnp.maximum(slot, width) - width)
                column = jnp.where(slot < width, column, (drawn + p // draws) % values)
            return take(x, row, column)

        votes = vote(forest, read, (rows, block)) * (wanted < positions)[None, :, None]
        return pooled.at[:, take(grain.pool, position)].add(votes), None

    empty = jnp.zeros((rows, len(grain.pool_sizes), forest.votes.shape[1]), jnp.float32)
    pooled, _ = jax.lax.scan(add_block, empty, jnp.arange(0, positions, block, dtype=jnp.uint32))
    return pooled / grain.pool_sizes[None, :, None]
