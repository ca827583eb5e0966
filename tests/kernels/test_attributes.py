import numpy as np
import pytest

from jaxmatch_kernels.attributes import Attributes, attribute_similarity
from tests.kernels.portable import assert_portable


def random_attributes(seed):
    rng = np.random.default_rng(seed)
    names, values = rng.normal(size=(2, 15, 6)).astype(np.float32)
    names /= np.linalg.norm(names, axis=1, keepdims=True)
    values *= (rng.random((15, 1)) < 0.6) / np.linalg.norm(values, axis=1, keepdims=True)
    owned = np.where(np.arange(4) < np.arange(9)[:, None] % 5, rng.integers(0, 15, (9, 4)), -1)
    return Attributes(names, rng.integers(-1, 2, 15, np.int32), values, owned.astype(np.int32))


def plain(attributes, a, b):
    names, types, values, owned = attributes

    def pair(i, j):
        parts = [(0.5, max(names[i].astype(float) @ names[j], 0))]
        parts += [(0.2, types[i] == types[j])] * bool(max(types[i], types[j]) >= 0)
        parts += [(0.3, max(values[i].astype(float) @ values[j], 0))] * bool(values[[i, j]].any())
        return sum(w * s for w, s in parts) / sum(w for w, _ in parts)

    scores = np.array([[pair(i, j) for j in owned[b] if j >= 0] for i in owned[a] if i >= 0])
    return np.r_[scores.max(0), scores.max(1)].mean() if scores.size else 0


@pytest.mark.parametrize("seed", range(3))
def test_every_pair_equals_the_plain_loops(seed):
    attributes = random_attributes(seed)
    expected = [[plain(attributes, a, b) for b in range(9)] for a in range(9)]
    found = attribute_similarity(attributes, *np.indices((9, 9), np.int32))
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_portable():
    concepts = np.arange(9, dtype=np.int32)
    assert_portable(attribute_similarity, random_attributes(0), concepts, concepts[::-1].copy())
