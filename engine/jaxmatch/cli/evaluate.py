"""`jaxmatch evaluate`."""

from pathlib import Path

import click

from jaxmatch.cli import options
from jaxmatch.runtime.table_output import WRITERS


@click.command("evaluate")
@click.argument("found", type=options.PATH)
@click.argument("gold", type=options.PATH)
@click.option("--known", type=options.PATH, help="Pairs to leave out, besides those marked known.")
@options.together(options.output(WRITERS), options.encoding, options.quiet)
def command(
    found: Path, gold: Path, known: Path | None, output: Path | None, encoding: str | None
) -> None:
    """Score matches against a gold standard.

    FOUND and GOLD are tables, Alignment RDF or SSSOM files, or folders of them. Micro scores count
    all pairs together; macro scores are means over the pairs of files.
    """
    from jaxmatch.alignment.evaluation import evaluate

    options.refuse_overwrite(output, found, gold, known)
    scores = evaluate(found, gold, known=known, encoding=encoding)._asdict()
    columns = {"average": ["micro", "macro"]}
    for name in ("precision", "recall", "f1"):
        columns[name] = [round(scores[name], 4), round(scores[f"macro_{name}"], 4)]
    columns |= {name: [scores[name]] * 2 for name in ("found", "gold", "correct")}
    options.emit(columns, output)
