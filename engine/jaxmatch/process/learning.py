"""The paper's method on real models: pad pairs into buckets, train, and compare the vectors."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import numpy as np

from jaxmatch.process.profiles import Profile
from jaxmatch.process.settings import Training
from jaxmatch.runtime.buckets import bucket, pad
from jaxmatch.runtime.devices import on_cpu
from jaxmatch.runtime.tiles import map_tiles, slices, spread
from jaxmatch_kernels import mappings
from jaxmatch_kernels.alternating import ModelPair, Rates, Vectors, draw, train

SMALLEST = 32
TILE_ACTIVITIES = 512
_SIZES = ("dimension", "epochs", "negatives")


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
        batch = ModelPair._make(
            map(np.stack, zip(*(_padded(pairs[n], size, room) for n in numbers), strict=True))
        )
        vectors = learn(batch, kind, training, seed)
        tile = _tile(batch)
        rows = [vectors.activities, vectors.mapping]
        similarities = map_tiles(_similarities, rows, tile=tile, smallest=tile)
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


def learn(pairs: ModelPair, kind: str, training: Training, seed: int) -> Vectors:
    """`alternating.train` for a batch of any length, on every core or device; NumPy in and out."""
    return (on_cores if on_cpu() else on_devices)(pairs, kind, training, seed)


def on_devices(pairs: ModelPair, kind: str, training: Training, seed: int) -> Vectors:
    tile, shared = _tile(pairs), (np.uint32(seed), _rates(training))
    return map_tiles(_train, [pairs], *shared, tile=tile, smallest=tile, **_shape(kind, training))


def on_cores(pairs: ModelPair, kind: str, training: Training, seed: int) -> Vectors:
    """JAX makes the same draws as on any device, and the numba twin takes the steps."""
    from jaxmatch_kernels.alternating_cpu import fit_into

    def run(rows: slice) -> Vectors:
        some = jax.tree.map(lambda each: np.array(each[rows]), pairs)
        start, negatives = draws(some, kind, training, seed)
        vectors = jax.tree.map(lambda each: np.repeat(each[None], len(negatives), 0), start)
        fit_into(vectors, some, negatives, _rates(training))
        return vectors

    tiles = spread(run, slices(len(pairs.triples), _tile(pairs)))
    return jax.tree.map(lambda *parts: np.concatenate(parts), *tiles)


def draws(pairs: ModelPair, kind: str, training: Training, seed: int) -> tuple[Any, np.ndarray]:
    """The start and the negatives that `learn` uses, for at most a tile of pairs."""
    padded = jax.tree.map(lambda each: pad(each, _tile(pairs)), pairs)
    start, negatives = jax.device_get(_draw(padded, np.uint32(seed), **_shape(kind, training)))
    return start, negatives[: len(pairs.triples)]


def _tile(pairs: ModelPair) -> int:
    return max(1, TILE_ACTIVITIES // (pairs.triples.shape[2] + 1))


def _rates(training: Training) -> Rates:
    return Rates(*np.array([training.learning_rate, training.alpha, training.decay], np.float32))


def _shape(kind: str, training: Training) -> dict[str, Any]:
    """The options that are fixed at compilation."""
    return {"kind": kind} | {name: getattr(training, name) for name in _SIZES}


def _train(pairs: ModelPair, seed: jax.Array, rates: Rates, **options: Any) -> Vectors:
    return train(pairs, jax.random.key(seed), rates, **options)


@jax.jit(static_argnames=("kind", *_SIZES))
def _draw(pairs: ModelPair, seed: jax.Array, **options: Any) -> tuple[Vectors, jax.Array]:
    return draw(pairs, jax.random.key(seed), **options)


@jax.vmap
def _similarities(activities: jax.Array, mapping: jax.Array) -> jax.Array:
    return 1 / (1 + mappings.distance(mapping, activities[0, :, None], activities[1]))
