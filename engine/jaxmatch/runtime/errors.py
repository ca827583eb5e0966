"""The one error that bad input raises."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

StrPath = str | os.PathLike[str]


class InputError(ValueError):
    """The caller's file, array or option cannot be used. The message gives place and cause."""


@contextmanager
def file_errors(path: StrPath) -> Iterator[None]:
    """Report the system's refusal to read or write `path` as an `InputError`."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error
