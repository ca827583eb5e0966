"""BiLSTM inference for CPUs: the numba twin of `lstm.bilstm`, for sequences laid end to end.

Six runs of sequences advance side by side, so that a step's product is a 6 × 16 tile that stays in
vector registers. Nothing is padded, and no shape is compiled for.
"""

from typing import Any, NamedTuple

import numpy as np

from jaxmatch_kernels.lanes import (
    LANES,
    aligned,
    divide,
    fill,
    fused,
    load,
    maximum,
    minimum,
    multiply,
    splat,
    store,
)
from jaxmatch_kernels.native import native

ROWS = 6


class Panels(NamedTuple):
    """An affine map, cut into panels of `LANES` columns, each with its bias as its first row."""

    values: np.ndarray
    depth: int
    width: int


def panels(matrix: np.ndarray, bias: np.ndarray) -> Panels:
    """x ↦ x · matrix + bias, with zero columns added up to a multiple of `LANES`."""
    whole = np.pad(np.vstack([bias, matrix]), [(0, 0), (0, -len(bias) % LANES)])
    values = aligned(whole.size)
    values[:] = whole.reshape(len(whole), -1, LANES).swapaxes(0, 1).ravel()
    return Panels(values, len(matrix), whole.shape[1])


def direction_panels(inputs: np.ndarray, recurrent: np.ndarray, bias: np.ndarray) -> Panels:
    """One direction of `lstm.Weights`. Units added to fill the last vector always output 0."""
    spare = -len(recurrent) % LANES
    whole = np.vstack([bias, inputs, recurrent]).reshape(-1, 4, len(recurrent))
    whole = np.pad(whole, [(0, spare), (0, 0), (0, spare)]).reshape(len(whole) + spare, -1)
    return panels(whole[1:], whole[0])


@native
def affine_into(layer: Panels, rows: np.ndarray, out: np.ndarray) -> None:
    """Map `ROWS` rows of `layer.depth` values to as many of `layer.width`; both are flat."""
    values, depth, width = layer
    for column in range(0, width, LANES):
        at = column * (depth + 1)
        a = b = c = d = e = f = load(values, at)
        for k in range(depth):
            weights = load(values, at + (k + 1) * LANES)
            a = fused(splat(rows, k), weights, a)
            b = fused(splat(rows, k + depth), weights, b)
            c = fused(splat(rows, k + 2 * depth), weights, c)
            d = fused(splat(rows, k + 3 * depth), weights, d)
            e = fused(splat(rows, k + 4 * depth), weights, e)
            f = fused(splat(rows, k + 5 * depth), weights, f)
        for row, sums in enumerate((a, b, c, d, e, f)):
            store(out, row * width + column, sums)


@native
def _tanh(x: Any) -> Any:
    """Lambert's continued fraction, cut after nine terms; within 1e-5 of tanh."""
    x = minimum(maximum(x, fill(-6.3)), fill(6.3))
    y = multiply(x, x)
    above = fused(fused(fused(y, fill(1), fill(990)), y, fill(135135)), y, fill(4729725))
    below = fused(fused(fused(y, fill(45), fill(13860)), y, fill(945945)), y, fill(16216200))
    return divide(multiply(x, fused(above, y, fill(34459425))), fused(below, y, fill(34459425)))


@native
def _sigmoid(x: Any) -> Any:
    return fused(_tanh(multiply(x, fill(0.5))), fill(0.5), fill(0.5))


@native
def bilstm_into(
    forward: Panels, backward: Panels, inputs: np.ndarray, offsets: np.ndarray, states: np.ndarray
) -> None:
    """Fill `states` [N, 2H] for `inputs` [N, D], both float32, with H rounded up to `LANES`.

    Sequence n is `offsets[n] : offsets[n + 1]`, and ends with one masked step, which gives zeros.
    """
    size, width = inputs.shape
    hidden, depth = forward.width // 4, forward.depth
    masked = np.zeros(size, np.bool_)
    masked[offsets[1:] - 1] = True
    cuts = offsets[np.searchsorted(offsets, np.arange(ROWS + 1) * size // ROWS)]
    rows, gates, cells = aligned(ROWS * depth), aligned(ROWS * 4 * hidden), aligned(ROWS * hidden)
    flat = states.reshape(-1)
    for side in range(2):
        rows[:] = cells[:] = 0
        for step in range(np.diff(cuts).max()):
            for row in range(ROWS):
                if step < cuts[row + 1] - cuts[row]:
                    given = inputs[cuts[row + 1] - 1 - step if side else cuts[row] + step]
                    mine = rows[row * depth :]
                    for k in range(width):
                        mine[k] = given[k]
            affine_into(backward if side else forward, rows, gates)
            for row in range(ROWS):
                if step >= cuts[row + 1] - cuts[row]:
                    continue
                at = cuts[row + 1] - 1 - step if side else cuts[row] + step
                kept = fill(not masked[at])
                for unit in range(0, hidden, LANES):
                    gate, cell = row * 4 * hidden + unit, row * hidden + unit
                    new = multiply(
                        _sigmoid(load(gates, gate)), _tanh(load(gates, gate + 2 * hidden))
                    )
                    c = multiply(
                        fused(_sigmoid(load(gates, gate + hidden)), load(cells, cell), new), kept
                    )
                    h = multiply(_sigmoid(load(gates, gate + 3 * hidden)), _tanh(c))
                    store(cells, cell, c)
                    store(rows, row * depth + width + unit, h)
                    store(flat, (2 * at + side) * hidden + unit, h)
