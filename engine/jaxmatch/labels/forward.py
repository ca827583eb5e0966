"""The encoder's forward pass over many labels, on every core or device.

Labels lie end to end: `embedded` is `[tokens, width]`, and so is the result.
"""

from typing import Any

import numpy as np

from jaxmatch.runtime.buckets import bucket
from jaxmatch.runtime.devices import cores, on_cpu
from jaxmatch.runtime.runs import run_offsets, run_owners, runs
from jaxmatch.runtime.tiles import map_tiles, spread
from jaxmatch_kernels.encoder_weights import Weights

# Each tile reads all the weights, and its activations should stay near the core.
CORE_TOKENS = 192
ROW_TOKENS = 32
TILE_TOKENS = 512


def placed(weights: Weights) -> Weights:
    """The weights where `forward` reads them without a copy."""
    if on_cpu():
        return weights
    import jax

    return jax.device_put(weights)


def forward(
    embedded: np.ndarray, lengths: np.ndarray, weights: Weights, **sizes: Any
) -> np.ndarray:
    """Each token's vector in context. `sizes` are the kernels' `heads` and `epsilon`."""
    return (on_cores if on_cpu() else on_devices)(embedded, lengths, weights, **sizes)


def on_cores(
    embedded: np.ndarray, lengths: np.ndarray, weights: Weights, **sizes: Any
) -> np.ndarray:
    from jaxmatch_kernels.encoder_cpu import encode
    from jaxmatch_kernels.lanes import LANES

    offsets, hidden = run_offsets(lengths), np.empty_like(embedded)
    tiles, first = [], 0
    while first < len(lengths):
        # Tiles shrink towards the end, so that the cores finish together.
        left = int(offsets[-1] - offsets[first])
        room = min(CORE_TOKENS, max(3, -(-left // (LANES * cores()))) * LANES)
        end = max(first + 1, int(np.searchsorted(offsets, offsets[first] + room, "right")) - 1)
        tiles.append(slice(first, end))
        first = end

    def run(labels: slice) -> None:
        tokens = slice(offsets[labels.start], offsets[labels.stop])
        hidden[tokens] = encode(embedded[tokens], lengths[labels], weights, **sizes)

    list(spread(run, tiles))
    return hidden


def on_devices(
    embedded: np.ndarray, lengths: np.ndarray, weights: Weights, **sizes: Any
) -> np.ndarray:
    """Labels of like length are packed into rows, in tiles of one shape."""
    from jaxmatch_kernels.encoder import encode

    owners, positions = run_owners(run_offsets(lengths)), runs(0, lengths)
    widths = np.array([bucket(each, ROW_TOKENS) for each in lengths.tolist()])
    hidden, starts = np.empty_like(embedded), np.empty(len(lengths), np.int64)
    for width in np.unique(widths).tolist():
        starts[widths == width], rows = pack(lengths[widths == width], width)
        tokens = np.flatnonzero(widths[owners] == width)
        slots = np.divmod(starts[owners[tokens]] + positions[tokens], width)
        packed = np.zeros((rows, width, embedded.shape[1]), np.float32)
        segments = np.zeros((rows, width), np.int32)
        packed[slots], segments[slots] = embedded[tokens], owners[tokens] + 1
        tile = max(1, TILE_TOKENS // width)
        found = map_tiles(encode, [packed, segments], weights, tile=tile, smallest=tile, **sizes)
        hidden[tokens] = found[slots]
    return hidden


def pack(lengths: np.ndarray, row_tokens: int) -> tuple[np.ndarray, int]:
    """Each label's first slot in rows of `row_tokens`, and the number of rows.

    Labels go longest first into the row that they fill best, which leaves almost no gaps.
    """
    starts = np.empty(len(lengths), np.int64)
    gaps: list[list[int]] = [[] for _ in range(row_tokens + 1)]  # Where gaps of each size start.
    rows = 0
    for label in np.argsort(-lengths, kind="stable").tolist():
        length = int(lengths[label])
        size = next((size for size in range(length, row_tokens) if gaps[size]), row_tokens)
        if size == row_tokens:
            gaps[size].append(rows * row_tokens)
            rows += 1
        starts[label] = start = gaps[size].pop()
        gaps[size - length].append(start + length)
    return starts, rows
