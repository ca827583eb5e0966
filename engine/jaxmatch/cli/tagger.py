"""`jaxmatch tagger train | tag | evaluate`."""

import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import Any, TextIO

import click

from jaxmatch.cli import options
from jaxmatch.records.settings import MAX_LINE, TaggerSettings
from jaxmatch.runtime.atomic import atomic_output
from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.progress import note, progress
from jaxmatch.runtime.table_output import WRITERS


@click.group("tagger")
def command() -> None:
    """Train and run a BiLSTM-CRF that finds typed spans in text.

    Tagged text is BIO, BIOES or BMES columns, or JSON Lines as `tag` writes them. The MODEL
    "starter" is the tagger that ships with jaxmatch.
    """


@command.command()
@click.argument("text", metavar="TRAIN", type=options.PATH)
@click.option("--dev", type=options.PATH, help="Tagged text to stop by; else a tenth of TRAIN.")
@options.output(help="Write the model to this file.", required=True)
@click.option("--vectors", type=options.PATH, help="word2vec character vectors to start from.")
@click.option("--epochs", default=TaggerSettings.epochs, help="The most passes over TRAIN.")
@click.option("--patience", default=TaggerSettings.patience, help="Passes without gain to stop at.")
@click.option("--width", default=TaggerSettings.width, help="Width of a character's vector.")
@click.option("--hidden", default=TaggerSettings.hidden, help="LSTM units in each direction.")
@click.option("--rate", default=TaggerSettings.rate, help="Adam's learning rate.")
@click.option(
    "--dropout", default=TaggerSettings.dropout, help="Share of units hidden in training."
)
@options.together(options.encoding, options.seed, options.device, options.quiet)
def train(text: Path, dev: Path | None, output: Path, **chosen: Any) -> None:
    """Learn from tagged text, and keep the pass with the best development F1."""
    from jaxmatch.records.tagging.tagger import Tagger

    options.refuse_overwrite(output, text, dev, chosen["vectors"])
    tagger = Tagger.train(text, dev, **chosen)
    tagger.save(output)
    note(f"A tagger for {', '.join(tagger.types)} written to {output}")


@command.command()
@click.argument("model")
@click.argument("text", metavar="INPUT", type=options.PATH)
@options.output(help="Write JSON Lines to this file.")
@options.together(options.encoding, options.device, options.quiet)
def tag(model: str, text: Path, output: Path | None, encoding: str | None) -> None:
    """Tag a sentence a line, and write JSON Lines. INPUT may be of any size, or - for a pipe."""
    from jaxmatch.records.tagging.tagger import Tagger
    from jaxmatch.runtime.streams import open_text

    options.refuse_overwrite(output, text, Path(model))
    with ExitStack() as stack:
        source = stack.enter_context(open_text(text, encoding))
        tagger = Tagger.load(model)
        sink: TextIO = sys.stdout
        if output:
            scratch = stack.enter_context(atomic_output(output))
            sink = stack.enter_context(scratch.open("w", encoding="utf-8", newline=""))
        advance = stack.enter_context(progress("Tagging lines"))
        encode = json.JSONEncoder(ensure_ascii=False).encode
        for line, spans in tagger.stream(_lines(source, text)):
            found = [{"start": start, "end": end, "type": kind} for start, end, kind in spans]
            sink.write(encode({"text": line, "spans": found}) + "\n")
            advance()


@command.command()
@click.argument("model")
@click.argument("text", metavar="TEST", type=options.PATH)
@options.output(WRITERS)
@options.together(options.encoding, options.device, options.quiet)
def evaluate(model: str, text: Path, output: Path | None, encoding: str | None) -> None:
    """Strict span precision, recall and F1, by type and over all."""
    from jaxmatch.records.tagging.tagger import Tagger

    options.refuse_overwrite(output, text, Path(model))
    tagger = Tagger.load(model)
    overall, by_type = tagger.evaluate(text, encoding=encoding)
    scores = [*by_type.values(), overall]
    columns = {name: [round(getattr(each, name), 4) for each in scores] for name in overall._fields}
    options.emit({"type": [*by_type, "all"], **columns}, output)


def _lines(source: TextIO, path: Path) -> Iterator[str]:
    for number in count(1):
        try:
            line = source.readline(MAX_LINE + 2)
        except UnicodeError as error:
            raise InputError(f"{path}, line {number} or later: {error}; give --encoding") from error
        if not line:
            return
        line = line.removeprefix("\ufeff" * (number == 1)).removesuffix("\n")
        if len(line) > MAX_LINE:
            raise InputError(f"{path}, line {number}: longer than {MAX_LINE:,} characters")
        yield line
