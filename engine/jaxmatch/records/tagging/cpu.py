"""The network's forward pass on a CPU, through the numba twins of its kernels."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from jaxmatch.records.tagging.features import TEXT_FEATURES
from jaxmatch.records.tagging.spans import allowed_transitions
from jaxmatch.runtime.tiles import spread
from jaxmatch_kernels.crf_cpu import viterbi_into
from jaxmatch_kernels.lstm_cpu import (
    ROWS,
    Folded,
    Panels,
    affine_into,
    bilstm_into,
    fold,
    panels,
)
from jaxmatch_kernels.native import native

# Characters in one go: enough to keep the six runs even, few enough for the cache.
_CHUNK = 8192
_SHARE = 16 * _CHUNK


class Layers(NamedTuple):
    lstm: Folded
    text_rows: int
    output: Panels
    transitions: np.ndarray
    start: np.ndarray
    end: np.ndarray


def layers(params: Any, types: int) -> Layers:
    """`Network`'s parameters, laid out for `tag_stream`."""
    inputs, recurrent, bias = (params["lstm"][name] for name in ("inputs", "recurrent", "bias"))
    text, shape = params["text"], params["shape"]
    vectors = np.zeros((len(text) + len(shape), inputs.shape[1]), np.float32)
    vectors[1 : len(text), : text.shape[1]], vectors[len(text) + 1 :, text.shape[1] :] = (
        text[1:],
        shape[1:],
    )
    lstm = fold(vectors, inputs, recurrent, bias)
    kernel = params["output"]["kernel"].reshape(2, recurrent.shape[1], -1)[..., :-1]
    kernel = np.pad(kernel, [(0, 0), (0, lstm.forward.depth - kernel.shape[1]), (0, 0)])
    output = panels(np.concatenate(kernel), params["output"]["bias"][:-1])
    moves = np.where(allowed_transitions(types), params["transitions"], np.float32(-np.inf))
    chain = (part.copy() for part in (moves[:-1, :-1], moves[-1, :-1], moves[:-1, -1]))
    return Layers(lstm, len(text), output, *chain)


def tag_stream(net: Layers, features: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """[characters] the best legal tags of a stream, with O at its breaks."""
    tags = np.zeros(len(features), np.int32)
    cuts = np.searchsorted(offsets, np.arange(0, len(features), _SHARE)).tolist()
    shares = (offsets[first : last + 1] for first, last in pairwise([*cuts, len(offsets) - 1]))
    list(spread(lambda share: _tag_into(net, features, share, tags), shares))
    return tags


@native
def _tag_into(net: Layers, features: np.ndarray, offsets: np.ndarray, tags: np.ndarray) -> None:
    first = 0
    length, score = np.empty(1, np.int32), np.empty(1, np.float32)
    while first < len(offsets) - 1:
        last = min(np.searchsorted(offsets, offsets[first] + _CHUNK), len(offsets) - 1)
        bounds = offsets[first : last + 1] - offsets[first]
        emissions = _emissions(net, features[offsets[first] : offsets[last]], bounds)
        for n in range(last - first):
            length[0] = bounds[n + 1] - bounds[n] - 1
            own = emissions[bounds[n] : bounds[n + 1] - 1].reshape(1, length[0], len(net.start))
            out = tags[offsets[first + n] :][: length[0]].reshape(1, length[0])
            viterbi_into(own, net.transitions, length, net.start, net.end, out, score)
        first = last


@native
def _emissions(net: Layers, features: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    size, indices = len(features), features.copy()
    indices[:, TEXT_FEATURES:] += net.text_rows
    states = np.empty((size + ROWS, net.output.depth), np.float32)
    states[size:] = 0
    bilstm_into(net.lstm, indices, offsets, states)
    emissions = np.empty((size + ROWS, len(net.start)), np.float32)
    scores = np.empty((ROWS, net.output.width), np.float32)
    for at in range(0, size, ROWS):
        affine_into(net.output, states[at:].reshape(-1), scores.reshape(-1))
        for row in range(ROWS):
            for k in range(len(net.start)):
                emissions[at + row, k] = scores[row, k]
    return emissions
