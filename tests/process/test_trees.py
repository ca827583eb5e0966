import random
from itertools import count, pairwise

import pytest

from jaxmatch.process import Node, ProcessModel, Relation
from jaxmatch.process.reduction import structure_tree
from jaxmatch.process.tree import Block, combine, triples
from jaxmatch_kernels import pooling

SEQUENCE, PARALLEL, EXCLUSIVE, INCLUSIVE, LOOP = Relation


def drawn(tree, activities):
    """The flow graph that a modeller would draw for a tree."""
    nodes, flows, numbers = [Node(str(n), f"task {n}") for n in range(activities)], [], count()

    def draw(part):
        if isinstance(part, int):
            return str(part), str(part)
        ends = [draw(each) for each in part.parts]
        if part.relation == SEQUENCE:
            flows.extend((a[1], b[0]) for a, b in pairwise(ends))
            return ends[0][0], ends[-1][1]
        first, last = f"g{next(numbers)}", f"g{next(numbers)}"
        split = EXCLUSIVE if part.relation == LOOP else part.relation
        nodes.extend(Node(id, kind="routing", split=split) for id in (first, last))
        for number, (start, end) in enumerate(ends):
            a, b = (last, first) if part.relation == LOOP and number else (first, last)
            flows.extend([(a, start), (end, b)])
        return first, last

    start, end = draw(tree)
    nodes += [Node("start", kind="event"), Node("end", kind="event")]
    return ProcessModel("model", tuple(nodes), (*flows, ("start", start), (end, "end")))


def random_tree(rng, leaves):
    if len(leaves) == 1:
        return leaves[0]
    cut = rng.randrange(1, len(leaves))
    parts = [random_tree(rng, leaves[:cut]), random_tree(rng, leaves[cut:])]
    return combine(rng.choice(list(Relation)), parts)


def canonical(tree):
    if isinstance(tree, int):
        return tree
    ordered = tree.relation in (SEQUENCE, LOOP)
    return tree.relation, (tuple if ordered else frozenset)(map(canonical, tree.parts))


def assert_binary_tree(rows, activities):
    children = sorted(rows[:, [0, 2]].ravel().tolist())
    assert children == list(range(max(2 * activities - 2, 0)))
    assert all(max(s, o) < activities + t for t, (s, _, o) in enumerate(rows))


def test_the_example_of_the_paper():
    a, b, c, d, e, f, g = range(7)
    choice = Block(EXCLUSIVE, (Block(SEQUENCE, (e, g)), d, f))
    tree = Block(SEQUENCE, (Block(PARALLEL, (a, b)), c, choice))
    assert canonical(structure_tree(drawn(tree, 7))) == canonical(tree)
    names = [*"ABCDEFG", "T1", "T2", "T3", "T4", "T5", "T6"]
    found = [f"{names[s]}{'→+×'[r]}{names[o]}" for s, r, o in triples(tree, 7)]
    assert found == ["A+B", "T1→C", "E→G", "D×F", "T3×T4", "T2→T5"]


def test_generated_trees_are_recovered_from_their_drawings():
    for seed in range(300):
        rng = random.Random(seed)
        size = rng.randrange(1, 25)
        tree = random_tree(rng, list(range(size)))
        assert canonical(structure_tree(drawn(tree, size))) == canonical(tree), seed
        assert_binary_tree(triples(tree, size), size)


def test_every_activity_of_any_graph_lands_in_the_tree_once():
    for seed in range(400):
        rng = random.Random(seed)
        ids = list(map(str, range(rng.randrange(1, 18))))
        nodes = [
            Node(id, rng.choice(["", "task"]), split=rng.choice([PARALLEL, EXCLUSIVE]))
            for id in ids
        ]
        flows = [(rng.choice(ids), rng.choice(ids)) for _ in range(rng.randrange(2 * len(ids)))]
        model = ProcessModel("tangle", tuple(nodes), tuple(flows))
        size = len(model.activities)
        assert_binary_tree(triples(structure_tree(model), size), size)


def test_an_unstructured_region_is_ordered_and_its_surroundings_keep_their_shape():
    paths = ["0 1 3 5 6 8", "0 2 4 5 7 8", "1 4"]
    flows = tuple(flow for path in paths for flow in pairwise(path.split()))
    tree = structure_tree(ProcessModel("n", tuple(Node(str(n), "x") for n in range(9)), flows))
    order = [
        sorted(triples(p, 9)[:, ::2].ravel()) if isinstance(p, Block) else p for p in tree.parts
    ]
    assert tree.relation == SEQUENCE and order[0] == 0 and order[-3:] == [5, [6, 7], 8]


@pytest.mark.parametrize("nested", [False, True])
def test_long_and_deep_models_need_no_recursion(nested):
    ids = list(map(str, range(2000)))
    flows = [*pairwise(ids), *((ids[n], ids[-1 - n]) for n in range(999 * nested))]
    model = ProcessModel("long", tuple(Node(id, "task") for id in ids), tuple(flows))
    assert_binary_tree(triples(structure_tree(model), 2000), 2000)


def test_relations_are_numbered_as_the_kernels_expect():
    assert [getattr(pooling, each.name) for each in Relation] == list(range(pooling.RELATIONS))
