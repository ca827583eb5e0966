"""The order of a flow graph: where it starts and ends, and which arcs only loop back."""

from collections.abc import Iterable
from typing import NamedTuple


class Flow(NamedTuple):
    successors: list[list[int]]
    forward: list[list[int]]
    """The successors, without the arcs that close a loop."""
    order: list[int]
    """Every node before its forward successors."""
    depth: list[int]
    """The longest forward path to each node."""
    part: list[int]
    """The same number for nodes that are connected."""
    starts: set[int]
    ends: set[int]
    """Every node lies on a path from one of `starts` to one of `ends`, even in an endless loop."""


def walk(count: int, arcs: Iterable[tuple[int, int]]) -> Flow:
    successors: list[list[int]] = [[] for _ in range(count)]
    predecessors: list[list[int]] = [[] for _ in range(count)]
    for source, target in arcs:
        successors[source].append(target)
        predecessors[target].append(source)
    nodes = range(count)
    finished, roots = _search(successors, sorted(nodes, key=lambda n: bool(predecessors[n])))
    _, sinks = _search(predecessors, sorted(finished, key=lambda n: bool(successors[n])))
    _, parts = _search([a + b for a, b in zip(successors, predecessors, strict=True)], nodes)
    order = finished[::-1]
    rank = {node: place for place, node in enumerate(order)}
    forward = [[each for each in successors[node] if rank[each] > rank[node]] for node in nodes]
    depth = [0] * count
    for node in order:
        for successor in forward[node]:
            depth[successor] = max(depth[successor], depth[node] + 1)
    part = [parts[node] for node in nodes]
    return Flow(successors, forward, order, depth, part, set(roots.values()), set(sinks.values()))


def _search(arcs: list[list[int]], seeds: Iterable[int]) -> tuple[list[int], dict[int, int]]:
    """Depth first, without recursion: the nodes as they finish, and the seed that reached each."""
    finished, seed_of = [], {}
    for seed in seeds:
        if seed in seed_of:
            continue
        seed_of[seed] = seed
        stack = [(seed, iter(arcs[seed]))]
        while stack:
            node = next((each for each in stack[-1][1] if each not in seed_of), None)
            if node is None:
                finished.append(stack.pop()[0])
            else:
                seed_of[node] = seed
                stack.append((node, iter(arcs[node])))
    return finished, seed_of
