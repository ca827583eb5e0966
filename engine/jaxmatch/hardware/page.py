"""One self-contained HTML page for a run, or for several side by side. It has no script."""

from collections.abc import Mapping

from jinja2 import Environment, PackageLoader, StrictUndefined

from jaxmatch.hardware import plots, tables
from jaxmatch.hardware.comparison import TOLERANCE, by_name, changes
from jaxmatch.hardware.results import Results
from jaxmatch.runtime.atomic import atomic_output
from jaxmatch.runtime.errors import StrPath


def write_page(runs: Mapping[str, Results], path: StrPath, tolerance: float = TOLERANCE) -> None:
    loader = PackageLoader("jaxmatch.hardware", ".")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    page = environment.get_template("page.html").render(
        runs=runs,
        comparison=tables.side_by_side(runs, changes(runs, tolerance)),
        kernels={name: each for run in runs.values() for name, each in by_name(run).items()},
        plots=plots,
        tables=tables,
    )
    with atomic_output(path) as scratch:
        scratch.write_text(page, encoding="utf-8", errors="replace")
