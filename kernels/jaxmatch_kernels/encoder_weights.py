"""The weights of a BERT encoder, shared by the JAX kernel and its numba twin."""

from typing import Any, NamedTuple


class Affine(NamedTuple):
    """A dense layer, `weight[out, in]`, or a layer norm, `weight[width]`."""

    weight: Any
    bias: Any


class Layer(NamedTuple):
    query: Affine
    key: Affine
    value: Affine
    attended: Affine
    attended_norm: Affine
    expand: Affine
    contract: Affine
    output_norm: Affine


class Weights(NamedTuple):
    input_norm: Affine
    layers: tuple[Layer, ...]
