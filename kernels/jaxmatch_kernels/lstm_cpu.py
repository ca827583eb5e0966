"""BiLSTM inference for CPUs: the numba twin of `lstm.bilstm`, for sequences laid end to end.

Six runs of sequences advance side by side, so that a step's product is a 6 × 16 tile that stays in
vector registers. Nothing is padded, and no shape is compiled for. The inputs are look-ups, so their
share of the product, which is more than half, is done once for each row of their table.
"""

from typing import Any, NamedTuple

import numpy as np

from jaxmatch_kernels.lanes import (
    LANES,
    add,
    aligned,
    divide,
    fill,
    fused,
    load,
    maximum,
    minimum,
    multiply,
    prefetch,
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


class Folded(NamedTuple):
    """A BiLSTM whose inputs are sums of look-ups, with the input weights folded into the table."""

    table: np.ndarray
    """Flat [2, rows, 4H]: what each row adds to the gates of each direction."""
    forward: Panels
    backward: Panels


def fold(
    vectors: np.ndarray, inputs: np.ndarray, recurrent: np.ndarray, bias: np.ndarray
) -> Folded:
    """`vectors` [rows, D] with the parts of `lstm.Weights`. Units that fill H up output 0."""
    hidden = recurrent.shape[1]
    spare = -hidden % LANES

    def widened(gates: np.ndarray) -> np.ndarray:
        split = gates.reshape(2, -1, 4, hidden)
        return np.pad(split, [(0, 0)] * 3 + [(0, spare)]).reshape(2, -1, 4 * (hidden + spare))

    table = aligned(8 * len(vectors) * (hidden + spare))
    np.matmul(vectors, widened(inputs), out=table.reshape(2, len(vectors), -1))
    square = np.pad(widened(recurrent), [(0, 0), (0, spare), (0, 0)])
    return Folded(table, *map(panels, square, widened(bias)[:, 0]))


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
def bilstm_into(net: Folded, indices: np.ndarray, offsets: np.ndarray, states: np.ndarray) -> None:
    """Fill float32 `states` [N, 2H], with H rounded up to `LANES`.

    The input at step t is the sum of the vectors `indices[t]`, of which vector 0 must be zero.
    Sequence n is `offsets[n] : offsets[n + 1]`, and ends with one masked step, which gives zeros.
    """
    size, hidden, width = len(indices), net.forward.depth, net.forward.width
    masked = np.zeros(size, np.bool_)
    masked[offsets[1:] - 1] = True
    cuts = offsets[np.searchsorted(offsets, np.arange(ROWS + 1) * size // ROWS)]
    rows, gates, cells = aligned(ROWS * hidden), aligned(ROWS * width), aligned(ROWS * hidden)
    flat, table = states.reshape(-1), net.table
    for side in range(2):
        rows[:] = cells[:] = 0
        layer = net.backward if side else net.forward
        for step in range(np.diff(cuts).max()):
            affine_into(layer, rows, gates)
            for row in range(ROWS):
                if step >= cuts[row + 1] - cuts[row]:
                    continue
                at = cuts[row + 1] - 1 - step if side else cuts[row] + step
                kept, ahead = fill(not masked[at]), min(max(at + 1 - 2 * side, 0), size - 1)
                for unit in range(0, hidden, LANES):
                    gate, cell = row * width + unit, row * hidden + unit
                    i, f = load(gates, gate), load(gates, gate + hidden)
                    g, o = load(gates, gate + 2 * hidden), load(gates, gate + 3 * hidden)
                    for n in range(indices.shape[1]):
                        given = side * (len(table) // 2) + indices[at, n] * width + unit
                        i, f = add(i, load(table, given)), add(f, load(table, given + hidden))
                        g = add(g, load(table, given + 2 * hidden))
                        o = add(o, load(table, given + 3 * hidden))
                        # Rare rows lie in main memory, and the next step's are known already.
                        soon = side * (len(table) // 2) + indices[ahead, n] * width + 4 * unit
                        for line in range(4):
                            prefetch(table, soon + line * LANES)
                    new = multiply(_sigmoid(i), _tanh(g))
                    c = multiply(fused(_sigmoid(f), load(cells, cell), new), kept)
                    h = multiply(_sigmoid(o), _tanh(c))
                    store(cells, cell, c)
                    store(rows, cell, h)
                    store(flat, (2 * at + side) * hidden + unit, h)
