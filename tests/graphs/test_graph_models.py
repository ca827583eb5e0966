import pickle
from pathlib import Path
from runpy import run_path

import networkx as nx
import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from jaxmatch import GraphClassifier, InputError
from jaxmatch.graphs import (
    GraphFeatures,
    GraphLibrary,
    WeisfeilerLehman,
    as_graphs,
    classifier,
    cross_validate,
)
from tests.graphs.samples import labelled

GRAPHS, Y = labelled(40, attributes=True)


def shuffled(graph, random):
    copy, names = type(graph)(), dict(zip(graph, random.permutation(len(graph)), strict=True))
    copy.add_nodes_from(sorted((names[node], data) for node, data in graph.nodes(data=True)))
    edges = [(names[a], names[b], data) for a, b, data in graph.edges(data=True)]
    copy.add_edges_from(edges[i] for i in random.permutation(len(edges)))
    return copy


@pytest.mark.parametrize("seed", range(5))
def test_features_ignore_the_order_of_nodes_and_edges(seed):
    random = np.random.default_rng(seed)
    graphs = labelled(10, seed, attributes=True)[0]
    graphs += [nx.gnp_random_graph(90, 0.1 * seed, seed), nx.gn_graph(20, seed=seed)]
    others = [shuffled(graph, random) for graph in graphs]
    expected = GraphFeatures().fit_transform(graphs)
    np.testing.assert_array_equal(GraphFeatures().fit_transform(others), expected)
    np.testing.assert_array_equal(GraphFeatures().fit(graphs).transform(others), expected)
    assert (
        WeisfeilerLehman().fit_transform(graphs) != WeisfeilerLehman().fit_transform(others)
    ).nnz == 0


def test_one_graph_is_described_as_it_is_among_many():
    features = GraphFeatures(n_patterns=50).fit(GRAPHS)
    vectors = features.transform(GRAPHS)
    np.testing.assert_array_equal(features.transform(GRAPHS[7]), vectors[7:8])
    assert dict(zip(features.get_feature_names_out(), vectors[0], strict=True))["cycles"] == 1


def test_subtree_counts():
    counts = WeisfeilerLehman(1).fit([nx.path_graph(4)])
    found = counts.transform([nx.path_graph(4), nx.star_graph(3)]).toarray()
    assert np.sort(found).tolist() == [[2, 2, 4], [0, 3, 4]]


def test_selecting_graphs():
    graphs = as_graphs(GRAPHS)
    for key, numbers in [(-1, [39]), (slice(2, 4), [2, 3]), (np.array([5, 1, 5]), [5, 1, 5])]:
        for found, number in zip(graphs[key].to_networkx(), numbers, strict=True):
            assert nx.utils.edges_equal(found.edges, GRAPHS[number].edges)
    assert [len(graphs[key]) for key in (Y == "ring", [])] == [20, 0]
    assert as_graphs(list(graphs)).names.tolist() == graphs.names.tolist()


@pytest.mark.parametrize("method", ["auto", "idf"])
def test_classifies_saves_and_pickles(method, tmp_path):
    model = GraphClassifier(method, n_trees=32).fit(GRAPHS, Y)
    unseen, truth = labelled(20, seed=1, attributes=True)
    assert model.score(unseen, truth) >= 0.9
    assert len(model.feature_importances_) == len(model.get_feature_names_out())
    model.save(tmp_path / "model")
    for copy in (GraphClassifier.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(copy.predict_proba(unseen), model.predict_proba(unseen))


def test_jax_agrees_and_large_sets_are_sampled(monkeypatch):
    monkeypatch.setattr(classifier, "MAX_SUPPORT", 25)
    model = GraphClassifier(n_trees=8).fit(GRAPHS, Y)
    assert model.level_scores_[0] >= 0.9
    expected = model.predict_proba(GRAPHS)
    found = model.set_params(backend="jax").predict_proba(GRAPHS)
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_odd_graphs():
    stranger = nx.path_graph(3)
    nx.set_node_attributes(stranger, "Xe", "label")
    odd = [nx.empty_graph(0), nx.empty_graph(1), nx.empty_graph(4), nx.Graph([(0, 0)]), stranger]
    for graphs, y in (labelled(10), (odd, [0, 1, 1, 0, 0]), (odd[1:2] * 2, [0, 1])):
        model = GraphClassifier(n_trees=8).fit(graphs, y)
        for batch in (odd, odd[:1], []):
            np.testing.assert_allclose(model.predict_proba(batch).sum(axis=1), np.ones(len(batch)))


def test_attributes_alone_can_decide_and_must_be_there():
    graphs = [nx.path_graph(4) for _ in range(20)]
    for number, graph in enumerate(graphs):
        nx.set_node_attributes(graph, {n: [number % 2 + n / 9, number] for n in graph}, "x")
    model = GraphClassifier(n_trees=16).fit(graphs[:14], np.arange(14) % 2)
    assert model.predict(graphs[14:]).tolist() == [0, 1] * 3
    with pytest.raises(InputError, match="had the attribute 'x 0'"):
        model.predict([nx.path_graph(4)])
    with pytest.raises(InputError, match="20 graphs but 2 classes"):
        model.fit(graphs, [0, 1])


def test_scikit_learn_splits_graphs():
    search = GridSearchCV(GraphClassifier(n_trees=8), {"rounds": [1, 2]}, cv=2)
    assert search.fit(as_graphs(GRAPHS), Y).best_score_ >= 0.9
    pipeline = make_pipeline(WeisfeilerLehman(1), SVC())
    assert cross_val_score(pipeline, GRAPHS, Y, cv=2).min() >= 0.4


def test_cross_validation():
    result = cross_validate(GRAPHS[:-1], Y[:-1], GraphClassifier(n_trees=8), folds=3, repeats=2)
    assert result.accuracies.shape == (6,)
    assert result.confusion.sum(axis=1).tolist() == [40, 38]
    assert result.largest_class == 20 / 39
    with pytest.raises(InputError, match="fewer folds"):
        cross_validate(GRAPHS[:8], Y[:8])


def test_nearest_finds_a_damaged_copy(tmp_path):
    GraphLibrary.build(GRAPHS, Y).save(tmp_path / "index")
    library, damaged = GraphLibrary.load(tmp_path / "index"), GRAPHS[8].copy()
    damaged.remove_edge(0, 1)
    scores, indices = library.nearest([GRAPHS[3], damaged], k=99)
    assert indices[:, 0].tolist() == [3, 8]
    assert scores[0, 0] == 1 > scores[1, 0]
    assert scores.shape == (2, 40)
    assert (np.diff(scores) <= 0).all()


def test_direction_counts_only_where_an_edge_has_no_reverse():
    star = nx.star_graph(3)
    outward = nx.DiGraph(star.edges)
    library = GraphLibrary.build([star, outward, outward.reverse()])
    scores, indices = library.nearest([star.to_directed(), outward.reverse()], k=2)
    assert indices[:, 0].tolist() == [0, 2]
    assert scores[:, 0].min() == 1 > scores[:, 1].max()


def test_the_example(capsys):
    run_path(str(Path(__file__).parents[2] / "examples/graphs/classify.py"))
    assert capsys.readouterr().out.count("small world") == 4
