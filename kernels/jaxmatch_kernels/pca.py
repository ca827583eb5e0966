"""Weights for several similarity measures, from the principal components of their values."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike


class Components(NamedTuple):
    """Principal components, the largest first.

    Attributes:
        ratios: float32[measures], each one's share of the variance; all equal if nothing varies.
        axes: float32[measures, measures], one unit row for each.
    """

    ratios: Array
    axes: Array


@jax.jit
def principal_components(values: ArrayLike, mask: ArrayLike | None = None) -> Components:
    """Diagonalise the covariance of `values` [pairs, measures] over the rows in `mask` [pairs]."""
    values = jnp.asarray(values, jnp.float32)
    kept = (jnp.ones(len(values), bool) if mask is None else jnp.asarray(mask, bool))[:, None]
    count = jnp.maximum(kept.sum(dtype=jnp.float32), 1)
    mean = jnp.where(kept, values, 0).sum(axis=0, keepdims=True) / count
    centred = jnp.where(kept, values - mean, 0)
    covariance = jnp.matmul(centred.T, centred, precision="highest") / count
    variances, axes = jnp.linalg.eigh(covariance)
    variances = jnp.maximum(variances[::-1], 0) + jnp.float32(1e-20)
    return Components(variances / variances.sum(), axes.T[::-1])


def variance_weights(values: ArrayLike, mask: ArrayLike | None = None) -> Array:
    """float32[measures]: Ye et al.'s weights, the i-th variance ratio for the i-th measure."""
    return principal_components(values, mask).ratios


@jax.jit
def loading_weights(values: ArrayLike, mask: ArrayLike | None = None) -> Array:
    """float32[measures]: w_j ∝ Σ_i ratio_i · |axis_ij|, summing to 1.

    Unlike the bare ratios, these follow the measures when their order changes.

    >>> loading_weights(jnp.array([[0.5, 0.0], [0.5, 1.0]])).round(3).tolist()
    [0.0, 1.0]
    """
    ratios, axes = principal_components(values, mask)
    weights = (ratios[:, None] * jnp.abs(axes)).sum(axis=0)
    return weights / weights.sum()
