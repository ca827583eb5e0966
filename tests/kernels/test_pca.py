import numpy as np
import pytest

from jaxmatch_kernels import pca
from tests.kernels.portable import assert_portable


def measures(seed):
    rng = np.random.default_rng(seed)
    return (rng.random((203, 4)) @ rng.random((4, 4))).astype(np.float32)


@pytest.mark.parametrize("seed", range(4))
def test_weights_equal_those_from_a_float64_svd(seed):
    values = measures(seed)
    _, singular, axes = np.linalg.svd(values - values.mean(0, np.float64), full_matrices=False)
    ratios = singular**2 / (singular**2).sum()
    np.testing.assert_allclose(pca.variance_weights(values), ratios, atol=1e-5)
    loadings = ratios @ abs(axes)
    np.testing.assert_allclose(pca.loading_weights(values), loadings / loadings.sum(), atol=1e-4)


def test_masked_rows_do_not_count():
    values = measures(0)
    padded = np.r_[values, np.full((50, 4), np.nan, np.float32)]
    found = pca.loading_weights(padded, np.arange(253) < 203)
    np.testing.assert_allclose(found, pca.loading_weights(values), atol=1e-5)


def test_constant_measures_weigh_alike():
    np.testing.assert_allclose(pca.loading_weights(np.ones((5, 4))), 0.25)


@pytest.mark.parametrize("weights", [pca.variance_weights, pca.loading_weights])
def test_portable(weights):
    assert_portable(weights, measures(0))
