"""Where the windows of multi-grained scanning lie: the layout that both scanning kernels read."""

from typing import Any, NamedTuple

import numpy as np

POOLS = 64
DRAWS = 1024


class Grain(NamedTuple):
    """All windows of one size over a vector or a flattened matrix of n values.

    With w = len(offsets), slot s of window p reads column ``starts[p] + offsets[s]`` if s < w.
    In compound scanning w more slots read ``(draws[p % D, s − w] + p // D) % n``: D random draws,
    shifted each time they come round, so that the table does not grow with the vector.
    """

    starts: Any  # uint32[positions]
    offsets: Any  # uint32[w]
    draws: Any  # uint32[D, w], or [1, 0] for plain scanning
    pool: Any  # uint32[positions]: the pool in which a window's class vector is averaged
    pool_sizes: Any  # float32[pools]


def lay_windows(
    shape: tuple[int, int], window: tuple[int, int], random: np.random.Generator | None
) -> Grain:
    """Slide a window over a matrix, step 1; a vector has one row. `random` makes it compound."""
    down, across = (size - part + 1 for size, part in zip(shape, window, strict=True))
    pools_down = min(down, max(int(POOLS**0.5), POOLS // across))
    pools_across = min(across, POOLS // pools_down)
    i, j = np.divmod(np.arange(down * across), across)
    pool = i * pools_down // down * pools_across + j * pools_across // across
    offsets = np.add.outer(np.arange(window[0]) * shape[1], np.arange(window[1])).ravel()
    draws: Any = [[]]
    if random:
        values = shape[0] * shape[1]
        draws = [random.choice(values, len(offsets), replace=False) for _ in i[:DRAWS]]
    whole = (np.array(each, np.uint32) for each in (i * shape[1] + j, offsets, draws, pool))
    return Grain._make((*whole, np.bincount(pool).astype(np.float32)))


def window_columns(grain: Grain, positions: np.ndarray, values: int) -> np.ndarray:
    """Return the columns, int64[positions, slots], that these windows read from `values` many."""
    shift, draw = np.divmod(positions.astype(np.int64), len(grain.draws))
    drawn = (grain.draws[draw] + shift[:, None]) % values
    return np.hstack([grain.starts[positions, None] + grain.offsets, drawn])
