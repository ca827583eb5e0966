"""jaxmatch cluster: one set of concepts from many ontologies."""

from pathlib import Path
from typing import Any

import click

from jaxmatch.cli import options
from jaxmatch.cli.ontology import scoring
from jaxmatch.ontology.settings import SKOS_SUFFIXES
from jaxmatch.runtime.progress import note
from jaxmatch.runtime.table_output import WRITERS


@click.command("cluster")
@click.argument("paths", nargs=-1, required=True, type=options.PATH)
@click.option(
    "-k",
    "--clusters",
    "k",
    type=click.IntRange(1),
    metavar="K",
    help="The number of clusters; by default, from the data.",
)
@scoring
@options.output(
    (*WRITERS, *SKOS_SUFFIXES, options.PAGE),
    f"Write the table ({', '.join(WRITERS)}), the merged hierarchy "
    f"as SKOS ({', '.join(SKOS_SUFFIXES)}), or a page to review ({options.PAGE}).",
)
@options.known
@options.rejected
@options.threshold
@options.encoder
@options.encoding
@options.seed
@options.device
@options.quiet
def command(paths: tuple[Path, ...], output: Path | None, **settings: Any) -> None:
    """Group the concepts of many ontologies that mean the same.

    PATHS are OWL, SKOS or OBO files, tables of concepts, or folders of them.
    """
    from jaxmatch.ontology.clustering import cluster_concepts, input_files

    files = input_files(paths)
    others = (settings[name] for name in ("background", "known", "rejected"))
    options.refuse_overwrite(output, *files, *others)
    clusters = cluster_concepts(files, **settings)
    if output:
        options.save(clusters, output)
        note(f"{len(clusters):,} concepts in {clusters.count:,} clusters written to {output}")
    else:
        options.emit(clusters.columns, brief=("source", "label", "cluster", "representative"))
