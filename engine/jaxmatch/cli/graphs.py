"""`jaxmatch graphs`: classify graphs and search for similar ones."""

import sys
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import click

from jaxmatch.cli import options
from jaxmatch.cli.options import PATH, emit, refuse_overwrite
from jaxmatch.graphs.settings import METHODS, ForestSettings, GraphSettings
from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.progress import note, progress
from jaxmatch.runtime.table_output import WRITERS, Columns
from jaxmatch.runtime.table_stream import gather, stream_delimited, stream_table

reading = options.together(
    click.option("--target", metavar="NAME", help="The column or key that holds the class."),
    click.option("--node-label", metavar="NAME", help="The column or key of a node's label."),
    click.option("--edge-label", metavar="NAME", help="The column or key of an edge's label."),
    options.encoding,
    options.quiet,
)
learning = options.together(
    click.option(
        "--method",
        type=click.Choice(list(METHODS)),
        default=ForestSettings.method,
        help="auto measures best; the others are the paper's deep forests.",
    ),
    click.option(
        "--trees", type=click.IntRange(1), default=GraphSettings.n_trees, help="Trees in a forest."
    ),
    options.seed,
    options.device,
)
FORMATS = (
    "Graphs are read from a TU folder or zip, GraphML, GXL, a table of edges or SMILES, "
    "adjacency matrices, SDF, or a folder of such files."
)


@click.group("graphs", epilog=FORMATS)
def command() -> None:
    """Classify graphs, and find the most similar ones."""


@command.command(epilog=FORMATS)
@click.argument("data", type=PATH)
@options.output(help="The model file to write.", required=True)
@learning
@reading
def train(data: Path, output: Path, method: str, trees: int, seed: int, **names: Any) -> None:
    """Learn the classes of the graphs in DATA."""
    refuse_overwrite(output, data)
    graphs, y = _classified(data, names)
    from jaxmatch.graphs import GraphClassifier

    with progress("Training"):
        model = GraphClassifier(method, n_trees=trees, random_state=seed).fit(graphs, y)
    model.save(output)
    note(
        f"{len(graphs):,} graphs, {len(model.classes_)} classes, cascade depth {model.n_levels_}, "
        f"held-out accuracy {model.level_scores_[-1]:.3f}; model written to {output}"
    )


@command.command(epilog=FORMATS)
@click.argument("model", type=PATH)
@click.argument("data", type=PATH)
@options.output(WRITERS)
@options.device
@reading
def predict(model: Path, data: Path, output: Path | None, **names: Any) -> None:
    """Give each graph in DATA a class. DATA may be larger than memory."""
    from jaxmatch.graphs import GraphClassifier, stream_graphs

    refuse_overwrite(output, model, data)
    classifier = GraphClassifier.load(model)

    def tables() -> Iterator[Columns]:
        with progress("Classifying graphs") as advance:
            for graphs, _ in stream_graphs(data, **names):
                chances = classifier.predict_proba(graphs)
                shown = chances.round(6)
                yield {
                    "graph": graphs.names.tolist(),
                    "class": classifier.classes_[chances.argmax(axis=1)].tolist(),
                    "score": shown.max(axis=1).tolist(),
                    **{f"p_{c}": shown[:, i].tolist() for i, c in enumerate(classifier.classes_)},
                }
                advance(len(graphs))

    _emit_parts(tables(), output, brief=("graph", "class", "score"))


@command.command(epilog=FORMATS)
@click.argument("data", type=PATH)
@options.output((*WRITERS, options.PAGE))
@click.option(
    "--folds",
    type=click.IntRange(2),
    default=GraphSettings.folds,
    help="Parts that DATA is split into.",
)
@click.option("--repeats", type=click.IntRange(1), default=1, help="Repeats, with further seeds.")
@learning
@reading
def evaluate(
    data: Path,
    output: Path | None,
    folds: int,
    repeats: int,
    method: str,
    trees: int,
    seed: int,
    **names: Any,
) -> None:
    """Measure accuracy on DATA by stratified cross-validation."""
    refuse_overwrite(output, data)
    graphs, y = _classified(data, names)
    from jaxmatch.graphs import GraphClassifier, cross_validate

    model = GraphClassifier(method, n_trees=trees)
    result = cross_validate(graphs, y, model, folds=folds, repeats=repeats, seed=seed)
    if output and options.is_page(output):
        options.save(result, output)
        note(f"Accuracy {result.accuracies.mean():.3f}; confusion matrix written to {output}")
        return
    shares = {
        "accuracy": result.accuracies.mean(),
        "std": result.accuracies.std(ddof=1),
        "min": result.accuracies.min(),
        "max": result.accuracies.max(),
        "largest_class": result.largest_class,
        "levels": result.levels.mean(),
    }
    row = {"graphs": len(graphs), "folds": folds} | {
        k: round(float(v), 4) for k, v in shares.items()
    }
    emit({name: [value] for name, value in row.items()}, output)


@command.command(epilog=FORMATS)
@click.argument("library", type=PATH)
@options.output(help="The index file to write.", required=True)
@reading
def index(library: Path, output: Path, **names: Any) -> None:
    """Index LIBRARY once, so that `nearest` reads and encodes only its query."""
    refuse_overwrite(output, library)
    indexed, _ = _indexed(library, names)
    indexed.save(output)
    note(f"{len(indexed):,} graphs indexed in {output}")


@command.command(epilog=FORMATS)
@click.argument("library", type=PATH)
@click.argument("query", type=PATH)
@options.output((*WRITERS, options.PAGE))
@click.option(
    "-k",
    "--top-k",
    type=click.IntRange(1),
    metavar="K",
    default=GraphSettings.top_k,
    help="List each query's K nearest graphs.",
)
@click.option("--threshold", type=click.FloatRange(0, 1), default=0.0, help="Lowest score kept.")
@reading
def nearest(
    library: Path,
    query: Path,
    output: Path | None,
    top_k: int,
    threshold: float,
    **names: Any,
) -> None:
    """List the graphs in LIBRARY most like each graph in QUERY.

    LIBRARY is graphs, or a file that `index` wrote.
    """
    import numpy as np

    from jaxmatch.graphs import GraphLibrary, read_graphs, stream_graphs
    from jaxmatch.graphs.storage import is_saved

    refuse_overwrite(output, library, query)
    if is_saved(library):
        indexed, held = GraphLibrary.load(library), None
    else:
        indexed, held = _indexed(library, names)
    if output and options.is_page(output):
        from jaxmatch.report import Neighbours

        queries, _ = read_graphs(query, **names)
        options.save(Neighbours(indexed, queries, held, top_k, threshold), output)
        note(f"{len(queries):,} queries and their neighbours written to {output}")
        return
    del held  # Only a page draws them.

    def tables() -> Iterator[Columns]:
        with progress("Answering queries") as advance:
            for graphs, _ in stream_graphs(query, **names):
                scores, indices = indexed.nearest(graphs, top_k)
                rows, ranks = np.nonzero(scores >= threshold)
                found = indices[rows, ranks]
                yield {
                    "query": graphs.names[rows].tolist(),
                    "rank": (ranks + 1).tolist(),
                    "graph": indexed.names[found].tolist(),
                    "score": scores[rows, ranks].astype(float).round(6).tolist(),
                } | ({} if indexed.classes is None else {"class": indexed.classes[found].tolist()})
                advance(len(graphs))

    _emit_parts(tables(), output)


def _indexed(library: Path, names: dict[str, Any]) -> tuple[Any, Any]:
    """A library's index, and its graphs."""
    from jaxmatch.graphs import GraphLibrary, read_graphs

    with progress("Indexing graphs"):
        graphs, classes = read_graphs(library, **names)
        return GraphLibrary.build(graphs, classes), graphs


def _classified(data: Path, names: dict[str, Any]) -> tuple[Any, Any]:
    """Graphs that all have a class, and not all the same one."""
    from jaxmatch.graphs import read_graphs

    with progress("Reading graphs"):
        graphs, y = read_graphs(data, **names)
    if y is None:
        raise InputError(f"{data}: the graphs have no classes; --target names their column or key")
    if len(unclassed := graphs.names[y.astype(str) == ""]):
        raise InputError(f"{data}: graph {unclassed[0]} has no class")
    if (y == y[0]).all():
        raise InputError(f"{data}: every graph has the class {y[0]}; at least two are needed")
    return graphs, y


def _emit_parts(parts: Iterator[Columns], output: Path | None, brief: Collection[str] = ()) -> None:
    if output:
        stream_table(parts, output)
    elif sys.stdout.isatty():
        emit(gather(parts), brief=brief)
    else:
        stream_delimited(parts, sys.stdout)
