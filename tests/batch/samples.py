import csv
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

from jaxmatch.batch.chunks import Outcome

EXAMPLES = Path(__file__).parents[2] / "examples"
MIXED = [
    ("process", "process/orders/webshop.bpmn", "process/orders/bookshop.pnml"),
    ("ontology", "ontology/library.ttl", "ontology/bookshop.owl"),
    ("records", "records/plans.csv", "records/log.csv"),
    ("process", "process/orders/wholesaler.bpmn", "process/orders/webshop.bpmn"),
    ("process", "process/orders/webshop.bpmn", "process/orders/webshop.bpmn"),
    ("ontology", "ontology/bookshop.owl", "ontology/bookshop.owl"),
]


def mixed_jobs(folder, rows=MIXED, header=("job", "source", "target")):
    for name in ("process", "ontology", "records"):
        if not (folder / name).exists():
            shutil.copytree(EXAMPLES / name, folder / name)
    with (folder / "jobs.csv").open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([header, *rows])
    return folder / "jobs.csv"


def results(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.tsv")}


def listed(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def start(jobs, output, *options, under=()):
    line = [sys.executable, "-m", "jaxmatch", "batch", jobs, "-o", output, "--encoder", "none"]
    return subprocess.Popen([*under, *line, *options], stderr=subprocess.PIPE, text=True)


def wait_for(condition, run):
    """The condition's first true value, which must come before `run` ends."""
    while not (value := condition()):
        assert run.poll() is None, run.stderr.read()
        time.sleep(0.005)
    return value


def fatal_on_second(chunk):
    if "second" in [job.output for job in chunk.jobs]:
        os.kill(os.getpid(), signal.SIGKILL)
    return [Outcome(job.output) for job in chunk.jobs]
