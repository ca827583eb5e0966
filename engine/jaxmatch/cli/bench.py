"""`jaxmatch bench` and `jaxmatch bench compare`."""

import sys
from pathlib import Path

import click

from jaxmatch.cli import options
from jaxmatch.hardware import tables
from jaxmatch.hardware.comparison import TOLERANCE, changes
from jaxmatch.hardware.results import Results
from jaxmatch.hardware.workloads import WORKLOADS
from jaxmatch.runtime.atomic import check_writable
from jaxmatch.runtime.folders import distinct_names


@click.group("bench", invoke_without_command=True)
@click.option("--quick", is_flag=True, help="Fewer rounds and batch sizes: under a minute.")
@click.option(
    "-o",
    "--output",
    "outputs",
    type=options.PATH,
    multiple=True,
    help="Also write a .json file or an .html page. Repeat it for both.",
)
@click.option(
    "-k",
    "--kernel",
    "kernels",
    type=click.Choice(list(WORKLOADS)),
    multiple=True,
    help="Run only this kernel. May be repeated.",
)
@click.option("--scale", default=1.0, help="A factor on every batch size.")
@click.option("--device", help="cpu, gpu, tpu, or one of them, as gpu:1.")
@options.quiet
@click.pass_context
def command(
    ctx: click.Context,
    quick: bool,
    outputs: tuple[Path, ...],
    kernels: tuple[str, ...],
    scale: float,
    device: str | None,
) -> None:
    """Check and time the kernels on this machine. Exits 1 if an answer is wrong."""
    if ctx.invoked_subcommand:
        if outputs:
            raise click.UsageError(f"give -o after `{ctx.invoked_subcommand}`")
        return
    from jaxmatch.hardware.page import write_page
    from jaxmatch.hardware.suite import run_benchmarks

    for path in outputs:
        check_writable(path, (".json", ".html"))
    results = run_benchmarks(kernels, quick=quick, scale=scale, device=device)
    for path in outputs:
        if path.suffix.lower() == ".json":
            results.save(path)
        else:
            write_page({path.stem: results}, path)
    _print(tables.describe(results), tables.figures(results))
    if wrong := [kernel.name for kernel in results.kernels if not kernel.correct]:
        sys.exit(f"Wrong answers: {', '.join(wrong)}")


@command.command()
@click.argument("files", nargs=-1, required=True, type=options.PATH)
@options.output([".html"], "Also write a page with all the runs' plots.")
@click.option(
    "--fail-on-regression",
    is_flag=True,
    help="Exit 1 if a kernel is slower than in the first file, wrong or missing.",
)
@click.option(
    "--tolerance",
    type=click.FloatRange(0, 1),
    default=TOLERANCE,
    help="The gap between two runs' quartiles that still counts as noise.",
)
def compare(
    files: tuple[Path, ...], output: Path | None, fail_on_regression: bool, tolerance: float
) -> None:
    """Set JSON FILES of machines or commits side by side, each against the first."""
    options.refuse_overwrite(output, *files)
    runs: dict[str, Results] = {}
    for number, (name, path) in enumerate(zip(distinct_names(files), files, strict=True), 1):
        runs[f"{name} ({number})" if name in runs else name] = Results.load(path)
    found = changes(runs, tolerance)
    if output:
        from jaxmatch.hardware.page import write_page

        write_page(runs, output, tolerance)
    lines = [f"{name}: {line}" for name, each in runs.items() for line in tables.describe(each)]
    _print(lines, tables.side_by_side(runs, found))
    worse = [f"{each.kernel} is {each.verdict} in {each.run}" for each in found if each.regression]
    if fail_on_regression and worse:
        sys.exit(_printable(f"Regression: {'; '.join(worse)}"))


def _print(lines: list[str], rows: tables.Rows) -> None:
    from rich.cells import cell_len

    rows = [list(map(_printable, row)) for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    click.echo("\n".join(map(_printable, lines)) + "\n")
    for name, *cells in rows:
        gaps = [
            " " * (width - cell_len(x)) for x, width in zip((name, *cells), widths, strict=True)
        ]
        click.echo("  ".join([name + gaps[0], *map(str.__add__, gaps[1:], cells)]).rstrip())


def _printable(text: str) -> str:
    return "".join(each if each.isprintable() else " " for each in text)
