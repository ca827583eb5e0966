"""The forward pass of a BERT sentence encoder, on labels packed end to end without padding."""

import jax
import jax.numpy as jnp
from jax import Array

from jaxmatch_kernels.encoder_weights import Affine, Layer, Weights

_EXACT = jax.lax.Precision.HIGHEST


def encode(
    embedded: Array, segments: Array, weights: Weights, *, heads: int, epsilon: float = 1e-12
) -> Array:
    """Each token's vector in context, `[rows, tokens, width]`.

    Args:
        embedded: `[rows, tokens, width]`, the sum of word, position and type embeddings. The word
            table is most of a model and few of its rows are needed, so the caller looks them up.
        segments: `[rows, tokens]`. A token attends to those of its row with the same number.
    """
    visible = segments[:, :, None] == segments[:, None, :]
    hidden = _norm(embedded.reshape(-1, embedded.shape[-1]), weights.input_norm, epsilon)
    for layer in weights.layers:
        hidden = _layer(hidden, visible, layer, heads, epsilon)
    return hidden.reshape(embedded.shape)


@jax.jit(static_argnums=(3, 4))  # Traced once, however many layers there are.
def _layer(hidden: Array, visible: Array, layer: Layer, heads: int, epsilon: float) -> Array:
    shape = (*visible.shape[:2], heads, -1)
    query, key, value = (_dense(hidden, each).reshape(shape) for each in layer[:3])
    logits = jnp.einsum("rqhd,rkhd->rhqk", query, key, precision=_EXACT) * key.shape[-1] ** -0.5
    attention = jax.nn.softmax(jnp.where(visible[:, None], logits, jnp.float32(-1e30)))
    mixed = jnp.einsum("rhqk,rkhd->rqhd", attention, value, precision=_EXACT).reshape(hidden.shape)
    hidden = _norm(hidden + _dense(mixed, layer.attended), layer.attended_norm, epsilon)
    wide = _dense(hidden, layer.expand)
    wide = 0.5 * wide * (1 + jax.lax.erf(wide * 0.5**0.5))
    return _norm(hidden + _dense(wide, layer.contract), layer.output_norm, epsilon)


def _dense(inputs: Array, layer: Affine) -> Array:
    return jnp.einsum("ti,oi->to", inputs, layer.weight, precision=_EXACT) + layer.bias


def _norm(inputs: Array, norm: Affine, epsilon: float) -> Array:
    centred = inputs - inputs.mean(-1, keepdims=True)
    variance = (centred * centred).mean(-1, keepdims=True)
    return centred * jax.lax.rsqrt(variance + epsilon) * norm.weight + norm.bias
