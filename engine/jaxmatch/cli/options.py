"""Options that commands share, and the showing of a result."""

import sys
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.shell_completion import CompletionItem

from jaxmatch.runtime.atomic import check_writable
from jaxmatch.runtime.devices import using
from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.progress import note, progress, showing, watching
from jaxmatch.runtime.table_output import WRITERS, Columns, write_delimited, write_table

if TYPE_CHECKING:
    from jaxmatch.alignment.result import Alignment

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

PATH = click.Path(path_type=Path)
PAGE = ".html"
ALIGNMENT_SUFFIXES = (*WRITERS, ".rdf", PAGE)
TERMINAL_ROWS = 200


def output(suffixes: Collection[str] = (), help: str = "", required: bool = False) -> Decorator:
    """`-o FILE`, checked before the work starts. With no `suffixes`, any name will do."""

    def check(ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
        if path is not None and not ctx.resilient_parsing:
            check_writable(path, suffixes)
        return path

    page = f"; {PAGE} gives a page to review" * (PAGE in suffixes)
    help = help or f"Write to this file: {', '.join(e for e in suffixes if e != PAGE)}{page}."
    return click.option(
        "-o", "--output", type=PATH, metavar="FILE", callback=check, required=required, help=help
    )


def refuse_overwrite(output: Path | None, *inputs: Path | None) -> None:
    """Stop when the output would replace one of the inputs."""
    for path in inputs:
        if output and path and output.exists() and path.exists() and output.samefile(path):
            raise InputError(f"{output}: is also an input; write the result to another file")


def offering(*words: str) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    """Shell completion for an option that also takes other values than these."""
    return lambda ctx, param, begun: [word for word in words if word.startswith(begun)]


def _encoders(ctx: click.Context, param: click.Parameter, begun: str) -> list[Any]:
    return offering("auto", "none")(ctx, param, begun) or [CompletionItem(begun, type="dir")]


def _scoped(*names: str, scope: Callable[[Any], Any], **attributes: Any) -> Decorator:
    """An option that opens a context around the whole command, instead of being passed to it."""

    def enter(ctx: click.Context, param: click.Parameter, value: Any) -> None:
        if not ctx.resilient_parsing:
            ctx.with_resource(scope(value))

    return click.option(*names, callback=enter, expose_value=False, **attributes)


def together(*options: Decorator) -> Decorator:
    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


quiet = _scoped(
    "-q",
    "--quiet",
    scope=lambda on: showing(False) if on else watching(),
    is_flag=True,
    help="No progress or notes.",
)
device = _scoped(
    "--device",
    scope=using,
    metavar="DEVICE",
    shell_complete=offering("cpu", "gpu", "tpu"),
    help="cpu, gpu or tpu, or one of them, as gpu:1. By default, those that JAX finds.",
)
seed = click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, help="Random seed.")
encoding = click.option(
    "--encoding",
    metavar="NAME",
    shell_complete=offering("utf-8", "utf-16", "gbk", "cp1252"),
    help="The input's text encoding, such as gbk, if it is misread.",
)
encoder = click.option(
    "--encoder",
    metavar="NAME|FOLDER|none",
    default="auto",
    shell_complete=_encoders,
    help="Sentence encoder. auto chooses by language, downloading once; none needs no network.",
)
known = click.option(
    "--known", type=PATH, help="Pairs known to match, such as a review page's known.tsv."
)
rejected = click.option(
    "--rejected", type=PATH, help="Pairs known not to match, such as its rejected.tsv."
)
threshold = click.option(
    "--threshold", type=click.FloatRange(0, 1), help="Lowest score kept; the method sets a default."
)
top_k = click.option(
    "-k",
    "--top-k",
    type=click.IntRange(1),
    metavar="K",
    help="List each source's K best candidates instead.",
)

matcher = together(
    output(ALIGNMENT_SUFFIXES),
    known,
    rejected,
    threshold,
    top_k,
    encoder,
    encoding,
    seed,
    device,
    quiet,
)
"""Passes `output, known, rejected, threshold, top_k, encoder, encoding, seed` to a command."""


def is_page(output: Path | None) -> bool:
    return output is not None and output.suffix.lower() == PAGE


def save(result: Any, output: Path) -> None:
    """Write a result as the name asks. A page starts from the command's own decisions."""
    with progress(f"Writing {output}"):
        if is_page(output):
            from jaxmatch.report import save_report

            given = click.get_current_context().params
            decisions = {name: given.get(name) for name in ("known", "rejected", "encoding")}
            save_report(result, output, **decisions)
        else:
            result.save(output)


def emit_alignment(alignment: "Alignment", output: Path | None) -> None:
    if output:
        save(alignment, output)
        note(f"{len(alignment):,} matches written to {output}")
    else:
        emit(alignment.columns, brief=("source", "source_label", "target", "target_label", "score"))


def emit(columns: Columns, output: Path | None = None, brief: Collection[str] = ()) -> None:
    """Write a table to `output`, or as TSV to a pipe, or its `brief` columns to a terminal."""
    if output:
        write_table(columns, output)
    elif sys.stdout.isatty():
        _show({name: columns[name] for name in brief or columns})
    else:
        write_delimited(columns, sys.stdout)


def _show(columns: Columns) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    def text(cell: Any) -> Text:
        shown = f"{cell:.3f}" if isinstance(cell, float) else "" if cell is None else str(cell)
        return Text("".join(each if each.isprintable() else " " for each in shown))

    rows = list(zip(*columns.values(), strict=True))
    table = Table(*columns, box=box.SIMPLE_HEAD)
    for row in rows[:TERMINAL_ROWS]:
        table.add_row(*map(text, row))
    if len(rows) > TERMINAL_ROWS:
        table.caption = f"{TERMINAL_ROWS} of {len(rows):,} rows; -o FILE or a pipe gets them all"
    Console().print(table)
