"""`run_batch`: read the table, skip what is done, share out the rest, and record each result."""

import os
import secrets
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jaxmatch.batch.chunks import Chunk, Outcome, cut
from jaxmatch.batch.jobs import Failure, JobTable
from jaxmatch.batch.ledger import open_ledger
from jaxmatch.batch.processes import run_in_processes
from jaxmatch.batch.settings import as_text, parse_options
from jaxmatch.batch.worker import Worker
from jaxmatch.runtime.devices import cores, on_cpu, using
from jaxmatch.runtime.errors import InputError, StrPath
from jaxmatch.runtime.progress import note, progress
from jaxmatch.runtime.table_output import Columns, write_table

RESULTS, FAILURES = "results.csv", "failures.csv"


@dataclass(frozen=True, repr=False)
class BatchResult:
    folder: Path
    outputs: list[str | None]
    """For each row of the table, the name of its result in `folder`, or None if it failed."""
    failures: list[Failure]
    reused: int
    """How many rows an earlier run had finished."""

    @property
    def matched(self) -> int:
        """How many rows this run finished."""
        return len(self.outputs) - self.reused - len(self.failures)

    def __str__(self) -> str:
        return (
            f"{self.matched:,} rows matched, {self.reused:,} up to date, "
            f"{len(self.failures):,} failed"
        )

    def __repr__(self) -> str:
        return f"<BatchResult in {self.folder}: {self}>"


def run_batch(
    jobs: Any,
    output: StrPath,
    *,
    workers: int | None = None,
    ray: str | None = None,
    gpus: float = 0,
    device: str | None = None,
    **options: Any,
) -> BatchResult:
    """Write one .tsv for each row of a table, equal to the two-file command's. A rerun resumes.

    A row that fails is listed in the result and in failures.csv, and raises nothing.

    Args:
        jobs: A file, data frame or list of dicts with the columns `job` (process, ontology or
            records), `source` and `target`. Paths are relative to the file, or else to the working
            folder. Further columns name a row's `output` or set its options.
        output: The folder to write to.
        workers: Processes or Ray actors. By default one for each core, or one on an accelerator.
        ray: A Ray cluster's address, or "local" to start one.
        gpus: How many GPUs each Ray actor claims.
        options: Options of the matchers, such as `threshold`, for rows that do not set their own.
    """
    if (workers is not None and workers < 1) or gpus < 0 or (gpus and not ray):
        raise InputError("workers must be at least 1; gpus is for Ray, and at least 0")
    if options.get("encoder", "") is None:
        options["encoder"] = "none"
    given = {name: as_text(value) for name, value in options.items() if value is not None}
    if not ray:
        with using(device):
            workers = workers or (cores() if on_cpu() else 1)
    table, folder = (
        JobTable(jobs, parse_options(given, Path.cwd()), device),
        Path(output).absolute(),
    )
    _protect_inputs(table, jobs, folder)

    with open_ledger(folder) as ledger:
        counts = {name: ledger.matches(job) for name, job in table.jobs.items()}
        due = [job for name, job in table.jobs.items() if counts[name] is None]
        rows = [(name, table.causes.get(row)) for row, name in enumerate(table.outputs)]
        reused = sum(not cause and counts[name] is not None for name, cause in rows)
        if reused and due:
            note(f"Resuming: {reused:,} of {len(rows):,} rows are up to date")

        causes: dict[str, str] = {}
        worker = Worker(ledger.scratch, secrets.token_bytes(32), device)
        finished = _run(worker, cut(due), workers, ray, gpus)
        try:
            with progress("Matching", len(due)) as advance, closing(finished):
                for outcomes in finished:
                    for outcome in outcomes:
                        if outcome.cause:
                            causes[outcome.output] = outcome.cause
                        else:
                            ledger.record(table.jobs[outcome.output], outcome)
                            counts[outcome.output] = outcome.matches
                    advance(len(outcomes))
        except InputError as error:
            raise InputError(f"{error}. Finished rows are kept; run again to resume") from error

        failures, outputs = [], list[str | None](table.outputs)
        for row, (name, cause) in enumerate(rows):
            if cause := cause or causes.get(name):
                failures.append(table.failure(row, cause))
                outputs[row] = None
                if counts.get(name) is None:
                    ledger.set_aside(name)
        _write_lists(folder, table, outputs, counts, failures)
    return BatchResult(folder, outputs, failures, reused)


def _run(
    worker: Worker, chunks: Sequence[Chunk], workers: int | None, ray: str | None, gpus: float
) -> Generator[list[Outcome], None, None]:
    if ray and chunks:
        from jaxmatch.batch.cluster import run_on_ray

        return run_on_ray(worker, chunks, ray, workers, gpus)
    count = min(workers or 1, len(chunks))
    return run_in_processes(worker, chunks, count) if count > 1 else worker.stream(chunks)


def _protect_inputs(table: JobTable, jobs: Any, folder: Path) -> None:
    names = {RESULTS, FAILURES, *table.outputs}
    for path in map(Path, [*table.paths, *[jobs] * isinstance(jobs, str | os.PathLike)]):
        for each in (path, path.resolve()) if path.is_symlink() else (path,):
            if each.name in names and each.parent.resolve() == folder.resolve():
                raise InputError(
                    f"{path}: is an input, and would be overwritten; use another folder"
                )


def _write_lists(
    folder: Path,
    table: JobTable,
    outputs: Sequence[str | None],
    counts: dict[str, int | None],
    failures: Sequence[Failure],
) -> None:
    columns: Columns = {"row": table.table.lines, **table.table.columns, "output": outputs}
    listed = {name: columns[name] for name in ("row", "job", "source", "target", "output")}
    write_table(listed | {"matches": [name and counts[name] for name in outputs]}, folder / RESULTS)
    causes = {name: [getattr(each, name) for each in failures] for name in Failure._fields}
    write_table(causes, folder / FAILURES)
