"""Real runs that are killed, lose a worker or run out of room."""

import pickle
import signal
import time
from contextlib import suppress

import psutil
import pytest

from jaxmatch import InputError, run_batch
from jaxmatch.batch.chunks import Chunk, cut
from jaxmatch.batch.cluster import BatchActor
from jaxmatch.batch.jobs import Job, JobTable
from jaxmatch.batch.processes import run_in_processes
from jaxmatch.batch.worker import Worker
from tests.batch.samples import fatal_on_second, listed, results, start, wait_for


def assert_whole(folder, expected):
    found = results(folder)
    assert 0 < len(found) < len(expected)
    assert found == {name: expected[name] for name in found}
    return found


def assert_resumes(jobs, folder, expected, found):
    done = run_batch(jobs, folder, workers=1, encoder="none")
    assert done.reused >= len(found) - 1  # One may be in place, but not yet in the ledger.
    assert results(folder) == expected
    assert [row["output"] for row in listed(folder / "results.csv")] == done.outputs
    others = {path.name for path in folder.rglob("*")} - set(expected)
    assert others <= {"results.csv", "failures.csv", ".batch", "ledger", "lock"}


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_a_run_that_is_killed_twice_resumes(many, tmp_path):
    jobs, expected = many
    for workers, count in (("2", 20), ("1", 250)):
        with start(jobs, tmp_path, "--workers", workers) as run:
            wait_for(lambda count=count: len(list(tmp_path.glob("*.tsv"))) >= count, run)
            run.send_signal(signal.SIGSTOP)
            children = psutil.Process(run.pid).children()
            with pytest.raises(InputError, match="another batch"):
                run_batch([dict.fromkeys(("job", "source", "target"), "x")], tmp_path)
            run.kill()
        found = assert_whole(tmp_path, expected)
        while any(map(alive, children)):
            time.sleep(0.01)
    assert_resumes(jobs, tmp_path, expected, found)


def test_a_run_that_cannot_write_stops_and_resumes(many, tmp_path):
    # No file may pass 32 kB, so the ledger's write fails in mid-line, as on a full disk.
    limit = "bash", "-c", 'ulimit -f 32 && exec "$@"', "-"
    jobs, expected = many
    with start(jobs, tmp_path, "--workers", "2", under=limit) as run:
        message = run.stderr.read()
    assert run.returncode == 2
    assert "File too large" in message and "Traceback" not in message
    assert_resumes(jobs, tmp_path, expected, assert_whole(tmp_path, expected))


def test_a_killed_worker_costs_no_row(many, tmp_path):
    jobs, expected = many
    with start(jobs, tmp_path, "--workers", "2") as run:
        wait_for(lambda: any(tmp_path.glob("*.tsv")), run)
        psutil.Process(run.pid).children()[0].kill()
        assert "630 rows matched" in run.stderr.read()
    assert results(tmp_path) == expected


def test_a_row_that_kills_its_worker_fails_alone():
    jobs = [Job("process", None, None, (), name, "") for name in ("first", "second", "third")]
    [outcomes] = run_in_processes(fatal_on_second, [Chunk(jobs, frozenset())], 1)
    assert [(each.output, "Killed" in each.cause) for each in outcomes] == [
        ("first", False),
        ("second", True),
        ("third", False),
    ]


def test_ray_gives_the_same_with_an_actor_killed(many, tmp_path):
    pytest.importorskip("ray.data")
    jobs, expected = many

    def family():
        return psutil.Process(run.pid).children(recursive=True)

    def busy_actor():
        for each in family():
            with suppress(psutil.Error):
                if "BatchActor" in (title := " ".join(each.cmdline())) and "submit" in title:
                    return each
        return None

    with start(jobs, tmp_path, "--ray", "local") as run:
        wait_for(lambda: any(tmp_path.glob(".batch/scratch/task*")), run)
        wait_for(busy_actor, run).kill()
        started, addresses = family(), set()
        for each in [psutil.Process(run.pid), *started]:
            with suppress(psutil.Error):
                assert "dashboard.py" not in " ".join(each.cmdline())
                addresses |= {connection.laddr.ip for connection in each.net_connections()}
        message = run.stderr.read()
    assert run.returncode == 0, message
    assert results(tmp_path) == expected
    assert addresses and addresses <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    psutil.wait_procs(started, timeout=5)
    assert not any(map(alive, started))


def test_a_task_that_keeps_killing_actors_is_isolated_and_then_given_up(many, tmp_path):
    jobs, expected = many
    job = next(iter(JobTable(jobs, {"encoder": "none"}, None).jobs.values()))
    actor, task = BatchActor(Worker(tmp_path, b"run", None)), pickle.dumps((0, cut([job])))
    tries = [pickle.loads(actor({"item": task})["answer"])[0] for _ in range(4)]
    assert [each.text for each in tries] == [expected[job.output]] * 3 + [b""]
    assert "died 3 times" in tries[3].cause
