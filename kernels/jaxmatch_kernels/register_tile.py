"""The 6 × 16 block of a matrix product that fits in vector registers, for AVX2 and wider.

One factor is read where it lies, row by row. The other is laid out in panels: `[panels, width,
LANES]`, flat, so that sixteen of its rows stand side by side.
"""

from typing import Any

import numpy as np

from jaxmatch_kernels.lanes import LANES, aligned, fill, fused, load, splat
from jaxmatch_kernels.native import native

ROWS = 6


@native
def to_panels(rows: np.ndarray) -> np.ndarray:
    """`rows[n, width]` as panels, filled up with rows of zeros."""
    count, width = rows.shape
    panels = aligned(-(-count // LANES) * LANES * width)
    panels[count // LANES * LANES * width :] = 0
    for row in range(count):
        first = row // LANES * LANES * width + row % LANES
        for column in range(width):
            panels[np.uint64(first + column * LANES)] = rows[row, np.uint64(column)]
    return panels


def from_panels(panels: np.ndarray, width: int) -> np.ndarray:
    return panels.reshape(-1, width, LANES).swapaxes(1, 2).reshape(-1, width)


@native(forceinline=True)
def products(
    rows: np.ndarray, first: int, last: int, width: int, panels: np.ndarray, lane: int
) -> tuple[Any, ...]:
    """`ROWS` of the flat `rows` from `first`, each times the panel that starts with row `lane`.

    Rows past `last` repeat it. Every lane sums in the same order, wherever it stands.
    """
    at, bt, ct = first * width, min(first + 1, last) * width, min(first + 2, last) * width
    dt, et = min(first + 3, last) * width, min(first + 4, last) * width
    ft = min(first + 5, last) * width
    a = b = c = d = e = f = fill(0)
    for step in range(width):
        column = load(panels, lane * width + step * LANES)
        a = fused(splat(rows, at + step), column, a)
        b = fused(splat(rows, bt + step), column, b)
        c = fused(splat(rows, ct + step), column, c)
        d = fused(splat(rows, dt + step), column, d)
        e = fused(splat(rows, et + step), column, e)
        f = fused(splat(rows, ft + step), column, f)
    return a, b, c, d, e, f
