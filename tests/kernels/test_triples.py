import jax
import numpy as np
import pytest

from jaxmatch_kernels import mappings, triples
from tests.kernels.portable import assert_portable


def vectors(seed, *shape):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def as_complex(array):
    real, imaginary = np.split(array.astype(np.float64), 2, -1)
    return real + 1j * imaginary


@pytest.mark.parametrize("dimension", [1, 5, 20])
def test_scores_are_the_real_part_of_the_complex_product(dimension):
    s, w, o = vectors(dimension, 3, 7, 2 * dimension)
    expected = (as_complex(w) * as_complex(s)) @ as_complex(o).conj().T
    np.testing.assert_allclose(triples.score_all(s, w, o), expected.real, atol=1e-4)
    np.testing.assert_allclose(triples.score(s, w, o), np.diag(expected.real), atol=1e-4)


def test_a_negative_differs_in_exactly_one_place_and_stays_in_range():
    true = np.random.default_rng(0).integers(0, [9, 3, 9], (3000, 3)).astype(np.int32)
    false = np.asarray(triples.corrupt(jax.random.key(0), true, 9, 3))
    assert ((false != true).sum(1) == 1).all()
    assert (false.min(0) == 0).all() and (false.max(0) == [8, 2, 8]).all()
    np.testing.assert_allclose((false != true).mean(0), 1 / 3, atol=0.04)


def test_logistic_loss_is_finite_for_extreme_scores():
    scores, signs = np.float32([-200, 0.5, 200, 3]), np.float32([1, -1, 1, 1])
    expected = np.logaddexp(0, -signs * scores.astype(np.float64))[:3].sum()
    assert triples.logistic_loss(scores, signs, np.float32([1, 1, 1, 0])) == pytest.approx(expected)


def test_the_three_mappings():
    (a, b), v, m = vectors(0, 2, 5, 4), vectors(1, 4), vectors(2, 4, 4)
    for mapping, mapped in ((mappings.identity("direct", 4), a), (v, a + v), (m, a @ m.T)):
        expected = np.linalg.norm(mapped - b, axis=1).sum()
        assert mappings.mapping_loss(mapping, a, b) == pytest.approx(expected, rel=1e-5)
    assert np.isfinite(jax.grad(mappings.mapping_loss)(v * 0, a, a)).all()


def test_portable():
    s, w, o = vectors(0, 3, 6, 8)
    assert_portable(triples.score, s, w, o)
    assert_portable(triples.score_all, s, w, o)
    assert_portable(triples.logistic_loss, s, np.sign(w))
    assert_portable(mappings.mapping_loss, vectors(1, 8, 8), s, o)
    assert_portable(lambda t: triples.corrupt(jax.random.key(1), t, 5, 3), np.ones((4, 3), "i4"))
