"""Small labelled graphs, and ways to compare and write them."""

import networkx as nx
import numpy as np

from jaxmatch.graphs import GraphLibrary


def labelled(count=24, seed=0, attributes=False):
    """Rings and trees in turn, with labels on nodes and edges, and their classes."""
    random, graphs = np.random.default_rng(seed), []
    for number in range(count):
        nodes = int(random.integers(5, 12))
        graph = nx.random_labeled_tree(nodes, seed=number) if number % 2 else nx.cycle_graph(nodes)
        for _, data in graph.nodes(data=True):
            data["label"] = str(random.choice(list("CNO")))
            data |= {"0": round(random.normal(), 3)} if attributes else {}
        for *_, data in graph.edges(data=True):
            data["label"] = int(random.integers(1, 3))
        graphs.append(graph)
    return graphs, np.array(["ring", "tree"] * (count // 2))


def assert_same(found, expected):
    """Graph by graph, every pattern and attribute agrees."""
    library = GraphLibrary.build(expected)
    scores, indices = library.nearest(found, k=len(library))
    assert len(scores) == len(library)
    assert (scores[indices == np.arange(len(library))[:, None]] == 1).all()


def write_tu(folder, graphs, y, shuffle=None):
    nodes = [(g, node) for g, graph in enumerate(graphs) for node in graph]
    edges = [(g, a, b) for g, graph in enumerate(graphs) for a in graph for b in graph[a]]
    if shuffle:
        shuffle(nodes)
        shuffle(edges)
    ids = {node: number for number, node in enumerate(nodes, 1)}
    parts = {
        "A": [f"{ids[g, a]}, {ids[g, b]}" for g, a, b in edges],
        "edge_labels": [graphs[g][a][b]["label"] for g, a, b in edges],
        "graph_indicator": [g + 1 for g, _ in nodes],
        "graph_labels": y,
        "node_labels": [graphs[g].nodes[node]["label"] for g, node in nodes],
        "node_attributes": [graphs[g].nodes[node].get("0", 0) for g, node in nodes],
    }
    folder.mkdir(exist_ok=True)
    for part, lines in parts.items():
        (folder / f"SET_{part}.txt").write_text("".join(f"{line}\n" for line in lines))
    return folder
