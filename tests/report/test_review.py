"""The list, the keys and the decisions, which the pages of all matchers share."""

import pytest

from jaxmatch import Alignment
from jaxmatch.alignment.pairs import read_pairs
from jaxmatch.report import save_report
from jaxmatch.runtime.tables import read_table
from tests.report.browsing import download, listed, numbered, press

EXAMPLES = {
    "process": ["examples/process/orders"],
    "ontology": ["examples/ontology/library.ttl", "examples/ontology/bookshop.owl"],
    "records": ["examples/records/plans.csv", "examples/records/log.csv"],
}


def ids(path):
    return [(pair.source.id, pair.target.id) for pair in read_pairs(path)]


@pytest.fixture
def show(visit, tmp_path):
    def saved_and_opened(result, **decisions):
        save_report(result, tmp_path / "report.html", **decisions)
        return visit(tmp_path / "report.html")

    return saved_and_opened


@pytest.mark.parametrize("job", EXAMPLES)
def test_each_matcher_reads_the_downloaded_decisions(job, cli, visit, tmp_path, pytestconfig):
    command = [job, *(pytestconfig.rootpath / each for each in EXAMPLES[job]), "--encoder", "none"]

    def run(name, *more):
        assert cli(*command, *more, "-o", tmp_path / name).exit_code == 0
        return tmp_path / name

    first, second = read_pairs(run("before.tsv"))[:2]
    page = visit(run("report.html"))
    press(page, "a", "r")
    decided = [
        each
        for name in ("known", "rejected")
        for each in (f"--{name}", download(page, name, tmp_path))
    ]
    after = read_pairs(run("after.tsv", *decided))
    assert [pair[:2] for pair in after if pair.known] == [first[:2]]
    assert second[:2] not in [pair[:2] for pair in after]

    # The next round, in a browser that remembers nothing, still holds the first round's decisions.
    page.evaluate("localStorage.clear()")
    page = visit(run("again.html", *decided))
    assert [pair[:2] for pair in read_pairs(download(page, "known", tmp_path))] == [first[:2]]
    assert [pair[:2] for pair in read_pairs(download(page, "rejected", tmp_path))] == [second[:2]]


def test_decisions_survive_a_reload_and_a_new_report(show, tmp_path):
    page = show(numbered(5))
    press(page, "a", "r", "j", "a", "a", "z", "Home", "u", "a")
    page.reload()
    assert page.locator("#list .mark").all_text_contents() == ["✓", "✕", "", "✓", ""]
    page = show(numbered(8))
    assert ids(download(page, "known", tmp_path)) == [("l0", "r0"), ("l3", "r3")]
    assert ids(download(page, "rejected", tmp_path)) == [("l1", "r1")]


def test_other_data_with_the_same_ids_starts_undecided(show):
    press(show(numbered(3)), "a")
    other = Alignment(numbered(3).columns | {"source_label": ["x", "y", "z"]})
    assert show(other).locator("#list .accepted").count() == 0


def test_a_decision_in_a_file_overrules_an_older_one_in_the_browser(show):
    press(show(numbered(3)), "r")
    page = show(numbered(3), known=[("r0", "l0")])
    assert page.locator("#list .mark").all_text_contents() == ["✓", "", ""]


def test_search_threshold_order_and_state_filter_the_list(show, tmp_path):
    page = show(numbered(50))
    press(page, "/")
    page.keyboard.type("RIGHT 4")  # Its "r" rejects nothing.
    assert page.text_content("#shown") == "14 of 50"
    page.fill("#threshold", "0.97")
    page.select_option("#order", label="Strongest first")
    assert [left for left, _ in listed(page)] == ["left 49.", "left 48.", "left 47."]
    assert page.text_content("#evidence") == "words0.49"
    page.select_option("#state", label="Undecided")
    page.focus("#list")
    press(page, "r")
    page.click("#accept-shown")
    assert listed(page) == []
    assert ids(download(page, "known", tmp_path)) == [("l47", "r47"), ("l48", "r48")]
    assert ids(download(page, "rejected", tmp_path)) == [("l49", "r49")]


def test_awkward_ids_and_labels_come_back_as_they_were(show, tmp_path):
    texts = ["=1+1", "007", 'say "a"', "tab\tin", "two\nlines", "'=x", "库存😀", "-1", "__proto__"]
    columns = numbered(len(texts)).columns | {"source_id": texts, "target_label": texts}
    page = show(Alignment(columns))
    page.click("#accept-shown")
    known = download(page, "known", tmp_path)
    assert [source for source, _ in ids(known)] == texts
    assert read_table(known, {"label": ["target_label"]}, ["label"]).columns["label"] == texts
    assert "\t=1+1" not in known.read_text(encoding="utf-8")


def test_a_browser_that_cannot_store_says_so(show, tmp_path):
    page = show(numbered(3))
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full') } }")
    press(page, "a")
    assert page.is_visible("#unsaved")
    assert ids(download(page, "known", tmp_path)) == [("l0", "r0")]


def test_fifty_thousand_rows_put_only_those_in_view_in_the_page(show, tmp_path):
    page = show(numbered(50_000))
    press(page, "End", "r")
    assert listed(page)[-1] == ("left 49999.", "right 49999.")
    assert page.locator("*").count() < 400
    page.click("#accept-shown")
    page.reload()
    assert page.text_content("#known b") == "49,999"
    assert ids(download(page, "rejected", tmp_path)) == [("l49999", "r49999")]


def test_no_matches(show, tmp_path):
    page = show(numbered(0))
    press(page, "a", "j", "z")
    assert page.text_content("#shown") == "0 of 0"
    assert ids(download(page, "known", tmp_path)) == []
