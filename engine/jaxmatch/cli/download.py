"""`jaxmatch download`."""

import shutil
from pathlib import Path

import click

from jaxmatch.cli import options
from jaxmatch.labels.pretrained import ENGLISH, MULTILINGUAL, NEEDED, OPTIONAL, locate
from jaxmatch.runtime.atomic import atomic_output
from jaxmatch.runtime.errors import file_errors
from jaxmatch.runtime.progress import progress

SHORT_NAMES = {"english": ENGLISH, "multilingual": MULTILINGUAL}


@click.command("download")
@click.argument("encoder", default="english", shell_complete=options.offering(*SHORT_NAMES))
@click.option(
    "-o", "--output", type=options.PATH, metavar="FOLDER", help="Also copy it to this folder."
)
@options.quiet
def command(encoder: str, output: Path | None) -> None:
    """Fetch a sentence encoder for use without a network.

    ENCODER is english (the default), multilingual, or a model's name on Hugging Face. The folder
    that is printed can be given as --encoder on any machine.
    """
    with progress(f"Fetching {encoder}"):
        folder = locate(SHORT_NAMES.get(encoder, encoder))
    for name in (*OPTIONAL, *NEEDED):
        if output and (folder / name).exists():
            with file_errors(output):
                (output / name).parent.mkdir(parents=True, exist_ok=True)
            with atomic_output(output / name) as scratch:
                shutil.copyfile(folder / name, scratch)
    click.echo(output or folder)
