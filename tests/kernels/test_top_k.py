from functools import partial

import numpy as np
import pytest

from jaxmatch_kernels.top_k import top_k
from tests.kernels.portable import assert_portable


@pytest.mark.parametrize(("items", "count", "k"), [(7, 7, 7), (700, 651, 3), (9001, 8995, 2)])
@pytest.mark.parametrize("low", [-3, 1])
def test_equals_a_stable_sort_with_ties_padding_and_negative_scores(items, count, k, low):
    rng = np.random.default_rng(items)
    queries = -rng.integers(low, 4, (9, 5)).astype(np.float32)
    table = rng.integers(low, 9, (items, 5)).astype(np.float32)
    table[count:] = 0
    every = queries.astype(np.float64) @ table[:count].T
    best = np.argsort(-every, kind="stable")[:, :k]
    scores, indices = top_k(queries, table, count, k=k)
    np.testing.assert_array_equal(indices, best)
    np.testing.assert_array_equal(scores, np.take_along_axis(every, best, 1))


def test_portable():
    rng = np.random.default_rng(0)
    arrays = rng.standard_normal((4, 6), np.float32), rng.standard_normal((4100, 6), np.float32)
    assert_portable(partial(top_k, k=2), *arrays)
