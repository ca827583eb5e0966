"""The encoder's forward pass for CPUs: the numba twin of `encoder.encode`, with nothing padded.

Tokens lie along the vector lanes, so the weights are read as they are stored, and a token's
arithmetic does not depend on its neighbours: a label's vectors are bit-equal in any company.
"""

from typing import Any

import numpy as np

from jaxmatch_kernels.encoder_weights import Affine, Weights
from jaxmatch_kernels.lanes import (
    LANES,
    add,
    aligned,
    divide,
    fill,
    fused,
    load,
    maximum,
    minimum,
    multiply,
    splat,
    store,
)
from jaxmatch_kernels.native import native
from jaxmatch_kernels.register_tile import ROWS, from_panels, products, to_panels


def encode(
    embedded: np.ndarray,
    lengths: np.ndarray,
    weights: Weights,
    *,
    heads: int,
    epsilon: float = 1e-12,
) -> np.ndarray:
    """Each token's vector in context, for labels of `lengths` laid end to end: `[tokens, width]`.

    The weights are contiguous float32 arrays.
    """
    (count, width), (input_norm, layers) = embedded.shape, weights
    lengths = np.append(lengths, [1] * (-count % LANES)).astype(np.intp)
    ends = np.cumsum(lengths)
    spans = np.repeat([ends - lengths, ends], lengths, axis=1).astype(np.float32, order="C")
    hidden = to_panels(embedded)

    def dense(inputs: np.ndarray, layer: Affine, gelu: bool = False) -> np.ndarray:
        out = aligned(len(hidden) // width * len(layer.bias))
        _dense(inputs, layer.weight.reshape(-1), layer.bias, gelu, out)
        return out

    _add_and_norm(hidden, np.zeros_like(hidden), *input_norm, epsilon)
    for query, key, value, attended, attended_norm, expand, contract, output_norm in layers:
        mixed = dense(hidden, query)
        _attend(mixed, dense(hidden, key), dense(hidden, value), *spans, heads)
        _add_and_norm(hidden, dense(mixed, attended), *attended_norm, epsilon)
        _add_and_norm(hidden, dense(dense(hidden, expand, True), contract), *output_norm, epsilon)
    return from_panels(hidden, width)[:count]


@native
def _dense(
    inputs: np.ndarray, weight: np.ndarray, bias: np.ndarray, gelu: bool, out: np.ndarray
) -> None:
    outputs, width = len(bias), len(weight) // len(bias)
    for first in range(0, outputs, ROWS):
        for token in range(0, len(inputs) // width, LANES):
            sums = products(weight, first, outputs - 1, width, inputs, token)
            for row in range(min(ROWS, outputs - first)):
                value = add(sums[row], splat(bias, first + row))
                store(out, token * outputs + (first + row) * LANES, _gelu(value) if gelu else value)


@native(forceinline=True)
def _gelu(x: Any) -> Any:
    """`max(x, 0) - |x| erfc(|x| / √2) / 2`, with erfc by Abramowitz and Stegun's 7.1.28 (3e-7)."""
    size = maximum(x, multiply(x, fill(-1)))
    y, power = multiply(minimum(size, fill(10)), fill(0.5**0.5)), fill(0.0000430638)
    for factor in (0.0002765672, 0.0001520143, 0.0092705272, 0.0422820123, 0.0705230784, 1.0):
        power = fused(power, y, fill(factor))
    for _ in range(4):
        power = multiply(power, power)
    return fused(divide(size, power), fill(-0.5), maximum(x, fill(0)))


@native(forceinline=True)
def _exp(x: Any) -> Any:
    """For x ≤ 0: Taylor's series of `exp(x / 16) - 1`, doubled four times. Within 1e-7."""
    y, series = multiply(maximum(x, fill(-20)), fill(1 / 16)), fill(1 / 5040)
    for factor in (1 / 720, 1 / 120, 1 / 24, 1 / 6, 1 / 2, 1.0):
        series = fused(series, y, fill(factor))
    series = multiply(series, y)
    for _ in range(4):
        series = multiply(series, add(series, fill(2)))
    return add(series, fill(1))


@native
def _attend(
    query: np.ndarray,
    key: np.ndarray,
    value: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    heads: int,
) -> None:
    """Overwrite `query` with the mixed values. Token t sees the tokens `starts[t] : ends[t]`."""
    width = len(query) // len(starts)
    depth, shares, seen = width // heads, aligned(len(starts) * LANES), aligned(len(starts) * LANES)
    for token in range(0, len(starts), LANES):
        # The keys of all sixteen labels are walked, and each lane gives others' a share of zero.
        first, end = np.intp(starts[token]), np.intp(ends[token + LANES - 1])
        for other in range(first, end):
            after = fused(load(starts, token), fill(-1), fill(other + 1))
            inside = minimum(after, add(load(ends, token), fill(-other)))
            store(seen, other * LANES, maximum(minimum(inside, fill(1)), fill(0)))
        for head in range(0, width * LANES, depth * LANES):
            own, top, total = token * width + head, fill(-3e38), fill(0)
            for other in range(first, end):
                at, logit = (other & -LANES) * width + head + (other & LANES - 1), fill(0)
                for step in range(0, depth * LANES, LANES):
                    logit = fused(load(query, own + step), splat(key, at + step), logit)
                unseen = multiply(add(load(seen, other * LANES), fill(-1)), fill(1e30))
                logit = fused(logit, fill(depth**-0.5), unseen)
                store(shares, other * LANES, logit)
                top = maximum(top, logit)
            for other in range(first * LANES, end * LANES, LANES):
                share = multiply(_exp(fused(top, fill(-1), load(shares, other))), load(seen, other))
                store(shares, other, share)
                total = add(total, share)
            for step in range(0, depth * LANES, LANES):
                store(query, own + step, fill(0))
            for other in range(first, end):
                at = (other & -LANES) * width + head + (other & LANES - 1)
                share = divide(load(shares, other * LANES), total)
                for step in range(0, depth * LANES, LANES):
                    mixed = fused(share, splat(value, at + step), load(query, own + step))
                    store(query, own + step, mixed)


@native
def _add_and_norm(
    hidden: np.ndarray, update: np.ndarray, gain: np.ndarray, bias: np.ndarray, epsilon: float
) -> None:
    width, scales = len(gain), aligned(LANES)
    for start in range(0, len(hidden), width * LANES):
        total = squares = fill(0)
        for at in range(start, start + width * LANES, LANES):
            store(hidden, at, add(load(hidden, at), load(update, at)))
            total = add(total, load(hidden, at))
        for at in range(start, start + width * LANES, LANES):
            centred = fused(total, fill(-1 / width), load(hidden, at))
            store(hidden, at, centred)
            squares = fused(centred, centred, squares)
        store(scales, 0, squares)
        for lane in range(LANES):
            scales[lane] = 1 / np.sqrt(scales[lane] / width + epsilon)
        for unit in range(width):
            normal = multiply(load(hidden, start + unit * LANES), load(scales, 0))
            store(hidden, start + unit * LANES, fused(normal, splat(gain, unit), splat(bias, unit)))
