"""`decode`: Viterbi for a caller's own scores, checked, and run on every core or device."""

from typing import Any

import numpy as np

from jaxmatch.runtime.arrays import real_array
from jaxmatch.runtime.buckets import bucket, pad
from jaxmatch.runtime.devices import cores, on_cpu, using
from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.tiles import map_tiles, slices, spread

# Below this many additions, starting a thread costs more than it saves.
_THREAD_WORK = 4_000_000


def decode(
    emissions: Any,
    transitions: Any,
    lengths: Any = None,
    *,
    start: Any = None,
    end: Any = None,
    device: str | None = None,
) -> np.ndarray:
    """The best tag sequence for each row, as int32 [B, T], with -1 past each length.

    Args:
        emissions: [B, T, K] scores of each tag at each step. Past a length they are not read.
        transitions: [K, K]; `transitions[i, j]` scores tag i followed by tag j.
        lengths: [B] whole numbers from 0 to T, or a [B, T] mask without holes. T by default.
        start, end: [K] scores of the first and the last tag.

    A score of -inf forbids a tag or a transition. NaN, +inf, and a row in which every path is
    forbidden, raise `InputError`.

    >>> decode([[[1, 0], [0, 3]]], [[0, -np.inf], [0, 0]]).tolist()
    [[1, 1]]
    """
    emissions = np.ascontiguousarray(real_array(emissions, "emissions", 3, finite=False))
    batch, steps, count = emissions.shape
    if count == 0:
        raise InputError("emissions has no tags: its last axis is empty")
    chain = (
        _scores(transitions, "transitions", (count, count)),
        _scores(start, "start", (count,)),
        _scores(end, "end", (count,)),
    )
    lengths = _lengths(lengths, batch, steps)
    with using(device):
        tags, scores = (_on_cores if on_cpu() else _on_devices)(emissions, lengths, *chain)
    if not np.isfinite(scores).all():
        row = int(np.argmin(np.isfinite(scores)))
        if scores[row] == -np.inf:
            raise InputError(f"row {row}: every path is forbidden")
        raise InputError(f"emissions[{row}] holds NaN, +inf or scores too large for float32")
    return tags


def _scores(values: Any, name: str, shape: tuple[int, ...]) -> np.ndarray:
    if values is None and len(shape) == 1:
        return np.zeros(shape, np.float32)
    scores = real_array(values, name, len(shape), finite=False)
    if scores.shape != shape:
        raise InputError(f"{name} must have the shape {shape}, but has {scores.shape}")
    if not scores.max() < np.inf:
        raise InputError(f"{name} holds NaN or +inf")
    return np.array(scores, order="C")


def _lengths(given: Any, batch: int, steps: int) -> np.ndarray:
    if given is None:
        return np.full(batch, steps, np.int32)
    lengths = np.asarray(given)
    if lengths.shape == (batch, steps) and np.isin(lengths, (0, 1)).all():
        mask = lengths.astype(bool)
        if (holes := (mask[:, 1:] > mask[:, :-1]).any(1)).any():
            raise InputError(f"row {holes.argmax()} of the mask has a hole; padding must come last")
        lengths = mask.sum(1)
    if lengths.shape != (batch,) or (batch and lengths.dtype.kind not in "iu"):
        raise InputError(f"lengths must be {batch} whole numbers, or a {batch} × {steps} mask")
    if batch and not 0 <= lengths.min() <= lengths.max() <= steps:
        raise InputError(f"lengths must lie between 0 and {steps}")
    return lengths.astype(np.int32)


def _on_cores(
    emissions: np.ndarray,
    lengths: np.ndarray,
    transitions: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    from jaxmatch_kernels.crf_cpu import viterbi_into

    batch, steps, count = emissions.shape
    tags, scores = np.empty((batch, steps), np.int32), np.empty(batch, np.float32)

    def run(rows: slice) -> None:
        viterbi_into(
            emissions[rows], transitions, lengths[rows], start, end, tags[rows], scores[rows]
        )

    if (parts := emissions.size * count // _THREAD_WORK) < 2:
        run(slice(None))
    else:
        list(spread(run, slices(batch, -(-batch // min(parts, 2 * cores())))))
    return tags, scores


def _on_devices(
    emissions: np.ndarray, lengths: np.ndarray, *chain: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    steps = emissions.shape[1]
    rows = (pad(emissions, bucket(steps, steps=2), axis=1), lengths)
    tags, scores = map_tiles(_viterbi_tile, rows, *chain, tile=64, accelerator_tile=16_384)
    return tags[:, :steps], scores


def _viterbi_tile(emissions: Any, lengths: Any, transitions: Any, start: Any, end: Any) -> Any:
    import jax.numpy as jnp

    from jaxmatch_kernels.crf import viterbi

    tags, scores = viterbi(emissions, transitions, lengths, start, end)
    # Not every device's maximum passes NaN on.
    unsound = ~(emissions < jnp.inf).all(-1) & (tags >= 0)
    return tags, jnp.where(unsound.any(-1), jnp.nan, scores)
