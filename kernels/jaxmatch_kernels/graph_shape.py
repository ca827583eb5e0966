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


@native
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
    bounds = np.zeros(len(offsets), np.int64)
    tokens, counts = [np.uint64(0) for _ in range(0)], [np.float32(0) for _ in range(0)]
    visitor = np.full(len(labels), -1, np.int32)
    depth, queue = np.empty_like(visitor), np.empty(len(labels), np.uint32)
    for graph in range(len(offsets) - 1):
        first, own = offsets[graph], labels[offsets[graph] : offsets[graph + 1]]
        order = np.argsort(own)
        # A label's kind is the place in `order` of the first node that has it.
        kind = np.searchsorted(own[order], own)
        tally, touched = np.zeros(len(own) * longest, np.int64), [0 for _ in range(0)]
        for place, source in enumerate(order):
            found, _ = _search(starts, neighbours, first + source, horizon, visitor, depth, queue)
            for i in range(1, found):
                other, distance = kind[queue[i] - first], depth[queue[i]]
                if other >= kind[source] and distance <= longest:
                    cell = other * longest + distance - 1
                    if not tally[cell]:
                        touched.append(cell)
                    tally[cell] += 1
            if place + 1 == len(order) or kind[order[place + 1]] != kind[source]:
                for cell in touched:
                    other, distance = divmod(cell, longest)
                    tokens.append(mix(mix(own[source], np.uint64(distance)), own[order[other]]))
                    counts.append(np.float32(tally[cell] / (2 if other == kind[source] else 1)))
                    tally[cell] = 0
                touched.clear()
        bounds[graph + 1] = len(tokens)
    return bounds, np.array(tokens), np.array(counts)


@native
def contrasts(starts: np.ndarray, neighbours: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Each node's mean absolute difference from its neighbours, float32[nodes, columns]."""
    out = np.zeros(values.shape, np.float64)
    for node in range(len(values)):
        for other in neighbours[starts[node] : starts[node + 1]]:
            for column in range(values.shape[1]):
                out[node, column] += abs(values[node, column] - values[other, column])
        out[node] /= max(starts[node + 1] - starts[node], 1)
    return out.astype(np.float32)


@native
def summarise(offsets: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return float32[graphs, columns, STATISTICS] of float32[columns, nodes].

    Each graph's values are sorted first, so even the rounding ignores the order of nodes.
    NaN is left out, and a graph with nothing else gets NaN.
    """
    out = np.full((len(offsets) - 1, len(columns), len(STATISTICS)), np.nan, np.float32)
    for graph in range(len(out)):
        for column in range(len(columns)):
            values = _sorted(columns[column, offsets[graph] : offsets[graph + 1]])
            count, total, squares = len(values), 0.0, 0.0
            if count:
                for i in range(count):
                    total += values[i]
                for i in range(count):
                    squares += (values[i] - total / count) ** 2
                row = out[graph, column]
                row[0], row[1], row[2] = total, total / count, np.sqrt(squares / count)
                for i, quantile in enumerate(QUANTILES):
                    place = quantile * (count - 1)
                    low, high = values[int(place)], values[min(int(place) + 1, count - 1)]
                    row[3 + i] = low + (high - low) * (place - int(place))
    return out


@native
def _sorted(values: np.ndarray) -> np.ndarray:
    """The values that are not NaN, in order. For a few, counting ranks in SIMD beats comparing."""
    known = values[~np.isnan(values)]
    if len(known) > 256:
        return np.sort(known)
    out = np.full(len(known), -np.inf, np.float32)
    for value in known:
        rank = np.int32(0)
        for i in range(np.uint64(len(known))):
            rank = np.int32(rank + (known[i] < value))
        out[rank] = value
    for i in range(1, len(out)):  # Equal values share a rank, and leave gaps after it.
        out[i] = max(out[i], out[i - 1])
    return out
