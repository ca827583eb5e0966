"""The ant colony of KMACC: ants assign concepts, pheromone remembers, and centres follow.

Pheromone lies only on each concept's candidate centres, its `Neighbours`. A draw is a hash of
(seed, iteration, concept, ant), and every row is written by one call, so the result does not
depend on how the rows are shared among threads.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from jaxmatch_kernels import ant_colony_moves as moves
from jaxmatch_kernels.k_modes_graph import Neighbours
from jaxmatch_kernels.native import native

Mapper = Callable[[Callable[[slice], None], list[slice]], Iterable[None]]

_TILE_CELLS = 1 << 19
# Fewer concepts are done before a thread has started.
_SHARED_ROWS = 4096
_STRIDE = 8
# Evaporation stops here: no candidate is ruled out for good, and no float goes subnormal.
_LEAST_PHEROMONE = np.float32(1e-3)


@dataclass(frozen=True)
class ColonySettings:
    """An ant takes the best centre with chance `greed`, else centre j ∝ τ^alpha · (1/d)^beta.

    Then τ ← (1 − evaporation)·τ + Σ deposit / (ants · d) along the ants' choices. Here d is the
    graph's distance + 1, which is 1 / similarity. A concept's own centre starts with
    `head_start` times the pheromone of the others. The search ends after `iterations`, or after
    `patience` in a row without gain.
    """

    ants: int = 32
    alpha: float = 1.0
    beta: float = 2.0
    greed: float = 0.3
    evaporation: float = 0.1
    deposit: float = 0.1
    head_start: float = 2.0
    iterations: int = 50
    patience: int = 5

    def __post_init__(self) -> None:
        if self.ants < 1 or not (0 <= self.greed < 1 and 0 <= self.evaporation <= 1):
            raise ValueError("need ants ≥ 1, 0 ≤ greed < 1 and 0 ≤ evaporation ≤ 1")


class Colony(NamedTuple):
    """What an iteration reads and overwrites.

    Attributes:
        pheromone: float32[n, width], τ.
        closeness: float32[n, width], 1/d; 0 for padding.
        attraction: float32[n, width], (1/d)^beta.
        choices: int32[n, ants], the slot that each ant last chose.
    """

    pheromone: np.ndarray
    closeness: np.ndarray
    attraction: np.ndarray
    choices: np.ndarray


class Search(NamedTuple):
    """The best centres seen (bool[n]), and the objective at the start and after each iteration."""

    centres: np.ndarray
    objectives: np.ndarray
    converged: bool


def lay_pheromone(graph: Neighbours, assignment: np.ndarray, settings: ColonySettings) -> Colony:
    """Start a colony from each concept's centre (int32[n], −1 for none)."""
    stored = graph.indices >= 0
    own = stored & (graph.indices == assignment[:, None])
    closeness = np.where(stored, 1 / (1 + graph.distances), 0).astype(np.float32)
    return Colony(
        np.where(own, settings.head_start, 1).astype(np.float32),
        closeness,
        np.where(stored, closeness ** np.float32(settings.beta), np.float32(0)),
        np.zeros((len(own), settings.ants), np.int32),
    )


def iterate(
    colony: Colony, seed: int, iteration: int, settings: ColonySettings, mapper: Mapper = map
) -> None:
    """Let every ant assign every concept, then update the pheromone, in place.

    `mapper` is `map`, or a thread pool's.
    """
    pheromone, closeness, attraction, choices = colony
    stream = np.random.SeedSequence([seed, iteration]).generate_state(1)[0]
    alpha, greed = np.float32(settings.alpha), np.float32(settings.greed)
    keep = np.float32(1 - settings.evaporation)
    deposit = np.float32(settings.deposit / settings.ants)

    def tile(rows: slice) -> None:
        choose(pheromone[rows], attraction[rows], alpha, greed, stream, rows.start, choices[rows])
        update_pheromone(pheromone[rows], closeness[rows], choices[rows], keep, deposit)

    count, width = pheromone.shape
    tiles = 2 * -(-count * width // (2 * _TILE_CELLS)) if count >= _SHARED_ROWS else 1
    step = -(-count // max(tiles, 1)) or 1
    list(mapper(tile, [slice(first, first + step) for first in range(0, count, step)]))


def search(
    graph: Neighbours,
    centres: np.ndarray,
    seed: int = 0,
    settings: ColonySettings = ColonySettings(),
    mapper: Mapper = map,
) -> Search:
    """Improve `centres` (bool[n]), keeping their number.

    The concepts that ants chose in place of a farther centre are tried as centres, the most
    wanted first. No move raises the sum of distances, so the last centres are the best.
    """
    state = moves.start(graph, centres)
    colony = lay_pheromone(graph, state.centre[:, 0], settings)
    objectives, idle = [state.distance[:, 0].sum()], 0
    for iteration in range(settings.iterations):
        iterate(colony, seed, iteration, settings, mapper)
        pull = _pull(graph.indices, graph.distances, colony.choices, state.distance)
        wanted = np.argsort(-pull, kind="stable")[: np.count_nonzero(pull)]
        idle = 0 if moves.try_centres(graph, state, wanted) else idle + 1
        objectives.append(state.distance[:, 0].sum())
        if idle >= settings.patience:
            break
    return Search(state.is_centre, np.array(objectives), idle >= settings.patience)


@native
def _mix(bits: np.uint32) -> np.uint32:
    """MurmurHash3's finaliser; the casts keep numba from widening, so that it vectorises."""
    bits = np.uint32(np.uint32(bits ^ (bits >> np.uint32(16))) * np.uint32(0x85EBCA6B))
    bits = np.uint32(np.uint32(bits ^ (bits >> np.uint32(13))) * np.uint32(0xC2B2AE35))
    return np.uint32(bits ^ (bits >> np.uint32(16)))


@native
def choose(
    pheromone: np.ndarray,
    attraction: np.ndarray,
    alpha: np.float32,
    greed: np.float32,
    stream: np.uint32,
    first: int,
    choices: np.ndarray,
) -> None:
    """Fill `choices` [rows, ants] for the concepts `first`, `first` + 1, …

    One uniform draw serves both decisions: below `greed` it takes the best slot, and above it
    is stretched over the running sum of τ^alpha · attraction.
    """
    rows, width = pheromone.shape
    ants = choices.shape[1]
    weights = np.empty(width, np.float32)
    # Floats that are not negative order as their bits do, and an integer maximum has no branch.
    ranks = weights.view(np.int32)
    running = np.full(width + _STRIDE + 1, np.inf, np.float32)
    marks = np.empty(ants, np.float32)
    for row in range(rows):
        if alpha == 1:
            for slot in range(width):
                weights[slot] = pheromone[row, slot] * attraction[row, slot]
        else:
            for slot in range(width):
                weights[slot] = pheromone[row, slot] ** alpha * attraction[row, slot]
        total, top, used = np.float32(0), 0, 0
        # Each addition waits for the last, which leaves room for the rest.
        for slot in range(width):
            total += weights[slot]
            running[slot] = total
            top = max(top, np.int64(ranks[slot]) << 32 | width - slot)
            used += ranks[slot] > 0
        best = width - (top & 0xFFFFFFFF)
        for slot in range(_STRIDE + 1):
            running[np.uint64(max(used - 1, 0) + slot)] = np.inf
        base = _mix(np.uint32(stream ^ _mix(np.uint32(first + row))))
        stretch = total / (np.float32(1) - greed)
        for ant in range(ants):
            bits = _mix(np.uint32(base + np.uint32(np.uint32(ant) * np.uint32(0x9E3779B9))))
            draw = np.float32(np.int32(bits >> np.uint32(8))) * np.float32(2**-24)
            marks[ant] = (draw - greed) * stretch
            choices[row, ant] = best if marks[ant] < 0 else 0
        # Counting the sums below each mark has no branch, and runs across the ants at once.
        for block in range((used + _STRIDE - 2) // _STRIDE):
            for ant in range(ants):
                passed = np.int32(0)
                for slot in range(_STRIDE):
                    passed += running[np.uint64(block * _STRIDE + slot)] <= marks[ant]
                choices[row, ant] += passed


@native
def update_pheromone(
    pheromone: np.ndarray,
    closeness: np.ndarray,
    choices: np.ndarray,
    keep: np.float32,
    deposit: np.float32,
) -> None:
    """τ ← keep·τ + deposit · closeness · (the number of ants that chose the slot), in place."""
    rows, width = pheromone.shape
    visits = np.zeros(width, np.int32)
    for row in range(rows):
        for ant in range(choices.shape[1]):
            visits[np.uint32(choices[row, ant])] += 1
        for slot in range(width):
            laid = deposit * closeness[row, slot] * np.float32(visits[slot])
            pheromone[row, slot] = max(keep * pheromone[row, slot] + laid, _LEAST_PHEROMONE)
            visits[slot] = 0


@native
def _pull(
    indices: np.ndarray, distances: np.ndarray, choices: np.ndarray, present: np.ndarray
) -> np.ndarray:
    """float64[n]: the distance that the ants' choices would save, were each concept a centre."""
    pull = np.zeros(len(indices))
    for row in range(len(indices)):
        for slot in choices[row]:
            pull[indices[row, slot]] += max(present[row, 0] - distances[row, slot], 0)
    return pull
