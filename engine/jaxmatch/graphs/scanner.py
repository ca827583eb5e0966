"""Multi-grained scanning: a forest turns every window of a row into a class vector."""

from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from jaxmatch.graphs.growth import Training, draw_seen, grow
from jaxmatch.graphs.rows import fill
from jaxmatch.graphs.settings import ForestSettings
from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.tiles import slices
from jaxmatch_kernels import scanning_cpu
from jaxmatch_kernels.packed_forest import PackedForest, is_sound, join
from jaxmatch_kernels.windows import DRAWS, Grain, lay_windows, window_columns

WIDEST_DEFAULT = 64
WINDOWS_A_ROW = 16
MAX_WINDOWS = 1 << 16
MAX_VALUES = 1 << 22
SMALLEST_SPLIT = 10


class Scanner(NamedTuple):
    forest: PackedForest
    grain: Grain

    def is_sound(self, features: int, classes: int) -> bool:
        starts, offsets, draws, pool, pool_sizes = self.grain
        drawn = draws.shape == (min(len(starts), DRAWS), len(offsets)) and draws.max() < features
        return bool(
            all(each.dtype == np.uint32 for each in self.grain[:4])
            and int(starts.max()) + int(offsets.max()) < features
            and len(pool) == len(starts) <= features
            and pool.max() < len(pool_sizes)
            and (drawn or draws.shape == (1, 0))
            and is_sound(self.forest, len(offsets) + draws.shape[1], classes)
        )


class Scanned(NamedTuple):
    scanner: Scanner
    votes: np.ndarray
    """float32[rows, pools × classes], each from trees that saw no window of that row."""
    gains: np.ndarray
    """The impurity removed by each slot of the window."""

    def credit(self, importance: np.ndarray, features: int) -> np.ndarray:
        """Pass the importance of each column of `votes` back to the features under its windows."""
        grain, out = self.scanner.grain, np.zeros(features)
        pools = importance.reshape(len(grain.pool_sizes), -1).sum(axis=1) / grain.pool_sizes
        slots = self.gains / max(self.gains.sum(), 1e-30)
        for part in slices(len(grain.starts), max(MAX_VALUES // len(slots), 1)):
            columns = window_columns(grain, np.arange(part.start, part.stop), features)
            shares = np.outer(pools[grain.pool[part]], slots)
            out += np.bincount(columns.ravel(), shares.ravel(), features)
        return out


def lay_grains(settings: ForestSettings, features: int, random: np.random.Generator) -> list[Grain]:
    """One grain for each window size asked for. The paper's methods always scan."""
    shape = _pair(settings.image_shape or (1, features), "image_shape")
    if shape[0] * shape[1] != features:
        raise InputError(f"image_shape {shape} has {shape[0] * shape[1]} values, X has {features}")
    sizes = settings.windows
    if sizes is None:
        widest = WIDEST_DEFAULT if shape[0] == 1 else round(WIDEST_DEFAULT**0.5)
        quarter = tuple(min(max(side // 4, 1), widest) for side in shape)
        sizes = [] if settings.recipe.stacked else [quarter]
    grains = []
    for size in [sizes] if isinstance(sizes, Integral) else sizes:
        given = (size if shape[0] > 1 else 1, size) if isinstance(size, Integral) else size
        window = _pair(given, "a window")
        if window[0] > shape[0] or window[1] > shape[1]:
            raise InputError(f"a window of {window} does not fit in rows of shape {shape}")
        grains.append(lay_windows(shape, window, random if settings.recipe.compound else None))
    return grains


def _pair(value: Any, name: str) -> tuple[int, int]:
    sides = np.asarray(value)
    if sides.shape != (2,) or sides.dtype.kind not in "iu" or sides.min() < 1:
        raise InputError(f"{name} must have two positive whole sides, not {value!r}")
    return int(sides[0]), int(sides[1])


def fit_scanner(
    grain: Grain,
    x: np.ndarray,
    y: np.ndarray,
    classes: int,
    settings: ForestSettings,
    random: np.random.Generator,
) -> Scanned:
    """Fit on a capped sample of windows. A tree sees all of a row's sampled windows, or none."""
    positions, slots = len(grain.starts), len(grain.offsets) + grain.draws.shape[1]
    most = min(max(WINDOWS_A_ROW * len(x), 4096), MAX_WINDOWS, max(MAX_VALUES // slots, 64))
    picks = random.choice(len(x) * positions, min(most, len(x) * positions), replace=False)
    rows, places = np.divmod(np.sort(picks), positions)
    windows = x[rows[:, None], window_columns(grain, places, x.shape[1])]
    training = Training.of(windows, y[rows], classes)
    trees, kinds = max(settings.n_trees // 16, 16), settings.recipe.forests
    samples = [draw_seen(trees, len(x), random) for _ in kinds]
    for seen in samples:
        seen[~seen[:, rows].any(axis=1), rows[0]] = True
    grown = [
        grow(training, kind, np.ascontiguousarray(seen[:, rows]), SMALLEST_SPLIT, random)
        for kind, seen in zip(kinds, samples, strict=True)
    ]
    scanner = Scanner(join([forest for forest, _ in grown]), grain)
    votes = scan_rows(*scanner, x, ~np.vstack(samples)).reshape(len(x), -1)
    return Scanned(scanner, votes, np.sum([gains for _, gains in grown], axis=0))


def scan_rows(
    forest: PackedForest, grain: Grain, x: np.ndarray, voters: np.ndarray | None = None
) -> np.ndarray:
    """`scanning_cpu.scan` on every core; all trees vote unless `voters` says otherwise."""
    allowed = np.ones((len(forest.roots), len(x)), bool) if voters is None else voters

    def tile(part: slice) -> np.ndarray:
        rows, trees = np.ascontiguousarray(x[part]), np.ascontiguousarray(allowed[:, part])
        return scanning_cpu.scan(forest, grain, rows, trees)

    out = np.empty((len(x), len(grain.pool_sizes), forest.votes.shape[1]), np.float32)
    return fill(tile, out, max(8192 // len(grain.starts), 1))
