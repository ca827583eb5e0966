"""Viterbi for CPUs: the numba twin of `crf.viterbi`, with the same layout and the same answers.

The tags lie along the vector lanes, so one sentence is as efficient as a batch, nothing is
transposed, and padding costs nothing.
"""

import numpy as np

from jaxmatch_kernels.crf_lanes import LANES, add, load, maximum, peak, splat, store
from jaxmatch_kernels.native import native

# Sequences are walked back this many at a time: each step waits for the one before it.
_ABREAST = 4
_NEVER = np.float32(-np.inf)


@native
def viterbi_into(
    emissions: np.ndarray,
    transitions: np.ndarray,
    lengths: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
    tags: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Fill `tags` [B, T] and `scores` [B] as `crf.viterbi` would; scores are float32, C-ordered.

    `lengths` must lie in 0 to T. A sequence with NaN or +inf among its emissions scores NaN.
    """
    batch, steps, count = emissions.shape
    width = -(-count // LANES) * LANES
    # Rows padded with -inf. The last row of each leaves the start, or arrives at the end.
    leaving = np.full((count + 1) * width, _NEVER)
    arriving = np.full((count + 1) * width, _NEVER)
    for i in range(count):
        leaving[count * width + i], arriving[count * width + i] = start[i], end[i]
        for j in range(count):
            leaving[i * width + j] = arriving[j * width + i] = transitions[i, j]
    flat = emissions.reshape(-1)
    # A copy with room to spare, as the last vector of a step reads past its tags.
    emitted = np.zeros(steps * count + width, np.float32)
    alphas = np.empty(_ABREAST * steps * width, np.float32)
    following = np.empty(_ABREAST, np.intp)
    tags[:] = -1

    for first in range(0, batch, _ABREAST):
        abreast = min(_ABREAST, batch - first)
        for slot in range(abreast):
            row, sound = first + slot, True
            given = flat[row * steps * count :]
            for at in range(lengths[row] * count):
                emitted[at] = given[at]
                sound &= given[at] < np.float32(np.inf)
            scores[row] = 0 if sound else np.nan
            following[slot] = count
            for t in range(lengths[row]):
                here = (slot * steps + t) * width
                for j in range(0, width, LANES):
                    if t == 0:
                        best = load(leaving, count * width + j)
                    else:
                        best = _best_arrival(alphas, here - width, leaving, j, count, width)
                    store(alphas, here + j, add(best, load(emitted, t * count + j)))

        for t in range(lengths[first : first + abreast].max() - 1, -1, -1):
            for slot in range(abreast):
                row = first + slot
                if t >= lengths[row]:
                    continue
                here, into = (slot * steps + t) * width, following[slot] * width
                top, tag = peak(add(load(alphas, here), load(arriving, into)))
                for j in range(LANES, width, LANES):
                    value, lane = peak(add(load(alphas, here + j), load(arriving, into + j)))
                    tag = j + lane if value > top else tag
                    top = max(top, value)
                if t == lengths[row] - 1:
                    scores[row] += top
                tags[row, t] = following[slot] = min(tag, count - 1)


@native
def _best_arrival(
    alphas: np.ndarray, before: int, leaving: np.ndarray, j: int, count: int, width: int
) -> object:
    """max_i alphas[before + i] + leaving[i, j : j + LANES], in two chains that overlap in time."""
    odd = even = add(splat(alphas[np.uintp(before)]), load(leaving, j))
    for i in range(count % 2, count, 2):
        at = np.uintp(before + i)
        even = maximum(even, add(splat(alphas[at]), load(leaving, i * width + j)))
        odd = maximum(odd, add(splat(alphas[at + np.uintp(1)]), load(leaving, (i + 1) * width + j)))
    return maximum(even, odd)
