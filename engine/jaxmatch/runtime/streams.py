"""Text files of any size, read as they are needed."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from jaxmatch.runtime.errors import InputError, StrPath, file_errors
from jaxmatch.runtime.text import likeliest_reading

SAMPLE_BYTES = 1 << 20


@contextmanager
def open_text(path: StrPath, encoding: str | None = None) -> Iterator[TextIO]:
    """A file in `encoding` or else the one detected at its start; "-" is UTF-8 standard input."""
    piped = str(path) == "-"
    with file_errors(path):
        raw = sys.stdin.buffer if piped else Path(path).open("rb", SAMPLE_BYTES)  # noqa: SIM115
    with raw:
        if not encoding and not piped:
            sample = raw.peek()  # type: ignore[union-attr]
            # A sample must not end inside a character.
            if len(sample) == SAMPLE_BYTES and b"\0" not in sample:
                sample = sample[: sample.rfind(b"\n") + 1]
            encoding = likeliest_reading(sample, path).encoding
        try:
            text = io.TextIOWrapper(raw, encoding or "utf-8")
        except LookupError as error:
            raise InputError(f"{path}: cannot be read as {encoding}: {error}") from error
        yield text
