import jax
import numpy as np
import pytest

from jaxmatch_kernels.k_modes import assign, k_modes, modes, seed_centres
from jaxmatch_kernels.k_modes_graph import build_neighbours
from tests.kernels.neighbours import random_graph
from tests.kernels.portable import assert_portable

DISTINCT = np.arange(150, dtype=np.int32)


@pytest.mark.parametrize("k", [1, 17, 150])
def test_seeding_gives_k_centres(k):
    assert seed_centres(jax.random.key(k), random_graph(0)[0], k).sum() == k


def test_seeding_reaches_every_concept_even_when_they_are_equal():
    graph = build_neighbours(3, [0, 0, 1], [1, 2, 2], [0, 0, 0], 1)
    assert seed_centres(jax.random.key(0), graph, 3).all()


def test_the_second_centre_is_drawn_by_its_distance_from_the_first():
    graph = build_neighbours(3, [0], [1], [0.25], 1)
    keys = jax.random.split(jax.random.key(0), 4000)
    drawn = jax.vmap(lambda key: seed_centres(key, graph, 2))(keys)
    assert (~drawn[:, 2]).mean() == pytest.approx(2 / 3 * 0.25 / 1.25, abs=0.02)


def test_k_modes_ends_with_nearest_centres_that_are_medoids():
    graph, full = random_graph(0)
    start = seed_centres(jax.random.key(1), graph, 20)
    centres, assignment, objective, converged = map(np.asarray, k_modes(graph, start, DISTINCT))
    assert converged and centres.sum() == 20
    assert objective == pytest.approx(full[:, centres].min(1).sum(), rel=1e-5)
    assert objective < assign(graph, start)[1].sum()
    for centre in np.flatnonzero(centres):
        members = assignment == centre
        np.testing.assert_allclose(full[members, centre], full[members][:, centres].min(1))
        assert full[centre, members].sum() <= full[members][:, members].sum(1).min() + 1e-5


def test_the_most_frequent_value_beats_the_medoid():
    graph = build_neighbours(4, [0, 0, 1], [1, 2, 2], [0.1, 0.2, 0.5], 1)
    assignment = np.array([0, 0, 0, -1], np.int32)
    assert modes(graph, assignment, np.array([5, 6, 7, 7])).tolist() == [0, 0, 0, -1]
    assert modes(graph, assignment, np.array([5, 7, 7, 7])).tolist() == [1, 1, 1, -1]


def test_a_narrow_graph_stays_symmetric():
    _, full = random_graph(1)
    a, b = np.triu_indices(150, 1)
    indices = build_neighbours(150, a, b, full[a, b], 0.2, width=5).indices
    pairs = {(row, other) for row in range(150) for other in indices[row] if other >= 0}
    assert indices.shape[1] == 5 and pairs == {pair[::-1] for pair in pairs}


def test_portable():
    def cluster(graph, seed):
        return k_modes(graph, seed_centres(jax.random.key(seed), graph, 20), DISTINCT)

    assert_portable(cluster, random_graph(0)[0], np.int32(3))
