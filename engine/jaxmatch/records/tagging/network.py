"""The BiLSTM-CRF, over rows of packed sentences.

A break between two sentences clears the LSTM's state and takes a tag of its own, whose row and
column of the transitions are the CRF's start and end scores. Packing so changes no result.
"""

import math
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxmatch.records.tagging.features import SHAPE_WIDTH, TEXT_FEATURES
from jaxmatch.records.tagging.packing import pack
from jaxmatch.records.tagging.spans import allowed_transitions, tag_count
from jaxmatch.runtime.tiles import map_tiles
from jaxmatch_kernels import crf, lstm

_STEPS, _TILE_STEPS = 256, 16_384
# The share of the dropout rate at which each feature is hidden: pairs and words most, as they are
# the easiest to learn by heart.
_HIDING = (0.3, 1.4, 1.4, 1.4, 0.6, 0.6, 0.6)
_MOST_HIDDEN = 0.95
_MARGIN = 1.0


class Network(nn.Module):
    text_rows: int
    shape_rows: int
    width: int
    hidden: int
    types: int
    dropout: float = 0.0

    @nn.compact
    def __call__(self, features: Array, key: Array | None = None) -> tuple[Array, Array]:
        """Emissions [B, T, K] and transitions [K, K] for `features` [B, T, 7]; a key trains."""
        tags = tag_count(self.types)
        zeros, float32 = nn.initializers.zeros, jnp.float32
        text = self.param("text", zeros, (self.text_rows, self.width), float32)
        shape = self.param("shape", zeros, (self.shape_rows, SHAPE_WIDTH), float32)
        weights = self.param(
            "lstm", lambda key: lstm.init(key, self.width + SHAPE_WIDTH, self.hidden)._asdict()
        )
        transitions = self.param("transitions", zeros, (tags, tags), float32)

        rows = features.transpose(2, 1, 0)
        live = rows[TEXT_FEATURES] > 0
        keys = [None] * 3 if key is None else list(jax.random.split(key, 3))
        # Hiding whole features teaches the network to manage with a word that it has never seen.
        rates = np.minimum(self.dropout * np.array(_HIDING, "f4"), _MOST_HIDDEN)[:, None, None]
        seen = (rows > 0).astype(float32) * _kept(keys[0], rows.shape, rates)

        def embedded(table: Array, which: slice) -> Array:
            return (
                table.at[rows[which]].get(mode="promise_in_bounds") * seen[which, ..., None]
            ).sum(0)

        parts = embedded(text, slice(TEXT_FEATURES)), embedded(shape, slice(TEXT_FEATURES, None))
        inputs = jnp.concatenate(parts, -1)
        inputs *= _kept(keys[1], inputs.shape, self.dropout)
        states = lstm.bilstm(lstm.Weights(**weights), inputs, live)
        states *= _kept(keys[2], states.shape, self.dropout)
        scores = nn.Dense(tags, precision="highest", name="output")(states)
        possible = live[..., None] != (jnp.arange(tags) == tags - 1)[None, None]
        return (
            jnp.where(possible, scores, -jnp.inf).swapaxes(0, 1),
            jnp.where(allowed_transitions(self.types), transitions, -jnp.inf),
        )


def _kept(key: Array | None, shape: tuple[int, ...], rate: Any) -> Any:
    """A dropout mask, from one random byte a value: a quarter of `nn.Dropout`'s random bits."""
    if key is None:
        return 1.0
    size = math.prod(shape)
    words = jax.random.bits(key, (-(-size // 4),), jnp.uint32)
    draws = jax.lax.bitcast_convert_type(words, jnp.uint8).reshape(-1)[:size].reshape(shape)
    return (draws.astype(jnp.float32) >= 256 * rate).astype(jnp.float32) / (1 - rate)


def _scores(network: Network, params: Any, features: Array, key: Array | None = None) -> Any:
    return network.apply({"params": params}, features, key)


def best_tags(features: Array, params: Any, *, network: Network) -> Array:
    """[B, T] the best legal tags."""
    emissions, transitions = _scores(network, params, features)
    return crf.viterbi(emissions, transitions, start=transitions[-1]).tags


def tag_stream(
    network: Network, params: Any, features: np.ndarray, offsets: np.ndarray
) -> np.ndarray:
    """[characters] the best legal tags of a stream, on the chosen devices."""
    starts, lengths = offsets[:-1], np.diff(offsets) - 1
    tags = np.zeros(len(features), np.int32)
    widths = _STEPS << np.frexp(lengths // _STEPS)[1].astype(np.int64)
    for steps in np.unique(widths[lengths > 0]).tolist():
        packed = pack(starts[widths == steps], lengths[widths == steps], steps)
        tile = max(1, _TILE_STEPS // steps)
        # Padding is position -1, the stream's last break, which takes the break's tag.
        rows = [features[packed]]
        tags[packed] = map_tiles(best_tags, rows, params, tile=tile, smallest=tile, network=network)
    return tags


def loss(params: Any, network: Network, features: Array, tags: Array, key: Array) -> Array:
    """The negative log-likelihood of `tags` [B, T], for each step of a row.

    Wrong tags get a start of `_MARGIN`, so that the right ones must win clearly.
    """
    emissions, transitions = _scores(network, params, features, key)
    emissions += _MARGIN * (tags[..., None] != jnp.arange(len(transitions))[None, None])
    likelihood = crf.log_likelihood(
        emissions, transitions, tags, start=transitions[-1], moderate=True
    )
    return -likelihood.sum() / tags.size
