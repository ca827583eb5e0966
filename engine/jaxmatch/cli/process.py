"""`jaxmatch process`."""

from pathlib import Path
from typing import Any

import click

from jaxmatch.alignment.selection import CARDINALITIES
from jaxmatch.cli import options
from jaxmatch.process.settings import METHODS, Settings, Training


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
@click.option("--alpha", default=Training.alpha, help="Learned vectors: the known pairs' pull.")
@click.option("--dimension", default=Training.dimension, help="Learned vectors: complex width.")
@click.option("--epochs", default=Training.epochs, help="Learned vectors: training epochs.")
def command(
    paths: tuple[Path, ...],
    output: Path | None,
    alpha: float,
    dimension: int,
    epochs: int,
    **choices: Any,
) -> None:
    """Match the activities of process models.

    PATHS are BPMN, PNML, PTML or EPML files, or folders of them. More than two models are matched
    pair by pair, and each pair's result draws on the others.
    """
    from jaxmatch.process.matching import match_processes

    options.refuse_overwrite(output, *paths, choices["rejected"])
    settings = Settings(training=Training(dimension, epochs, alpha=alpha))
    options.emit_alignment(match_processes(paths, settings=settings, **choices), output)
