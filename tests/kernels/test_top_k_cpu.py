import numpy as np
import pytest

from jaxmatch import InputError, nearest
from jaxmatch.alignment import search


@pytest.mark.parametrize("seed", range(40))
def test_equals_a_stable_sort_with_many_ties(seed, monkeypatch):
    random = np.random.default_rng(seed)
    monkeypatch.setattr(search, "cores", lambda: 1 + seed % 5)
    monkeypatch.setattr(search, "THREAD_WORK", 1)
    count, width, asked = random.integers(1, [300, 50, 70 if seed % 3 else 5])
    queries, items = random.integers(-2, 3, (asked, width)), random.integers(-2, 3, (count, width))
    k, every = random.integers(1, count + 1), queries @ items.T
    scores, indices = nearest(queries, np.asfortranarray(items), k)
    np.testing.assert_array_equal(indices, np.argsort(-every, kind="stable")[:, :k])
    np.testing.assert_array_equal(scores, np.take_along_axis(every, indices, 1))
    assert (scores.dtype, indices.dtype) == (np.float32, np.int64)


def test_equals_the_jax_kernel_across_chunks(monkeypatch):
    monkeypatch.setattr(search, "CHUNK_ITEMS", 1024)
    queries, items = np.split(np.random.default_rng(0).integers(-9, 9, (2067, 7)).astype("f"), [19])
    np.testing.assert_array_equal(
        search.on_cores(queries, items, 5), search.on_devices(queries, items, 5)
    )


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("row", [0, 50, 100])
@pytest.mark.parametrize("asked", [2, 9])
def test_an_item_that_is_not_finite_is_named(value, row, asked):
    items = np.ones((101, 3))
    items[row, 1] = value
    with pytest.raises(InputError, match=rf"items\[{row}, 1\]"):
        nearest(np.ones((asked, 3)), items, 1)


def test_overflow_in_a_later_query_is_refused():
    queries, items = np.ones((40, 2)), np.ones((30, 2))
    queries[37], items[20] = 1e30, 1e30
    with pytest.raises(InputError, match="too large"):
        nearest(queries, items, 2)


def test_no_queries_and_no_width():
    assert nearest(np.ones((0, 3)), np.ones((5, 3)), 2)[1].shape == (0, 2)
    assert nearest(np.ones((1, 0)), np.ones((5, 0)), 2)[1].tolist() == [[0, 1]]
