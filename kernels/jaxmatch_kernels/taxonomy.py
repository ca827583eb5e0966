"""Lowest common ancestors in bulk, and the similarities that follow from them.

Every function takes a `Taxonomy` from `build_taxonomy` and two int32 arrays of concepts that
broadcast together. Indices are not checked here.
"""

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from jaxmatch_kernels.taxonomy_index import Taxonomy, build_taxonomy

__all__ = [
    "Taxonomy",
    "build_taxonomy",
    "content_similarity",
    "distance_similarity",
    "lowest_common_ancestor",
    "path_length",
]


@jax.jit
def lowest_common_ancestor(taxonomy: Taxonomy, a: ArrayLike, b: ArrayLike) -> Array:
    """int32[...]: a deepest concept above or equal to both, or −1 where there is none.

    >>> int(lowest_common_ancestor(build_taxonomy(4, [1, 2, 3, 3], [0, 0, 1, 2]), 3, 2))
    2
    """
    common = _common_ancestors(taxonomy, a, b)
    deepest = jax.lax.argmax(taxonomy.depth[common], common.ndim - 1, jnp.int32)
    found = jnp.take_along_axis(common, deepest[..., None], axis=-1)[..., 0]
    return jnp.where(found == len(taxonomy.depth) - 1, jnp.int32(-1), found)


@jax.jit
def path_length(taxonomy: Taxonomy, a: ArrayLike, b: ArrayLike) -> Array:
    """int32[...]: depth(a) + depth(b) − 2·depth(m), or −1 with no common ancestor m.

    In a tree or a forest this is the number of edges between the two.
    """
    depth = jnp.asarray(taxonomy.depth)
    shared = depth[_common_ancestors(taxonomy, a, b)].max(axis=-1)
    length = depth[a] + depth[b] - 2 * shared
    return jnp.where(shared > 0, length, jnp.int32(-1))


@jax.jit
def distance_similarity(taxonomy: Taxonomy, a: ArrayLike, b: ArrayLike) -> Array:
    """float32[...]: Wu and Palmer's 2·depth(m) / (depth(a) + depth(b)); top concepts have 1."""
    return _shared_share(taxonomy, taxonomy.depth.astype(jnp.float32), a, b)


@jax.jit
def content_similarity(taxonomy: Taxonomy, a: ArrayLike, b: ArrayLike) -> Array:
    """float32[...]: Lin's 2·IC(m) / (IC(a) + IC(b)), m the most informative common ancestor."""
    return _shared_share(taxonomy, taxonomy.content, a, b)


def _shared_share(taxonomy: Taxonomy, value: ArrayLike, a: ArrayLike, b: ArrayLike) -> Array:
    value = jnp.asarray(value)
    shared = value[_common_ancestors(taxonomy, a, b)].max(axis=-1)
    share = 2 * shared / jnp.maximum(value[a] + value[b], jnp.float32(1e-30))
    return jnp.where(jnp.equal(a, b), jnp.float32(1), share)


def _common_ancestors(taxonomy: Taxonomy, a: ArrayLike, b: ArrayLike) -> Array:
    """int32[..., 2·width]: common ancestors, among them every one with no other below it.

    In preorder a position meets a set lowest at one of its two neighbours in the set, so two
    tree queries for each entry of `a` stand for all width² pairs of entries.
    """
    entries = jnp.asarray(taxonomy.entries)
    left, right = jnp.broadcast_arrays(entries[a], entries[b])
    width = left.shape[-1]
    if width > 1:
        after = (right[..., None, :] < left[..., None]).sum(axis=-1, dtype=jnp.int32)
        slots = jnp.clip(jnp.concatenate([after - 1, after], axis=-1), 0, width - 1)
        left = jnp.concatenate([left, left], axis=-1)
        right = jnp.take_along_axis(right, slots, axis=-1)
    # Two positions meet at the first tree parent of those in (low, high].
    low, high = jnp.minimum(left, right), jnp.maximum(left, right)
    level = 31 - jax.lax.clz(jnp.maximum(high - low, 1))
    table = jnp.asarray(taxonomy.table)
    meeting = jnp.minimum(table[level, low + 1], table[level, high + 1 - (1 << level)])
    return jnp.asarray(taxonomy.order)[jnp.where(low == high, low, meeting)]
