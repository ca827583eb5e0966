"""One call of each kind that a host program makes, importable by a process that it spawns."""

import pickle
import sys
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import numpy as np

import jaxmatch

EXAMPLES = Path(__file__).parents[1] / "examples"
PROCESSES = EXAMPLES / "process/orders/webshop.bpmn", EXAMPLES / "process/orders/bookshop.pnml"
ONTOLOGIES = EXAMPLES / "ontology/library.ttl", EXAMPLES / "ontology/bookshop.owl"
RECORDS = EXAMPLES / "records/plans.csv", EXAMPLES / "records/log.csv"


def random(*shape):
    return np.random.default_rng(shape).normal(size=shape)


def sent(model):
    """As a Spark or Dask worker gets it."""
    return pickle.loads(pickle.dumps(model))


def graphs():
    import networkx as nx

    shapes = [make(n) for make in (nx.cycle_graph, nx.star_graph) for n in range(4, 14)]
    model = jaxmatch.GraphClassifier(n_trees=8).fit(shapes, ["ring"] * 10 + ["star"] * 10)
    return {"p": sent(model).predict_proba([nx.cycle_graph(20), nx.star_graph(20)])}


def forest():
    from sklearn.ensemble import RandomForestClassifier

    x = random(301, 5)
    trees = RandomForestClassifier(5, random_state=0).fit(x, x[:, 0] > x[:, 1])
    return {"p": sent(jaxmatch.Forest.from_sklearn(trees)).predict_proba(random(1001, 5))}


def tagger():
    tagged = sent(jaxmatch.Tagger.starter()).tag(["Checked the pump in Hall 2 on Monday."] * 7)
    return {"spans": [str(spans) for spans in tagged]}


CALLS = {
    "process": lambda: jaxmatch.match_processes(*PROCESSES).columns,
    "words": lambda: jaxmatch.match_ontologies(*ONTOLOGIES, encoder="none").columns,
    "learned": lambda: jaxmatch.match_processes(*PROCESSES, method="direct", encoder=None).columns,
    "ontology": lambda: jaxmatch.match_ontologies(*ONTOLOGIES).columns,
    "clusters": lambda: jaxmatch.cluster_concepts(ONTOLOGIES, encoder="none").columns,
    "records": lambda: jaxmatch.match_records(*RECORDS).columns,
    "tagger": tagger,
    "decode": lambda: {"tags": jaxmatch.decode(random(101, 9, 5), random(5, 5))},
    "nearest": lambda: {"found": jaxmatch.nearest(random(301, 8), random(1001, 8), 3)[1]},
    "graphs": graphs,
    "forest": forest,
}


def call_all(accelerator=False):
    """With `accelerator`, each job that has a CPU twin takes its JAX kernel instead."""
    with ExitStack() as stack:
        for name, module in list(sys.modules.items()):
            if accelerator and name.startswith("jaxmatch.") and "on_cpu" in vars(module):
                stack.enter_context(patch.object(module, "on_cpu", lambda: False))
        return {name: call() for name, call in CALLS.items()}


def assert_same(found, expected, tolerance=0.0):
    for name, columns in found.items():
        assert list(columns) == list(expected[name])
        for heading, column in columns.items():
            got, want = np.asarray(column), np.asarray(expected[name][heading])
            assert len(want) and got.dtype == want.dtype, (name, heading)
            if want.dtype.kind == "f":
                np.testing.assert_allclose(got, want, 0, tolerance, err_msg=f"{name} {heading}")
            else:
                np.testing.assert_array_equal(got, want, err_msg=f"{name} {heading}")
