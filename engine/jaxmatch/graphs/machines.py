"""Kernel ridge classifiers, the unlike learners that join the cascade's first level.

With G = (K + 1 + λI)⁻¹ and one-hot Y, the coefficients are GY, and row i's score had it been left
out is Y_i − (GY)_i / G_ii. So one factorisation gives both the model and honest class vectors.
"""

import numpy as np
from scipy.linalg import lapack

from jaxmatch.runtime.tiles import slices, spread
from jaxmatch_kernels.radial_machine import RadialMachine, as_probabilities, moments, standardise

RIDGE = 0.1
CELL_SIZE = 1024
CELL_CORE = 400
"""Rows that a cell answers for. The rest of its support are their neighbours across its border."""
MAX_SUPPORT = 1 << 16
MAX_SUPPORT_VALUES = 1 << 25
SHARPNESS = (0.5, 2.0, 8.0)
"""γ times the mean squared distance: the values that are tried."""


def solve(gram: np.ndarray, targets: np.ndarray, ridge: float) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients and leave-one-out scores, both as targets[rows, classes]. Overwrites `gram`."""
    gram += 1
    gram.flat[:: len(gram) + 1] += ridge
    factor, failed = lapack.spotrf(gram.T, lower=True, overwrite_a=True)
    if failed:
        raise ArithmeticError("the kernel matrix is not positive definite")
    inverse, _ = lapack.strtri(factor, lower=True, overwrite_c=True)
    coefficients = np.ascontiguousarray(inverse.T @ (inverse @ targets))
    return coefficients, targets - coefficients / np.einsum("ij,ij->j", inverse, inverse)[:, None]


def choose_support(rows: int, most: int, random: np.random.Generator) -> np.ndarray:
    return np.sort(random.permutation(rows)[:most])


def fit_radial(
    x: np.ndarray, targets: np.ndarray, random: np.random.Generator
) -> tuple[RadialMachine, np.ndarray]:
    """The machine, and class vectors for x that each row's own class had no part in."""
    most = min(MAX_SUPPORT, max(MAX_SUPPORT_VALUES // x.shape[1], CELL_SIZE))
    chosen = choose_support(len(x), most, random)
    mean, scale = moments(x[chosen])
    z, wanted = standardise(mean, scale, x[chosen]), targets[chosen]
    centres = _cluster(z, 1 if len(z) <= 2 * CELL_SIZE else len(z) // CELL_CORE, random)
    distances = _distances(z, centres)
    cells = distances.argmin(axis=1)
    margins = distances - distances.min(axis=1, keepdims=True)
    size = len(z) if len(centres) == 1 else CELL_SIZE
    members = np.argsort(margins.T, axis=1, kind="stable")[:, :size].astype(np.int32)

    def fit_cell(cell: int, gammas: list[float]) -> list[tuple[np.ndarray, np.ndarray]]:
        rows = members[cell]
        apart = _distances(z[rows], z[rows])
        # The floor keeps denormal numbers, which are slow, out of the factorisation.
        grams = (np.exp(np.maximum(-gamma * apart, -30)) for gamma in gammas)
        return [solve(gram, wanted[rows], RIDGE) for gram in grams]

    gammas = [each / max(2 * int(np.count_nonzero(scale)), 1) for each in SHARPNESS]
    trial = int(np.bincount(cells).argmax())
    trials = fit_cell(trial, gammas)
    best = np.argmin(
        [np.sum((as_probabilities(s) - wanted[members[trial]]) ** 2) for _, s in trials]
    )
    votes, coefficients = np.full(targets.shape, np.nan, np.float32), []
    fits = spread(
        lambda cell: trials[best] if cell == trial else fit_cell(cell, [gammas[best]])[0],
        range(len(members)),
    )
    for cell, (rows, (solved, scores)) in enumerate(zip(members, fits, strict=True)):
        coefficients.append(solved)
        own = cells[rows] == cell
        votes[chosen[rows[own]]] = as_probabilities(scores[own])
    gamma = np.array(gammas[best], np.float32)
    machine = RadialMachine(mean, scale, gamma, centres, z, members, np.stack(coefficients))
    rest = np.flatnonzero(np.isnan(votes[:, 0]))
    for part in slices(len(rest), most):
        votes[rest[part]] = predict_radial(machine, x[rest[part]])
    return machine, votes


def predict_radial(machine: RadialMachine, x: np.ndarray) -> np.ndarray:
    """`radial_machine.predict` for a CPU: the rows of one cell share two matrix products.

    float64 keeps a row's answer from depending on the rows beside it.
    """
    z = standardise(machine.mean, machine.scale, x).astype(np.float64)
    cells = _distances(z, machine.centres.astype(np.float64)).argmin(axis=1)
    scores = np.empty((len(x), machine.coefficients.shape[2]))
    gamma = float(machine.gamma)
    # −γ‖z − s‖² as one product, of (2γz, −γ‖z‖², −γ) and (s, 1, ‖s‖²).
    left = np.column_stack([2 * gamma * z, -gamma * _squares(z), np.full(len(z), -gamma)])

    def score(cell: int) -> None:
        support = machine.support[machine.members[cell]].astype(np.float64)
        right = np.column_stack([support, np.ones(len(support)), _squares(support)]).T
        coefficients = machine.coefficients[cell].astype(np.float64)
        rows, bias = np.flatnonzero(cells == cell), coefficients.sum(axis=0)
        for part in slices(len(rows), 256):
            kernel = left[rows[part]] @ right
            scores[rows[part]] = np.exp(kernel, out=kernel) @ coefficients + bias

    list(spread(score, np.unique(cells)))
    return as_probabilities(scores).astype(np.float32)


def _squares(z: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", z, z)


def _distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    out = (-2 * a) @ b.T
    out += _squares(a)[:, None]
    out += _squares(b)
    return np.maximum(out, 0, out=out)


def _cluster(z: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """A few rounds of k-means: cells need to be compact, not optimal."""
    centres = z[random.choice(len(z), count, replace=False)]
    for _ in range(5 if count > 1 else 0):
        cells = _distances(z, centres).argmin(axis=1)
        centres = np.stack([z[cells == cell].mean(axis=0) for cell in np.unique(cells)])
    return centres
