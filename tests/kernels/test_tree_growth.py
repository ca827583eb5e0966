import numpy as np
import pytest

from jaxmatch_kernels.packed_forest import is_sound
from jaxmatch_kernels.tree_growth import bin_columns, grow
from tests.kernels.trees import random_rows, tree_votes


def binned(x):
    columns = np.ascontiguousarray(x.T)
    return bin_columns(np.sort(columns, axis=1), columns)


def test_codes_agree_with_edges():
    random = np.random.default_rng(0)
    x = random.standard_cauchy((3000, 5)).astype(np.float32)
    x[:, 1], x[::7, 2], x[:, 3] = 4, np.nan, 1 + random.integers(0, 3, 3000) * 2.0**-23
    x[:, 4] = np.sign(x[:, 4]) * np.finfo(np.float32).max
    codes, edges = binned(x)
    np.testing.assert_array_equal(codes, (x.T[:, :, None] > edges[:, None, :]).sum(axis=2))
    assert [len(np.unique(row)) for row in codes[[1, 3, 4]]] == [1, 3, 2]
    assert len(np.unique(codes[0])) > 240
    np.testing.assert_array_equal(codes[2] == 0, np.isnan(x[:, 2]))


@pytest.mark.parametrize(("candidates", "best_cut"), [(3, True), (3, False), (1, False)])
def test_full_grown_trees_are_right_on_the_rows_they_saw(candidates, best_cut):
    random = np.random.default_rng(1)
    x, y = random_rows(random, 80, 9), random.integers(0, 4, 80, np.uint32)
    seen, seeds = random.random((5, 80)) < 0.7, np.arange(5, dtype=np.uint64)
    forest, gains = grow(*binned(x), y, 4, seen, seeds, candidates, best_cut, 2)
    assert is_sound(forest, 9, 4)
    assert (tree_votes(forest, x)[:, np.arange(80), y][seen] == 1).all()
    impurity = sum(len(y[s]) - np.sum(np.bincount(y[s]) ** 2) / len(y[s]) for s in seen)
    assert gains.sum() == pytest.approx(impurity)


@pytest.mark.parametrize("seed", range(12))
def test_the_best_cut_is_the_one_brute_force_finds(seed):
    random = np.random.default_rng(seed)
    x = random.integers(0, 3 + 20 * seed, (200, 3)).astype(np.float32)
    y = random.integers(0, 2 + seed % 3, 200, np.uint32)

    def purity(right):
        return sum(np.sum(np.bincount(y[side]) ** 2) / side.sum() for side in (right, ~right))

    everything, seeds = np.ones((1, 200), bool), np.zeros(1, np.uint64)
    stump, _ = grow(*binned(x), y, 4, everything, seeds, 3, True, 200)
    best = max(purity(column > cut) for column in x.T for cut in np.unique(column)[:-1])
    right = x[:, stump.feature[0]] > stump.threshold[0]
    assert purity(right) == pytest.approx(best)
    shares = np.bincount(y[right], minlength=4) / right.sum()
    np.testing.assert_allclose(stump.votes[stump.vote[2]], shares, atol=1e-6)
