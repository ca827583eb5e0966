"""Batches against one command a pair, on two cores against one, in memory, and on Ray."""

import os
import re
import subprocess
import sys
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

import psutil
import pytest

from bench.generated_processes import write_jobs, write_models

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="pins cores and reads /proc")

JAXMATCH = [sys.executable, "-m", "jaxmatch"]


@pytest.fixture(scope="module")
def repository(tmp_path_factory, command, tiny):
    """`repository(models, pairs)` gives a table of jobs, whose labels are in the vector cache."""

    def write(models, pairs=None):
        folder = tmp_path_factory.mktemp("batch")
        paths = write_models(folder / "models", models)
        command("process", folder / "models", "--index", folder / "index", *encoder(tiny))
        return write_jobs(folder / "jobs.csv", paths, pairs), paths

    return write


def encoder(tiny):
    return ["--encoder", "none"] * tiny


@pytest.fixture
def batch(tmp_path, tiny):
    """Run a batch into a new folder, on at most `cores`; give the folder and the peak memory."""
    folders = (tmp_path / f"out{number}" for number in count())

    def run(jobs, *options, cores=2, watch=False):
        folder, allowed = next(folders), sorted(os.sched_getaffinity(0))[:cores]
        line = [*JAXMATCH, "batch", jobs, "-q", "-o", folder, *options, *encoder(tiny)]
        child = subprocess.Popen(line, preexec_fn=lambda: os.sched_setaffinity(0, allowed))
        peaks = {}
        while watch and child.poll() is None:
            peaks |= resident_peaks(child)
            time.sleep(0.05)
        assert child.wait() == 0
        return folder, sum(peaks.values())

    return run


def resident_peaks(child):
    """The kernel's high-water mark in MB, for a process and each of its workers."""
    peaks = {}
    with suppress(psutil.Error, OSError, TypeError):
        for each in [child, *psutil.Process(child.pid).children()]:
            status = Path(f"/proc/{each.pid}/status").read_text()
            peaks[each.pid] = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024
    return peaks


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.tsv")}


def test_all_pairs_of_64_models(repository, batch, race, size, tiny, tmp_path):
    jobs, (first, second, *rest) = repository(size(64, 6))
    pairs, folders = (len(rest) + 2) * (len(rest) + 1) // 2, []
    alone = tmp_path / "alone.tsv"
    peers = {
        "one core": lambda: folders.append(batch(jobs, cores=1)[0]),
        "a command a pair": (
            lambda: subprocess.run(
                [*JAXMATCH, "process", first, second, "-q", "-o", alone, *encoder(tiny)], check=True
            ),
            1 / pairs,
        ),
    }
    targets = {"one core": 1.7, "a command a pair": 50}
    ours = lambda: folders.append(batch(jobs)[0])  # noqa: E731
    race(ours, peers, targets=targets, work=pairs, unit="pairs", rounds=3, warm=False)
    assert contents(folders[0]) == contents(folders[1])
    assert next(folders[0].glob(f"{first.stem}--{second.stem}*")).read_bytes() == alone.read_bytes()


def test_with_nothing_cached(repository, batch, race, size, monkeypatch):
    jobs, models = repository(size(64, 6))
    monkeypatch.setenv("JAXMATCH_CACHE_MB", "0")
    pairs = len(models) * (len(models) - 1) // 2
    peers = {"one core": lambda: batch(jobs, cores=1)}
    race(lambda: batch(jobs), peers, work=pairs, unit="pairs", rounds=1, warm=False)


def test_memory_at_ten_times_the_jobs(repository, batch, report, size):
    peaks = []
    for models, pairs in size([(64, 2_000), (201, 20_000)], [(4, 6), (12, 60)]):
        folder, peak = batch(repository(models, pairs)[0], watch=True)
        assert len(list(folder.glob("*.tsv"))) == pairs
        report(f"{pairs:,} jobs", f"{peak:.0f} MB in all processes")
        peaks.append(peak)
    report("ratio", f"{peaks[1] / peaks[0]:.2f}x", "<= 1.2x")


def test_local_ray(repository, batch, race, tiny):
    """About four minutes each way on two cores. JAXMATCH_RAY_JOBS sets another length."""
    pytest.importorskip("ray.data")
    if tiny:
        pytest.skip("starting Ray takes longer than a tiny run may; tests/batch runs it")
    pairs = int(os.environ.get("JAXMATCH_RAY_JOBS", 250_000))
    jobs, _ = repository(int((2 * pairs) ** 0.5) + 2, pairs)
    folders = []
    race(
        lambda: folders.append(batch(jobs, "--ray", "local")[0]),
        {"no Ray": lambda: folders.append(batch(jobs)[0])},
        targets={"no Ray": 0.7},
        work=pairs,
        unit="pairs",
        rounds=1,
        warm=False,
    )
    # The ledger holds each result's checksum.
    ledgers = [set((folder / ".batch/ledger").read_text().splitlines()) for folder in folders]
    assert ledgers[0] == ledgers[1] and len(ledgers[0]) == pairs + 1
