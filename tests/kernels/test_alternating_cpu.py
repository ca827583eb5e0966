import jax
import numpy as np
import pytest

from jaxmatch.process import learning
from jaxmatch.process.settings import Training
from jaxmatch_kernels.alternating import ModelPair
from jaxmatch_kernels.pooling import RELATIONS

SIZE = 9


def random_pairs(counts):
    """Padded models under every relation, with repeated and weightless anchors."""
    random = np.random.default_rng(0)
    triples = np.zeros((len(counts), 2, SIZE - 1, 3), np.int32)
    for place, count in np.ndenumerate(counts):
        free = random.permutation(count).tolist()
        for row in range(count - 1):
            at = random.integers(len(free) - 1)
            triples[place][row] = free[at], random.integers(RELATIONS), free[at + 1]
            free[at : at + 2] = [count + row]
    anchors = random.integers(0, counts[:, None], (len(counts), 6, 2), np.int32)
    return ModelPair(triples, counts, anchors, random.integers(0, 3, anchors.shape[:2]).astype("f"))


@pytest.mark.parametrize("kind", ["direct", "translation", "linear"])
def test_equals_the_jax_kernel_whatever_the_batch(kind, monkeypatch):
    monkeypatch.setattr(learning, "TILE_ACTIVITIES", 2 * SIZE)
    pairs = random_pairs(np.array([[9, 9], [1, 4], [7, 2], [5, 8], [3, 9]], np.int32))
    settings = kind, Training(dimension=3, epochs=12, negatives=2), 7
    ours = learning.on_cores(pairs, *settings)
    alone = learning.on_cores(jax.tree.map(lambda each: each[3:4], pairs), *settings)
    for found, one, expected in zip(
        ours, alone, learning.on_devices(pairs, *settings), strict=True
    ):
        np.testing.assert_allclose(found, expected, atol=1e-4)
        np.testing.assert_array_equal(found[3:4], one)
