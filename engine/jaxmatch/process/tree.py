"""Process trees, and the binary tree of triples that each stands for."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from jaxmatch.process.model import Relation


@dataclass(frozen=True, slots=True)
class Block:
    relation: Relation
    parts: tuple["Block | int", ...]
    size: int = field(init=False)
    """How many activities it holds."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "size", sum(map(_size, self.parts)))


Tree = Block | int | None
"""A block, an activity's position, or None for a fragment without activities."""


def _size(part: Block | int) -> int:
    return part.size if isinstance(part, Block) else 1


def combine(relation: Relation, trees: Iterable[Tree]) -> Tree:
    """One block of `trees`, leaving out empty ones and opening those with the same relation."""
    parts: list[Block | int] = []
    for tree in trees:
        if isinstance(tree, Block) and tree.relation == relation != Relation.LOOP:
            parts += tree.parts
        elif tree is not None:
            parts.append(tree)
    return Block(relation, tuple(parts)) if len(parts) > 1 else next(iter(parts), None)


def triples(tree: Tree, activities: int) -> np.ndarray:
    """`[activities - 1, 3]`: row t is `(subject, relation, object)` and is node `activities + t`.

    A block of many parts is cut where its activities halve, which keeps the tree shallow.
    """
    rows: list[tuple[int, int, int]] = []
    finished: list[int] = []
    stack: list[Tree | Relation] = [tree]
    while stack:
        item = stack.pop()
        if isinstance(item, Relation):
            object, subject = finished.pop(), finished.pop()
            finished.append(activities + len(rows))
            rows.append((subject, item, object))
        elif isinstance(item, int):
            finished.append(item)
        elif item is not None:
            ends = np.cumsum([_size(part) for part in item.parts[:-1]])
            middle = 1 + int(np.abs(2 * ends - item.size).argmin())
            halves = item.parts[middle:], item.parts[:middle]
            stack += [item.relation, *(combine(item.relation, half) for half in halves)]
    return np.array(rows, np.int32).reshape(-1, 3)
