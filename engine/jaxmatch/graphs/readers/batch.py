"""What every reader is given, and what it yields."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

from jaxmatch.graphs.collection import Graphs
from jaxmatch.runtime.errors import InputError, file_errors
from jaxmatch.runtime.streams import open_text

BATCH_NODES = 1 << 17
"""Readers yield about this many nodes at a time."""


@dataclass(frozen=True)
class Reading:
    """The names under which a file keeps things, where they are not the usual ones."""

    target: str | None = None
    node_label: str | None = None
    edge_label: str | None = None
    encoding: str | None = None


class Batch(NamedTuple):
    graphs: Graphs
    classes: list[str]
    """Empty text for a graph that has none."""


@contextmanager
def faults(path: Any) -> Iterator[None]:
    """Report a file, or a member of a zip, that cannot be read as an `InputError`."""
    try:
        with file_errors(path):
            yield
    except UnicodeError as error:
        raise InputError(f"{path}: cannot be decoded; give --encoding: {error}") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, RuntimeError) as error:
        raise InputError(f"{path}: cannot be read: {error}") from error


def text_lines(path: Any, reading: Reading) -> Iterator[str]:
    """The lines of a file, or of a member of a zip, that may be larger than memory."""
    zipped = isinstance(path, zipfile.Path)
    with (
        faults(path),
        path.open(encoding=reading.encoding or "utf-8")
        if zipped
        else open_text(path, reading.encoding) as text,
    ):
        yield text.readline().removeprefix("\ufeff")
        yield from text
