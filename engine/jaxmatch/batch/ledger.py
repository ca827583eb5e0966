"""The output folder, and the ledger of which results in it are whole and up to date.

A result is written under another name, renamed, and only then entered with its checksum. A run
that is killed at any point thus leaves whole files, and at worst a result that is made again.
Since the checksum also exposes what a power cut tore, no result has to wait for the disk.
"""

import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from jaxmatch.batch.chunks import Outcome
from jaxmatch.batch.jobs import Job
from jaxmatch.runtime.atomic import PARTIAL
from jaxmatch.runtime.errors import InputError, file_errors

HEADER = b"jaxmatch batch ledger, format 1\n"
OUTDATED = ".outdated"


class Ledger:
    """Lines of `output, key, checksum, matches`, only appended; an output's last one counts."""

    def __init__(self, folder: Path, journal: BinaryIO, scratch: Path) -> None:
        self.folder, self.scratch, self._journal = folder, scratch, journal
        journal.seek(0)
        header = journal.readline()
        if not HEADER.startswith(header):
            raise InputError(f"{folder}: written by a newer jaxmatch; upgrade, or use a new folder")
        self._entries: dict[str, bytes] = {}
        line = header
        for line in journal:
            output, _, entry = line.partition(b"\t")
            if entry.endswith(b"\t\n"):
                self._entries[output.decode(errors="replace")] = entry
        if header != HEADER:
            journal.truncate(0)
            journal.write(HEADER)
        elif not line.endswith(b"\n"):
            journal.write(b"cut off\n")

    def matches(self, job: Job) -> int | None:
        """The number of matches in the job's result, if that is there, whole and up to date."""
        with suppress(KeyError, ValueError, OSError):
            key, checksum, matches, _ = self._entries[job.output].decode().split("\t")
            path = self.folder / job.output
            if key == job.key and zlib.crc32(path.read_bytes()) == int(checksum):
                return int(matches)
        return None

    def record(self, job: Job, outcome: Outcome) -> None:
        path, partial = f"{self.folder}{os.sep}{job.output}", self.scratch / "result"
        with file_errors(path):
            partial.write_bytes(outcome.text)
            partial.replace(path)
            entry = job.output, job.key, zlib.crc32(outcome.text), outcome.matches, "\n"
            self._journal.write("\t".join(map(str, entry)).encode())
            self._journal.flush()
            if job.output in self._entries:
                Path(path + OUTDATED).unlink(missing_ok=True)

    def set_aside(self, output: str) -> None:
        """Keep the earlier result of a row that now fails, under a name that says so."""
        if output in self._entries and Path(output).name == output:
            with file_errors(self.folder / output), suppress(FileNotFoundError):
                (self.folder / output).replace(self.folder / f"{output}{OUTDATED}")


@contextmanager
def open_ledger(folder: Path) -> Iterator[Ledger]:
    """Hold `folder` for one run, with a scratch folder that is emptied before and after."""
    state = folder / ".batch"
    scratch = state / "scratch"
    with file_errors(folder):
        state.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(state / "lock").acquire(blocking=False)
        except Timeout as error:
            raise InputError(f"{folder}: another batch is writing to this folder") from error
    with lock:
        try:
            with file_errors(folder):
                shutil.rmtree(scratch, ignore_errors=True)
                scratch.mkdir(exist_ok=True)
                for left in folder.glob(f".*{PARTIAL}"):
                    left.unlink()
                with (state / "ledger").open("a+b") as journal:
                    yield Ledger(folder, journal, scratch)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
