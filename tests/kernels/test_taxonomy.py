import numpy as np
import pytest

from jaxmatch_kernels import taxonomy as tx
from tests.kernels.portable import assert_portable


def random_dag(seed, size=40, most=3):
    rng = np.random.default_rng(seed)
    name = rng.permutation(size)
    edges = [(c, p) for c in range(1, size) for p in rng.integers(0, c, rng.integers(0, most + 1))]
    above, depth = np.eye(size, dtype=bool), np.ones(size, int)
    for child, parent in name[edges]:
        above[child] |= above[parent]
        depth[child] = max(depth[child], depth[parent] + 1)
    return name[edges].T, above, depth, rng.uniform(0.5, 5, size)


@pytest.mark.parametrize(("seed", "most"), [(0, 1), (1, 2), (2, 3), (3, 5)])
def test_every_pair_equals_the_ancestor_sets(seed, most):
    edges, above, depth, counts = random_dag(seed, most=most)
    taxonomy = tx.build_taxonomy(40, *edges, counts)
    a, b = np.indices((40, 40), np.int32)
    common = above[a] & above[b]
    content = -np.log(counts @ above / counts.sum())
    deepest = (common * depth).max(-1)

    found = np.asarray(tx.lowest_common_ancestor(taxonomy, a, b))
    assert ((found >= 0) == common.any(-1)).all()
    assert (common[a, b, found] & (depth[found] == deepest))[found >= 0].all()
    length = np.where(deepest > 0, depth[a] + depth[b] - 2 * deepest, -1)
    np.testing.assert_array_equal(tx.path_length(taxonomy, a, b), length)
    wu_palmer = 2 * deepest / (depth[a] + depth[b])
    np.testing.assert_allclose(tx.distance_similarity(taxonomy, a, b), wu_palmer, atol=1e-6)
    lin = np.where(a == b, 1, 2 * (common * content).max(-1) / (content[a] + content[b] + 1e-30))
    np.testing.assert_allclose(tx.content_similarity(taxonomy, a, b), lin, atol=1e-5)


def test_a_deep_chain_takes_one_entry_a_concept():
    taxonomy = tx.build_taxonomy(20_000, np.arange(1, 20_000), np.arange(19_999))
    assert taxonomy.entries.shape == (20_001, 1)
    assert tx.path_length(taxonomy, 19_999, 17) == 19_982


@pytest.mark.parametrize(
    ("children", "parents", "cause"),
    [([0, 1], [1, 0], "cycle"), ([0], [0], "cycle"), ([0], [3], "outside"), ([-1], [0], "outside")],
)
def test_bad_edges_are_refused(children, parents, cause):
    with pytest.raises(ValueError, match=cause):
        tx.build_taxonomy(3, children, parents)


def test_no_concepts_and_no_edges():
    assert tx.build_taxonomy(0, [], []).depth.tolist() == [0]
    assert tx.lowest_common_ancestor(tx.build_taxonomy(2, [], []), 0, 1) == -1


@pytest.mark.parametrize(
    "query",
    [tx.lowest_common_ancestor, tx.path_length, tx.distance_similarity, tx.content_similarity],
)
def test_portable(query):
    taxonomy = tx.build_taxonomy(40, *random_dag(1)[0])
    concepts = np.arange(40, dtype=np.int32)
    assert_portable(lambda a, b: query(taxonomy, a, b), concepts, concepts[::-1].copy())
