"""The kernels that turn graphs into patterns, against networkx and plain Python."""

from collections import Counter

import networkx as nx
import numpy as np
import pytest

from jaxmatch_kernels import graph_shape, token_counts
from jaxmatch_kernels.histogram_overlap import overlap
from jaxmatch_kernels.weisfeiler_lehman import colours, grid_cells


def sample(seed, nodes=30):
    """A graph, its adjacency list, and labels for its nodes and edge ends."""
    graph = nx.gnm_random_graph(nodes, nodes + 3 * seed, seed=seed)
    starts = np.cumsum([0, *(len(graph[node]) for node in graph)])
    neighbours = np.array([other for node in graph for other in graph[node]], np.int32)
    edge_labels = np.array([a * b % 2 for a in graph for b in graph[a]], np.uint64)
    return (
        graph,
        starts,
        neighbours,
        np.random.default_rng(seed).integers(0, 3, nodes, "u8"),
        edge_labels,
    )


@pytest.mark.parametrize("seed", range(6))
def test_colours_part_nodes_as_sorted_signatures_do(seed):
    graph, starts, neighbours, labels, edge_labels = sample(seed)
    found, plain = colours(starts, neighbours, labels, edge_labels, 3), labels.tolist()
    for hashes in found.T:
        assert len(set(hashes)) == len(set(plain)) == len(set(zip(hashes, plain, strict=True)))
        plain = [(plain[a], *sorted((a * b % 2, plain[b]) for b in graph[a])) for a in graph]


@pytest.mark.parametrize("seed", range(6))
def test_shortest_paths_and_node_measures(seed):
    graph, starts, neighbours, labels, _ = sample(seed)
    lengths = dict(nx.shortest_path_length(graph))
    paths = Counter(
        (*sorted(labels[[a, b]]), length)
        for a in graph
        for b, length in lengths[a].items()
        if a < b and length <= 4
    )
    offsets = np.array([0, 30])
    _, tokens, counts = graph_shape.shortest_paths(offsets, starts, neighbours, labels, 4, 999)
    assert len(set(tokens)) == len(paths)
    assert sorted(counts) == sorted(paths.values())

    around, clustering = nx.average_neighbor_degree(graph), nx.clustering(graph)
    far = [list(lengths[a].values()) for a in graph]
    expected = [
        [len(graph[a]), around[a], clustering[a], max(d), sum(d) / max(len(d) - 1, 1), len(d)]
        for a, d in enumerate(far)
    ]
    found = graph_shape.node_measures(starts, neighbours, 999)
    np.testing.assert_allclose(found, expected, rtol=1e-6)


def test_the_horizon_keeps_a_hub_from_costing_quadratic_time():
    starts = np.array([0, *range(100, 201)])
    neighbours = np.array([*range(1, 101), *[0] * 100], np.int32)
    assert graph_shape.node_measures(starts, neighbours, 50)[:, 5].tolist() == [101] + [2] * 100


def test_summaries_equal_numpy():
    random = np.random.default_rng(0)
    columns, offsets = random.integers(0, 9, (2, 400)).astype(np.float32), np.array([0, 1, 30, 400])
    columns[0, 5::9] = np.nan
    for g, found in enumerate(graph_shape.summarise(offsets, columns)):
        own = columns[:, offsets[g] : offsets[g + 1]].astype(float)
        expected = [f(own, axis=1) for f in (np.nansum, np.nanmean, np.nanstd)]
        expected += list(np.nanquantile(own, graph_shape.QUANTILES, axis=1))
        np.testing.assert_allclose(found.T, expected, rtol=1e-6)


def test_grid_cells_collide_as_the_laplace_kernel():
    random = np.random.default_rng(0)
    values, labels = np.array([[0, 0], [0.3, -0.4], [0, 0]], "f4"), np.array([1, 1, 2], "u8")
    cells = grid_cells(values, labels, random.gamma(2, 1, (4000, 2)), random.random((4000, 2)))
    assert np.mean(cells[0] == cells[1]) == pytest.approx(np.exp(-0.7), abs=0.03)
    assert not (cells[0] == cells[2]).any()


def test_counting_looking_up_and_overlap():
    tokens, offsets = np.random.default_rng(0).integers(0, 12, 90, "u8") * 64, np.array([0, 40, 90])
    bounds, distinct, counts = token_counts.count_tokens(offsets, tokens)
    bags = [Counter(tokens[:40]), Counter(tokens[40:])]
    assert dict(zip(distinct[: bounds[1]], counts, strict=False)) == bags[0]
    vocabulary = np.unique(tokens)
    table = token_counts.index_tokens(vocabulary)
    assert token_counts.look_up(table, vocabulary, np.array([5], "u8")) == -1
    rows = bounds, token_counts.look_up(table, vocabulary, distinct), counts
    found = overlap(*rows, *token_counts.transpose(*rows, len(vocabulary)), 2)
    assert found.tolist() == [[(a & b).total() for b in bags] for a in bags]
