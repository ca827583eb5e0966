"""Tiles of rows, spread over cores by threads and over devices by JAX's sharding.

XLA runs a loop of small steps on one core, while a jitted call and a `nogil` numba call both
release the GIL. So cache-sized tiles on plain threads beat one large call.
"""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext
from contextvars import ContextVar, copy_context
from functools import lru_cache
from itertools import chain, islice
from typing import Any, TypeVar

import numpy as np

from jaxmatch.runtime.buckets import bucket, pad
from jaxmatch.runtime.devices import cores, devices

Item = TypeVar("Item")
Result = TypeVar("Result")

# An accelerator wants to be filled, where a core wants its cache to suffice.
ACCELERATOR_FACTOR = 64

_in_worker: ContextVar[bool] = ContextVar("in_worker", default=False)


def slices(count: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover `count` rows."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def spread(
    work: Callable[[Item], Result], items: Iterable[Item], workers: int | None = None
) -> Iterator[Result]:
    """`map(work, items)` on every core: lazy, in order, and only a few items ahead of the reader.

    A lone item, and a call from inside another `spread`, run on the calling thread.
    """
    workers = workers or cores()
    remaining = iter(items)
    first = list(islice(remaining, 2))
    if len(first) < 2 or workers == 1 or _in_worker.get():
        yield from map(work, chain(first, remaining))
        return
    # JAX keeps the default device per thread.
    jax = sys.modules.get("jax")
    device = jax.default_device.value if hasattr(jax, "default_device") and jax else None

    def run(item: Item) -> Result:
        _in_worker.set(True)
        with jax.default_device(device) if jax and device else nullcontext():
            return work(item)

    pool = ThreadPoolExecutor(workers, "jaxmatch")
    pending: deque[Future[Result]] = deque()
    try:
        for item in chain(first, remaining):
            pending.append(pool.submit(copy_context().run, run, item))
            if len(pending) > 4 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def map_tiles(
    kernel: Callable[..., Any],
    rows: Sequence[Any],
    *shared: Any,
    tile: int,
    accelerator_tile: int | None = None,
    smallest: int = 1,
    **static: Any,
) -> Any:
    """`kernel(*rows, *shared, **static)`, compiled once and run tile by tile; NumPy in and out.

    Args:
        kernel: A pure JAX function, defined once at module level. Every output has a row for each
            input row, and a row of zeros is harmless, since the last tile is padded with them.
        rows: Arrays, or pytrees of arrays, that share their leading axis.
        shared: What every tile sees whole. Arrays already on the device are not copied again.
        tile: Rows a call on a CPU. Fewer rows take the next power of two, at least `smallest`.
        accelerator_tile: Rows a call on each GPU or TPU.
        static: Hashable options, fixed at compilation.
    """
    import jax

    targets = devices()
    if targets[0].platform != "cpu":
        tile = accelerator_tile or tile * ACCELERATOR_FACTOR
    leaves, structure = jax.tree.flatten(tuple(rows))
    count = len(leaves[0])
    size = min(tile, bucket(-(-count // len(targets)), smallest)) * len(targets)
    compiled, everywhere = _compiled(kernel, targets, tuple(static.items()))
    if count > size:
        shared = jax.device_put(shared, everywhere)

    def run(part: slice) -> Any:
        padded = jax.tree.unflatten(structure, [pad(leaf[part], size) for leaf in leaves])
        real = part.stop - part.start
        return jax.tree.map(lambda out: np.asarray(out)[:real], compiled(padded, shared))

    # Two threads keep an accelerator fed. Sharded calls go one at a time, to keep their order.
    workers = 1 if len(targets) > 1 else None if targets[0].platform == "cpu" else 2
    parts = slices(count, size) or [slice(0, 0)]
    results: list[np.ndarray] = []
    for part, result in zip(parts, spread(run, parts, workers), strict=True):
        pieces, layout = jax.tree.flatten(result)
        results = results or [np.empty((count, *each.shape[1:]), each.dtype) for each in pieces]
        for whole, piece in zip(results, pieces, strict=True):
            whole[part] = piece
    return jax.tree.unflatten(layout, results)


@lru_cache(maxsize=256)
def _compiled(
    kernel: Callable[..., Any], targets: tuple[Any, ...], static: tuple[tuple[str, Any], ...]
) -> tuple[Callable[..., Any], Any]:
    """The jitted kernel for these devices, and the placement of what all its tiles share."""
    import jax
    from jax.sharding import Mesh, NamedSharding, PartitionSpec

    def call(rows: Any, shared: Any) -> Any:
        return kernel(*rows, *shared, **dict(static))

    call.__name__ = getattr(kernel, "__name__", "kernel")
    if len(targets) == 1:
        return jax.jit(call), None
    mesh, split, whole = Mesh(targets, ("rows",)), PartitionSpec("rows"), PartitionSpec()
    sharded = jax.shard_map(
        call, mesh=mesh, in_specs=(split, whole), out_specs=split, check_vma=False
    )
    return jax.jit(sharded), NamedSharding(mesh, whole)
