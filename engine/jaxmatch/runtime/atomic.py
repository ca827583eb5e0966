"""Output that is whole or absent: a failure leaves the earlier file untouched."""

import os
import secrets
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from jaxmatch.runtime.errors import InputError, StrPath, file_errors

PARTIAL = ".partial"


def check_writable(path: StrPath, suffixes: Collection[str] = ()) -> None:
    """Refuse, before any long work, an output that could not be written afterwards.

    Its name must end in one of `suffixes`, if any are given.
    """
    target = Path(path)
    if suffixes and target.suffix.lower() not in suffixes:
        raise InputError(f"{path}: unknown format; end the name in {', '.join(suffixes)}")
    if target.is_dir():
        raise InputError(f"{path}: is a folder; name a file to write")
    if not target.parent.is_dir():
        raise InputError(f"{path}: the folder {target.parent} does not exist")
    if not os.access(target if target.exists() else target.parent, os.W_OK):
        raise InputError(f"{path}: permission denied")


@contextmanager
def atomic_output(path: StrPath) -> Iterator[Path]:
    """A scratch path to write, which takes the place of `path` when the block succeeds."""
    check_writable(path)
    if Path(path).exists() and not Path(path).is_file():  # A pipe or a device is not replaced.
        yield Path(path)
        return
    target = Path(path).resolve()
    scratch = target.with_name(f".{secrets.token_hex(6)}{PARTIAL}")
    try:
        with file_errors(path):
            scratch.touch()
            if target.exists():
                shutil.copymode(target, scratch)
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)
