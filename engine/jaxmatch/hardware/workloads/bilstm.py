"""The tagger's BiLSTM, forward only, with random weights."""

from collections.abc import Callable
from typing import Any

import numpy as np

from jaxmatch.hardware.workloads.workload import Workload, deviation
from jaxmatch.runtime.devices import on_cpu
from jaxmatch.runtime.tiles import map_tiles, slices, spread

STEPS, WIDTH, HIDDEN, VOCABULARY = 32, 120, 100, 5000
TILE = 60


class BiLstm(Workload):
    unit = "tokens"
    shape = "a sentence of 32 tokens, looked up as vectors of width 120; 100 hidden units each way"
    counting = (
        "2 operations a recurrent weight and token, since the input weights can be folded into the "
        "table; tokens, table, weights and states move once"
    )
    core_batch, accelerator_batch = 1439, 16_381

    def __init__(self, batch: int) -> None:
        super().__init__(batch)
        shapes = (WIDTH, 4 * HIDDEN), (HIDDEN, 4 * HIDDEN), (4 * HIDDEN,)
        self.weights = [self.normal(2, *shape) / np.float32(HIDDEN**0.5) for shape in shapes]
        self.vectors = self.normal(VOCABULARY, WIDTH)
        self.tokens = self.random.integers(1, VOCABULARY, (batch, STEPS), np.int32)
        self.work = batch * STEPS
        self.operations = self.work * 2 * self.weights[1].size
        weights = sum(each.nbytes for each in (self.vectors, *self.weights))
        self.traffic = self.work * 4 * (1 + 2 * HIDDEN) + weights

    def call(self, rows: int) -> Callable[[], Any]:
        """The answer is `[rows, STEPS, 2, HIDDEN]`."""
        if on_cpu():
            return self._on_cores(rows)
        import jax

        shared = jax.device_put((self.vectors, self.weights))
        return lambda: map_tiles(_states, [self.tokens[:rows]], *shared, tile=TILE)

    def _on_cores(self, rows: int) -> Callable[[], Any]:
        from jaxmatch_kernels.lstm_cpu import bilstm_into, fold

        net = fold(self.vectors, *self.weights)
        # As in the tagger, each sentence ends with a masked step.
        tokens = np.pad(self.tokens[:rows], [(0, 0), (0, 1)])
        states = np.empty((rows, STEPS + 1, 2, net.forward.depth), np.float32)

        def tile(part: slice) -> None:
            inputs = tokens[part].reshape(-1, 1)
            offsets = np.arange(0, len(inputs) + 1, STEPS + 1)
            bilstm_into(net, inputs, offsets, states[part].reshape(len(inputs), -1))

        def run() -> np.ndarray:
            list(spread(tile, slices(rows, TILE)))
            return states[:, :STEPS, :, :HIDDEN]

        return run

    def error(self, answer: Any) -> float:
        rows = self.sample(16)
        inputs = self.vectors[self.tokens[rows]].astype(np.float64)
        expected = np.empty((len(rows), STEPS, 2, HIDDEN))
        for side, (into, recurrent, bias) in enumerate(zip(*self.weights, strict=True)):
            state = cell = np.zeros((len(rows), HIDDEN))
            for step in range(STEPS)[:: -1 if side else 1]:
                gates = inputs[:, step] @ into + state @ recurrent + bias
                i, f, _, o = np.split(1 / (1 + np.exp(-gates)), 4, 1)
                cell = f * cell + i * np.tanh(np.split(gates, 4, 1)[2])
                expected[:, step, side] = state = o * np.tanh(cell)
        return deviation(answer[rows], expected)


def _states(tokens: Any, vectors: Any, weights: Any) -> Any:
    from jaxmatch_kernels.lstm import Weights, bilstm

    states = bilstm(Weights(*weights), vectors[tokens.T], np.ones(tokens.T.shape, bool))
    return states.swapaxes(0, 1).reshape(len(tokens), STEPS, 2, HIDDEN)
