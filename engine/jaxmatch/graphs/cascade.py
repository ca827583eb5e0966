"""A fitted deep forest, and the one walk through it that serves both a CPU and JAX's devices."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from jaxmatch.graphs.forest import on_devices
from jaxmatch.graphs.machines import predict_radial
from jaxmatch.graphs.rows import chunk_rows, fill, float_tile, tile_rows, use_jax
from jaxmatch.graphs.scanner import Scanner, scan_rows
from jaxmatch_kernels import forest_cpu
from jaxmatch_kernels.packed_forest import PackedForest, is_sound
from jaxmatch_kernels.radial_machine import RadialMachine
from jaxmatch_kernels.windows import Grain


class Level(NamedTuple):
    forests: tuple[PackedForest, ...]
    shares: Any
    """float32[members]: the say of each forest, then of each class vector carried in."""


def pruned(levels: Sequence[Level]) -> tuple[Level, ...]:
    """The levels without those forests of the last that have no say."""
    *earlier, (forests, shares) = levels
    mute = [place for place in range(len(forests)) if not shares[place]]
    heard = tuple(forest for place, forest in enumerate(forests) if place not in mute)
    return (*earlier, Level(heard, np.delete(shares, mute)))


class Cascade(NamedTuple):
    scanners: tuple[Scanner, ...]
    kept: Any
    """int32: the columns that go into the levels as they are."""
    advice: Any
    """int32[advisers, classes]: the columns that hold class vectors of learners outside."""
    machine: RadialMachine | None
    levels: tuple[Level, ...]


PARTS = Cascade, Level, Scanner, Grain, RadialMachine


class Kernels(NamedTuple):
    xp: Any
    scan: Callable[..., Any]
    forest: Callable[..., Any]
    machine: Callable[..., Any]


def predict(cascade: Cascade, x: Any, backend: str) -> np.ndarray:
    """Return float64[rows, classes], holding only a chunk of rows in flight."""
    classes = cascade.advice.shape[1]
    out = np.empty((x.shape[0], classes))
    if use_jax(backend):
        forests = [*cascade.levels[0].forests, *(each.forest for each in cascade.scanners)]
        cells = classes * sum(len(each.roots) for each in forests) * (32 if cascade.scanners else 1)
        cells += cascade.machine.members.shape[1] * classes if cascade.machine else 0
        on_devices(_forward_in_jax, x, cascade, out, cells)
    else:
        width = x.shape[1] + classes * (4 + sum(len(s.grain.pool_sizes) for s in cascade.scanners))
        chunk = chunk_rows(4 * width)
        fill(lambda part: forward(cascade, float_tile(x, part)[0], ON_CORES), out, chunk, workers=1)
    out /= out.sum(axis=1, keepdims=True)
    return out


def forward(cascade: Cascade, x: Any, kernels: Kernels) -> Any:
    """Class probabilities for x[rows, columns]."""
    xp = kernels.xp
    own = x[:, : x.shape[1] - cascade.advice.size]
    scanned = [kernels.scan(*scanner, own).reshape(len(x), -1) for scanner in cascade.scanners]
    base = inputs = xp.concatenate([own[:, cascade.kept], *scanned], axis=1)
    carried = [x[:, columns] for columns in cascade.advice]
    if cascade.machine:
        carried.append(kernels.machine(cascade.machine, base))
    for level in cascade.levels:
        members = [*(kernels.forest(forest, inputs) for forest in level.forests), *carried]
        votes = blend(level.shares, members)
        if level is not cascade.levels[-1]:
            inputs = xp.concatenate([base, *members], axis=1)
            carried = [votes] if cascade.machine else []
    return votes


def blend(shares: Any, members: Sequence[Any]) -> Any:
    return sum(share * votes for share, votes in zip(shares, members, strict=True))


def cascade_is_sound(cascade: Cascade, features: int, classes: int) -> bool:
    """Whether the compiled kernels, which check no index, can safely run it."""
    base = len(cascade.kept) + classes * sum(len(s.grain.pool_sizes) for s in cascade.scanners)
    sound, width = all(each.is_sound(features, classes) for each in cascade.scanners), base
    for level in cascade.levels:
        sound &= all(is_sound(forest, width, classes) for forest in level.forests)
        width = base + classes * len(level.shares)
    machine = cascade.machine
    sound &= not machine or machine.coefficients.shape[2] == classes
    return sound and cascade.advice.shape[1] == classes and bool(cascade.levels)


def _vote(forest: PackedForest, x: np.ndarray) -> np.ndarray:
    def tile(part: slice) -> np.ndarray:
        return forest_cpu.predict(forest, *float_tile(x, part))

    return fill(tile, np.empty((len(x), forest.votes.shape[1]), np.float32), tile_rows(x.shape[1]))


ON_CORES = Kernels(np, scan_rows, _vote, predict_radial)


def _forward_in_jax(x: Any, cascade: Cascade) -> Any:
    import jax.numpy as jnp

    from jaxmatch_kernels import forest, radial_machine, scanning

    return forward(cascade, x, Kernels(jnp, scanning.scan, forest.predict, radial_machine.predict))
