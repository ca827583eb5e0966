"""Any flow graph as a tree of single-entry, single-exit fragments.

Each node becomes an arc that carries it, and arcs merge until one is left: two in a row make a
sequence, two side by side a choice or a parallel block, and an arc with its way back a loop. Where
no rule fits, the smallest unstructured region is ordered by layers, and merging goes on.
"""

from collections import defaultdict
from collections.abc import Iterable

from jaxmatch.process.flow import walk
from jaxmatch.process.model import ProcessModel, Relation
from jaxmatch.process.tree import Tree, combine

_START, _END = -1, -2


def structure_tree(model: ProcessModel) -> Tree:
    """A tree whose leaves are the positions of the model's activities, each exactly once."""
    leaves = {node.id: number for number, node in enumerate(model.activities)}
    flow = walk(len(model.nodes), model.arcs(model.flows))
    parts: dict[int, list[int]] = defaultdict(list)
    for node in flow.order:
        parts[flow.part[node]].append(node)
    trees = []
    for nodes in parts.values():
        graph = _Graph()
        for node in nodes:  # Node n is the arc from 2n to 2n + 1.
            graph.splits[2 * node + 1] = model.nodes[node].split
            graph.add(2 * node, 2 * node + 1, leaves.get(model.nodes[node].id))
            for successor in flow.successors[node]:
                graph.add(2 * node + 1, 2 * successor, None)
            if node in flow.starts:
                graph.add(_START, 2 * node, None)
            if node in flow.ends:
                graph.add(2 * node + 1, _END, None)
        trees.append(graph.reduce())
    return combine(Relation.PARALLEL, trees)  # Pools and separate chains run side by side.


class _Graph:
    def __init__(self) -> None:
        self.out: dict[int, dict[int, Tree]] = defaultdict(dict)
        self.into: dict[int, dict[int, None]] = defaultdict(dict)
        self.splits: dict[int, Relation] = defaultdict(lambda: Relation.EXCLUSIVE)

    def add(self, source: int, target: int, tree: Tree) -> None:
        if target in self.out[source]:
            tree = combine(self.splits[source], [self.out[source][target], tree])
        self.out[source][target], self.into[target][source] = tree, None

    def remove(self, source: int, target: int) -> Tree:
        del self.into[target][source]
        return self.out[source].pop(target)

    def reduce(self) -> Tree:
        pending = list(self.out)[::-1]
        while True:
            while pending:
                pending += self._merge_at(pending.pop())
            if list(self.out[_START]) == [_END]:
                return self.out[_START][_END]
            for entry, exit, inner in self._innermost_regions():
                self._flatten(entry, exit, inner)
                pending += [entry, exit]

    def _merge_at(self, point: int) -> list[int]:
        """Apply a rule at `point` if one fits, and give the points to look at again."""
        before, after = self.into[point], self.out[point]
        if len(before) == len(after) == 1:
            (source,), (target,) = before, after
            parts = [self.remove(source, point), self.remove(point, target)]
            self.add(source, target, combine(Relation.SEQUENCE, parts))
            return [source, target]
        if point in after:  # What may repeat here goes on the one arc that enters or leaves.
            if len(before) == 2:
                (source,) = before.keys() - {point}
                parts = [self.remove(source, point), self.remove(point, point)]
                self.add(source, point, combine(Relation.SEQUENCE, parts))
                return [source, point]
        elif len(after) == 1:
            (turn,) = after
            if point in self.out[turn] and len(self.into[turn]) == 1:
                parts = [self.remove(point, turn), self.remove(turn, point)]
                self.add(point, turn, combine(Relation.LOOP, parts))
                return [point, turn]
        return []

    def _innermost_regions(self) -> Iterable[tuple[int, int, set[int]]]:
        """Sets of points that are entered only from one point and left only to another."""
        import networkx as nx

        graph = nx.DiGraph((a, b) for a, targets in self.out.items() for b in targets)
        above = nx.immediate_dominators(graph, _START)
        below = nx.immediate_dominators(graph.reverse(copy=False), _END)
        taken: set[int] = set()
        for entry in nx.dfs_postorder_nodes(graph, _START):
            exit = below.get(entry)
            if exit is None or len(self.out[entry]) < 2 or above[exit] != entry:
                continue
            inner = self._between(entry, exit, taken)
            if inner and all(self.into[each].keys() <= inner | {entry} for each in inner):
                taken |= inner
                yield entry, exit, inner
        if not taken:
            yield _START, _END, set(graph) - {_START, _END}

    def _between(self, entry: int, exit: int, taken: set[int]) -> set[int]:
        """The points reached from `entry` before `exit`; none if some were just flattened."""
        inner, stack = set(), [entry]
        while stack:
            for point in self.out[stack.pop()]:
                if point == entry or point in taken:
                    return set()
                if point != exit and point not in inner:
                    inner.add(point)
                    stack.append(point)
        return inner

    def _flatten(self, entry: int, exit: int, inner: set[int]) -> None:
        """Replace a region by a sequence of layers, each the arcs equally far from its entry."""
        points = [entry, *sorted(inner)]
        numbers = {point: number for number, point in enumerate(points)}
        arcs = [(a, b) for a in points for b in self.out[a]]
        flow = walk(len(points), [(numbers[a], numbers[b]) for a, b in arcs if b in inner])
        layers: dict[int, list[Tree]] = defaultdict(list)
        for source, target in arcs:
            layers[flow.depth[numbers[source]]].append(self.remove(source, target))
        blocks = [combine(self.splits[entry], layers[depth]) for depth in sorted(layers)]
        self.add(entry, exit, combine(Relation.SEQUENCE, blocks))
