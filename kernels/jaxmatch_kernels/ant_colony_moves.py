"""Move centres to the concepts that the ants ask for, where that lowers the sum of distances.

Knowing each concept's two nearest centres gives the exact effect of a swap from one row of the
graph: the bookkeeping of Schubert and Rousseeuw's FasterPAM, on sparse distances.
"""

import heapq
from typing import NamedTuple

import numpy as np

from jaxmatch_kernels.k_modes_graph import Neighbours
from jaxmatch_kernels.native import native


class Centres(NamedTuple):
    """A clustering, kept up to date in place.

    Attributes:
        is_centre: bool[n].
        centre: int32[n, 2], each concept's nearest and second centre, −1 for none.
        distance: float64[n, 2], their distances, `far` for none.
        loss: float64[n], by how much the objective would rise if that centre closed.
    """

    is_centre: np.ndarray
    centre: np.ndarray
    distance: np.ndarray
    loss: np.ndarray


def start(graph: Neighbours, centres: np.ndarray) -> Centres:
    """Assign every concept to the nearest of `centres` (bool[n]), which is copied."""
    count = len(graph.indices)
    if np.shape(centres) != (count,):
        raise ValueError(f"centres must be a mask of {count} concepts")
    nearest = np.full((count, 2), -1, np.int32)
    state = Centres(np.array(centres, bool), nearest, np.zeros((count, 2)), np.zeros(count))
    _reassign(graph, state, np.arange(count, dtype=np.int32))
    return state


@native
def _reassign(graph: Neighbours, state: Centres, concepts: np.ndarray) -> None:
    indices, distances, far = graph
    is_centre, centre, distance, loss = state
    for concept in concepts:
        if concept < 0:
            break
        if centre[concept, 0] >= 0:
            loss[centre[concept, 0]] -= distance[concept, 1] - distance[concept, 0]
        for rank in range(2):
            centre[concept, rank], distance[concept, rank] = -1, far
        rank = 0
        for slot in range(indices.shape[1]):
            other = indices[concept, slot]
            if other < 0 or rank == 2:
                break
            if is_centre[other]:
                centre[concept, rank], distance[concept, rank] = other, distances[concept, slot]
                rank += 1
        if rank:
            loss[centre[concept, 0]] += distance[concept, 1] - distance[concept, 0]


@native
def try_centres(graph: Neighbours, state: Centres, wanted: np.ndarray) -> int:
    """Swap each of `wanted` for the centre best closed, unless that loses; count the gains."""
    indices, distances, far = graph
    is_centre, centre, distance, loss = state
    cheapest = [(loss[c], c) for c in np.flatnonzero(is_centre)]
    if not cheapest:
        return 0
    heapq.heapify(cheapest)
    relief = np.zeros(len(loss))
    swaps = 0
    for new in wanted:
        if is_centre[new]:
            continue
        while not is_centre[cheapest[0][1]] or cheapest[0][0] != loss[cheapest[0][1]]:
            _, stale = heapq.heappop(cheapest)
            if is_centre[stale]:
                heapq.heappush(cheapest, (loss[stale], stale))
        # The new centre wins the concepts nearer to it, and is a fallback for the others.
        gain, used = 0.0, 0
        while used < indices.shape[1] and indices[new, used] >= 0:
            near, apart = indices[new, used], distances[new, used]
            gain += max(distance[near, 0] - apart, 0)
            if centre[near, 0] >= 0:
                fallback = max(apart, distance[near, 0])
                relief[centre[near, 0]] += max(distance[near, 1] - fallback, 0)
            used += 1
        cost, old = cheapest[0]
        for near in indices[new, :used]:
            rival = centre[near, 0]
            if rival >= 0:
                if loss[rival] - relief[rival] < cost:
                    cost, old = loss[rival] - relief[rival], rival
                relief[rival] = 0
        # A swap that changes nothing is made too: it may open the way to one that gains.
        if gain >= cost - 1e-12:
            is_centre[old], is_centre[new] = False, True
            _reassign(graph, state, indices[old])
            _reassign(graph, state, indices[new])
            heapq.heappush(cheapest, (loss[new], np.int64(new)))
            swaps += gain > cost + 1e-6 * far
    return swaps
