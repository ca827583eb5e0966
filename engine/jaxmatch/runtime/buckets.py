"""Shape buckets: every new shape compiles again, so sizes are rounded up to a few."""

import math

import numpy as np

ALIGNMENT = 64


def bucket(size: int, smallest: int = 8, *, steps: int = 1) -> int:
    """The least bucket that holds `size`, with `steps` even steps between powers of two.

    >>> bucket(33), bucket(33, steps=2), bucket(3)
    (64, 48, 8)
    """
    if size <= smallest:
        return smallest
    step = max(1, (1 << ((size - 1).bit_length() - 1)) // steps)
    return -(-size // step) * step


def pad(array: np.ndarray, size: int, axis: int = 0, value: float = 0) -> np.ndarray:
    """`array`, filled up with `value` to `size` along `axis`."""
    if array.shape[axis] == size:
        return array
    shape = list(array.shape)
    shape[axis] = size
    padded = np.full(shape, value, array.dtype)
    padded[tuple(map(slice, array.shape))] = array
    return padded


def aligned(array: np.ndarray, rows: int) -> np.ndarray:
    """`array` with zeros up to `rows`, at an address where XLA on a CPU uses it without a copy."""
    if len(array) == rows and array.flags.c_contiguous and array.ctypes.data % ALIGNMENT == 0:
        return array
    size = rows * math.prod(array.shape[1:]) * array.itemsize
    memory = np.zeros(size + ALIGNMENT, np.uint8)
    start = -memory.ctypes.data % ALIGNMENT
    copy = memory[start : start + size].view(array.dtype).reshape(rows, *array.shape[1:])
    copy[: len(array)] = array
    return copy
