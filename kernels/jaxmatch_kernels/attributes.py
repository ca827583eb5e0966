"""Similarity of concepts by their attributes' names, data types and values."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike


class Attributes(NamedTuple):
    """All attributes, and which concepts have them.

    Attributes:
        names: float32[attributes, features], unit vectors.
        types: int32[attributes], −1 where unstated.
        values: float32[attributes, features], unit vectors, or zero where there is no value.
        owned: int32[concepts, width], rows of the above, padded with −1.
    """

    names: ArrayLike
    types: ArrayLike
    values: ArrayLike
    owned: ArrayLike


@jax.jit
def attribute_similarity(
    attributes: Attributes,
    a: ArrayLike,
    b: ArrayLike,
    weights: tuple[float, float, float] = (0.5, 0.2, 0.3),
) -> Array:
    """float32[...]: similarity of the concepts `a` and `b`, int32 arrays of one shape.

    Two attributes score the mean, under `weights`, of the cosine of their names, the equality
    of their types and the cosine of their values; a part that neither states is left out. Each
    attribute of either concept is paired with its best partner in the other, and the concepts
    score the mean over those pairs: 0 where one of them has no attribute.
    """
    names, types, values, owned = map(jnp.asarray, attributes)
    by_name, by_type, by_value = jnp.asarray(weights, jnp.float32)
    left, right = owned[a], owned[b]
    rows, columns = left[..., :, None], right[..., None, :]

    def cosine(vectors: Array) -> Array:
        products = jnp.einsum(
            "...if,...jf->...ij", vectors[left], vectors[right], precision="highest"
        )
        return jnp.maximum(products, 0)

    valued = (values != 0).any(axis=-1)
    type_weight = jnp.where((types[rows] >= 0) | (types[columns] >= 0), by_type, 0)
    value_weight = jnp.where(valued[rows] | valued[columns], by_value, 0)
    same_type = jnp.where(types[rows] == types[columns], type_weight, 0)
    scores = by_name * cosine(names) + same_type + value_weight * cosine(values)
    scores /= jnp.maximum(by_name + type_weight + value_weight, 1e-30)
    scores = jnp.where((rows >= 0) & (columns >= 0), scores, 0)
    total = scores.max(axis=-1).sum(axis=-1) + scores.max(axis=-2).sum(axis=-1)
    count = (jnp.concatenate([left, right], axis=-1) >= 0).sum(axis=-1, dtype=jnp.float32)
    return total / jnp.maximum(count, 1)
