import numpy as np
import pytest

from jaxmatch_kernels import forest, forest_cpu, radial_machine
from jaxmatch_kernels.packed_forest import is_sound
from tests.kernels.portable import assert_portable
from tests.kernels.trees import oracle, random_forest, random_rows, tree_votes


@pytest.mark.parametrize("predict", [forest.predict, forest_cpu.predict])
@pytest.mark.parametrize("classes", [2, 9])
def test_votes_equal_a_plain_walk(predict, classes):
    random = np.random.default_rng(classes)
    packed, x = random_forest(random, 5, classes), random_rows(random, 67, 5)
    np.testing.assert_allclose(predict(packed, x), oracle(packed, x), atol=1e-6)


@pytest.mark.parametrize("seed", range(10))
def test_the_fast_path_for_complete_rows(seed):
    random = np.random.default_rng(seed)
    packed, x = random_forest(random, 4, 3), random_rows(random, 1 + 7 * seed, 4, missing=0)
    np.testing.assert_allclose(forest_cpu.predict(packed, x, False), oracle(packed, x), atol=1e-6)


def test_trees_vote_only_on_rows_they_did_not_see():
    random = np.random.default_rng(0)
    packed, x = random_forest(random, 5, 3), random_rows(random, 40, 5)
    y, unseen = random.integers(0, 3, 40, np.uint32), random.random((7, 40)) < 0.4
    sums, merit = forest_cpu.predict_unseen(packed, x, y, unseen)
    votes = tree_votes(packed, x)
    np.testing.assert_allclose(sums, np.einsum("t,tr,trk->rk", packed.weights, unseen, votes))
    worth = np.where(votes.argmax(axis=2) == y, 1, votes[:, np.arange(40), y])
    np.testing.assert_allclose(merit, (worth * unseen).sum(axis=1))


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_all_finite(value):
    x = np.full((9, 7), np.finfo(np.float32).min)
    assert forest_cpu.all_finite(x)
    x[8, 6] = value
    assert not forest_cpu.all_finite(x)


def test_unsafe_forests_are_recognised():
    packed = random_forest(np.random.default_rng(1), 5, 3)
    assert is_sound(packed, 5, 3)
    assert not is_sound(packed, 4, 3)
    assert not is_sound(packed._replace(left=packed.left[::-1]), 5, 3)
    assert not is_sound(packed._replace(vote=packed.vote + 99), 5, 3)


def test_forest_is_portable():
    random = np.random.default_rng(2)
    assert_portable(forest.predict, random_forest(random, 5, 3), random_rows(random, 9, 5))


def test_radial_machine_follows_its_formula_and_is_portable():
    random = np.random.default_rng(3)

    def draw(*shape):
        return random.random(shape, np.float32)

    members, x = random.integers(0, 20, (3, 6), np.int32), draw(11, 4)
    machine = radial_machine.RadialMachine(
        draw(4), draw(4), draw(), draw(3, 4) - 0.5, draw(20, 4), members, draw(3, 6, 2)
    )
    expected = []
    for z in (x.astype(float) - machine.mean) * machine.scale:
        cell = np.linalg.norm(z - machine.centres, axis=1).argmin()
        apart = np.linalg.norm(z - machine.support[members[cell]], axis=1)
        scores = (1 + np.exp(-machine.gamma * apart**2)) @ machine.coefficients[cell]
        expected.append(scores / scores.sum())
    np.testing.assert_allclose(radial_machine.predict(machine, x), expected, atol=1e-6)
    assert_portable(radial_machine.predict, machine, x)
