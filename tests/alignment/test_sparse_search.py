import numpy as np
import pytest
from scipy import sparse

from jaxmatch.alignment.sparse_search import sparse_nearest
from jaxmatch.runtime.errors import InputError


def vectors(rows, seed, width=300):
    """Unit rows whose features follow Zipf's law and weigh more the rarer they are."""
    rng = np.random.default_rng(seed)
    dense = (rng.random((rows, width)) < 1.5 / np.arange(3, width + 3)) * rng.uniform(
        1, 2, (rows, 1)
    )
    dense *= np.log(np.arange(3, width + 3)) * rng.uniform(0.9, 1, dense.shape)
    return sparse.csr_array(dense / np.maximum(np.linalg.norm(dense, axis=1, keepdims=True), 1e-9))


@pytest.mark.parametrize(
    ("queries", "items", "k"), [(1100, 57, 5), (9, 3, 8), (0, 4, 2), (4, 0, 2)]
)
def test_exact_search_equals_the_dense_product(queries, items, k):
    left, right = vectors(queries, 0), vectors(items, 1)
    products = np.c_[(left @ right.T).toarray(), np.zeros((queries, k))]
    scores, found = sparse_nearest(left, right, k, budget=None)
    np.testing.assert_allclose(scores, -np.sort(-products)[:, :k], atol=1e-6)
    np.testing.assert_allclose(scores, np.take_along_axis(products, found, 1), atol=1e-6)
    assert ((found < 0) == (scores == 0)).all()


def test_a_small_budget_keeps_scores_exact_and_finds_most_neighbours():
    left, right = vectors(300, 2), vectors(2000, 3)
    products = (left @ right.T).toarray()
    scores, found = sparse_nearest(left, right, 3, budget=400)
    np.testing.assert_allclose(
        scores[found >= 0], np.take_along_axis(products, found, 1)[found >= 0], atol=1e-6
    )
    assert (found[:, 0] == products.argmax(1)).mean() > 0.85


def test_items_of_the_same_group_are_skipped():
    both, group = vectors(200, 4), np.arange(200) % 3
    products = (both @ both.T).toarray() * (group[:, None] != group)
    scores, _ = sparse_nearest(both, both, 1, groups=(group, group))
    np.testing.assert_allclose(scores[:, 0], products.max(1), atol=1e-6)


@pytest.mark.parametrize("value", [-1, np.nan, np.inf])
def test_bad_values_are_refused(value):
    with pytest.raises(InputError, match="finite"):
        sparse_nearest(sparse.csr_array([[value]]), sparse.csr_array([[1.0]]), 1)
