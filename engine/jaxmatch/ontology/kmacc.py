"""KMACC: K-Modes from a seeded start, then the ant colony, on the distances 1/score − 1."""

from typing import NamedTuple

import jax
import numpy as np

from jaxmatch.alignment.candidates import Candidates
from jaxmatch.runtime.tiles import spread
from jaxmatch_kernels import ant_colony, k_modes
from jaxmatch_kernels.k_modes_graph import Neighbours, build_neighbours

# Pairs that score less are all equally far apart, and are not stored.
LEAST_SCORE = 0.2


class Outcome(NamedTuple):
    """Each concept's centre (−1 with none near), and the objective before and after the ants."""

    assignment: np.ndarray
    start: float
    objective: float


def distance(scores: np.ndarray | float) -> np.ndarray:
    """The paper's 1/similarity, moved so that a concept is at 0 from itself."""
    return 1 / np.clip(scores, LEAST_SCORE, 1) - 1


def distance_graph(size: int, pairs: Candidates) -> Neighbours:
    return build_neighbours(size, *pairs[:2], distance(pairs.scores), float(distance(0)))


def kmacc(graph: Neighbours, values: np.ndarray, k: int, seed: int) -> Outcome:
    """k clusters. `values` (int32[n]) are equal for concepts with equal labels."""
    seeded = k_modes.seed_centres(jax.random.key(seed), graph, np.int32(k))
    start = np.asarray(k_modes.k_modes(graph, seeded, values).centres)
    centres, objectives, _ = ant_colony.search(graph, start, seed, mapper=spread)
    assignment = np.asarray(k_modes.assign(graph, centres)[0])
    return Outcome(assignment, float(objectives[0]), float(objectives[-1]))


def representatives(graph: Neighbours, values: np.ndarray, cluster: np.ndarray) -> np.ndarray:
    """The mode of each concept's cluster, which is numbered below n."""
    return np.asarray(k_modes.modes(graph, cluster.astype(np.int32), values))
