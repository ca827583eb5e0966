"""Linear-chain conditional random fields: Viterbi, log-partition, likelihood and marginals.

A path y of length n scores

    start[y_0] + Σ_t emissions[t, y_t] + Σ_t transitions[y_{t-1}, y_t] + end[y_{n-1}].

Every function takes `emissions` [B, T, K], `transitions` [K, K], and optionally `lengths` [B]
(0 to T; T by default), `start` [K] and `end` [K]. A score of -inf forbids a transition or a tag.
An empty sequence has one path, which scores 0. What lies past a length is never used. Arithmetic
is float32, with the batch as the last axis so that each step fills the vector units.
"""

from functools import reduce
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike

# Stands for -inf inside sums of exponentials, whose gradient would be NaN at -inf.
_FLOOR = -1e30
_FAINTEST = 1e-30
# Up to this many tags the maximum over predecessors is written out, which XLA fuses into one loop.
_UNROLLED_TAGS = 48


class Path(NamedTuple):
    """The best `tags` [B, T], -1 past each length, and `scores` [B], -inf if no path is allowed."""

    tags: Array
    scores: Array


class _Chain(NamedTuple):
    emissions: Array  # [T, K, B], 0 past each length
    transitions: Array  # [K, K]
    live: Array  # [T, B]
    start: Array  # [K, 1]
    end: Array  # [K, 1]


def _chain(
    emissions: ArrayLike,
    transitions: ArrayLike,
    lengths: ArrayLike | None,
    start: ArrayLike | None,
    end: ArrayLike | None,
    floor: float = -jnp.inf,
) -> _Chain:
    def scores(values: ArrayLike) -> Array:
        values = jnp.asarray(values, jnp.float32)
        return values if floor == -jnp.inf else jnp.maximum(values, floor)

    batch, steps, count = jnp.shape(emissions)
    lengths = jnp.full(batch, steps, jnp.int32) if lengths is None else jnp.asarray(lengths)
    if steps == 0:  # One dead step, so that there is a first one to start from.
        emissions, lengths = jnp.zeros((batch, 1, count), jnp.float32), jnp.zeros_like(lengths)
    live = jnp.arange(max(steps, 1), dtype=jnp.int32)[:, None] < lengths[None, :]
    nothing = jnp.zeros(count, jnp.float32)
    return _Chain(
        jnp.where(live[:, None], scores(emissions).transpose(1, 2, 0), 0),
        scores(transitions),
        live,
        scores(nothing if start is None else start)[:, None],
        scores(nothing if end is None else end)[:, None],
    )


def _best_arrival(alpha: Array, transitions: Array) -> Array:
    """max_i alpha[i, b] + transitions[i, j], as [K, B]."""
    if len(alpha) > _UNROLLED_TAGS:
        return (alpha[:, None, :] + transitions[:, :, None]).max(0)
    arrivals = (alpha[i : i + 1] + transitions[i][:, None] for i in range(len(alpha)))
    return reduce(jnp.maximum, arrivals)


def viterbi(
    emissions: ArrayLike,
    transitions: ArrayLike,
    lengths: ArrayLike | None = None,
    start: ArrayLike | None = None,
    end: ArrayLike | None = None,
) -> Path:
    """The best path of each sequence; a tie goes to the lower tag, from the last step backwards.

    The forward pass keeps scores and no back-pointers, so the way back needs K comparisons a step
    in place of K² going forward.

    >>> viterbi(jnp.array([[[1.0, 0.0], [0.0, 3.0]]]), jnp.array([[0, -jnp.inf], [0, 0]])).tags
    Array([[1, 1]], dtype=int32)
    """
    chain = _chain(emissions, transitions, lengths, start, end)

    def forward(alpha: Array, step: tuple[Array, Array]) -> tuple[Array, Array]:
        emission, live = step
        return jnp.where(
            live[None], _best_arrival(alpha, chain.transitions) + emission, alpha
        ), alpha

    def backward(tag: Array, step: tuple[Array, Array]) -> tuple[Array, Array]:
        alpha, live = step
        into = chain.transitions.at[:, tag].get(mode="promise_in_bounds")
        return jnp.where(live, lax.argmax(alpha + into, 0, jnp.int32), tag), tag

    opening = chain.start + chain.emissions[0]
    alpha, alphas = lax.scan(forward, opening, (chain.emissions[1:], chain.live[1:]))
    closing = alpha + chain.end
    last = lax.argmax(closing, 0, jnp.int32)
    first, rest = lax.scan(backward, last, (alphas, chain.live[1:]), reverse=True)
    tags = jnp.where(chain.live, jnp.concatenate([first[None], rest]), -1)
    return Path(tags.T[:, : jnp.shape(emissions)[1]], jnp.where(chain.live[0], closing.max(0), 0))


def _log_partition(chain: _Chain, moderate: bool = False) -> Array:
    top = lax.stop_gradient(chain.transitions.max())
    weights = jnp.exp(chain.transitions - top).T

    def arrivals(alpha: Array) -> Array:
        if not moderate:
            return jax.nn.logsumexp(alpha[:, None, :] + chain.transitions[:, :, None], 0)
        peak = lax.stop_gradient(alpha.max(0, keepdims=True))
        sums = jnp.matmul(weights, jnp.exp(alpha - peak), precision="highest")
        return jnp.log(sums + _FAINTEST) + peak + top

    def forward(alpha: Array, step: tuple[Array, Array]) -> tuple[Array, Array]:
        emission, live = step
        alpha = jnp.where(live[None], arrivals(alpha) + emission, alpha)
        # Taking the peak out at each step keeps float32 exact enough on very long sequences.
        peak = lax.stop_gradient(alpha.max(0))
        return alpha - peak[None], peak

    opening = chain.start + chain.emissions[0]
    # Recomputing a step's K² terms on the way back is faster than storing them.
    step = forward if moderate else jax.checkpoint(forward, prevent_cse=False)
    alpha, peaks = lax.scan(step, opening, (chain.emissions[1:], chain.live[1:]))
    return jnp.where(chain.live[0], jax.nn.logsumexp(alpha + chain.end, 0) + peaks.sum(0), 0)


def _path_score(chain: _Chain, tags: ArrayLike) -> Array:
    tags = jnp.asarray(tags, jnp.int32).T
    if len(tags) == 0:
        return jnp.zeros(tags.shape[1], jnp.float32)
    unknown = chain.live & ((tags < 0) | (tags >= len(chain.transitions)))
    tags = jnp.where(chain.live, tags, 0)
    emitted = jnp.take_along_axis(chain.emissions, tags[:, None], 1)[:, 0]
    moved = jnp.where(chain.live[1:], chain.transitions[tags[:-1], tags[1:]], 0)
    last = jnp.take_along_axis(tags, chain.live.sum(0, jnp.int32)[None] - 1, 0)[0]
    total = chain.start[tags[0], 0] + emitted.sum(0) + moved.sum(0) + chain.end[last, 0]
    return jnp.where(unknown.any(0), jnp.nan, jnp.where(chain.live[0], total, 0))


def _restore_infinity(scores: Array) -> Array:
    return jnp.where(scores < _FLOOR / 2, -jnp.inf, scores)


def log_partition(
    emissions: ArrayLike,
    transitions: ArrayLike,
    lengths: ArrayLike | None = None,
    start: ArrayLike | None = None,
    end: ArrayLike | None = None,
) -> Array:
    """log Z = log Σ_y exp score(y), as [B]; -inf where no path is allowed."""
    chain = _chain(emissions, transitions, lengths, start, end, _FLOOR)
    return _restore_infinity(_log_partition(chain))


def log_likelihood(
    emissions: ArrayLike,
    transitions: ArrayLike,
    tags: ArrayLike,
    lengths: ArrayLike | None = None,
    start: ArrayLike | None = None,
    end: ArrayLike | None = None,
    *,
    moderate: bool = False,
) -> Array:
    """log p(tags) = score(tags) - log Z, as [B], for `tags` [B, T].

    A forbidden path gives -inf, and a tag outside 0 to K - 1 gives NaN.

    `moderate` promises that some path is allowed, and that a step's finite scores lie within about
    50 of each other, as a network's do. A matrix product then replaces the K² exponentials, which
    is several times faster with many tags. If the promise fails, the result is too low.
    """
    chain = _chain(emissions, transitions, lengths, start, end, _FLOOR)
    return _restore_infinity(_path_score(chain, tags)) - _log_partition(chain, moderate)


def marginals(
    emissions: ArrayLike,
    transitions: ArrayLike,
    lengths: ArrayLike | None = None,
    start: ArrayLike | None = None,
    end: ArrayLike | None = None,
) -> Array:
    """p(y_t = k) = ∂ log Z / ∂ emissions[t, k], as [B, T, K].

    It is 0 past each length, and throughout a sequence in which no path is allowed.
    """

    def total(emissions: Array) -> Array:
        return log_partition(emissions, transitions, lengths, start, end).sum()

    return jax.grad(total)(jnp.asarray(emissions, jnp.float32))
