"""`jaxmatch records`."""

from pathlib import Path
from typing import Any

import click

from jaxmatch.cli import options
from jaxmatch.records.settings import DATE_ORDERS, SUMMARY_SUFFIXES, THRESHOLDS, RecordSettings
from jaxmatch.runtime.atomic import check_writable
from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.progress import note


def _headings(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in each for each in given):
        raise click.BadParameter("write the column and its heading, as text=Summary")
    return dict(each.split("=", 1) for each in given)


def _columns(flag: str, name: str, help: str) -> options.Decorator:
    return click.option(
        flag, name, multiple=True, metavar="COLUMN=HEADING", callback=_headings, help=help
    )


@click.command("records")
@click.argument("plans", type=options.PATH)
@click.argument("log", type=options.PATH)
@click.option(
    "--method",
    type=click.Choice(list(THRESHOLDS)),
    default=RecordSettings.method,
    help="hownet is the paper's recipe, and needs --hownet.",
)
@click.option("--summary", type=options.PATH, help="Write who did what: .xlsx, .csv or .tsv.")
@click.option(
    "--tagger", metavar="MODEL|none", default="starter", help="Finds time, place and task."
)
@click.option("--hownet", type=options.PATH, help="A folder with WHOLE.DAT and glossary.dat.")
@_columns(
    "--plan-column", "plan_columns", "Name id, text, person, date, place, start, end or quota."
)
@_columns("--log-column", "log_columns", "Name id, text, person, date, place or plan_id.")
@click.option("--date-order", type=click.Choice(DATE_ORDERS), help="How to read 01/02/2024.")
@options.matcher
def command(
    plans: Path, log: Path, summary: Path | None, output: Path | None, seed: int, **chosen: Any
) -> None:
    """Match plans to the work records that fulfil them.

    PLANS and LOG are tables with the columns id and text, in Chinese or English. With person and
    date, a record matches only its own person's plans, within their period.
    """
    if summary:
        if output and summary.resolve() == output.resolve():
            raise InputError(f"{summary}: is named for both the matches and the summary")
        check_writable(summary, SUMMARY_SUFFIXES)
    for path in (output, summary):
        options.refuse_overwrite(path, plans, log, chosen["known"], chosen["rejected"])

    from jaxmatch.records.matching import match_records

    matches = match_records(plans, log, **chosen)
    if summary:
        matches.summary.save(summary)
        note(f"{matches.summary}; written to {summary}")
    options.emit_alignment(matches, output)
