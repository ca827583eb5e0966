"""Every command on the small examples, where start-up is all: on its first run, and later."""

import time
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"
LINES = [
    "--help",
    "evaluate process/orders-gold.tsv process/orders-gold.tsv",
    "process process/orders",
    "process process/orders --method translation",
    "process process/orders -o {}/page.html",
    "ontology ontology/library.ttl ontology/bookshop.owl",
    "cluster ontology/indicators",
    "records records/plans.csv records/log.csv --summary {}/summary.xlsx",
    "tagger tag starter records/plans.csv",
    "tagger train records/tagged.jsonl --epochs 1 -o {}/model",
    "graphs train graphs/molecules.csv -o {}/model",
    "graphs nearest graphs/molecules.csv graphs/unknown.csv",
]


@pytest.mark.parametrize("line", LINES)
def test_cold_and_warm(race, report, command, tiny, tmp_path, monkeypatch, line):
    """A cold run has the encoders downloaded, but nothing compiled and no vector cached."""
    monkeypatch.chdir(EXAMPLES)
    caches = {} if tiny else {"NUMBA_CACHE_DIR": str(tmp_path), "JAXMATCH_CACHE": str(tmp_path)}

    def run():
        return command(*(word.format(tmp_path) for word in line.split()), **caches)

    if not tiny:
        start, peak = time.perf_counter(), run()
        report("first run", f"{time.perf_counter() - start:.1f} s, {peak:,.0f} MB")
    race(run, unit="runs", rounds=3, warm=False)
