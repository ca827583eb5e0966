"""Ontology matching through the command line, beside LogMap and at scale."""

import os
import shutil
import time

import numpy as np
import pytest

from bench.generated_ontologies import write_variants
from jaxmatch import evaluate
from jaxmatch.alignment.pairs import read_pairs
from jaxmatch.alignment.sparse_search import sparse_nearest
from jaxmatch.ontology.candidates import NEIGHBOURS
from jaxmatch.ontology.lexicon import Lexicon
from jaxmatch.ontology.scoring import read_pool
from jaxmatch.ontology.settings import Weights


@pytest.mark.parametrize(("encoder", "ratio", "f1"), [("none", 3, 0.89), ("auto", 1, 0.92)])
def test_anatomy(race, report, command, data, tmp_path, monkeypatch, encoder, ratio, f1):
    folder = data("ontology", "anatomy")
    if not (jar := os.environ.get("LOGMAP_JAR")) or not shutil.which("java"):
        pytest.skip("needs Java, and LOGMAP_JAR set to logmap-matcher-4.0.jar")
    files, found = (folder / "mouse.owl", folder / "human.owl"), tmp_path / "found.tsv"
    memory = {}
    monkeypatch.chdir(tmp_path)  # LogMap leaves a log where it runs.

    def ours():
        options = ("--encoder", encoder, "-o", found)
        memory["jaxmatch"] = command("ontology", *files, *options, JAXMATCH_CACHE_MB="0")

    def logmap():
        java = ("java", "--add-opens=java.base/java.lang=ALL-UNNAMED", "-jar", jar, "MATCHER")
        inputs = (f"file:{file.absolute()}" for file in files)
        memory["LogMap"] = command(*inputs, f"{tmp_path}/", "false", program=java)

    ours()
    assert evaluate(found, folder / "reference.rdf").f1 >= f1
    race(ours, {"LogMap": logmap}, targets={"LogMap": ratio}, unit="runs", rounds=3, warm=False)
    report(
        "F1 of LogMap",
        f"{evaluate(tmp_path / 'logmap2_mappings.rdf', folder / 'reference.rdf').f1:.3f}",
    )
    for name, megabytes in memory.items():
        report(
            f"peak memory of {name}", f"{megabytes:,.0f} MB", "< 1,024 MB" * (name == "jaxmatch")
        )


def test_tenfold_size(report, command, size, tmp_path):
    seconds, found = [], tmp_path / "found.tsv"
    for concepts in (size(1_000, 50), size(10_000, 100), size(100_000, 1_000)):
        files = write_variants(tmp_path, concepts)
        began = time.perf_counter()
        megabytes = command("ontology", *files, "--encoder", "none", "-o", found)
        seconds.append(time.perf_counter() - began)
        same = [a.id.partition("#")[2] == b.id.partition("#")[2] for a, b, _ in read_pairs(found)]
        assert np.mean(same) > 0.9 and len(same) > concepts / 2
        report(
            f"{concepts:,} concepts a side",
            f"{seconds[-1]:.1f} s, {megabytes:,.0f} MB",
            "< 4,096 MB",
        )
    report("time at ten times the size", f"{seconds[2] / seconds[1]:.1f}x", "<= 15x")


def test_candidate_recall(report, size, tmp_path):
    pool = read_pool(write_variants(tmp_path, size(100_000, 1_000)), None)
    lexicon = Lexicon(pool, Weights())
    vectors, owner = lexicon.spelling[lexicon.phrase], pool.owner[lexicon.concept]
    queries, items = vectors[np.flatnonzero(owner == 0)[::20]], vectors[owner == 1]
    exact, wanted = sparse_nearest(queries, items, NEIGHBOURS, budget=None)
    _, found = sparse_nearest(queries, items, NEIGHBOURS)
    recalled = (wanted[:, :, None] == found[:, None, :]).any(axis=2)
    assert recalled[:, 0].mean() > 0.8
    report("recall of the exact nearest", f"{recalled[:, 0].mean():.3f}")
    report(f"recall of the exact top {NEIGHBOURS}", f"{recalled[wanted >= 0].mean():.3f}")
    report("recall of those with cosine >= 0.7", f"{recalled[exact >= 0.7].mean():.3f}")
