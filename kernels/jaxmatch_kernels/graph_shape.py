"""Numbers that describe a node's place in its graph, and their summaries for each graph."""

import numpy as np

from jaxmatch_kernels.native import native
from jaxmatch_kernels.weisfeiler_lehman import mix

QUANTILES = (0.0, 0.1, 0.25, 0.5, 0.75, 0.9, 1.0)
STATISTICS = ("sum", "mean", "deviation", *(f"quantile {q:g}" for q in QUANTILES))
MEASURES = ("degree", "neighbours' degree", "clustering", "eccentricity", "distance", "reach")


@native
def _search(
    starts: np.ndarray,
    neighbours: np.ndarray,
    source: int,
    horizon: int,
    visitor: np.ndarray,
    depth: np.ndarray,
    queue: np.ndarray,
) -> tuple[int, int]:
    """Search breadth first; return how many nodes are in `queue`, and twice the source's triangles.

    Beyond the source's own edges, a level is left out if it would bring the edges followed above
    `horizon`. That keeps the time linear in the nodes, and does not depend on their order.
    """
    visitor[source], depth[source], queue[0] = source, 0, source
    done, found, closed = 0, 1, 0
    cost = starts[source + 1] - starts[source]
    while done < found and (cost <= horizon or not done):
        frontier = found
        for i in range(np.uint64(done), np.uint64(frontier)):
            node = np.uint32(queue[i])
            level = depth[node]
            for edge in range(np.uint64(starts[node]), np.uint64(starts[node + 1])):
                other = np.uint32(neighbours[edge])
                if visitor[other] != source:
                    visitor[other], depth[other], queue[np.uint64(found)] = source, level + 1, other
                    found, cost = found + 1, cost + starts[other + 1] - starts[other]
                elif level == 1:
                    closed += depth[other] == 1 and other != node
        done = frontier
    return found, closed


@native
def node_measures(starts: np.ndarray, neighbours: np.ndarray, horizon: int) -> np.ndarray:
    """Return float32[nodes, MEASURES], for an adjacency list as in `weisfeiler_lehman`.

    The last three are the greatest and the mean distance to the nodes within the horizon, and
    their number.
    """
    nodes = len(starts) - 1
    out = np.zeros((nodes, len(MEASURES)), np.float32)
    visitor = np.full(nodes, -1, np.int32)
    depth, queue = np.empty_like(visitor), np.empty(nodes, np.uint32)
    for source in range(nodes):
        found, closed = _search(starts, neighbours, source, horizon, visitor, depth, queue)
        near = around = lengths = 0
        for i in range(1, found):
            other = queue[i]
            lengths += depth[other]
            if depth[other] == 1:
                near, around = near + 1, around + starts[other + 1] - starts[other]
        out[source, 0], out[source, 1] = near, around / max(near, 1)
        out[source, 2] = closed / max(near * (near - 1), 1)
        out[source, 3], out[source, 4] = depth[queue[found - 1]], lengths / max(found - 1, 1)
        out[source, 5] = found
    return out


def shortest_paths(
    offsets: np.ndarray,
    starts: np.ndarray,
    neighbours: np.ndarray,
    labels: np.ndarray,
    longest: int,
    horizon: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Count the pairs of nodes of each (label, label, distance ≤ longest), labels being uint64.

    Graph g has the nodes offsets[g] to offsets[g + 1]. Returns as `count_tokens` does.
    """
    # Sorting stays in NumPy, here and below: numba's sort is slower and takes seconds to compile.
    order = np.lexsort((labels, _owners(offsets)))
    return _count_paths(offsets, starts, neighbours, labels, order, longest, horizon)


def _owners(offsets: np.ndarray) -> np.ndarray:
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


@native
def _count_paths(
    offsets: np.ndarray,
    starts: np.ndarray,
    neighbours: np.ndarray,
    labels: np.ndarray,
    order: np.ndarray,
    longest: int,
    horizon: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    bounds = np.zeros(len(offsets), np.int64)
    tokens, counts = [np.uint64(0) for _ in range(0)], [np.float32(0) for _ in range(0)]
    visitor = np.full(len(labels), -1, np.int32)
    depth, queue = np.empty_like(visitor), np.empty(len(labels), np.uint32)
    kind = np.zeros(len(labels), np.int64)  # The first place in `order` with this graph and label.
    for graph in range(len(offsets) - 1):
        first, stop = offsets[graph], offsets[graph + 1]
        for place in range(first, stop):
            same = place > first and labels[order[place]] == labels[order[place - 1]]
            kind[order[place]] = kind[order[place - 1]] if same else place
        tally = np.zeros((stop - first) * longest, np.int64)
        touched, cells = np.zeros(len(tally), np.int64), 0
        for place in range(first, stop):
            source = order[place]
            found, _ = _search(starts, neighbours, source, horizon, visitor, depth, queue)
            for i in range(1, found):
                other, distance = kind[queue[i]], depth[queue[i]]
                if other >= kind[source] and distance <= longest:
                    cell = np.uint64((other - first) * longest + distance - 1)
                    if not tally[cell]:
                        touched[cells], cells = cell, cells + 1
                    tally[cell] += 1
            if place + 1 == stop or kind[order[place + 1]] != kind[source]:
                for used in touched[:cells]:
                    other, near = first + used // longest, np.uint64(used % longest)
                    tokens.append(mix(mix(labels[source], near), labels[order[other]]))
                    counts.append(np.float32(tally[used] / (2 if other == kind[source] else 1)))
                    tally[used] = 0
                cells = 0
        bounds[graph + 1] = len(tokens)
    return bounds, np.array(tokens), np.array(counts)


@native
def contrasts(starts: np.ndarray, neighbours: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Each node's mean absolute difference from its neighbours, float32[nodes, columns]."""
    out = np.empty(values.shape, np.float32)
    for node in range(len(values)):
        for column in range(values.shape[1]):
            total = 0.0
            for edge in range(starts[node], starts[node + 1]):
                total += abs(values[node, column] - values[neighbours[edge], column])
            out[node, column] = total / max(starts[node + 1] - starts[node], 1)
    return out


def summarise(offsets: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return float32[graphs, columns, STATISTICS] of float32[columns, nodes].

    Each graph's values are sorted first, so even the rounding ignores the order of nodes.
    NaN is left out, and a graph with nothing else gets NaN.
    """
    return _summarise(offsets, _owners(offsets), columns, np.argsort(columns, axis=1))


@native
def _summarise(
    offsets: np.ndarray, owners: np.ndarray, columns: np.ndarray, order: np.ndarray
) -> np.ndarray:
    out = np.full((len(offsets) - 1, len(columns), len(STATISTICS)), np.nan, np.float32)
    ordered = np.empty(len(owners), np.float32)
    for column in range(len(columns)):
        known = np.zeros(len(out), np.int64)
        for node in order[column]:
            graph, value = owners[node], columns[column, node]
            ordered[offsets[graph] + known[graph]] = value
            known[graph] += value == value
        for graph in range(len(out)):
            count = int(known[graph])
            if not count:
                continue
            values, row, total, squares = ordered[offsets[graph] :], out[graph, column], 0.0, 0.0
            for i in range(count):
                total += values[i]
            for i in range(count):
                squares += (values[i] - total / count) ** 2
            row[0], row[1], row[2] = total, total / count, np.sqrt(squares / count)
            for i, quantile in enumerate(QUANTILES):
                place = quantile * (count - 1)
                low, high = values[int(place)], values[min(int(place) + 1, count - 1)]
                row[3 + i] = low + (high - low) * (place - int(place))
    return out
