"""Passes over tagged text with Adam, keeping a moving average of the weights."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import jax
import numpy as np
import optax
from jax import Array

from jaxmatch.records.segmenting import Stream
from jaxmatch.records.settings import TaggerSettings
from jaxmatch.records.tagging.features import Vocabulary, features, with_pairs
from jaxmatch.records.tagging.network import Network, loss
from jaxmatch.records.tagging.packing import pack
from jaxmatch.records.tagging.remixing import remix
from jaxmatch.records.tagging.spans import END, Sentence, to_tags
from jaxmatch.runtime.buckets import bucket, pad
from jaxmatch.runtime.progress import progress
from jaxmatch.runtime.tiles import spread

ROWS, STEPS = 16, 128
# A small corpus is repeated within a pass, so that patience means about as much for every size.
FEWEST_BATCHES = 12
# The average of the weights looks back over about this share of all the steps so far.
_MEMORY = 0.2


class _State(NamedTuple):
    params: Any
    average: Any
    optimiser: Any
    step: Array


def initial_params(
    network: Network, vocabulary: Vocabulary, vectors: Mapping[str, np.ndarray], seed: int
) -> Any:
    """Characters and shapes start at random or from `vectors`; pairs and words start at zero."""
    random = np.random.default_rng(seed)
    drawn = jax.jit(network.init)(jax.random.key(seed), np.zeros((1, 1, 7), np.int32))
    params = jax.tree.map(np.array, drawn["params"])
    scale = 0.2
    characters = params["text"][1 : 1 + len(vocabulary.characters)]
    characters[:] = random.normal(0, scale, characters.shape)
    params["shape"][1:] = random.normal(0, scale, params["shape"][1:].shape)
    if vectors:
        given = np.stack(list(vectors.values()))
        rows = np.searchsorted(vocabulary.characters, list(map(ord, vectors)))
        characters[rows] = given * scale / (given.std() or 1)
    return params


def epochs(
    network: Network,
    params: Any,
    sentences: Sequence[Sentence],
    stream: Stream,
    vocabulary: Vocabulary,
    types: Sequence[str],
    settings: TaggerSettings,
) -> Iterator[tuple[float, Any]]:
    """After each pass over the text, its mean loss and the averaged weights."""
    given_rows, given_tags = features(stream, vocabulary), to_tags(sentences, types)
    word_starts = np.isin(np.arange(len(given_tags)), stream.word_offsets)
    repeats, steps = max(1, FEWEST_BATCHES * ROWS * STEPS // len(given_tags)), STEPS
    random, key = np.random.default_rng(settings.seed), jax.random.key(settings.seed)
    optimiser = jax.jit(_optimiser(settings.rate).init)(params)
    live, average = jax.device_put((params, params), may_alias=False)
    state = _State(live, average, optimiser, jax.numpy.int32(0))
    for epoch in range(1, settings.epochs + 1):
        mixes = (remix(given_tags, stream.word_offsets, len(types), random) for _ in range(repeats))
        at = np.concatenate(list(mixes))
        rows, tags = with_pairs(given_rows[at], stream.codes[at], vocabulary), given_tags[at]
        starts, lengths = _pieces(tags, word_starts[at])
        order, steps = random.permutation(len(starts)), bucket(int(lengths.max()) + 1, steps)
        packed = pack(starts[order], lengths[order], steps)
        # Position -1 is the stream's last break, so padding needs no case of its own.
        batches = pad(packed, -(-len(packed) // ROWS) * ROWS, value=-1).reshape(-1, ROWS, steps)
        total = 0.0
        with progress(f"epoch {epoch}", len(batches)) as advance:
            for batch in batches:
                state, value = _step(state, rows[batch], tags[batch], key, network, settings.rate)
                total += float(value)
                advance()
        yield total / len(batches), jax.tree.map(np.array, state.average)


def _pieces(tags: np.ndarray, word_starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Starts and lengths of the sentences, with long ones cut between entities and words."""
    ends = np.flatnonzero(tags == tags[-1])
    after_entity = (tags > 0) & ((tags - 1) % 4 >= END)
    cuts = np.flatnonzero(after_entity | ((tags == 0) & np.roll(word_starts, -1))) + 1
    cuts = np.union1d(cuts, ends)
    pieces = []
    for start, end in zip([0, *(ends + 1).tolist()], ends.tolist(), strict=False):
        while end - start >= STEPS:
            share = -(-(end - start) // -(-(end - start) // (STEPS - 1)))
            at = np.searchsorted(cuts, start + share, "right")
            cut = cuts[at - 1] if at and cuts[at - 1] > start else cuts[at]
            if cut - start >= STEPS and not tags[start : start + share].any():
                cut = start + share  # One endless word.
            pieces.append((start, cut - start))
            start = cut
        if start < end:
            pieces.append((start, end - start))
    starts, lengths = np.array(pieces, np.int64).T
    return starts, lengths


def _optimiser(rate: float) -> optax.GradientTransformation:
    return optax.adam(rate, b2=0.99, eps=1e-4)


@partial(jax.jit, static_argnames="network")
def _gradient(
    state: _State, rows: Array, tags: Array, key: Array, half: int, network: Network
) -> Any:
    key = jax.random.fold_in(key, 2 * state.step + half)
    return jax.value_and_grad(loss)(state.params, network, rows, tags, key)


@partial(jax.jit, static_argnames="rate", donate_argnames="state")
def _update(state: _State, halves: Sequence[Any], rate: float) -> tuple[_State, Array]:
    value, gradient = jax.tree.map(lambda a, b: (a + b) / 2, *halves)
    updates, optimiser = _optimiser(rate).update(gradient, state.optimiser)
    params = optax.apply_updates(state.params, updates)
    share = 1 / (1 + _MEMORY * state.step.astype(np.float32))
    average = optax.incremental_update(params, state.average, share)
    return _State(params, average, optimiser, state.step + 1), value


def _step(
    state: _State, rows: np.ndarray, tags: np.ndarray, key: Array, network: Network, rate: float
) -> tuple[_State, Array]:
    """XLA runs a recurrence on one core, so the batch's two halves go to two threads."""

    def gradient(half: int) -> Any:
        return jax.block_until_ready(
            _gradient(state, rows[half::2], tags[half::2], key, half, network)
        )

    return _update(state, list(spread(gradient, range(2))), rate)
