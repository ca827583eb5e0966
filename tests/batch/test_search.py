import io
import pickle
import shutil
import sqlite3

import pandas as pd
import pytest

from bench.generated_processes import bpmn, write_models
from jaxmatch import InputError, match_processes, search_processes
from jaxmatch.labels.encoder import Encoder
from jaxmatch.process import ProcessLibrary, read_model, search, store
from tests.batch.samples import EXAMPLES

WORDS = {"encoder": "none"}


@pytest.fixture
def models(tmp_path):
    return write_models(tmp_path / "library", 120, family_size=6)


def spy(monkeypatch, owner, name):
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *a, **k: calls.append(a) or real(*a, **k))
    return calls


def test_a_query_finds_its_family_without_meeting_every_model(cli, models, tmp_path, monkeypatch):
    met, ranks = spy(monkeypatch, search, "similarity"), tmp_path / "ranks.csv"
    options = "--encoder", "none", "--best", 5, "--ranking", ranks
    run = cli("process", "--query", models[42], tmp_path / "library", *options)
    found, ranking = pd.read_csv(io.StringIO(run.stdout), sep="\t"), pd.read_csv(ranks)
    assert set(found.target) == {each.stem for each in models[43:48]}
    assert list(found.target.unique()) == list(ranking.model[:5])
    assert found.similarity.is_monotonic_decreasing
    assert (len(ranking), len(met)) == (119, 40)


def test_alignments_equal_the_two_file_commands(tmp_path, monkeypatch):
    folder = shutil.copytree(EXAMPLES / "process/orders", tmp_path / "orders")
    query = (folder / "webshop.bpmn").rename(tmp_path / "webshop.bpmn")
    ProcessLibrary.build(folder, tmp_path / "index")
    folder.rename(tmp_path / "moved")
    monkeypatch.setenv("JAXMATCH_CACHE_MB", "0")
    encoded = spy(monkeypatch, Encoder, "encode")
    found = search_processes(query, tmp_path / "index", best=1)
    assert [len(texts) for _, texts in encoded] == [2 * len(read_model(query).activities)]
    alone = match_processes(query, next(tmp_path.glob(f"moved/{found[0].target}.*")))
    assert {name: found.columns[name] for name in alone.columns} == alone.columns
    assert pickle.loads(pickle.dumps(found)).ranking == found.ranking


def test_only_new_and_changed_files_are_read(models, tmp_path, monkeypatch):
    query, folder = models[0].rename(tmp_path / "query.bpmn"), tmp_path / "library"
    before = search_processes(query, folder, **WORDS)
    read = spy(monkeypatch, store, "read_model")
    assert search_processes(query, folder, **WORDS) == before
    assert not read
    models[1].unlink()
    shutil.copy(query, models[100])
    after = search_processes(query, folder, **WORDS)
    assert [call[0] for call in read] == [models[100]]
    assert after.ranking["model"][0] == models[100].stem
    assert models[1].stem not in after.ranking["model"]


def test_files_that_cannot_be_searched_are_named_every_time(cli, tmp_path):
    query, *_ = write_models(tmp_path, 3)
    (tmp_path / "broken.bpmn").write_text("<definitions")
    (tmp_path / "blank.bpmn").write_text(bpmn([]))
    for _ in range(2):
        run = cli("process", "--query", query, tmp_path, "--encoder", "none")
        assert run.exit_code == 0
        assert "broken.bpmn, line 1" in run.stderr and "blank.bpmn: has no" in run.stderr


def test_models_in_memory_and_a_pickled_library(models, tmp_path):
    query, *rest = map(read_model, models[:12])
    built = pickle.loads(pickle.dumps(ProcessLibrary.build(rest, tmp_path / "index", **WORDS)))
    first = search_processes(query, built, **WORDS)
    assert (len(built), first[0].target[:5]) == (11, "f0000")
    rejected = [{name: getattr(first[0], name) for name in first[0]._fields[:5]}]
    again = search_processes(query, rest, rejected=rejected, **WORDS)
    assert first[0][:5] not in [match[:5] for match in again]


def test_no_other_file_is_taken_for_an_index(cli, models, tmp_path):
    text, base, index = tmp_path / "notes", tmp_path / "base", tmp_path / "index"
    text.write_text("mine")
    sqlite3.connect(base).executescript("CREATE TABLE mine (x)").connection.close()
    for path in (text, base):
        before = path.read_bytes()
        run = cli("process", models[0], "--index", path, "--encoder", "none")
        assert (run.exit_code, path.read_bytes()) == (2, before)
    assert cli("process", *models[:9], "--index", index, "--encoder", "none").exit_code == 0
    index.write_bytes(index.read_bytes()[:9000])
    with pytest.raises(InputError, match="cannot be used"):
        search_processes(models[0], index, **WORDS)
