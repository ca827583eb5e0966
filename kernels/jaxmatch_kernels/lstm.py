"""A bidirectional LSTM over padded or packed sequences.

    i, f, g, o = split(x_t W + h_{t-1} U + b)
    c_t = σ(f) c_{t-1} + σ(i) tanh(g)
    h_t = σ(o) tanh(c_t)

The gates are in PyTorch's order. A step whose mask is false outputs zeros and clears the state,
so a row may hold one padded sequence, or many with a masked step between each two.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike


class Weights(NamedTuple):
    """Both directions, forward first: `inputs` [2, D, 4H], `recurrent` [2, H, 4H], `bias` [2, 4H]."""

    inputs: Array
    recurrent: Array
    bias: Array


def init(key: Array, width: int, hidden: int) -> Weights:
    """Uniform weights within 1/√H, and a forget bias of 1 so that memory lasts from the start."""
    bound = hidden**-0.5
    drawn = jax.random.uniform(key, (2, width + hidden, 4 * hidden), jnp.float32, -bound, bound)
    bias = jnp.zeros((2, 4 * hidden), jnp.float32).at[:, hidden : 2 * hidden].set(1)
    return Weights(drawn[:, :width], drawn[:, width:], bias)


def _sigmoid(x: Array) -> Array:
    # XLA's tanh is a short rational function, and faster than its exponential.
    return 0.5 + 0.5 * jnp.tanh(0.5 * x)


def bilstm(weights: Weights, inputs: ArrayLike, mask: ArrayLike) -> Array:
    """States [T, B, 2H], forward then backward, for `inputs` [T, B, D] and `mask` [T, B]."""
    inputs = jnp.asarray(inputs, jnp.float32)
    keep = jnp.asarray(mask, jnp.float32)[..., None]
    empty = jnp.zeros((inputs.shape[1], weights.recurrent.shape[1]), jnp.float32)

    def run(direction: int) -> Array:
        into, recurrent, bias = (jnp.asarray(part[direction], jnp.float32) for part in weights)
        both = jnp.concatenate([into, recurrent])

        def step(
            state: tuple[Array, Array], now: tuple[Array, Array]
        ) -> tuple[tuple[Array, Array], Array]:
            (h, c), (x, kept) = state, now
            # One product a step keeps the 4H-wide gates in cache; they never go to memory.
            gates = jnp.dot(jnp.concatenate([x, h], 1), both, precision="highest") + bias[None]
            i, f, g, o = jnp.split(gates, 4, 1)
            c = (_sigmoid(f) * c + _sigmoid(i) * jnp.tanh(g)) * kept
            h = _sigmoid(o) * jnp.tanh(c)
            return (h, c), h

        return lax.scan(step, (empty, empty), (inputs, keep), reverse=direction == 1)[1]

    return jnp.concatenate([run(0), run(1)], -1)
