import jax
import jax.numpy as jnp
import numpy as np
import pytest

from jaxmatch_kernels import alternating, mappings
from jaxmatch_kernels.alternating import ModelPair, Rates
from jaxmatch_kernels.pooling import pool, pool_tree
from tests.kernels.portable import assert_portable

SIZE = 8


def random_tree(rng, leaves):
    free, rows = rng.permutation(leaves).tolist(), []
    while len(free) > 1:
        at = rng.integers(len(free) - 1)
        rows.append((free[at], rng.integers(5), free[at + 1]))
        free[at : at + 2] = [leaves + len(rows) - 1]
    return np.array(rows, np.int32).reshape(-1, 3)


def random_pair(seed, counts=(8, 5)):
    rng = np.random.default_rng(seed)
    trees = [np.pad(random_tree(rng, n), ((0, SIZE - n), (0, 0))) for n in counts]
    anchors = np.int32([[0, 0], [counts[0] - 1, counts[1] - 1], [0, 0]])
    return ModelPair(np.stack(trees), np.int32(counts), anchors, np.float32([1, 1, 0]))


def batch(*pairs):
    return jax.tree.map(lambda *leaves: np.stack(leaves), *pairs)


def plain_nodes(leaves, triples, xp=np):
    nodes = list(leaves)
    for s, relation, o in triples.tolist():
        s, o = nodes[s], nodes[o]
        nodes.append([o - s, (s + o) / 2, xp.maximum(s, o), xp.maximum(s, o), o - s][relation])
    return xp.stack(nodes)


def test_the_three_pooling_rules():
    s, o = np.float32([[1, 4]] * 3), np.float32([[3, 2]] * 3)
    np.testing.assert_array_equal(pool(s, np.arange(3), o), [[2, -2], [2, 3], [3, 4]])


@pytest.mark.parametrize("seed", range(4))
def test_tree_pooling_and_its_gradient_equal_the_plain_recursion(seed):
    rng = np.random.default_rng(seed)
    triples, leaves = random_tree(rng, 11), rng.standard_normal((11, 6), np.float32)
    weights = rng.standard_normal((21, 6), np.float32)
    np.testing.assert_allclose(pool_tree(leaves, triples), plain_nodes(leaves, triples), atol=1e-5)
    ours = jax.grad(lambda x: (pool_tree(x, triples) * weights).sum())(leaves)
    plain = jax.grad(lambda x: (plain_nodes(x, triples, jnp) * weights).sum())(leaves)
    np.testing.assert_allclose(ours, plain, atol=1e-5)


def test_the_vector_loss_of_a_padded_pair_equals_the_plain_sum():
    pair = random_pair(0)
    start = alternating.initial(jax.random.key(0), SIZE, 3, "direct")
    negatives = np.asarray(alternating.draw_negatives(jax.random.key(1), pair, 1, 2))[0]
    activities, relations = (np.asarray(each, np.float64) for each in start[:2])
    expected = 0.1 * ((activities**2).sum() + (relations**2).sum())
    for model, count in enumerate(pair.activities):
        true = pair.triples[model, : count - 1]
        nodes = plain_nodes(activities[model, :count], true)
        nodes, kinds = (each[:, :3] + 1j * each[:, 3:] for each in (nodes, relations))
        for sign, rows in ((1, true), (-1, negatives[model, :, : count - 1].reshape(-1, 3))):
            scores = (nodes[rows[:, 0]] * kinds[rows[:, 1]] * nodes[rows[:, 2]].conj()).real.sum(1)
            expected += np.logaddexp(0, -sign * scores).sum()
    found = alternating.vector_loss(*start[:2], pair, negatives, 0.1)
    assert found == pytest.approx(expected, rel=1e-5)


train = jax.jit(alternating.train, static_argnames=("kind", "dimension", "epochs"))


def anchor_distance(vectors, pair):
    first = jax.tree.map(lambda leaf: leaf[0], vectors)
    sources, targets = (first.activities[side, pair.anchors[:2, side]] for side in (0, 1))
    return float(mappings.mapping_loss(first.mapping, sources, targets))


@pytest.mark.parametrize("kind", ["direct", "translation", "linear"])
def test_a_larger_alpha_draws_known_pairs_closer(kind):
    pair = random_pair(1)
    results = (
        train(batch(pair), jax.random.key(0), Rates(alpha=alpha), kind=kind, dimension=4, epochs=8)
        for alpha in (0.0, 0.5, 1.5)
    )
    far, middle, near = (anchor_distance(each, pair) for each in results)
    assert near < middle - 0.05 < far - 0.1


def test_training_lowers_the_loss_whatever_else_is_in_the_batch():
    pair, key = random_pair(2), jax.random.key(0)
    first = train(batch(pair, random_pair(3, (1, 2))), key, dimension=4)
    second = train(batch(random_pair(4), pair), key, dimension=4)
    np.testing.assert_array_equal(first.activities[0], second.activities[1])
    assert np.isfinite(first.activities).all()
    noise = alternating.draw_negatives(jax.random.key(9), pair, 1, 1)[0]
    start = alternating.initial(jax.random.split(key)[0], SIZE, 4, "direct")
    before = alternating.vector_loss(*start[:2], pair, noise, 0)
    assert alternating.vector_loss(first.activities[0], first.relations[0], pair, noise, 0) < before


def test_portable():
    def kernel(pairs):
        return alternating.train(pairs, jax.random.key(0), kind="linear", dimension=2, epochs=2)

    assert_portable(kernel, batch(random_pair(0)))
    assert_portable(pool_tree, np.eye(8, dtype=np.float32), random_pair(0).triples[0])
