"""Exact top k by inner product, streamed over blocks of items.

Sorting is far slower than multiplying, so scores are cut down to the maxima of small groups as
they are made. The best k items lie in the k groups with the best maxima; only those are opened.
"""

import jax.numpy as jnp
from jax import Array, lax

from jaxmatch_kernels.pooling import take

GROUP = 16


def top_k(
    queries: Array, items: Array, count: Array | int | None = None, *, k: int, block: int = 2048
) -> tuple[Array, Array]:
    """`(scores, indices)`, each `[queries, k]` and best first. Ties go to the lower index.

    Args:
        queries: `[queries, width]`.
        items: `[items, width]`, of which the first `count` are real.
        block: How many items are scored at once; a multiple of 16.
    """
    count = len(items) if count is None else count
    if len(items) < 4 * k * GROUP:
        scores = jnp.matmul(queries, items.T, precision="highest")
        return lax.top_k(jnp.where(_range(len(items)) < count, scores, -jnp.inf), k)
    block = min(block, len(items) + -len(items) % GROUP)
    items = jnp.pad(items, ((0, -len(items) % block), (0, 0)))

    def group_maxima(part: Array) -> Array:
        # With queries along the last axis, a group's maximum is taken between whole vectors.
        scores = jnp.matmul(part, queries.T, precision="highest")
        return scores.reshape(-1, GROUP, len(queries)).max(1)

    maxima = lax.map(group_maxima, items.reshape(-1, block, items.shape[1]))
    maxima = maxima.reshape(-1, len(queries))
    # Masking whole groups is cheaper than masking scores. Padding may then flatter the last real
    # group, so one group more is opened.
    maxima = jnp.where(_range(len(maxima))[:, None] * GROUP < count, maxima, -jnp.inf)
    members = _members(_best_rows(maxima, k + 1))
    scores = (take(items, members) * queries[:, None]).sum(-1)
    scores, best = lax.top_k(jnp.where(members < count, scores, -jnp.inf), k)
    return scores, jnp.take_along_axis(members, best, 1)


def _best_rows(scores: Array, k: int) -> Array:
    """For each column of `scores[rows, queries]`, its k best rows: `[queries, k]`."""
    if len(scores) < 4 * k * GROUP:
        return lax.top_k(scores.T, k)[1]
    width = scores.shape[1]
    scores = jnp.pad(scores, ((0, -len(scores) % GROUP), (0, 0)), constant_values=-jnp.inf)
    members = _members(_best_rows(scores.reshape(-1, GROUP, width).max(1), k))
    best = lax.top_k(take(scores.ravel(), members * width + _range(width)[:, None]), k)[1]
    return jnp.take_along_axis(members, best, 1)


def _members(groups: Array) -> Array:
    """The rows in each query's groups, in rising order."""
    return (jnp.sort(groups)[..., None] * GROUP + _range(GROUP)).reshape(len(groups), -1)


def _range(count: int) -> Array:
    return jnp.arange(count, dtype=jnp.int32)
