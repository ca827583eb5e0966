from functools import cache

import numpy as np
from scipy import sparse

from jaxmatch.alignment.sparse_search import as_rows
from jaxmatch_kernels.word_overlap import covered_weight, edit_distances, pair_products

A, B = np.indices((12, 12)).reshape(2, -1)


def scattered(seed):
    rng = np.random.default_rng(seed)
    dense = rng.random((12, 12)) * (rng.random((12, 12)) < 0.3)
    return dense, as_rows(sparse.csr_array(dense))


def test_pair_products_equal_the_dense_product():
    (left, left_rows), (right, right_rows) = scattered(0), scattered(1)
    found = pair_products(left_rows, right_rows, A, B)
    np.testing.assert_allclose(found, (left @ right.T).ravel(), atol=1e-6)


def test_covered_weight_follows_its_formula():
    (bags, related, contexts), rows = zip(*map(scattered, range(3)), strict=True)
    assumed = np.linspace(0, 0.5, 12, dtype=np.float32)
    said = (np.maximum(related, np.eye(12))[None] * (bags[B] > 0)[:, None]).max(-1)
    implied = np.minimum(assumed + contexts[B], 0.8)
    expected = (bags[A] * (said + (1 - said) * implied)).sum(-1)
    np.testing.assert_allclose(covered_weight(*rows, assumed, 0.8, A, B, B), expected, atol=1e-5)


def test_edit_distances_follow_the_recurrence():
    @cache
    def plain(x, y):
        if not x or not y:
            return len(x + y)
        return min(plain(x[1:], y[1:]) + (x[0] != y[0]), plain(x[1:], y) + 1, plain(x, y[1:]) + 1)

    letters, lengths = np.random.default_rng(0).integers(3, size=(12, 6)), np.arange(12) % 7
    words = [tuple(row[:length]) for row, length in zip(letters, lengths, strict=True)]
    expected = [plain(words[a], words[b]) for a, b in zip(A, B, strict=True)]
    assert edit_distances(letters, lengths, A, B).tolist() == expected
