"""What all kinds of job share: inputs through the shelf, and errors that stop one row only."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from jaxmatch.alignment.result import Alignment
from jaxmatch.batch.chunks import Chunk
from jaxmatch.batch.jobs import Input
from jaxmatch.batch.shelf import Shelf
from jaxmatch.runtime.errors import InputError, file_errors

Work = Callable[[], list[Alignment | InputError]]
"""Matches a chunk whose inputs are ready: a result or an error for each job."""


def attempt(function: Callable[..., Any], *args: Any, **options: Any) -> Any:
    """The result, or the error as a value. An error among `args` is passed on."""
    for each in args:
        if isinstance(each, InputError):
            return each
    try:
        return function(*args, **options)
    except InputError as error:
        return InputError(str(error))  # Without the traceback, which holds on to the inputs.
    except Exception as error:  # Not even a fault of ours in one row may stop the others.
        return InputError(f"{type(error).__name__}: {error}")


def read_sides(
    chunk: Chunk, shelf: Shelf, *readers: Callable[[str], Any], how: tuple[Any, Any]
) -> list[tuple[Any, ...]]:
    """Each job's source and target, or why it cannot be read. `how` tells two readers apart."""

    def read(file: Input, reader: Callable[[str], Any]) -> Any:
        found = reader(file.path)
        with file_errors(file.path):
            status = Path(file.path).stat()
        if (status.st_size, status.st_mtime_ns) != (file.size, file.modified):
            raise InputError(f"{file.path}: changed while the batch ran; run it again")
        return found

    reader_of = dict(zip(how, readers, strict=True))
    keys = [((job.source, how[0]), (job.target, how[1])) for job in chunk.jobs]
    found = shelf.fetch(
        [key for pair in keys for key in pair],
        lambda missing: [attempt(read, file, reader_of[way]) for file, way in missing],
        lambda key: key[0].path in chunk.shared,
    )
    return [(found[source], found[target]) for source, target in keys]


def match_each(chunk: Chunk, sides: list[tuple[Any, ...]], match: Callable[..., Alignment]) -> Work:
    return lambda: [attempt(match, job, *pair) for job, pair in zip(chunk.jobs, sides, strict=True)]


def option_file(shelf: Shelf, value: Any, read: Callable[[Path], Any], how: Any) -> Any:
    """What an option's file holds. It stays in memory for as long as chunk after chunk needs it."""
    if not isinstance(value, Path):
        return value
    key = value, how
    return shelf.fetch([key], lambda _: [attempt(read, value)], lambda _: False)[key]
