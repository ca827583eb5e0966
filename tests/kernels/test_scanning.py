import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from jaxmatch_kernels import scanning, scanning_cpu
from jaxmatch_kernels.windows import POOLS, lay_windows, window_columns
from tests.kernels.portable import assert_portable
from tests.kernels.trees import oracle, random_forest, random_rows

LAYOUTS = [((1, 20), (1, 6)), ((1, 1100), (1, 3)), ((13, 12), (3, 2)), ((3, 3), (3, 3))]


@pytest.mark.parametrize(("shape", "window"), LAYOUTS)
def test_windows_slide_and_draw_distinct_features(shape, window):
    values, width = np.prod(shape), np.prod(window)
    grain = lay_windows(shape, window, np.random.default_rng(0))
    columns = window_columns(grain, np.arange(len(grain.starts)), values)
    slid = sliding_window_view(np.arange(values).reshape(shape), window).reshape(-1, width)
    np.testing.assert_array_equal(columns[:, :width], slid)
    assert all(len(set(drawn)) == width for drawn in columns[:, width:])
    assert len(grain.pool_sizes) <= POOLS
    assert grain.pool_sizes.min() >= 1


@pytest.mark.parametrize("compound", [False, True])
@pytest.mark.parametrize(("shape", "window"), LAYOUTS[1:])
def test_scanning_equals_walking_each_built_window(shape, window, compound):
    random = np.random.default_rng(1)
    grain = lay_windows(shape, window, random if compound else None)
    x = random_rows(random, 2, np.prod(shape))
    columns = window_columns(grain, np.arange(len(grain.starts)), x.shape[1])
    forest = random_forest(random, columns.shape[1], 3, trees=3)
    votes = np.array([oracle(forest, row[columns]) for row in x])
    pooled = np.stack([votes[:, grain.pool == p].mean(axis=1) for p in np.unique(grain.pool)], 1)
    np.testing.assert_allclose(scanning.scan(forest, grain, x), pooled, atol=1e-5)
    everyone = np.ones((3, 2), bool)
    np.testing.assert_allclose(scanning_cpu.scan(forest, grain, x, everyone), pooled, atol=1e-5)


def test_only_voters_count():
    random = np.random.default_rng(2)
    forest, grain = random_forest(random, 4, 2, trees=2), lay_windows((1, 4), (1, 4), None)
    x, voters = random_rows(random, 2, 4), np.array([[False, False], [True, False]])
    second = oracle(forest._replace(weights=np.array([0, 1])), x)[0]
    found = scanning_cpu.scan(forest, grain, x, voters)[:, 0]
    np.testing.assert_allclose(found, [second, [0.5, 0.5]], atol=1e-6)


def test_scanning_is_portable():
    random = np.random.default_rng(3)
    grain = lay_windows((1, 50), (1, 4), random)
    assert_portable(scanning.scan, random_forest(random, 8, 3), grain, random_rows(random, 3, 50))
