"""The paper's method on real models: pad pairs into buckets, train, and compare the vectors."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import numpy as np

from jaxmatch.process.profiles import Profile
from jaxmatch.process.settings import Training
from jaxmatch.runtime.buckets import bucket, pad
from jaxmatch.runtime.tiles import map_tiles
from jaxmatch_kernels import mappings
from jaxmatch_kernels.alternating import ModelPair, Rates, train

SMALLEST = 32
TILE_ACTIVITIES = 128


class Anchored(NamedTuple):
    source: Profile
    target: Profile
    anchors: np.ndarray


def learned_similarities(
    pairs: Sequence[Anchored], kind: str, training: Training, seed: int
) -> list[np.ndarray]:
    """`1 / (1 + distance)` between each mapped source activity and each target activity."""
    buckets = defaultdict(list)
    for number, (source, target, anchors) in enumerate(pairs):
        size = bucket(max(len(source), len(target)), SMALLEST)
        buckets[size, bucket(len(anchors), size)].append(number)
    found = {}
    for (size, room), numbers in buckets.items():
        batch = ModelPair(
            *map(np.stack, zip(*(_padded(pairs[n], size, room) for n in numbers), strict=True))
        )
        tile = max(1, TILE_ACTIVITIES // size)
        similarities = map_tiles(
            _similarities,
            [batch],
            np.uint32(seed),
            Rates(*map(np.float32, (training.learning_rate, training.alpha, training.decay))),
            tile=tile,
            smallest=tile,
            kind=kind,
            dimension=training.dimension,
            epochs=training.epochs,
            negatives=training.negatives,
        )
        for number, matrix in zip(numbers, similarities, strict=True):
            found[number] = matrix[: len(pairs[number].source), : len(pairs[number].target)]
    return [found[number] for number in range(len(pairs))]


def _padded(pair: Anchored, size: int, room: int) -> tuple[np.ndarray, ...]:
    return (
        np.stack([pad(each.triples, size - 1) for each in pair[:2]]),
        np.array([len(pair.source), len(pair.target)], np.int32),
        pad(pair.anchors.astype(np.int32), room),
        pad(np.ones(len(pair.anchors), np.float32), room),
    )


def _similarities(pairs: ModelPair, seed: jax.Array, rates: Rates, **options: Any) -> jax.Array:
    def compare(activities: jax.Array, mapping: jax.Array) -> jax.Array:
        return 1 / (1 + mappings.distance(mapping, activities[0, :, None], activities[1]))

    vectors = train(pairs, jax.random.key(seed), rates, **options)
    return jax.vmap(compare)(vectors.activities, vectors.mapping)
