"""The `jaxmatch` command. Each subcommand is a module here, imported only when it runs."""

import gc
import os
import sys
from importlib import import_module
from typing import Any

import click

from jaxmatch import __version__
from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.folders import cache_folder

COMMANDS = (
    "process",
    "ontology",
    "cluster",
    "records",
    "tagger",
    "graphs",
    "evaluate",
    "download",
    "bench",
    "batch",
)


class _BadInput(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise _BadInput(str(error)) from error
        except MemoryError as error:
            raise _BadInput(f"too little memory for this input. {error}") from error


EPILOG = """\b
For example:
  jaxmatch process a.bpmn b.bpmn -o report.html
  jaxmatch ontology a.owl b.ttl -o mappings.sssom.tsv
  jaxmatch records plans.xlsx log.xlsx --summary summary.xlsx
  jaxmatch graphs evaluate molecules.csv

\b
For tab completion in bash (or zsh, with zsh_source):
  eval "$(_JAXMATCH_COMPLETE=bash_source jaxmatch)"
"""


@click.group(
    cls=_Commands,
    commands=dict.fromkeys(COMMANDS),  # The names alone, for "Did you mean".
    epilog=EPILOG,
    context_settings={
        "help_option_names": ["-h", "--help"],
        "show_default": True,
        "max_content_width": 110,
    },
)
@click.version_option(__version__)
def jaxmatch() -> None:
    """Find what corresponds to what in process models, ontologies, work records and graphs."""


def main() -> None:
    """Run the command line. Unlike the library, it owns its process and may configure JAX."""
    if "JAX_COMPILATION_CACHE_DIR" not in os.environ and (folder := cache_folder("compiled")):
        os.environ["JAX_COMPILATION_CACHE_DIR"] = str(folder)
        os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0")
    gc.set_threshold(200_000, 50, 100)  # Readers and imports make many objects and few cycles.
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    jaxmatch(prog_name="jaxmatch")
