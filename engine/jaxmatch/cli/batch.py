"""`jaxmatch batch`."""

from pathlib import Path
from typing import Any

import click

from jaxmatch.cli import options
from jaxmatch.runtime.progress import note

SHOWN_FAILURES = 5


@click.command("batch")
@click.argument("jobs", type=options.PATH)
@click.option("-o", "--output", type=options.PATH, required=True, help="The folder for results.")
@click.option(
    "--workers", type=click.IntRange(1), help="Processes or Ray actors; by default one a core."
)
@click.option("--ray", metavar="ADDRESS|local", help="Run on this Ray cluster, or start one.")
@click.option("--gpus", type=click.FloatRange(0), default=0, help="GPUs that a Ray actor claims.")
@click.option("--method", help="The method, for rows that name none.")
@options.known
@options.rejected
@options.threshold
@options.top_k
@options.encoder
@options.encoding
@options.seed
@click.option("--device", help="cpu, gpu, tpu, or one of them, as gpu:1.")
@options.quiet
def command(jobs: Path, output: Path, **choices: Any) -> None:
    """Run a table of process, ontology and records jobs. The same command resumes.

    JOBS has the columns job, source and target, with paths relative to it. Columns such as method
    or threshold set a row's own options. Each row gets a .tsv in the output folder, listed in
    results.csv. If rows fail, failures.csv says why and the exit status is 1.
    """
    from jaxmatch.batch.running import FAILURES, run_batch

    result = run_batch(jobs, output, **choices)
    note(f"{result}; results are in {output}")
    if result.failures:
        first = [f"  row {each.row}: {each.cause}" for each in result.failures[:SHOWN_FAILURES]]
        heading = f"{len(result.failures):,} rows failed; see {output / FAILURES}"
        raise click.ClickException("\n".join([heading, *first]))
