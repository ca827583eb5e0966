"""The review page at 50,000 rows: writing it, and how long a person waits in headless Chromium."""

import statistics
import time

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


def test_fifty_thousand_rows(race, report, size, tmp_path):
    rows, path = size(50_000, 100), tmp_path / "report.html"
    alignment = numbered(rows)
    race(lambda: save_report(alignment, path), work=rows, unit="rows", rounds=3)
    report("file", f"{path.stat().st_size / 1e6:.1f} MB")
    with chromium() as browser:
        page = browser.new_page()
        start = time.perf_counter()
        page.goto(path.as_uri())
        assert page.text_content("#shown") == f"{rows:,} of {rows:,}"
        report("open", f"{time.perf_counter() - start:.2f} s", "< 2 s")
        for name, action in ACTIONS.items():
            times = [page.evaluate(TIMED.replace("ACTION", action), turn) for turn in range(10)]
            figure = f"{statistics.median(times):.0f} ms, at worst {max(times):.0f} ms"
            report(name, figure, "< 100 ms")
