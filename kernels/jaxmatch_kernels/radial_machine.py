"""A Gaussian kernel machine cut into cells, so that a row meets only the support near it."""

from typing import Any, NamedTuple

import numpy as np

FARTHEST = 4.0
"""Standardised values are clipped here, so that one outlier cannot own a distance."""


class RadialMachine(NamedTuple):
    """Row z in cell c scores Σ_m coefficients[c, m] (1 + exp(−γ‖z − support[members[c, m]]‖²))."""

    mean: Any  # float32[features]
    scale: Any  # float32[features]: 1 / deviation, or 0
    gamma: Any  # float32[]
    centres: Any  # float32[cells, features]
    support: Any  # float32[support, features], standardised
    members: Any  # int32[cells, size]
    coefficients: Any  # float32[cells, size, classes]


def moments(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and 1 / deviation as float32, without its NaN; 0 for a constant one."""
    known = ~np.isnan(x)
    count = np.maximum(known.sum(axis=0), 1)
    mean = x.sum(axis=0, dtype=np.float64, where=known) / count
    deviation = np.sqrt(np.square(x - mean).sum(axis=0, where=known) / count)
    varies = deviation > np.maximum(1e-7 * np.abs(mean), 1e-30)
    return mean.astype(np.float32), (varies / np.where(varies, deviation, 1)).astype(np.float32)


def standardise(mean: Any, scale: Any, x: Any, xp: Any = np) -> Any:
    """z for x[rows, features]; NaN takes the mean. `xp` is numpy or jax.numpy."""
    with np.errstate(over="ignore", invalid="ignore"):
        z = (x - mean[None, :]) * scale[None, :]
    return xp.where(xp.isnan(z), 0, xp.clip(z, -FARTHEST, FARTHEST))


def as_probabilities(scores: Any, xp: Any = np) -> Any:
    """Least-squares scores [rows, classes], cut off at about zero and scaled to sum to one."""
    positive = xp.maximum(scores, 1e-6)
    return positive / positive.sum(axis=1, keepdims=True)


def predict(machine: RadialMachine, x: Any) -> Any:
    """Return float32[rows, classes] for a tile x[rows, features], in JAX."""
    import jax.numpy as jnp  # Fitting on a CPU uses the rest of this module without JAX.

    machine = RadialMachine(*map(jnp.asarray, machine))
    z = standardise(machine.mean, machine.scale, jnp.asarray(x, jnp.float32), jnp)[:, None, :]
    cell = jnp.sum((z - machine.centres[None]) ** 2, axis=2).argmin(axis=1)
    distances = jnp.sum((z - machine.support[machine.members[cell]]) ** 2, axis=2)
    kernel = 1 + jnp.exp(-machine.gamma * distances)
    return as_probabilities(jnp.sum(kernel[:, :, None] * machine.coefficients[cell], axis=1), jnp)
