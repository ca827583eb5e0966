"""Tell three kinds of network apart, then find the training graphs nearest to a new one."""

import networkx as nx

from jaxmatch.graphs import GraphClassifier, GraphLibrary

KINDS = {
    "random": lambda n: nx.gnm_random_graph(n, 2 * n, seed=n),
    "small world": lambda n: nx.watts_strogatz_graph(n, 4, 0.1, seed=n),
    "scale-free": lambda n: nx.barabasi_albert_graph(n, 2, seed=n),
}
graphs = [make(n) for make in KINDS.values() for n in range(30, 50)]
kinds = [kind for kind in KINDS for _ in range(30, 50)]

model = GraphClassifier().fit(graphs, kinds)
query = nx.watts_strogatz_graph(55, 4, 0.1, seed=1)
print("predicted:", model.predict([query])[0])

scores, indices = GraphLibrary.build(graphs).nearest([query], k=3)
for score, index in zip(scores[0], indices[0], strict=True):
    print(f"{score:.2f}  {kinds[index]}, {len(graphs[index])} nodes")
