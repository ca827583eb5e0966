"""Alternating training for CPUs: the numba twin of `alternating.fit`, with gradients by hand.

XLA spends most of an epoch dispatching the small steps of a tree walk; here they are plain loops.
"""

from typing import Any

import numpy as np

from jaxmatch_kernels.native import native
from jaxmatch_kernels.pooling import LOOP, PARALLEL, SEQUENCE

# Sums may be taken in any order, so that they vectorise. Unsigned indices need no wrapping.
_loop = native(fastmath={"reassoc", "contract"}, no_cpython_wrapper=True, no_cfunc_wrapper=True)
_at = np.uint64
_ONE, _HALF = np.float32(1), np.float32(0.5)


@native
def fit_into(vectors: Any, pairs: Any, negatives: np.ndarray, rates: Any) -> None:
    """Train a batch in place. Each array is as in `alternating.fit`, with a leading batch axis.

    `vectors` starts as the initial values, and is contiguous float32.
    """
    for n in range(len(negatives)):
        activities, relations = vectors.activities[n], vectors.relations[n]
        _, size, width = activities.shape
        leaves, mapping = activities.reshape(-1, width), vectors.mapping[n].reshape(-1, width)
        nodes = np.empty((2 * size, width), np.float32)
        totals = np.empty_like(nodes)
        of_leaves, of_relations = np.empty_like(leaves), np.empty_like(relations)
        of_mapping = np.empty_like(mapping)
        moments = _moments(leaves), _moments(relations), _moments(leaves), _moments(mapping)
        for epoch in range(negatives.shape[1]):
            _scaled(of_leaves, leaves, rates.decay / _HALF)
            _scaled(of_relations, relations, rates.decay / _HALF)
            for side in range(2):
                count = pairs.activities[n, side]
                triples = pairs.triples[n, side, : max(count - 1, 0)]
                _scaled(nodes[:count], activities[side], _ONE)
                totals[:] = 0
                _pool(nodes, triples, count)
                _score(nodes, relations, triples, _ONE, totals, of_relations)
                for drawn in negatives[n, epoch, side]:
                    _score(nodes, relations, drawn[: len(triples)], -_ONE, totals, of_relations)
                _unpool(nodes, triples, count, totals, of_leaves[side * size :])
            _adam(leaves, of_leaves, moments[0], epoch, rates.learning)
            _adam(relations, of_relations, moments[1], epoch, rates.learning)
            _anchor(
                leaves, mapping, pairs.anchors[n], pairs.anchor_weights[n], of_leaves, of_mapping
            )
            _adam(leaves, of_leaves, moments[2], epoch, rates.learning * rates.alpha)
            _adam(mapping, of_mapping, moments[3], epoch, rates.learning * rates.alpha)


@_loop
def _moments(values: np.ndarray) -> np.ndarray:
    return np.zeros((2, values.size), np.float32)


@_loop
def _scaled(out: np.ndarray, values: np.ndarray, factor: np.float32) -> None:
    into, given = out.reshape(-1), values.reshape(-1)
    for i in range(len(into)):
        into[i] = factor * given[i]


@_loop
def _shares(subject: np.float32, relation: int, target: np.float32) -> tuple[Any, Any]:
    if relation == SEQUENCE or relation == LOOP:  # noqa: SIM109 (a tuple would not vectorise)
        return -_ONE, _ONE
    share = _HALF if relation == PARALLEL else np.float32(subject >= target)
    return share, _ONE - share


@_loop
def _pool(nodes: np.ndarray, triples: np.ndarray, count: int) -> None:
    for t in range(len(triples)):
        s, relation, o, node = _at(triples[t, 0]), triples[t, 1], _at(triples[t, 2]), _at(count + t)
        for i in range(nodes.shape[1]):
            of_subject, of_object = _shares(nodes[s, i], relation, nodes[o, i])
            nodes[node, i] = of_subject * nodes[s, i] + of_object * nodes[o, i]


@_loop
def _unpool(
    nodes: np.ndarray, triples: np.ndarray, count: int, totals: np.ndarray, of_leaves: np.ndarray
) -> None:
    """Hand each node's gradient down to its children, and add the leaves' to `of_leaves`."""
    for t in range(len(triples) - 1, -1, -1):
        s, relation, o, node = _at(triples[t, 0]), triples[t, 1], _at(triples[t, 2]), _at(count + t)
        for i in range(nodes.shape[1]):
            of_subject, of_object = _shares(nodes[s, i], relation, nodes[o, i])
            totals[s, i] += of_subject * totals[node, i]
            totals[o, i] += of_object * totals[node, i]
    into, given = of_leaves.reshape(-1), totals.reshape(-1)
    for i in range(count * nodes.shape[1]):
        into[i] += given[i]


@_loop
def _score(
    nodes: np.ndarray,
    relations: np.ndarray,
    triples: np.ndarray,
    sign: np.float32,
    totals: np.ndarray,
    of_relations: np.ndarray,
) -> None:
    """Add the gradient of `log(1 + exp(-sign * score))` for each of `triples`."""
    half = _at(nodes.shape[1] // 2)
    for t in range(len(triples)):
        s, w, o = _at(triples[t, 0]), _at(triples[t, 1]), _at(triples[t, 2])
        score = np.float32(0)
        for i in range(half):
            a, b, c, d = nodes[s, i], nodes[s, half + i], relations[w, i], relations[w, half + i]
            score += (a * c - b * d) * nodes[o, i] + (b * c + a * d) * nodes[o, half + i]
        slope = -sign / (_ONE + np.exp(sign * score))
        for i in range(half):
            a, b, c, d = nodes[s, i], nodes[s, half + i], relations[w, i], relations[w, half + i]
            e, f = slope * nodes[o, i], slope * nodes[o, half + i]
            totals[s, i] += c * e + d * f
            totals[s, half + i] += c * f - d * e
            totals[o, i] += slope * (a * c - b * d)
            totals[o, half + i] += slope * (b * c + a * d)
            of_relations[w, i] += a * e + b * f
            of_relations[w, half + i] += a * f - b * e


@_loop
def _anchor(
    leaves: np.ndarray,
    mapping: np.ndarray,
    anchors: np.ndarray,
    weights: np.ndarray,
    of_leaves: np.ndarray,
    of_mapping: np.ndarray,
) -> None:
    """Set the gradients of `L_map`. `mapping` has no row, one (a translation), or is square."""
    width = leaves.shape[1]
    of_leaves[:] = 0
    of_mapping[:] = 0
    gap = np.empty(width, np.float32)
    for n in range(len(weights)):
        if weights[n] == 0:
            continue
        a, b = _at(anchors[n, 0]), _at(len(leaves) // 2 + anchors[n, 1])
        for i in range(width):
            mapped = np.float32(0) if len(mapping) > 1 else leaves[a, i]
            if len(mapping) == 1:
                mapped += mapping[0, i]
            elif len(mapping):
                for j in range(width):
                    mapped += mapping[i, j] * leaves[a, j]
            gap[i] = mapped - leaves[b, i]
        squares = np.float32(1e-12)
        for i in range(width):
            squares += gap[i] * gap[i]
        scale = weights[n] / np.sqrt(squares)
        for i in range(width):
            slope = scale * gap[i]
            of_leaves[b, i] -= slope
            if len(mapping) > 1:
                for j in range(width):
                    of_leaves[a, j] += slope * mapping[i, j]
                    of_mapping[i, j] += slope * leaves[a, j]
            else:
                of_leaves[a, i] += slope
                if len(mapping):
                    of_mapping[0, i] += slope


@_loop
def _adam(
    parameters: np.ndarray, gradients: np.ndarray, moments: np.ndarray, epoch: int, rate: float
) -> None:
    """One step of `optax.scale_by_adam` with its defaults."""
    values, slopes = parameters.reshape(-1), gradients.reshape(-1)
    step = np.float32(rate / (1 - 0.9 ** (epoch + 1)))
    unbias = np.float32(1 / (1 - 0.999 ** (epoch + 1)))
    means, squares = moments[0], moments[1]
    for i in range(len(values)):
        means[i] = np.float32(0.9) * means[i] + np.float32(0.1) * slopes[i]
        squares[i] = np.float32(0.999) * squares[i] + np.float32(0.001) * slopes[i] * slopes[i]
        values[i] -= step * means[i] / (np.sqrt(squares[i] * unbias) + np.float32(1e-8))
