"""Maps from one model's vector space to another's, and their loss on known pairs."""

from typing import Literal

import jax.numpy as jnp
from jax import Array

Kind = Literal["direct", "translation", "linear"]


def identity(kind: Kind, width: int) -> Array:
    """The parameters of the map that changes nothing: none, a vector or a matrix."""
    if kind == "linear":
        return jnp.eye(width, dtype=jnp.float32)
    return jnp.zeros({"direct": 0, "translation": width}[kind], jnp.float32)


def apply(mapping: Array, vectors: Array) -> Array:
    """`a`, `a + v` or `M a` for each of `vectors[..., width]`; the map's shape tells which."""
    if mapping.ndim == 2:
        return jnp.matmul(vectors, mapping.T, precision="highest")
    return vectors + mapping if mapping.size else vectors


def distance(mapping: Array, sources: Array, targets: Array) -> Array:
    """`|map(a) - b|`, with a gradient where the two meet."""
    return jnp.sqrt(((apply(mapping, sources) - targets) ** 2).sum(-1) + 1e-12)


def mapping_loss(
    mapping: Array, sources: Array, targets: Array, weights: Array | float = 1.0
) -> Array:
    return (weights * distance(mapping, sources, targets)).sum()
