"""What each job's page shows. Every label here carries markup, which must stay text."""

import networkx as nx
import numpy as np
import pytest

import jaxmatch
from jaxmatch.alignment.pairs import read_pairs
from jaxmatch.graphs import GraphLibrary
from jaxmatch.graphs.evaluation import Validation
from jaxmatch.ontology import Concept, Name, Ontology
from jaxmatch.process import Node, ProcessModel
from jaxmatch.process.search import search_processes
from jaxmatch.report import Neighbours, save_report
from tests.report.browsing import download, listed, press

MARKUP = "</script><script>alert(1)</script><img src=x onerror=alert(2)><!--{{7*7}}&amp;"


@pytest.fixture
def show(visit, tmp_path):
    pages = []

    def saved_and_opened(result):
        save_report(result, tmp_path / "report.html")
        pages.append(visit(tmp_path / "report.html"))
        return pages[-1]

    yield saved_and_opened
    for page in pages:
        assert page.locator("img").count() == 0
        assert page.locator("script").count() in (0, 2)


def chain(name, *labels, drawn=False):
    nodes = [
        Node(f"{name[0]}{n}", label, box=(900 - 200 * n, 0, 100, 60) if drawn else None)
        for n, label in enumerate(labels)
    ]
    return ProcessModel(name, tuple(nodes), tuple(nx.utils.pairwise(node.id for node in nodes)))


def test_diagrams_link_matches_and_mark_the_rest(show, tmp_path):
    a = chain(f"a{MARKUP}", "Take order", MARKUP, "Wrap", drawn=True)
    b = chain("b", "Take order", MARKUP, "Box it up", "Sing")
    page = show(jaxmatch.match_processes(a, b, method="labels", encoder="none"))

    def node(id):
        return page.locator(f"[data-id={id}]")

    assert MARKUP in page.text_content("h1")
    assert listed(page) == [("Take order", "Take order"), (MARKUP, MARKUP)]
    assert page.locator("g.link").count() == 2
    assert page.locator(".node.unmatched title").all_text_contents() == [
        "Wrap",
        "Box it up",
        "Sing",
    ]
    # The first model keeps its own right-to-left drawing; the second is laid out left to right.
    assert node("a0").bounding_box()["x"] > node("a1").bounding_box()["x"]
    assert node("b0").bounding_box()["x"] < node("b1").bounding_box()["x"]

    press(page, "r")
    assert "unmatched" in node("a0").get_attribute("class")
    node("b2").click()
    node("a2").click()
    page.reload()
    assert page.locator("g.link.accepted").count() == 1
    (pair,) = read_pairs(download(page, "known", tmp_path))
    assert pair[:2] == ((a.name, "a2"), ("b", "b2"))


@pytest.mark.parametrize("size", [3, 12])
def test_the_heat_map_opens_a_pair(show, size):
    models = [chain(f"m{n:02}", "Take order", "Send invoice") for n in range(size)]
    page = show(jaxmatch.match_processes(models, method="labels", encoder="none"))
    box = page.locator("canvas").bounding_box()
    cell = (box["height"] - 20) / size
    page.mouse.click(box["x"] + box["width"] - 1.5 * cell, box["y"] + box["height"] - cell / 2)
    names = [f"m{size - 2:02}", f"m{size - 1:02}"]
    assert page.locator(".stage .name").all_text_contents() == names
    assert page.text_content("#shown") == f"2 of {size * (size - 1)}"
    assert page.get_attribute("canvas", "title").endswith("100% matched")


def test_a_search_lists_its_ranking(show, pytestconfig):
    orders = pytestconfig.rootpath / "examples/process/orders"
    page = show(search_processes(chain("q", "Receive order"), orders, encoder="none"))
    page.get_by_role("tab", name="Ranking").click()
    page.locator(".rows .line", has_text="wholesaler").click()
    assert page.locator(".stage .name").all_text_contents() == ["q", "wholesaler"]


def test_models_without_matches_or_activities_are_still_drawn(show):
    page = show(jaxmatch.match_processes(chain("a", "Sing"), chain("b"), encoder="none"))
    assert page.locator(".node.unmatched").count() == 1


def zoo(name, only):
    return Ontology(
        name,
        [
            Concept("animal", [Name("Animal")]),
            Concept("dog", [Name("Dog"), Name(f"hound {MARKUP}", rank=1)], parents=["animal"]),
            Concept("only", [Name(only)]),
        ],
    )


def test_concepts_have_parents_and_synonyms(show):
    page = show(jaxmatch.match_ontologies(zoo("a", "Kettle"), zoo("b", "Violin"), encoder="none"))
    page.fill("#search", "hound")
    assert listed(page) == [("Dog", "Dog")]
    assert page.locator("#view dd").all_text_contents() == [f"hound {MARKUP}", "Animal"] * 2
    page.get_by_role("tab", name="Unmatched").click()
    assert page.locator(".rows .line > :first-child").all_text_contents() == ["Kettle", "Violin"]


def test_clusters_are_shown_whole_and_can_be_split(show, tmp_path):
    zoos = [zoo("a", "Kettle"), zoo("b", "Violin"), zoo("c", "Tulip")]
    page = show(jaxmatch.cluster_concepts(zoos, encoder="none"))
    page.get_by_role("tab", name="Clusters").click()
    assert page.locator(".rows .line").count() == 5
    page.locator(".rows .line", has_text="Dog").click()
    assert listed(page) == [("Dog", "Dog")] * 3
    assert page.locator("#view h2").all_text_contents() == ["Dog"] * 3
    press(page, "r", "r", "r")
    rejected = download(page, "rejected", tmp_path)
    assert jaxmatch.cluster_concepts(zoos, encoder="none", rejected=rejected).count == 7


def test_records_mark_time_place_and_task_and_count_by_person(show):
    text = "Inspect the fire extinguishers in Warehouse B"
    plans = {"id": ["P1", "P2"], "text": [text, MARKUP], "person": ["Ana", MARKUP]}
    log = {"id": ["R1"], "text": [f"😀 On 3 July: {text}"], "person": ["Ana"]}
    found = jaxmatch.match_records(plans, log, encoder="none")
    page = show(found)
    record = page.locator(".text").last
    assert record.text_content() == log["text"][0]
    for role in ("time", "place", "task"):
        marks = record.locator(f"mark.{role}").all_text_contents()
        assert marks and " ".join(marks) == found[0].evidence[role]
    page.get_by_role("tab", name="People").click()
    lines = page.locator(".table:visible .rows .line")
    assert lines.locator("> :first-child").all_text_contents()[0] == "Ana"
    assert lines.locator("> :last-child").all_text_contents()[:2] == ["100%", "0%"]
    lines.first.click()
    assert lines.locator(".status").all_text_contents() == ["done"]


def test_the_confusion_matrix(show):
    classes, confusion = np.array([MARKUP, "b"]), np.array([[3, 0], [1, 0]])
    page = show(Validation(classes, np.array([1, 0.5]), np.ones(2), confusion))
    assert page.locator(".cell").all_text_contents() == ["3", "0", "1", "0"]
    assert page.locator("tr").last.locator("td").all_text_contents() == ["75.0%", "–"]
    assert page.locator("th[scope=row]").first.text_content() == MARKUP


def test_a_query_is_drawn_beside_its_neighbours(show):
    graphs = [nx.cycle_graph(6), nx.path_graph(6), nx.empty_graph(2), nx.path_graph(200)]
    for graph in graphs:
        nx.set_node_attributes(graph, MARKUP, "label")
    library = GraphLibrary.build(graphs, [MARKUP] * 4)
    page = show(Neighbours(library, graphs[:3], graphs))
    cards = page.locator(".many .card")
    assert page.locator(".query circle").count() == 6
    assert cards.first.locator(".number").text_content() == "1.000"
    # The two ends of a path have a neighbourhood that no node of a ring has.
    assert cards.nth(1).locator(".differs").count() == 2
    assert page.text_content(".absent") == "200 nodes are too many to draw"
    page.fill("#threshold", "1")
    assert cards.count() == 1

    page = show(Neighbours(library, graphs[:1]))
    assert page.locator(".graph").count() == 1 and page.locator(".absent").count() == 4
