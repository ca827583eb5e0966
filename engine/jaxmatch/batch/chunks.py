"""Jobs cut into chunks, the unit that a worker takes, so that each needs few distinct inputs."""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from jaxmatch.batch.jobs import Input, Job

# Each pair of 8 sources and 8 targets: 64 small jobs from 16 inputs.
SIDE = 8
CHUNK_JOBS = {"process": SIDE * SIDE, "ontology": 4, "records": 4}
CHUNK_BYTES = 8 << 20


class Chunk(NamedTuple):
    """Jobs of one kind, with the same options."""

    jobs: list[Job]
    shared: frozenset[str]
    """The paths of its inputs that other chunks need too."""


class Outcome(NamedTuple):
    """A job's result as the bytes of its file, or the cause of its failure."""

    output: str
    text: bytes = b""
    matches: int = 0
    cause: str = ""


def inputs(jobs: Iterable[Job]) -> list[Input]:
    return list(dict.fromkeys(each for job in jobs for each in (job.source, job.target)))


def cut(jobs: list[Job]) -> list[Chunk]:
    """Chunks that walk the matrix of sources and targets tile by tile."""
    blocks = {each: place // SIDE for place, each in enumerate(sorted(inputs(jobs)))}
    settings: dict[object, int] = {}

    def setting(job: Job) -> int:
        return settings.setdefault((job.kind, job.options), len(settings))

    def tile(job: Job) -> int:
        return (setting(job) * len(blocks) + blocks[job.source]) * len(blocks) + blocks[job.target]

    parts: list[list[Job]] = []
    for _, alike in groupby(sorted(jobs, key=tile), setting):
        held: set[Input] = set()
        size = 0
        for job in alike:
            more = sum(each.size for each in {job.source, job.target} - held)
            if not held or len(parts[-1]) == CHUNK_JOBS[job.kind] or size + more > CHUNK_BYTES:
                parts.append([])
                held, size, more = set(), 0, job.source.size + job.target.size
            parts[-1].append(job)
            held |= {job.source, job.target}
            size += more
    uses = Counter(each.path for part in parts for each in inputs(part))
    return [
        Chunk(part, frozenset(each.path for each in inputs(part) if uses[each.path] > 1))
        for part in parts
    ]
