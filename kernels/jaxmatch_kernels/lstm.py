"""A bidirectional LSTM over padded or packed sequences.

    i, f, g, o = split(x_t W + h_{t-1} U + b)
    c_t = σ(f) c_{t-1} + σ(i) tanh(g)
    h_t = σ(o) tanh(c_t)

The gates are in PyTorch's order. A step whose mask is false outputs zeros and clears the state,
so a row may hold one padded sequence, or many with a masked step between each two.
"""

from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike


class Weights(NamedTuple):
    """Forward, then backward: `inputs` [2, D, 4H], `recurrent` [2, H, 4H], `bias` [2, 4H]."""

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


def _cell(gates: Array, c: Array, kept: Array) -> tuple[Array, Array]:
    i, f, g, o = jnp.split(gates, 4, 1)
    c = (_sigmoid(f) * c + _sigmoid(i) * jnp.tanh(g)) * kept
    return _sigmoid(o) * jnp.tanh(c), c


_dot = partial(jnp.dot, precision="highest")


def _forward(reverse: bool, recurrent: Array, given: Array, keep: Array) -> tuple[Array, Any]:
    def step(state: tuple[Array, Array], now: tuple[Array, Array]) -> tuple[Any, Any]:
        gates = now[0] + _dot(state[0], recurrent)
        h, c = _cell(gates, state[1], now[1])
        return (h, c), (h, gates, *state)

    empty = jnp.zeros((given.shape[1], len(recurrent)), jnp.float32)
    states, *saved = lax.scan(step, (empty, empty), (given, keep), reverse=reverse)[1]
    return states, (recurrent, keep, *saved)


def _backward(reverse: bool, saved: Any, upstream: Array) -> tuple[Array, Array, None]:
    """Autodiff would add to the gradient of U at every step; here it is one product at the end."""
    recurrent, keep, gates, h_before, c_before = saved
    back = recurrent.T

    def step(later: tuple[Array, Array], now: tuple[Array, ...]) -> tuple[Any, Array]:
        pull = jax.vjp(partial(_cell, kept=now[3]), now[1], now[2])[1]
        d_gates, d_c = pull((later[0] + now[0], later[1]))
        return (_dot(d_gates, back), d_c), d_gates

    empty = jnp.zeros(upstream.shape[1:], jnp.float32)
    steps = upstream, gates, c_before, keep
    d_gates = lax.scan(step, (empty, empty), steps, reverse=not reverse)[1]
    return jnp.einsum("tbh,tbg->hg", h_before, d_gates, precision="highest"), d_gates, None


@partial(jax.custom_vjp, nondiff_argnums=(0,))
def _recur(reverse: bool, recurrent: Array, given: Array, keep: Array) -> Array:
    return _forward(reverse, recurrent, given, keep)[0]


_recur.defvjp(_forward, _backward)


def bilstm(weights: Weights, inputs: ArrayLike, mask: ArrayLike) -> Array:
    """States [T, B, 2H], forward then backward, for `inputs` [T, B, D] and `mask` [T, B].

    It can be differentiated in reverse mode only.
    """
    inputs = jnp.asarray(inputs, jnp.float32)
    keep = jnp.asarray(mask, jnp.float32)[..., None]
    flat = inputs.reshape(-1, inputs.shape[-1])

    def run(side: int) -> Array:
        into, recurrent, bias = (jnp.asarray(part[side], jnp.float32) for part in weights)
        given = (_dot(flat, into) + bias[None]).reshape(*inputs.shape[:2], len(bias))
        return _recur(side == 1, recurrent, given, keep)

    return jnp.concatenate([run(0), run(1)], -1)
