"""What needs no browser."""

import itertools
import json
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from lxml import html

import jaxmatch
from jaxmatch import Alignment, InputError
from jaxmatch.process import Node, ProcessModel
from jaxmatch.report import save_report
from jaxmatch.report.layout import layered, sprung
from tests.report.browsing import numbered


def data_of(path):
    def refuse(constant):
        raise ValueError(constant)

    return json.loads(html.parse(path).find(".//*[@id='data']").text, parse_constant=refuse)


@pytest.mark.parametrize(
    "command",
    [
        "cluster ontology/indicators --encoder none",
        "graphs evaluate graphs/molecules.csv --folds 2 --trees 4",
        "graphs nearest graphs/molecules.csv graphs/unknown.csv",
    ],
)
def test_commands_write_one_file(command, cli, tmp_path, monkeypatch, pytestconfig):
    monkeypatch.chdir(pytestconfig.rootpath / "examples")
    assert cli(*command.split(), "-o", tmp_path / "Report.HTML").exit_code == 0
    (path,) = tmp_path.iterdir()
    page = html.parse(path)
    assert page.findtext(".//h1") and not page.xpath("//@src | //@href")


def test_values_that_json_lacks_and_broken_text_are_written(tmp_path):
    odd = {"words": [float("nan"), float("inf")], "source_label": ["\ud800", "\0"]}
    save_report(Alignment(numbered(2).columns | odd), tmp_path / "report.html")
    data = data_of(tmp_path / "report.html")
    assert data["evidence"][0]["values"] == [None, None]
    assert data["entities"]["label"][::2] == ["\ud800", "\0"]


def test_what_is_no_result_is_refused(tmp_path):
    with pytest.raises(InputError, match="not dict"):
        save_report({}, tmp_path / "report.html")
    assert not list(tmp_path.iterdir())


def test_a_drawing_whose_boxes_hide_each_other_is_not_used(tmp_path):
    def model(name, step):
        nodes = (Node(str(n), f"Step {n}", box=(7 + step * n, 7, 100, 60)) for n in range(3))
        return ProcessModel(name, tuple(nodes), (("0", "1"), ("1", "2")))

    models = model("apart", 150), model("heaped", 10)
    found = jaxmatch.match_processes(*models, encoder="none")
    save_report(replace(found, inputs=models), tmp_path / "report.html")
    apart, heaped = (
        [node["box"][0] for node in each["nodes"]]
        for each in data_of(tmp_path / "report.html")["diagrams"]
    )
    assert apart == [7, 157, 307]
    assert min(np.diff(heaped)) > 100


@pytest.mark.parametrize("seed", range(20))
def test_layered_nodes_never_overlap_and_flows_run_forward(seed):
    random = np.random.default_rng(seed)
    size = random.integers(1, 30)
    widths = random.integers(20, 110, size).tolist()
    arcs = sorted({(a, b) for a, b in random.integers(0, size, (2 * size, 2)).tolist()})
    centres, routes = layered(widths, arcs)
    assert len(routes) == len(arcs)
    for a, b in itertools.combinations(range(size), 2):
        across, down = np.abs(np.subtract(centres[a], centres[b]))
        assert across >= (widths[a] + widths[b]) / 2 or down >= 64
    graph = nx.DiGraph(arcs)
    assert all(centres[a][0] < centres[b][0] or nx.has_path(graph, b, a) for a, b in arcs)


def test_a_ring_is_sprung_round():
    points = sprung(nx.cycle_graph(12))
    assert np.ptp(np.linalg.norm(points, axis=1)) < 0.05
