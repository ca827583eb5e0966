"""Checks on a caller's arrays, made on the host because kernels fail silently."""

from typing import Any

import numpy as np

from jaxmatch.runtime.errors import InputError


def real_array(values: Any, name: str, rank: int, *, finite: bool = True) -> np.ndarray:
    """`values` as float32 with `rank` axes; unless `finite` is off, without NaN or infinity."""
    try:
        given = np.asarray(values)
        if given.dtype.kind in "cSU":
            raise TypeError(f"its type is {given.dtype}")
        with np.errstate(over="ignore"):
            array = given.astype(np.float32, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of real numbers: {error}") from error
    if array.ndim != rank:
        raise InputError(f"{name} must have {rank} axes, but its shape is {array.shape}")
    if finite and array.size and not np.isfinite([array.min(), array.max()]).all():
        place = np.argwhere(~np.isfinite(array))[0].tolist()
        raise InputError(f"{name}{place} is NaN, infinite or too large for float32")
    return array
