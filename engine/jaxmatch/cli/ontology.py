"""jaxmatch ontology: mappings between two ontologies."""

from pathlib import Path
from typing import Any

import click

from jaxmatch.cli import options
from jaxmatch.ontology.settings import METHODS, PCA_WEIGHTS, Scoring

scoring = options.together(
    click.option(
        "--method",
        type=click.Choice(METHODS),
        default=Scoring.method,
        help="auto weighs names and structure; pca is the paper's three measures; "
        "pca-labels adds the names to them.",
    ),
    click.option(
        "--pca-weights",
        type=click.Choice(PCA_WEIGHTS),
        help="By default variance for pca, and loadings for pca-labels.",
    ),
    click.option(
        "--background", type=options.PATH, help="A further ontology, for synonyms and a taxonomy."
    ),
)


@click.command("ontology")
@click.argument("source", type=options.PATH)
@click.argument("target", type=options.PATH)
@scoring
@click.option(
    "--repair/--no-repair",
    default=True,
    help="Drop mappings that make subclass cycles or join disjoint classes.",
)
@options.matcher
def command(source: Path, target: Path, output: Path | None, seed: int, **settings: Any) -> None:
    """Match the classes and properties of two ontologies.

    SOURCE and TARGET are OWL, SKOS or OBO files, or tables of concepts. An output name that ends
    in .sssom.tsv gives SSSOM.
    """
    from jaxmatch.ontology.matching import match_ontologies

    # --known may be the output: its pairs are written again.
    options.refuse_overwrite(output, source, target, settings["background"], settings["rejected"])
    options.emit_alignment(match_ontologies(source, target, **settings), output)
