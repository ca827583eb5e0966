"""The sentence encoder on short labels: MiniLM-L6's shape, with random weights."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import erf, softmax

from jaxmatch.hardware.workloads.workload import Workload, deviation
from jaxmatch.labels.forward import forward, placed
from jaxmatch_kernels.encoder_weights import Affine, Layer, Weights

LAYERS, WIDTH, HEADS = 6, 384, 12


class Encoding(Workload):
    unit = "labels"
    shape = "a label of 4 to 10 tokens through 6 layers of width 384"
    counting = (
        "2 operations a dense weight and real token, leaving out attention and padding; "
        "embeddings, weights and outputs move once"
    )
    core_batch, accelerator_batch = 215, 32_001

    def __init__(self, batch: int, layers: int = LAYERS) -> None:
        super().__init__(batch)
        self.weights = Weights(self._norm(), tuple(self._layer() for _ in range(layers)))
        self.lengths = self.random.integers(4, 11, batch)
        self.labels = np.split(self.normal(self.lengths.sum(), WIDTH), self.lengths.cumsum()[:-1])
        tokens, dense = int(self.lengths.sum()), layers * 12 * WIDTH**2
        self.work, self.operations = batch, 2 * dense * tokens
        self.traffic = 4 * (dense + 2 * WIDTH * tokens)

    def _norm(self) -> Affine:
        return Affine(1 + self.normal(WIDTH) / 10, self.normal(WIDTH) / 10)

    def _layer(self) -> Layer:
        def dense(outputs: int = WIDTH, inputs: int = WIDTH) -> Affine:
            weight = self.normal(outputs, inputs) / np.float32(inputs**0.5)
            return Affine(weight, weight[:, 0].copy())

        wide = dense(4 * WIDTH), dense(inputs=4 * WIDTH)
        return Layer(dense(), dense(), dense(), dense(), self._norm(), *wide, self._norm())

    def call(self, rows: int) -> Callable[[], Any]:
        embedded, weights = np.vstack(self.labels[:rows]), placed(self.weights)
        return lambda: forward(embedded, self.lengths[:rows], weights, heads=HEADS)

    def error(self, answer: Any) -> float:
        rows = self.sample(3)
        expected = [plain_encode(self.labels[row], self.weights) for row in rows]
        found = np.split(answer, self.lengths.cumsum())
        return deviation(np.vstack([found[row] for row in rows]), np.vstack(expected))


def plain_encode(embedded: np.ndarray, weights: Weights) -> np.ndarray:
    """One label's tokens, in float64."""

    def dense(x: np.ndarray, layer: Affine) -> np.ndarray:
        return x @ layer.weight.T + layer.bias

    def norm(x: np.ndarray, layer: Affine) -> np.ndarray:
        return (x - x.mean(1)[:, None]) / x.std(1)[:, None] * layer.weight + layer.bias

    hidden = norm(embedded.astype(np.float64), weights.input_norm)
    for layer in weights.layers:
        heads = zip(*(np.split(dense(hidden, each), HEADS, 1) for each in layer[:3]), strict=True)
        mixed = np.hstack([softmax(q @ k.T / k.shape[1] ** 0.5, 1) @ v for q, k, v in heads])
        hidden = norm(hidden + dense(mixed, layer.attended), layer.attended_norm)
        wide = dense(hidden, layer.expand)
        wide *= (1 + erf(wide / 2**0.5)) / 2
        hidden = norm(hidden + dense(wide, layer.contract), layer.output_norm)
    return hidden
