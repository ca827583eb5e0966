"""Matching 60,000 records, beside tagging them and beside encoding them all."""

import time

import pytest

from bench.records_data import office
from jaxmatch import Tagger, match_records
from jaxmatch.labels.encoder import choose_encoder
from jaxmatch.runtime.table_output import write_table


@pytest.fixture(scope="module", params=["chinese", "english"])
def tables(request, size):
    return office(request.param, size(60_000, 70))


def test_without_encoder(race, tables):
    (plans, log), tagger = tables, Tagger.starter()
    assert len(
        match_records(plans, {name: cells[:700] for name, cells in log.items()}, encoder="none")
    )
    race(
        lambda: match_records(plans, log, encoder="none"),
        {"tagging the records": lambda: tagger.tag(log["text"])},
        targets={"tagging the records": 0.5},
        work=len(log["id"]),
        unit="records",
        rounds=1,
    )


def test_with_defaults(race, tables, monkeypatch):
    monkeypatch.setenv("JAXMATCH_CACHE_MB", "0")
    plans, log = tables
    encoder, some = choose_encoder("auto", log["text"]), log["text"][::100]
    match_records(plans, {name: cells[:2000] for name, cells in log.items()})
    encoder.encode(some[:50])
    race(
        lambda: match_records(plans, log),
        {"encoding every record": (lambda: encoder.encode(some), len(some) / len(log["id"]))},
        targets={"encoding every record": 4},
        work=len(log["id"]),
        unit="records",
        rounds=1,
        warm=False,
    )


@pytest.mark.parametrize("encoder", ["none", "auto"])
def test_command(command, report, tables, tmp_path, encoder):
    paths = [tmp_path / name for name in ("plans.csv", "log.csv")]
    for table, path in zip(tables, paths, strict=True):
        write_table(table, path)
    start = time.perf_counter()
    outputs = "-o", tmp_path / "out.tsv", "--summary", tmp_path / "summary.csv"
    peak = command("records", *paths, "--encoder", encoder, *outputs, JAXMATCH_CACHE_MB="0")
    report("whole command", f"{time.perf_counter() - start:.1f} s, {peak:,.0f} MB", "< 2,000 MB")


def test_tenfold(report, size):
    """The large office is ten copies of the small one, with other people."""

    def seconds(copies):
        tables = [{name: cells * copies for name, cells in table.items()} for table in small]
        for table, rows in zip(tables, (len(table["id"]) for table in small), strict=True):
            for name in ("id", "person"):
                table[name] = [f"{n // rows}-{cell}" for n, cell in enumerate(table[name])]
        start = time.perf_counter()
        matches = len(match_records(*tables, encoder="none"))
        return time.perf_counter() - start, matches

    small = office("chinese", size(60_000, 70))
    match_records(*office("chinese", 70), encoder="none")
    (once, few), (tenfold, many) = seconds(1), seconds(10)
    assert many == pytest.approx(10 * few, rel=0.01)
    report("600,000 records", f"{tenfold:.1f} s, {tenfold / once:.1f}x of 60,000", "<= 12x")
