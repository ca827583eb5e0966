import math
from functools import partial

import numpy as np

from jaxmatch_kernels.encoder import Affine, Layer, Weights, encode
from tests.kernels.portable import assert_portable

WIDTH, HEADS = 8, 2


def random_weights(rng):
    def affine(*shape):
        return Affine(*(rng.standard_normal(each, np.float32) / 2 for each in (shape, shape[0])))

    def layer():
        square = [affine(WIDTH, WIDTH) for _ in range(4)]
        return Layer(*square, affine(WIDTH), affine(20, WIDTH), affine(WIDTH, 20), affine(WIDTH))

    return Weights(affine(WIDTH), (layer(), layer()))


def plain_bert(tokens, weights):
    def dense(x, layer):
        return x @ layer.weight.T + layer.bias

    def norm(x, layer):
        return (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True) * layer.weight + layer.bias

    x = norm(tokens.astype(np.float64), weights.input_norm)
    for layer in weights.layers:
        heads = []
        for q, k, v in zip(*(np.split(dense(x, e), HEADS, 1) for e in layer[:3]), strict=True):
            attention = np.exp(q @ k.T / math.sqrt(WIDTH / HEADS))
            heads.append(attention / attention.sum(1, keepdims=True) @ v)
        x = norm(x + dense(np.hstack(heads), layer.attended), layer.attended_norm)
        wide = dense(x, layer.expand)
        wide *= (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) / 2
        x = norm(x + dense(wide, layer.contract), layer.output_norm)
    return x


def test_packed_labels_get_the_vectors_that_they_would_alone():
    rng = np.random.default_rng(0)
    weights, embedded = random_weights(rng), rng.standard_normal((2, 7, WIDTH), np.float32)
    segments = np.int32([[1, 1, 1, 2, 2, 0, 0], [3, 4, 4, 4, 4, 4, 4]])
    found = np.asarray(encode(embedded, segments, weights, heads=HEADS))
    for label in range(1, 5):
        expected = plain_bert(embedded[segments == label], weights)
        np.testing.assert_allclose(found[segments == label], expected, atol=1e-4)
    assert_portable(partial(encode, heads=HEADS), embedded, segments, weights)
