"""What a device can do at best: float32 matrix products, and streaming through its memory."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jaxmatch.hardware.results import Ceilings
from jaxmatch.hardware.timing import Effort, quartiles
from jaxmatch.hardware.workloads.triples import overwriting
from jaxmatch.runtime.devices import cores, devices, on_cpu
from jaxmatch.runtime.tiles import slices, spread


def measure_ceilings(effort: Effort, scale: float = 1.0) -> Ceilings:
    """The fastest of XLA and, on a CPU, NumPy; each at its fast quartile."""
    device = devices()[0]
    return Ceilings(
        device=device.platform,
        kind=device.device_kind,
        matmul=matmul_peak(effort, scale),
        bandwidth=bandwidth_peak(effort, scale),
    )


def matmul_peak(effort: Effort, scale: float = 1.0) -> float:
    """Operations a second in a square product at full precision, counted as 2n³."""
    side = 1024 * min(round(1.5 * cores() ** (1 / 3)), 8) if on_cpu() else 8192
    side = max(64, int(side * min(scale, 1) ** (1 / 3)))
    a, b, out = np.random.default_rng(0).standard_normal((3, side, side), np.float32)
    calls = [overwriting(lambda a, b: jnp.matmul(a, b, precision="highest"), a, b)]
    if on_cpu():
        calls.append(lambda: np.matmul(a, b, out=out))
    return 2 * side**3 / _fastest(calls, effort)


def bandwidth_peak(effort: Effort, scale: float = 1.0) -> float:
    """Bytes a second in `a += b`, two reads and a write, on arrays far larger than the caches."""
    size = min(max(cores(), 4), 32) << 23 if on_cpu() else 1 << 28
    size = max(1024, int(size * min(scale, 1)))
    a, b = np.ones(size, np.float32), np.ones(size, np.float32)
    total, step, add = jnp.array(a), jnp.array(b), jax.jit(jnp.add, donate_argnums=0)

    def with_xla() -> None:
        nonlocal total
        total = add(total, step).block_until_ready()

    def with_numpy() -> None:
        shares = slices(size, -(-size // cores()))
        list(spread(lambda part: np.add(a[part], b[part], out=a[part]), shares))

    return 3 * a.nbytes / _fastest([with_xla, with_numpy] if on_cpu() else [with_xla], effort)


def _fastest(calls: list[Callable[[], Any]], effort: Effort) -> float:
    times = []
    for call in calls:
        call()
        times.append(quartiles(call, effort.seconds, effort.rounds)[0])
    return min(times)
