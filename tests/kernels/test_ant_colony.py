from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from jaxmatch_kernels import ant_colony
from jaxmatch_kernels.ant_colony import ColonySettings, iterate, lay_pheromone, search
from tests.kernels.neighbours import random_graph


@pytest.mark.parametrize("alpha", [1.0, 2.5])
def test_ants_choose_and_deposit_as_the_formulas_say(alpha):
    graph, _ = random_graph(0, 40)
    settings = ColonySettings(ants=20_000, alpha=alpha, beta=6)
    colony = lay_pheromone(graph, graph.indices[:, 1], settings)
    before = colony.pheromone.astype(np.float64)
    iterate(colony, 5, 0, settings)

    closeness = (graph.indices >= 0) / (1 + graph.distances.astype(np.float64))
    weights = before**alpha * closeness**6
    slots = np.arange(weights.shape[1])
    expected = 0.7 * weights / weights.sum(1, keepdims=True) + 0.3 * (
        slots == weights.argmax(1)[:, None]
    )
    share = (colony.choices[:, :, None] == slots).mean(1)
    np.testing.assert_allclose(share, expected, atol=0.015)
    assert not share[graph.indices < 0].any()
    np.testing.assert_allclose(colony.pheromone, 0.9 * before + 0.1 * share * closeness, rtol=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_the_objective_only_falls_and_ends_near_a_swap_optimum(seed):
    graph, full = random_graph(seed)
    start = np.arange(150) < 25
    centres, objectives, _ = search(graph, start, seed)
    assert centres.sum() == 25 and start[:25].all()
    assert (np.diff(objectives) <= 1e-9).all()
    assert objectives[0] == pytest.approx(full[:, start].min(1).sum())
    assert objectives[-1] == pytest.approx(full[:, centres].min(1).sum())
    for old in np.flatnonzero(centres):
        without = full[:, centres & (np.arange(150) != old)].min(1)
        assert np.minimum(without[:, None], full).sum(0).min() > 0.995 * objectives[-1]


def test_threads_and_tiles_do_not_change_the_result(monkeypatch):
    graph, _ = random_graph(1)

    def run(seed, mapper):
        colony = lay_pheromone(graph, graph.indices[:, 0], ColonySettings())
        for iteration in range(3):
            iterate(colony, seed, iteration, ColonySettings(), mapper)
        return colony.pheromone

    alone = run(7, map)
    monkeypatch.setattr(ant_colony, "_TILE_CELLS", 100)
    monkeypatch.setattr(ant_colony, "_SHARED_ROWS", 1)
    with ThreadPoolExecutor(5) as pool:
        np.testing.assert_array_equal(run(7, pool.map), alone)
    assert (run(8, map) != alone).any()
