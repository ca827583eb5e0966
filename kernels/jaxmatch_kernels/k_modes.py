"""K-Modes over a sparse graph of distances, seeded as k-means++ is.

A centre is a concept. Only near pairs are stored, so nothing here is n × n.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from jaxmatch_kernels.k_modes_graph import Neighbours

__all__ = ["Clustering", "Neighbours", "assign", "k_modes", "modes", "seed_centres"]

_BLOCK = 128


class Clustering(NamedTuple):
    """The result of `k_modes`.

    Attributes:
        centres: bool[n].
        assignment: int32[n], each concept's centre, or −1 with none among its neighbours.
        objective: float32, the sum of distances to centres.
        converged: bool, whether the centres had stopped moving.
    """

    centres: Array
    assignment: Array
    objective: Array
    converged: Array


@jax.jit
def seed_centres(key: Array, graph: Neighbours, k: ArrayLike) -> Array:
    """bool[n]: k ≤ n distinct centres, each drawn ∝ its distance to the nearest one before it.

    Chances are summed by blocks, so a draw reads the block sums and one block, not all n.
    """
    indices, distances, far = map(jnp.asarray, graph)
    count = len(indices)
    blocks = -(-count // _BLOCK)
    # A concept equal to a centre keeps a small chance, so that k can reach n.
    least = far * jnp.float32(1e-6)
    chance = jnp.where(jnp.arange(blocks * _BLOCK, dtype=jnp.int32) < count, far, 0)
    chance = chance.reshape(blocks, _BLOCK)
    draws = jax.random.uniform(key, (count, 2), jnp.float32)

    def pick(weights: Array, draw: Array) -> Array:
        running = jnp.cumsum(weights)
        passed = jnp.where((weights > 0) & (running - weights <= draw * running[-1]), 1, 0)
        return (passed * jnp.arange(len(weights), dtype=jnp.int32)).max().astype(jnp.int32)

    def step(index: Array, state: tuple[Array, Array]) -> tuple[Array, Array]:
        chance, sums = state
        block = pick(sums, draws[index, 0])
        centre = block * _BLOCK + pick(chance[block], draws[index, 1])
        near = jnp.where(indices[centre] >= 0, indices[centre], centre)
        lowered = jnp.where(near == centre, 0, jnp.maximum(distances[centre], least))
        chance = chance.at[near // _BLOCK, near % _BLOCK].min(lowered)
        return chance, sums.at[near // _BLOCK].set(chance[near // _BLOCK].sum(axis=1))

    state = chance, chance.sum(axis=1)
    chance, _ = jax.lax.fori_loop(jnp.int32(0), jnp.asarray(k, jnp.int32), step, state)
    return chance.reshape(-1)[:count] == 0


@jax.jit
def assign(graph: Neighbours, centres: ArrayLike) -> tuple[Array, Array]:
    """Each concept's nearest centre (int32[n], or −1) and its distance (float32[n], or `far`)."""
    indices, distances, far = map(jnp.asarray, graph)
    offered = (indices >= 0) & jnp.asarray(centres)[indices]
    slot = jax.lax.argmax(offered, 1, jnp.int32)[:, None]
    found = offered.any(axis=1)
    return (
        jnp.where(found, jnp.take_along_axis(indices, slot, axis=1)[:, 0], -1),
        jnp.where(found, jnp.take_along_axis(distances, slot, axis=1)[:, 0], far),
    )


@jax.jit
def modes(graph: Neighbours, assignment: ArrayLike, values: ArrayLike) -> Array:
    """int32[n]: the mode of each concept's cluster, or −1 where `assignment` is −1.

    The mode is the member whose value (int32[n], equal for equal concepts) is the most frequent
    among its neighbours in the cluster. Ties go to the least sum of distances to the members,
    then to the present centre, then to the lowest index.
    """
    indices, distances, far = map(jnp.asarray, graph)
    assignment, values = jnp.asarray(assignment), jnp.asarray(values)
    count = len(indices)
    own = jnp.arange(count, dtype=jnp.int32)
    together = (indices >= 0) & (assignment[indices] == assignment[:, None])
    frequency = (together & (values[indices] == values[:, None])).sum(axis=1, dtype=jnp.int32)
    saving = jnp.where(together, far - distances, 0).sum(axis=1)
    cluster = jnp.where(assignment >= 0, assignment, count)
    best = jnp.ones(count, bool)
    for merit in (frequency, saving, (assignment == own).astype(jnp.int32), -own):
        merit = jnp.where(best, merit, -count)
        best &= merit == jax.ops.segment_max(merit, cluster, count + 1)[cluster]
    mode = jax.ops.segment_max(jnp.where(best, own, -1), cluster, count + 1)[cluster]
    return jnp.where(assignment >= 0, mode, -1)


@jax.jit
def k_modes(
    graph: Neighbours, centres: ArrayLike, values: ArrayLike, iterations: ArrayLike = 50
) -> Clustering:
    """From `centres` (bool[n]), assign and move each centre to its mode, until none moves."""
    own = jnp.arange(len(graph.indices), dtype=jnp.int32)

    def step(state: tuple[Array, Array, Array]) -> tuple[Array, Array, Array]:
        centres, _, done = state
        moved = modes(graph, assign(graph, centres)[0], values) == own
        return moved, (moved == centres).all(), done + 1

    start = jnp.asarray(centres, bool), jnp.bool_(False), jnp.int32(0)
    final, converged, _ = jax.lax.while_loop(lambda s: ~s[1] & (s[2] < iterations), step, start)
    assignment, distance = assign(graph, final)
    return Clustering(final, assignment, distance.sum(), converged)
