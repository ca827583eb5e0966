"""Which cores and devices the work runs on. JAX is imported only when a device is needed."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib.util import find_spec
from typing import Any

from jaxmatch.runtime.errors import InputError

_chosen: ContextVar[tuple[Any, ...]] = ContextVar("devices", default=())


def cores() -> int:
    """How many cores this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def devices() -> tuple[Any, ...]:
    """Those chosen with `using`, else the caller's `jax.default_device`, else all local ones."""
    import jax

    if chosen := _chosen.get():
        return chosen
    default = jax.default_device.value
    if isinstance(default, jax.Device):
        return (default,)
    return tuple(jax.local_devices(backend=default))


def on_cpu() -> bool:
    """Whether work runs on the CPU. With no accelerator plug-in, JAX need not start to tell."""
    if "jax" not in sys.modules and not _has_accelerator_plugin():
        return True
    return devices()[0].platform == "cpu"


@cache
def _has_accelerator_plugin() -> bool:
    return any(map(find_spec, ("jax_plugins", "libtpu")))


@contextmanager
def using(device: str | None) -> Iterator[None]:
    """Run on `cpu`, `gpu` or `tpu` (all of that kind) or on one, as `gpu:1`, if not None."""
    if device is None:
        yield
        return
    import jax

    platform, _, number = device.lower().partition(":")
    try:
        found = jax.local_devices(backend=platform)
        chosen = (found[int(number)],) if number else tuple(found)
    except (RuntimeError, ValueError, IndexError) as error:
        here = ", ".join(f"{each.platform}:{each.id}" for each in jax.local_devices())
        raise InputError(
            f"no device {device!r}; this machine has {here}. "
            "Accelerators need the extra 'cuda' or 'tpu'"
        ) from error
    token = _chosen.set(chosen)
    try:
        with jax.default_device(chosen[0]):
            yield
    finally:
        _chosen.reset(token)
