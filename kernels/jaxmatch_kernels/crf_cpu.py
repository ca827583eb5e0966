"""Viterbi for CPUs: the numba twin of `crf.viterbi`, with the same layout and the same answers.

The tags lie along the vector lanes, so one sentence is as efficient as a batch, nothing is
transposed, and padding costs nothing.
"""

import numpy as np

from jaxmatch_kernels.lanes import LANES, add, aligned, load, load_some, maximum, peak, splat, store
from jaxmatch_kernels.native import native

# Sequences are walked this many at a time, since each step waits for the one before it.
_ABREAST = 8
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
    leaving, arriving = aligned((count + 1) * width), aligned((count + 1) * width)
    leaving[:] = arriving[:] = _NEVER
    for i in range(count):
        leaving[count * width + i], arriving[count * width + i] = start[i], end[i]
        for j in range(count):
            leaving[i * width + j] = arriving[j * width + i] = transitions[i, j]
    alphas = aligned(min(batch, _ABREAST) * steps * width)
    following = np.empty(_ABREAST, np.intp)
    flat = emissions.reshape(-1)
    tags[:] = -1

    for first in range(0, batch, _ABREAST):
        abreast = min(_ABREAST, batch - first)
        longest = lengths[first : first + abreast].max()
        for row in range(first, first + abreast):
            given = flat[row * steps * count : (row * steps + lengths[row]) * count]
            scores[row] = 0 if _sound(given) else np.nan
        for t in range(longest):
            for slot in range(abreast):
                if t >= lengths[first + slot]:
                    continue
                here, emitted = (t * abreast + slot) * width, ((first + slot) * steps + t) * count
                for j in range(0, width, LANES):
                    if t == 0:
                        best = load(leaving, count * width + j)
                    else:
                        before = here - abreast * width
                        # Two chains of maxima, which overlap in time.
                        odd = even = add(splat(alphas, before), load(leaving, j))
                        for i in range(count % 2, count, 2):
                            at = i * width + j
                            even = maximum(even, add(splat(alphas, before + i), load(leaving, at)))
                            at += width
                            odd = maximum(
                                odd, add(splat(alphas, before + i + 1), load(leaving, at))
                            )
                        best = maximum(even, odd)
                    store(alphas, here + j, add(best, load_some(flat, emitted + j, count - j)))

        following[:] = count
        for t in range(longest - 1, -1, -1):
            for slot in range(abreast):
                row = first + slot
                if t >= lengths[row]:
                    continue
                here, into = (t * abreast + slot) * width, following[slot] * width
                top, tag = peak(add(load(alphas, here), load(arriving, into)))
                for j in range(LANES, width, LANES):
                    value, lane = peak(add(load(alphas, here + j), load(arriving, into + j)))
                    tag = j + lane if value > top else tag
                    top = max(top, value)
                if t == lengths[row] - 1:
                    scores[row] += top
                tags[row, t] = following[slot] = min(tag, count - 1)


@native
def _sound(values: np.ndarray) -> bool:
    """Whether none is NaN or +inf."""
    faults = np.int32(0)
    for at in range(len(values)):
        faults |= np.int32(not values[at] < np.float32(np.inf))
    return faults == 0
