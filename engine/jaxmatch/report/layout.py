"""Where to draw the nodes of graphs that bring no drawing of their own."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean

import networkx as nx
import numpy as np

Arc = tuple[int, int]
Point = tuple[float, float]

LAYER_GAP, ROW_HEIGHT = 28, 92
SWEEPS = 3
# An arc over more layers than this is drawn directly, and keeps no room free.
LONGEST_ROUTE = 40


def layered(widths: Sequence[float], arcs: Sequence[Arc]) -> tuple[list[Point], list[list[Point]]]:
    """Left to right, after Sugiyama: the centre of each node, and the points each arc passes."""
    graph = nx.DiGraph()
    graph.add_nodes_from(sorted(range(len(widths)), key={b for _, b in arcs}.__contains__))
    graph.add_edges_from(arcs)
    # An arc that a depth-first walk finds leading back is turned round, which leaves no cycle.
    finished = {node: place for place, node in enumerate(nx.dfs_postorder_nodes(graph))}
    forward = [(a, b) if finished[a] > finished[b] else (b, a) for a, b in arcs]
    graph.clear_edges()
    graph.add_edges_from((a, b) for a, b in forward if a != b)
    layers = [list(layer) for layer in nx.topological_generations(graph)]
    depth = {node: number for number, layer in enumerate(layers) for node in layer}

    passes: dict[Arc, list[int]] = {}
    for a, b in list(graph.edges):
        if 1 < depth[b] - depth[a] <= LONGEST_ROUTE:
            passes[a, b] = list(range(len(graph), len(graph) + depth[b] - depth[a] - 1))
            graph.remove_edge(a, b)
            nx.add_path(graph, [a, *passes[a, b], b])
            for layer, node in zip(layers[depth[a] + 1 : depth[b]], passes[a, b], strict=True):
                layer.append(node)

    rows = _rows(graph, layers)
    points: dict[int, Point] = {}
    left = 0.0
    for layer in layers:
        width = max((widths[node] for node in layer if node < len(widths)), default=0)
        points |= {node: (left + width / 2, rows[node] * ROW_HEIGHT) for node in layer}
        left += width + LAYER_GAP
    routes = [
        [points[node] for node in passes.get(turned, ())][:: 1 if turned == arc else -1]
        for arc, turned in zip(arcs, forward, strict=True)
    ]
    return [points[node] for node in range(len(widths))], routes


def _rows(graph: nx.DiGraph, layers: list[list[int]]) -> dict[int, float]:
    """Each node as near to the mean of its neighbours in the layer beside it as there is room."""
    rows = {node: float(place) for layer in layers for place, node in enumerate(layer)}
    for sweep in range(SWEEPS):
        beside, order = (graph.succ, layers[::-1]) if sweep % 2 else (graph.pred, layers)
        for layer in order:
            wanted = {n: fmean([rows[each] for each in beside[n]] or [rows[n]]) for n in layer}
            layer.sort(key=wanted.__getitem__)
            placed = dict(wanted)
            for above, node in pairwise(layer):
                placed[node] = max(placed[node], placed[above] + 1)
            shift = fmean(placed.values()) - fmean(wanted.values())
            rows |= {node: row - shift for node, row in placed.items()}
    return rows


def sprung(graph: nx.Graph) -> np.ndarray:
    """[nodes, 2] within ±1, lying along x, with distances like those in the graph."""
    if len(graph) < 2:
        return np.zeros((len(graph), 2))
    hops = nx.floyd_warshall_numpy(graph)
    # Parts that no path joins lie just beyond each other's reach.
    hops[np.isinf(hops)] = hops[np.isfinite(hops)].max() / 2 + 1.5
    # Classical scaling is a start from which the springs seldom tangle.
    centred = hops**2 - (hops**2).mean(0) - (hops**2).mean(1)[:, None] + (hops**2).mean()
    values, vectors = np.linalg.eigh(-centred / 2)
    start = vectors[:, :-3:-1] * np.sqrt(values[:-3:-1].clip(0))
    start += np.random.default_rng(0).normal(0, 0.05, start.shape)
    distances = {a: dict(zip(graph, row, strict=True)) for a, row in zip(graph, hops, strict=True)}
    found = nx.kamada_kawai_layout(graph, distances, dict(zip(graph, start, strict=True)))
    return np.array(list(found.values()))
