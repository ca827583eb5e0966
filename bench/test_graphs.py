"""Weisfeiler–Lehman features beside GraKeL, and the graph commands from start to end."""

import time

import numpy as np
import pytest

from jaxmatch import GraphClassifier, read_graphs
from jaxmatch.graphs import GraphFeatures, GraphLibrary, WeisfeilerLehman


@pytest.fixture(scope="module")
def nci1(data, size):
    graphs, y = read_graphs(data("graphs", "NCI1"))
    return graphs[:: size(1, 40)], y[:: size(1, 40)]


@pytest.mark.parametrize("job", ["features", "kernel"])
def test_weisfeiler_lehman(race, nci1, job):
    """GraKeL's `fit` only counts the subtrees; its `fit_transform` also multiplies them out."""
    grakel = pytest.importorskip("grakel")
    graphs, _ = nci1
    inputs = [
        [{node: list(graph[node]) for node in graph}, dict(graph.nodes(data="label"))]
        for graph in graphs.to_networkx()
    ]
    peer, ours = grakel.WeisfeilerLehman(n_iter=5), WeisfeilerLehman(5)

    def kernel(some):
        counts = ours.fit_transform(some)
        return (counts @ counts.T).toarray()

    np.testing.assert_array_equal(kernel(graphs[:100]), peer.fit_transform(inputs[:100]))
    calls = {
        "features": (lambda: ours.fit_transform(graphs), lambda: peer.fit(inputs)),
        "kernel": (lambda: kernel(graphs), lambda: peer.fit_transform(inputs)),
    }[job]
    targets = {"GraKeL": 10} if job == "features" else {}
    rounds = 3 if job == "features" else 1
    race(
        calls[0],
        {"GraKeL": calls[1]},
        targets=targets,
        work=len(graphs),
        unit="graphs",
        rounds=rounds,
        warm=False,
    )


@pytest.mark.parametrize("job", ["read", "features", "fit", "predict", "index", "nearest"])
def test_python(race, data, nci1, job):
    graphs, y = nci1
    model, library = GraphClassifier().fit(graphs[::20], y[::20]), GraphLibrary.build(graphs)
    if job == "predict":
        model.fit(graphs, y)
    calls = {
        "read": lambda: read_graphs(data("graphs", "NCI1")),
        "features": lambda: GraphFeatures().fit_transform(graphs),
        "fit": lambda: model.fit(graphs, y),
        "predict": lambda: model.predict(graphs),
        "index": lambda: GraphLibrary.build(graphs),
        "nearest": lambda: library.nearest(graphs),
    }
    race(calls[job], work=len(graphs), unit="graphs", rounds=1 if job == "fit" else 3, warm=False)


def write_rings(folder, count):
    """A TU collection of labelled rings of 20 nodes."""
    folder.mkdir()
    node, random = np.arange(20 * count), np.random.default_rng(0)
    parts = {
        "A": np.column_stack([node, node - node % 20 + (node + 1) % 20]) + 1,
        "graph_indicator": node // 20 + 1,
        "node_labels": random.integers(0, 5, len(node)),
        "graph_labels": random.integers(0, 2, count),
    }
    for part, lines in parts.items():
        np.savetxt(folder / f"RINGS_{part}.txt", lines, "%d", ", ")
    return folder


def test_commands(command, report, size, tmp_path):
    """Ten times the graphs should take ten times as long, in the same memory."""
    counts = 1, 500, size(20_000, 20), size(200_000, 200)
    one, few, many, most = (write_rings(tmp_path / str(count), count) for count in counts)
    model, index = tmp_path / "model", tmp_path / "index"
    for what, arguments in {
        "train on 500": ["train", few, "-o", model],
        "predict 1": ["predict", model, one],
        f"predict {counts[2]:,}": ["predict", model, many],
        f"predict {counts[3]:,}": ["predict", model, most],
        f"index {counts[2]:,}": ["index", many, "-o", index],
        "nearest to 1, from that index": ["nearest", index, one],
    }.items():
        start = time.perf_counter()
        peak = command("graphs", *arguments)
        report(what, f"{time.perf_counter() - start:.2f} s, {peak:.0f} MB")
