"""The tagger's BiLSTM, forward only, with random weights."""

from collections.abc import Callable
from typing import Any

import numpy as np

from jaxmatch.hardware.workloads.workload import Workload, deviation
from jaxmatch.runtime.devices import on_cpu
from jaxmatch.runtime.tiles import map_tiles, slices, spread

STEPS, WIDTH, HIDDEN = 32, 120, 100
TILE = 60


class BiLstm(Workload):
    unit = "tokens"
    shape = "a sentence of 32 tokens of width 120, with 100 hidden units each way"
    counting = "2 operations a weight and token; inputs, weights and states move once"
    core_batch, accelerator_batch = 719, 16_381

    def __init__(self, batch: int) -> None:
        super().__init__(batch)
        shapes = (WIDTH, 4 * HIDDEN), (HIDDEN, 4 * HIDDEN), (4 * HIDDEN,)
        self.weights = [self.normal(2, *shape) / np.float32(HIDDEN**0.5) for shape in shapes]
        # As in the tagger, each sentence ends with a masked step.
        self.inputs = self.normal(batch, STEPS + 1, WIDTH)
        self.work = batch * STEPS
        self.operations = self.work * 2 * (self.weights[0].size + self.weights[1].size)
        weights = sum(each.nbytes for each in self.weights)
        self.traffic = self.work * 4 * (WIDTH + 2 * HIDDEN) + weights

    def call(self, rows: int) -> Callable[[], Any]:
        """The answer is `[rows, STEPS, 2, HIDDEN]`."""
        if on_cpu():
            return self._on_cores(rows)
        import jax

        weights = jax.device_put(self.weights)
        return lambda: map_tiles(_states, [self.inputs[:rows, :STEPS]], weights, tile=TILE)

    def _on_cores(self, rows: int) -> Callable[[], Any]:
        from jaxmatch_kernels.lstm_cpu import bilstm_into, direction_panels

        forward, backward = map(direction_panels, *self.weights)
        states = np.empty((rows, STEPS + 1, 2, forward.width // 4), np.float32)

        def tile(part: slice) -> None:
            inputs = self.inputs[part].reshape(-1, WIDTH)
            offsets = np.arange(0, len(inputs) + 1, STEPS + 1)
            bilstm_into(forward, backward, inputs, offsets, states[part].reshape(len(inputs), -1))

        def run() -> np.ndarray:
            list(spread(tile, slices(rows, TILE)))
            return states[:, :STEPS, :, :HIDDEN]

        return run

    def error(self, answer: Any) -> float:
        rows = self.sample(16)
        expected = np.empty((len(rows), STEPS, 2, HIDDEN))
        for side, (into, recurrent, bias) in enumerate(zip(*self.weights, strict=True)):
            state = cell = np.zeros((len(rows), HIDDEN))
            for step in range(STEPS)[:: -1 if side else 1]:
                gates = self.inputs[rows, step].astype(float) @ into + state @ recurrent + bias
                i, f, _, o = np.split(1 / (1 + np.exp(-gates)), 4, 1)
                cell = f * cell + i * np.tanh(np.split(gates, 4, 1)[2])
                expected[:, step, side] = state = o * np.tanh(cell)
        return deviation(answer[rows], expected)


def _states(inputs: Any, weights: Any) -> Any:
    from jaxmatch_kernels.lstm import Weights, bilstm

    states = bilstm(Weights(*weights), inputs.swapaxes(0, 1), np.ones((STEPS, len(inputs)), bool))
    return states.swapaxes(0, 1).reshape(len(inputs), STEPS, 2, HIDDEN)
