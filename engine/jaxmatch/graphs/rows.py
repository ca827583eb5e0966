"""A caller's matrix, checked and converted one tile at a time, and where it will be processed."""

from collections.abc import Callable
from typing import Any

import numpy as np

from jaxmatch.runtime.arrays import real_array
from jaxmatch.runtime.devices import on_cpu
from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.tiles import slices, spread
from jaxmatch_kernels.forest_cpu import all_finite

CACHE_BYTES = 1 << 19
CHUNK_BYTES = 1 << 25


def use_jax(backend: str) -> bool:
    """Whether the JAX kernels run rather than their numba twins, which are faster on a CPU."""
    if backend not in ("auto", "jax"):
        raise InputError(f"backend must be 'auto' or 'jax', not {backend!r}")
    return backend == "jax" or not on_cpu()


def tile_rows(features: int) -> int:
    """Rows that stay in a core's cache while every tree reads them."""
    return min(max(CACHE_BYTES // (4 * features), 64), 1024)


def chunk_rows(features: int) -> int:
    """Rows that are converted and in flight at once."""
    return min(max(CHUNK_BYTES // (4 * features), 8), 1 << 16)


def float_tile(x: Any, part: slice) -> tuple[np.ndarray, bool]:
    """These rows as contiguous float32, and whether any is NaN. Infinity is refused."""
    rows = x[part].toarray() if hasattr(x, "toarray") else x[part]
    converted = rows if rows.dtype == np.float32 else real_array(rows, "X", 2, finite=False)
    tile = np.ascontiguousarray(converted)
    if all_finite(tile):
        return tile, False
    for row, column in np.argwhere(np.isinf(tile))[:1].tolist():
        raise InputError(f"X[{part.start + row}, {column}] is infinite or too large for float32")
    return tile, True


def fill(
    work: Callable[[slice], Any], out: np.ndarray, size: int, workers: int | None = None
) -> np.ndarray:
    """Set ``out[part] = work(part)`` for parts of `size` rows, on every core."""

    def run(part: slice) -> None:
        out[part] = work(part)

    if 0 < len(out) <= size:
        run(slice(0, len(out)))
        return out
    for _ in spread(run, slices(len(out), size), workers):
        pass
    return out
