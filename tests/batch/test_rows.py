import os
import pickle
import shutil
from collections import Counter

import pandas as pd
import pytest

from bench.generated_processes import bpmn, write_jobs, write_models
from jaxmatch import InputError, match_processes, run_batch
from jaxmatch.batch import chunks
from jaxmatch.batch.shelf import Shelf
from jaxmatch.labels.encoder import Encoder
from tests.batch.samples import MIXED, listed, mixed_jobs, results

WORDS = {"encoder": "none", "workers": 1}
PROCESS, ONTOLOGY, RECORDS = MIXED[:3]


def assert_equal_to_commands(cli, folder, rows, outputs):
    for (job, source, target, *flags), output in zip(rows, outputs, strict=True):
        alone = folder / "alone.tsv"
        assert cli(job, folder / source, folder / target, "-o", alone, *flags).exit_code == 0
        assert (folder / "out" / output).read_bytes() == alone.read_bytes()
        assert alone.read_bytes().count(b"\n") > 1


@pytest.mark.parametrize("workers", [1, 2])
def test_each_row_equals_the_two_file_command(cli, tmp_path, monkeypatch, workers):
    rows = [*MIXED, ("process", PROCESS[1], "other/webshop.bpmn")]
    jobs = mixed_jobs(tmp_path, rows)
    (tmp_path / "other").mkdir()
    shutil.copy(tmp_path / MIXED[3][1], tmp_path / "other/webshop.bpmn")
    monkeypatch.setenv("JAXMATCH_CACHE_MB", "0")  # Labels are encoded among other neighbours.
    assert cli("batch", jobs, "-o", tmp_path / "out", "--workers", workers).exit_code == 0
    outputs = [row["output"] for row in listed(tmp_path / "out/results.csv")]
    assert_equal_to_commands(cli, tmp_path, rows, outputs)
    assert set(results(tmp_path / "out")) == set(outputs)
    assert listed(tmp_path / "out/failures.csv") == []


def test_columns_set_a_rows_options(cli, tmp_path):
    header = ("Job", "Source", "Target", "method", "threshold", "top-k", "known", "output")
    rows = [
        (*PROCESS, "labels", "", "", "", ""),
        (*PROCESS, "", "0,9", "", "", "strict"),
        (*ONTOLOGY, "", "", "2", "ontology/gold.tsv", ""),
        (*PROCESS, "", "", "", "", ""),
    ]
    done = run_batch(mixed_jobs(tmp_path, rows, header), tmp_path / "out", threshold=0.3, **WORDS)
    usual = "--encoder", "none", "--threshold"
    commands = [
        (*PROCESS, *usual, 0.3, "--method", "labels"),
        (*PROCESS, *usual, 0.9),
        (*ONTOLOGY, *usual, 0.3, "--top-k", 2, "--known", tmp_path / "ontology/gold.tsv"),
        (*PROCESS, *usual, 0.3),
    ]
    assert_equal_to_commands(cli, tmp_path, commands, done.outputs)
    assert done.outputs[1] == "strict.tsv"


def test_learned_rows_share_a_call_and_keep_their_results(tmp_path, monkeypatch):
    from jaxmatch.process import learning

    models = write_models(tmp_path / "models", 4)
    (tmp_path / "models/odd.bpmn").write_text(bpmn(["Milk the goat", "Mend the fence"]))
    jobs = write_jobs(tmp_path / "jobs.csv", [*models, tmp_path / "models/odd.bpmn"])
    sizes, train = [], learning.learned_similarities
    monkeypatch.setattr(
        learning, "learned_similarities", lambda p, *a: sizes.append(len(p)) or train(p, *a)
    )
    done = run_batch(jobs, tmp_path / "out", method="direct", **WORDS)
    assert [size for size in sizes if size] == [6]
    assert ["no two labels" in each.cause for each in done.failures] == [True] * 4
    for row in listed(tmp_path / "out/results.csv"):
        if row["output"]:
            sides = tmp_path / row["source"], tmp_path / row["target"]
            match_processes(*sides, method="direct", encoder="none").save(tmp_path / "alone.tsv")
            assert results(tmp_path / "out")[row["output"]] == results(tmp_path)["alone.tsv"]


def test_order_neighbours_and_workers_change_nothing(many, tmp_path, monkeypatch):
    jobs, expected = many
    monkeypatch.chdir(jobs.parent)
    frame = pd.read_csv(jobs).sample(200, random_state=0)
    done = run_batch(frame, tmp_path, workers=3, encoder="none")
    assert results(tmp_path) == {name: expected[name] for name in done.outputs}
    assert pickle.loads(pickle.dumps(done)) == done


def test_bad_rows_are_listed_and_the_rest_finish(cli, tmp_path):
    bad = {
        ("process", "missing.bpmn", PROCESS[2], ""): "No such file",
        ("process", "broken.bpmn", PROCESS[2], ""): "not well-formed XML",
        ("ontology", ONTOLOGY[1], "broken.bpmn", ""): "broken.bpmn",
        ("records", RECORDS[1], ONTOLOGY[1], ""): "no column",
        ("=poem", *PROCESS[1:], ""): "must be one of process",
        ("process", "", PROCESS[2], ""): "source is empty",
        ("process", "process", PROCESS[2], ""): "is not a file",
        (*PROCESS, "pca"): "method must be one of",
    }
    jobs = mixed_jobs(tmp_path, [*bad, (*PROCESS, "")], ("job", "source", "target", "method"))
    (tmp_path / "broken.bpmn").write_text("<definitions><process>")
    run = cli("batch", jobs, "-o", tmp_path / "out", "--encoder", "none", "--workers", 1, "-q")
    assert run.exit_code == 1
    assert "8 rows failed" in run.stderr
    failures = listed(tmp_path / "out/failures.csv")
    assert [int(each["row"]) for each in failures] == list(range(2, 10))
    for failure, cause in zip(failures, bad.values(), strict=True):
        assert cause in failure["cause"]
    assert failures[4]["job"] == "'=poem"
    assert len(results(tmp_path / "out")) == 1


def test_outputs_stay_in_the_folder_and_apart(tmp_path):
    rows = [(*PROCESS, "../up"), (*PROCESS, "one"), (*MIXED[3], "one"), (*PROCESS, "one")]
    jobs = mixed_jobs(tmp_path, rows, ("job", "source", "target", "output"))
    done = run_batch(jobs, tmp_path / "out", **WORDS)
    assert done.outputs == [None, "one.tsv", None, "one.tsv"]
    assert not results(tmp_path)
    before = (tmp_path / "out/failures.csv").read_bytes()
    with pytest.raises(InputError, match="would be overwritten"):
        run_batch(tmp_path / "out/failures.csv", tmp_path / "out", **WORDS)
    assert (tmp_path / "out/failures.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("job,source\nprocess,a\n", [], "no column 'target'"),
        ("job,source,target\n", ["--device", "tpu"], "no device"),
        ("job,source,target\n", ["--gpus", 1], "for Ray"),
    ],
)
def test_an_unusable_batch_exits_2_and_writes_nothing(cli, tmp_path, text, flags, message):
    (tmp_path / "jobs.csv").write_text(text)
    run = cli("batch", tmp_path / "jobs.csv", "-o", tmp_path / "out", *flags)
    assert (run.exit_code, message in run.stderr) == (2, True)
    assert not (tmp_path / "out").exists()


def test_only_what_changed_is_matched_again(tmp_path):
    jobs, out = mixed_jobs(tmp_path, [*MIXED[:2], MIXED[3]]), tmp_path / "out"
    first = run_batch(jobs, out, **WORDS)
    model = tmp_path / PROCESS[2]
    model.touch()
    assert (first.matched, run_batch(jobs, out, **WORDS).matched) == (3, 0)

    status, text, before = model.stat(), model.read_text(), results(out)
    model.write_text(text.replace("order", "ordre").replace("Order", "Ordre"))
    os.utime(model, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert run_batch(jobs, out, **WORDS).matched == 1
    assert [name for name, text in results(out).items() if text != before[name]] == first.outputs[
        :1
    ]

    (out / first.outputs[1]).write_bytes(before[first.outputs[1]][:-9])
    (out / first.outputs[2]).unlink()
    assert run_batch(jobs, out, **WORDS).matched == 2
    assert run_batch(jobs, out, threshold=0.8, **WORDS).matched == 3

    model.rename(tmp_path / "away")
    assert len(run_batch(jobs, out, **WORDS).failures) == 1
    assert set(results(out)) == set(first.outputs[1:])
    assert (out / f"{first.outputs[0]}.outdated").exists()
    (tmp_path / "away").rename(model)
    assert run_batch(jobs, out, **WORDS).matched == 1
    assert not list(out.glob("*.outdated"))


def test_a_changed_option_file_is_matched_again(tmp_path):
    jobs, known = mixed_jobs(tmp_path, [ONTOLOGY]), tmp_path / "ontology/gold.tsv"
    run_batch(jobs, tmp_path / "out", known=known, **WORDS)
    known.write_text("".join(known.read_text().splitlines(keepends=True)[:-1]))
    assert run_batch(jobs, tmp_path / "out", known=known, **WORDS).matched == 1


def test_each_input_is_read_and_encoded_once(tmp_path, monkeypatch):
    from jaxmatch.batch.kinds import ontology, process
    from jaxmatch.records import sheets

    calls = Counter()

    def count(owner, name, key=lambda first, *_: str(first)):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a, **k: calls.update([key(*a)]) or real(*a, **k))

    count(process, "read_model")
    count(ontology, "read_ontology")
    count(sheets, "read_table")
    count(Encoder, "encode", lambda _, texts: tuple(texts))
    monkeypatch.setattr(chunks, "CHUNK_JOBS", dict.fromkeys(chunks.CHUNK_JOBS, 1))
    rows = [(*row, k, "auto" * (row[0] == "process")) for k in (1, 2) for row in MIXED]
    jobs = mixed_jobs(tmp_path, rows, ("job", "source", "target", "top_k", "encoder"))
    assert run_batch(jobs, tmp_path / "out", **WORDS).matched == 12
    assert set(calls.values()) == {1}
    assert sum(isinstance(key, str) for key in calls) == 7


def test_workers_share_what_they_make_but_trust_no_other_file(tmp_path):
    def fetch(secret, value):
        return Shelf(tmp_path, secret).fetch(["key"], lambda _: [value], lambda _: True)["key"]

    assert [fetch(b"run", 1), fetch(b"run", 2), fetch(b"another run", 3)] == [1, 1, 3]
    for path in tmp_path.iterdir():
        path.write_bytes(path.read_bytes()[:32] + pickle.dumps(4))
    assert fetch(b"run", 5) == 5
