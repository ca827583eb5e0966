from itertools import product

import jax
import numpy as np
import pytest

from jaxmatch_kernels import crf
from jaxmatch_kernels.crf_cpu import viterbi_into
from tests.kernels.portable import assert_portable


def problem(seed, batch=7, steps=5, tags=3, forbidden=0.25, scale=1):
    random = np.random.default_rng(seed)
    emissions = scale * random.standard_normal((batch, steps, tags), np.float32)
    transitions, ends = (random.standard_normal((n, tags), np.float32) for n in (tags, 2))
    transitions[(random.random((tags, tags)) < forbidden) & ~np.eye(tags, dtype=bool)] = -np.inf
    lengths = (np.arange(batch) % (steps + 1)).astype(np.int32)
    emissions[np.arange(steps) >= lengths[:, None]] = np.nan  # Padding must never be used.
    return emissions, transitions, lengths, *ends


def all_paths(emissions, transitions, start, end):
    """Every path with its float64 score."""
    paths = np.array(list(product(range(len(start)), repeat=len(emissions))), int)
    if len(emissions) == 0:
        return paths, np.zeros(1)
    emitted = emissions.astype(float)[np.arange(len(emissions)), paths].sum(1)
    moved = transitions.astype(float)[paths[:, :-1], paths[:, 1:]].sum(1)
    return paths, start[paths[:, 0]] + emitted + moved + end[paths[:, -1]]


def on_cpu(emissions, transitions, lengths, start, end):
    tags, scores = np.empty(emissions.shape[:2], np.int32), np.empty(len(emissions), np.float32)
    viterbi_into(emissions, transitions, lengths, start, end, tags, scores)
    return tags, scores


VITERBI, PARTITION = jax.jit(crf.viterbi), jax.jit(crf.log_partition)
LIKELIHOOD, MARGINALS = jax.jit(crf.log_likelihood), jax.jit(crf.marginals)


@pytest.mark.parametrize(("seed", "scale"), [(0, 1), (1, 1), (2, 1), (3, 200)])
def test_everything_equals_brute_force(seed, scale):
    given = emissions, transitions, lengths, start, end = problem(seed, scale=scale)
    decoded = [VITERBI(*given), on_cpu(*given)]
    partition, marginals = PARTITION(*given), np.asarray(MARGINALS(*given))
    likelihood = LIKELIHOOD(emissions, transitions, decoded[0].tags, lengths, start, end)
    for row, length in enumerate(lengths):
        paths, scores = all_paths(emissions[row, :length], transitions, start, end)
        total = np.logaddexp.reduce(scores)
        for tags, best in decoded:
            assert tags[row].tolist() == [*paths[scores.argmax()], *[-1] * (5 - length)]
            assert best[row] == pytest.approx(scores.max(), rel=1e-5, abs=1e-5)
        assert partition[row] == pytest.approx(total, rel=1e-5, abs=1e-5)
        assert likelihood[row] == pytest.approx(scores.max() - total, abs=1e-5 * scale)
        expected = np.einsum("p,ptk->tk", np.exp(scores - total), np.eye(3)[paths])
        np.testing.assert_allclose(marginals[row, :length], expected, atol=1e-4)
        assert not marginals[row, length:].any()


@pytest.mark.parametrize("tags", [1, 16, 17, 50])
def test_the_twins_agree_on_ties_and_any_tag_count(tags):
    given = [np.round(each) for each in problem(tags, batch=19, steps=9, tags=tags)]
    for ours, theirs in zip(on_cpu(*given), VITERBI(*given), strict=True):
        np.testing.assert_array_equal(ours, theirs)


def test_impossible_paths_and_tags_are_never_a_quiet_number():
    emissions, closed = np.zeros((3, 2, 2), np.float32), np.full((2, 2), -np.inf, np.float32)
    assert (VITERBI(emissions, closed).scores == -np.inf).all()
    assert (PARTITION(emissions, closed) == -np.inf).all()
    assert not MARGINALS(emissions, closed).any()
    closed[0] = 0
    found = LIKELIHOOD(emissions, closed, np.array([[0, 1], [1, 0], [0, 2]]))
    np.testing.assert_allclose(found, [np.log(0.5), -np.inf, np.nan], rtol=1e-6)


def test_gradients_are_finite_with_forbidden_moves_and_empty_rows():
    emissions, transitions, *rest = given = problem(4)
    tags = VITERBI(*given).tags
    gradient = jax.grad(lambda *scores: crf.log_likelihood(*scores, tags, *rest).sum(), (0, 1))
    by_emission, by_move = jax.jit(gradient)(emissions, transitions)
    np.testing.assert_allclose(by_emission, jax.nn.one_hot(tags, 3) - MARGINALS(*given), atol=1e-5)
    assert np.isfinite(by_move).all()
    assert not by_move[np.isinf(transitions)].any()


@pytest.mark.parametrize("seed", range(3))
def test_moderate_scores_give_the_same_likelihood_and_gradients(seed):
    emissions, transitions, *rest = given = problem(seed, batch=9, steps=12, tags=7, scale=4)
    tags = VITERBI(*given).tags

    def both(moderate):
        def total(*scores):
            return crf.log_likelihood(*scores, tags, *rest, moderate=moderate).sum()

        return jax.tree.leaves(jax.jit(jax.value_and_grad(total, (0, 1)))(emissions, transitions))

    for ours, exact in zip(both(True), both(False), strict=True):
        np.testing.assert_allclose(ours, exact, atol=2e-4)


def test_no_steps():
    empty, moves = np.zeros((2, 0, 3), np.float32), np.zeros((3, 3), np.float32)
    assert VITERBI(empty, moves).tags.shape == (2, 0)
    assert LIKELIHOOD(empty, moves, np.zeros((2, 0), int)).tolist() == [0, 0]


def test_portable():
    def every(emissions, transitions, *rest):
        path = crf.viterbi(emissions, transitions, *rest)
        likelihood = crf.log_likelihood(emissions, transitions, path.tags, *rest)
        likelihood += crf.log_likelihood(emissions, transitions, path.tags, *rest, moderate=True)
        return path, likelihood, crf.marginals(emissions, transitions, *rest)

    assert_portable(every, *problem(5))
