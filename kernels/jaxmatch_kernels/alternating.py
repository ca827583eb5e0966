"""Two models' activity vectors, learned by Adam steps that alternate between two losses.

    L = L_vec + alpha * L_map

`L_vec` is the ComplEx loss of both models' triples, and `L_map` draws known pairs together. Adam
cancels a constant factor on a loss, so `alpha` scales the steps taken on `L_map` instead.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import optax
from jax import Array

from jaxmatch_kernels import mappings
from jaxmatch_kernels.pooling import RELATIONS, pool_tree, take
from jaxmatch_kernels.triples import corrupt, logistic_loss, score


class ModelPair(NamedTuple):
    """Two models, padded to `size` activities. `train` takes a batch of them."""

    triples: Array
    """`[2, size - 1, 3]`. With n activities, triple t is node `n + t`; rows past n - 1 pad."""
    activities: Array
    """`[2]`, each model's n."""
    anchors: Array
    """`[anchors, 2]`, the known pairs' activity in each model."""
    anchor_weights: Array
    """`[anchors]`, zero for padding."""


class Vectors(NamedTuple):
    activities: Array
    """`[2, size, 2 * dimension]`"""
    relations: Array
    mapping: Array


class Rates(NamedTuple):
    learning: float = 0.01
    alpha: float = 1.5
    decay: float = 0.01
    """The factor on the squared norm of the vectors in `L_vec`."""


def train(
    pairs: ModelPair,
    key: Array,
    rates: Rates = Rates(),  # noqa: B008
    *,
    kind: mappings.Kind = "direct",
    dimension: int = 10,
    epochs: int = 100,
    negatives: int = 1,
) -> Vectors:
    """Learn the vectors of a batch of pairs in one compiled loop.

    Every pair gets the same random draws, so its result does not depend on its place in the batch.
    """
    start, drawn = draw(pairs, key, kind, dimension, epochs, negatives)
    return jax.vmap(fit, (None, 0, 0, None))(start, pairs, drawn, rates)


def draw(
    pairs: ModelPair, key: Array, kind: mappings.Kind, dimension: int, epochs: int, negatives: int
) -> tuple[Vectors, Array]:
    """All that is random in training: the start that the pairs share, and each pair's negatives."""
    start_key, noise_key = jax.random.split(key)
    start = initial(start_key, pairs.triples.shape[2] + 1, dimension, kind)
    return start, jax.vmap(lambda pair: draw_negatives(noise_key, pair, epochs, negatives))(pairs)


def initial(key: Array, size: int, dimension: int, kind: mappings.Kind) -> Vectors:
    width = 2 * dimension
    draws = jax.random.normal(key, (2 * size + RELATIONS, width), jnp.float32) * width**-0.5
    activities = draws[RELATIONS:].reshape(2, size, width)
    return Vectors(activities, draws[:RELATIONS], mappings.identity(kind, width))


def draw_negatives(key: Array, pair: ModelPair, epochs: int, negatives: int) -> Array:
    """`[epochs, 2, negatives, size - 1, 3]`, numbered as the pair's triples are."""

    def draw_model(key: Array, triples: Array, count: Array) -> Array:
        copies = jnp.broadcast_to(triples, (epochs, negatives, *triples.shape))
        return corrupt(key, copies, jnp.maximum(2 * count - 1, 1), RELATIONS)

    return jax.vmap(draw_model, out_axes=1)(jax.random.split(key), pair.triples, pair.activities)


def fit(start: Vectors, pair: ModelPair, negatives: Array, rates: Rates) -> Vectors:
    """One step on each loss for every epoch of `negatives`."""
    adam = optax.scale_by_adam()

    def descend(loss, parameters, state, rate):  # type: ignore[no-untyped-def]
        steps, state = adam.update(jax.grad(loss)(parameters), state)
        return jax.tree.map(lambda value, step: value - rate * step, parameters, steps), state

    def epoch(carry, negatives):  # type: ignore[no-untyped-def]
        (activities, relations, mapping), structure, anchoring = carry
        (activities, relations), structure = descend(
            lambda each: vector_loss(*each, pair, negatives, rates.decay),
            (activities, relations),
            structure,
            rates.learning,
        )
        (activities, mapping), anchoring = descend(
            lambda each: anchor_loss(*each, pair),
            (activities, mapping),
            anchoring,
            rates.learning * rates.alpha,
        )
        return (Vectors(activities, relations, mapping), structure, anchoring), None

    states = adam.init(start[:2]), adam.init((start.activities, start.mapping))
    return jax.lax.scan(epoch, (start, *states), negatives)[0][0]


def vector_loss(
    activities: Array, relations: Array, pair: ModelPair, negatives: Array, decay: float
) -> Array:
    """`L_vec` of both models, with one epoch's `negatives`."""
    size = activities.shape[1]
    rows = jnp.arange(size - 1, dtype=jnp.int32)
    is_node = jnp.array([True, False, True])
    signs = jnp.array([1] + [-1] * negatives.shape[1], jnp.float32)[:, None]

    def model_loss(leaves: Array, triples: Array, count: Array, negatives: Array) -> Array:
        real = rows < count - 1
        examples = jnp.concatenate([triples[None], negatives])
        examples = jnp.where(is_node & (examples >= count), examples + size - count, examples)
        examples = jnp.where(real[:, None], examples, is_node * (size + rows[:, None]))
        nodes = pool_tree(leaves, examples[0])
        subjects, kinds, objects = jnp.unstack(examples, axis=-1)
        scores = score(take(nodes, subjects), take(relations, kinds), take(nodes, objects))
        return logistic_loss(scores, signs, real)

    losses = jax.vmap(model_loss)(activities, pair.triples, pair.activities, negatives)
    return losses.sum() + decay * ((activities**2).sum() + (relations**2).sum())


def anchor_loss(activities: Array, mapping: Array, pair: ModelPair) -> Array:
    """`L_map`."""
    sources, targets = jax.vmap(take)(activities, pair.anchors.T)
    return mappings.mapping_loss(mapping, sources, targets, pair.anchor_weights)
