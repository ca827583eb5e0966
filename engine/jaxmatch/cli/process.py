"""`jaxmatch process`."""

from pathlib import Path
from typing import Any

import click

from jaxmatch.alignment.selection import CARDINALITIES
from jaxmatch.cli import options
from jaxmatch.process.settings import BEST_MODELS, METHODS, Settings, Training
from jaxmatch.runtime.atomic import check_writable
from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.progress import note
from jaxmatch.runtime.table_output import WRITERS, write_table


@click.command("process")
@click.argument("paths", nargs=-1, required=True, type=options.PATH)
@click.option(
    "--method",
    type=click.Choice(METHODS),
    default="auto",
    help="auto weighs labels, flow, lanes and the other models; the last three learn vectors.",
)
@click.option(
    "--cardinality",
    type=click.Choice(CARDINALITIES),
    help="How many partners an activity may have; auto allows m:n.",
)
@options.matcher
@click.option("--query", type=options.PATH, help="Search PATHS for the models most like this one.")
@click.option("--best", type=click.IntRange(1), default=BEST_MODELS, help="Search: models aligned.")
@click.option(
    "--ranking", type=options.PATH, help="Search: write every model's rank to this table."
)
@click.option("--index", type=options.PATH, help="Search: keep the index here, not in the cache.")
@click.option("--alpha", default=Training.alpha, help="Learned vectors: the known pairs' pull.")
@click.option("--dimension", default=Training.dimension, help="Learned vectors: complex width.")
@click.option("--epochs", default=Training.epochs, help="Learned vectors: training epochs.")
def command(
    paths: tuple[Path, ...],
    output: Path | None,
    query: Path | None,
    best: int,
    ranking: Path | None,
    index: Path | None,
    alpha: float,
    dimension: int,
    epochs: int,
    **choices: Any,
) -> None:
    """Match the activities of process models.

    PATHS are BPMN, PNML, PTML or EPML files, or folders of them. More than two models are matched
    pair by pair, and each pair's result draws on the others.

    With --query, PATHS are a library, which is indexed once, or the file that --index wrote.
    --index without --query only indexes.
    """
    for path in (output, ranking, index):
        options.refuse_overwrite(path, *paths, query, choices["rejected"])
    written = [path.resolve() for path in (output, ranking, index) if path]
    if len(set(written)) < len(written):
        raise InputError("--output, --ranking and --index must name different files")
    choices["settings"] = Settings(training=Training(dimension, epochs, alpha=alpha))
    if query:
        from jaxmatch.process.search import search_processes

        if ranking:
            check_writable(ranking, WRITERS)
        found = search_processes(query, paths, best=best, index=index, **choices)
        if ranking:
            write_table(found.ranking, ranking)
        names = found.ranking["model"]
        note(f"{len(names):,} models ranked; the nearest is {names[0]}")
        options.emit_alignment(found, output)
    elif ranking or (index and output):
        raise InputError("--ranking, and --index with --output, need --query")
    elif index:
        from jaxmatch.process.library import ProcessLibrary

        settings = {name: choices[name] for name in ("encoder", "encoding")}
        note(f"{len(ProcessLibrary.build(paths, index, **settings)):,} models indexed in {index}")
    else:
        from jaxmatch.process.matching import match_processes

        options.emit_alignment(match_processes(paths, **choices), output)
