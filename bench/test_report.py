"""The review page at 50,000 rows: writing it, and how long a person waits in headless Chromium."""

import statistics
import time
from dataclasses import replace
from itertools import combinations, islice, pairwise

import pytest

from jaxmatch import Alignment
from jaxmatch.ontology import Concept, Name, Ontology
from jaxmatch.ontology.pool import gather
from jaxmatch.process import Node, ProcessModel
from jaxmatch.report import save_report
from tests.report.browsing import chromium, numbered

# Each runs in the page, and is timed until the frame after it is drawn.
ACTIONS = {
    "next row": "key('j')",
    "accept": "key('a')",
    "search": "set('search', turn % 2 ? '' : 'left 12')",
    "threshold": "set('threshold', turn % 2 ? 0.5 : 0.6)",
    "sort": "set('order', turn % 2 ? -1 : 1)",
}
TIMED = """async (turn) => {
  const key = (key) => document.dispatchEvent(new KeyboardEvent('keydown', {key}));
  const set = (id, value) =>
    Object.assign(document.getElementById(id), {value}).dispatchEvent(new Event('input'));
  const start = performance.now();
  ACTION;
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - start;
}"""


def ontologies(rows):
    """Two trees whose concepts all match."""

    def tree(name):
        def concept(n):
            names = [Name(f"{name} {n}."), Name(f"another word for {n}", rank=1)]
            return Concept(f"{name[0]}{n}", names, parents=[f"{name[0]}{n // 5 - 1}"])

        return Ontology(name, list(map(concept, range(rows))))

    return replace(numbered(rows), inputs=(gather([tree("left"), tree("right")]),))


def processes(rows):
    """A collection of 72 models of 20 steps, without drawings, in which the steps match."""
    ids = list(map(str, range(20)))
    nodes = tuple(Node(id, f"left {id}") for id in ids)
    models = tuple(ProcessModel(f"m{n}", nodes, tuple(pairwise(ids))) for n in range(72))
    pairs = ((a.name, id, b.name, id) for a, b in combinations(models, 2) for id in ids)
    columns = map(list, zip(*islice(pairs, rows), strict=True))
    ends = dict(zip(("source", "source_id", "target", "target_id"), columns, strict=True))
    return Alignment(numbered(rows).columns | ends, inputs=models)


@pytest.mark.parametrize("result", [processes, ontologies])
def test_fifty_thousand_rows(result, race, report, size, tmp_path):
    rows, path = size(50_000, 100), tmp_path / "report.html"
    alignment = result(rows)
    race(lambda: save_report(alignment, path), work=rows, unit="rows", rounds=3, warm=False)
    report("file", f"{path.stat().st_size / 1e6:.1f} MB")
    with chromium() as browser:
        page = browser.new_page()

        def wait_for(name, action, element, text):
            start = time.perf_counter()
            action()
            assert page.text_content(element) == text
            report(name, f"{time.perf_counter() - start:.2f} s", "< 2 s")

        wait_for("open", lambda: page.goto(path.as_uri()), "#shown", f"{rows:,} of {rows:,}")
        page.get_by_role("tab", name="Matches").click()
        for name, action in ACTIONS.items():
            times = [page.evaluate(TIMED.replace("ACTION", action), turn) for turn in range(10)]
            figure = f"{statistics.median(times):.0f} ms, at worst {max(times):.0f} ms"
            report(name, figure, "< 100 ms")
        wait_for("accept all", lambda: page.click("#accept-shown"), "#known b", f"{rows:,}")
        wait_for("open again", page.reload, "#known b", f"{rows:,}")
