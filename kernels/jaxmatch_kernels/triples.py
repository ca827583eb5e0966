"""ComplEx scores of triples (subject, relation, object), and their logistic loss.

A complex vector is a real array `[..., 2 * dimension]`: the real parts, then the imaginary parts.
Complex parameters would send optax uphill in the imaginary part.
"""

import jax
import jax.numpy as jnp
from jax import Array


def rotate(subjects: Array, relations: Array) -> Array:
    """The complex product `s * w`. Its inner product with an object is the triple's score."""
    return jnp.concatenate(_product(subjects, relations), -1)


def _product(subjects: Array, relations: Array) -> tuple[Array, Array]:
    (s_real, s_imag), (w_real, w_imag) = jnp.split(subjects, 2, -1), jnp.split(relations, 2, -1)
    return w_real * s_real - w_imag * s_imag, w_real * s_imag + w_imag * s_real


def score(subjects: Array, relations: Array, objects: Array) -> Array:
    """`Re <w, s, conj(o)>` for a batch of triples: three `[..., width]` to `[...]`.

    >>> float(score(jnp.array([1.0, 2.0]), jnp.array([0.0, 1.0]), jnp.array([3.0, 1.0])))
    -5.0
    """
    real, imaginary = _product(subjects, relations)
    o_real, o_imag = jnp.split(objects, 2, -1)
    terms = real * o_real + imaginary * o_imag
    # On a CPU, XLA fuses the terms into a product with ones, but stores them all before a `sum`.
    return jnp.matmul(terms, jnp.ones(terms.shape[-1], terms.dtype), precision="highest")


def score_all(subjects: Array, relations: Array, entities: Array) -> Array:
    """Each `(subject, relation)` against every one of `entities[n, width]`: `[..., n]`.

    For the best few only, give `rotate(subjects, relations)` to `top_k`.
    """
    return jnp.matmul(rotate(subjects, relations), entities.T, precision="highest")


def corrupt(key: Array, triples: Array, entities: Array | int, relations: Array | int) -> Array:
    """Negatives for `triples[..., 3]`: in each, one of the three numbers becomes another.

    Subjects and objects are below `entities`, and relations below `relations`.
    """
    draws = jax.random.uniform(key, (2, *triples.shape[:-1], 1), jnp.float32)
    counts = jnp.stack([jnp.asarray(n, jnp.int32) for n in (entities, relations, entities)])
    counts = jnp.broadcast_to(counts, triples.shape)
    shifts = 1 + (draws[0] * (counts - 1).astype(jnp.float32)).astype(jnp.int32)
    shifted = triples + shifts
    chosen = (draws[1] * 3).astype(jnp.int32) == jnp.arange(3, dtype=jnp.int32)
    return jnp.where(chosen, jnp.where(shifted >= counts, shifted - counts, shifted), triples)


def logistic_loss(scores: Array, signs: Array, weights: Array | float = 1.0) -> Array:
    """`sum(weights * log(1 + exp(-signs * scores)))`, with a sign of -1 for each negative."""
    return (weights * jax.nn.softplus(-signs * scores)).sum()
