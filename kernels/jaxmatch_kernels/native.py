"""How every numba kernel is compiled."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba


def native(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """`numba.njit` without the GIL, so that a caller's threads run it side by side.

    Compiled code is cached on disk where a folder can be written.
    """
    if function is None:
        return partial(native, **options)
    options = {"nogil": True, "error_model": "numpy", **options}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # A read-only install has nowhere to cache.
        return numba.njit(**options)(function)
