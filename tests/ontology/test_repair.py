import numpy as np
import pytest

from jaxmatch.alignment.candidates import Candidates
from jaxmatch.ontology.pool import gather
from jaxmatch.ontology.repair import coherent
from tests.ontology.sketches import sketch


def random_tree(name, rng):
    parents = [rng.integers(0, node) for node in range(1, 10)]
    text = ", ".join(["0", *(f"{node}<{parent}" for node, parent in enumerate(parents, 1))])
    siblings = [
        (a, b) for a in range(1, 10) for b in range(1, a) if parents[a - 1] == parents[b - 1]
    ]
    return sketch(name, text, [(str(a), str(b)) for a, b in siblings if rng.random() < 0.5])


def contradicts(pool, pairs):
    """By the full transitive closure: a subclass cycle, or a class under two disjoint ones."""
    parents = pool.parents.toarray() > 0
    under = parents | np.eye(len(pool), dtype=bool)
    for a, b in pairs:
        under[a, b] = under[b, a] = True
    for _ in range(5):
        under = under @ under
    return (parents & under.T).any() or (under @ (pool.disjoint.toarray() > 0) & under).any()


@pytest.mark.parametrize("seed", range(25))
def test_repair_equals_greedy_admission_by_brute_force(seed):
    rng = np.random.default_rng(seed)
    pool = gather([random_tree("a", rng), random_tree("b", rng)])
    pairs = Candidates(rng.permutation(10), 10 + rng.permutation(10), np.linspace(1, 0.5, 10))
    kept, expected = [], []
    for pair in zip(pairs.sources, pairs.targets, strict=True):
        expected.append(not contradicts(pool, [*kept, pair]))
        kept += [pair] * expected[-1]
    assert coherent(pool, pairs, np.zeros(10, bool)).tolist() == expected
