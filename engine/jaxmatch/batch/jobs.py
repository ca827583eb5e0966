"""The table of jobs: what each row asks for, what its result is called, and what it depends on."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from jaxmatch.batch.settings import OPTIONS, OPTIONS_OF, USUAL, Options, located, parse_options
from jaxmatch.runtime.errors import InputError, file_errors
from jaxmatch.runtime.folders import distinct_names
from jaxmatch.runtime.progress import note
from jaxmatch.runtime.tables import Table, read_table
from jaxmatch.runtime.version import __version__

_HEADINGS = {
    "job": ("job", "任务"),
    "source": ("source", "源"),
    "target": ("target", "目标"),
    "output": ("output", "输出"),
} | {name: (name, name.removesuffix("s")) for name in OPTIONS}
_REQUIRED = ("job", "source", "target")
_STEM_LENGTH = 32  # Two of them, at up to three bytes a character, fit a file name.


class Input(NamedTuple):
    """A file as it was when the batch started."""

    path: str
    stem: str
    size: int
    modified: int
    digest: str


class Job(NamedTuple):
    """One result to make. Rows that ask for the same thing share a job."""

    kind: str
    source: Input
    target: Input
    options: Options
    output: str
    key: str
    """A digest of everything that the result depends on."""

    @property
    def names(self) -> list[str]:
        return _names(self.source, self.target)


class Failure(NamedTuple):
    row: int
    job: str
    source: str
    target: str
    cause: str


class JobTable:
    """The rows of a table, each with the name of its result, and its job or why it has none."""

    def __init__(self, source: Any, defaults: Mapping[str, Any], device: str | None) -> None:
        self.table: Table = read_table(source, _HEADINGS, _REQUIRED)
        if self.table.others:
            note(f"{self.table.origin}: unused columns: {', '.join(self.table.others)}")
        is_file = isinstance(source, str | os.PathLike)
        self._folder = Path(source).absolute().parent if is_file else Path.cwd()
        self._defaults, self._device = defaults, device
        self._input, self._settings = cache(self._read_input), cache(self._read_settings)
        self._digest = cache(_digest)
        self.outputs = self._name_outputs()
        self.jobs: dict[str, Job] = {}
        self.causes: dict[int, str] = {}
        self.paths: set[str] = set()
        """Every file that the rows read."""
        for row, output in enumerate(self.outputs):
            try:
                job = self._job(row)
                if self.jobs.setdefault(output, job).key != job.key:
                    raise InputError(f"an earlier row writes another result to {output}")
            except InputError as error:
                self.causes[row] = str(error)

    def failure(self, row: int, cause: str) -> Failure:
        job, source, target = self._cells(row)
        return Failure(self.table.lines[row], job, source, target, cause)

    def _cells(self, row: int) -> list[str]:
        return [self.table.columns[name][row] for name in _REQUIRED]

    def _option_cells(self, row: int) -> tuple[tuple[str, str], ...]:
        columns = self.table.columns.items()
        return tuple(
            (name, cells[row]) for name, cells in columns if name in OPTIONS and cells[row]
        )

    def _name_outputs(self) -> list[str]:
        """`source--target-digest.tsv`, which stays the same when rows are moved or files edited."""

        @cache
        def stem(cell: str) -> str:
            return re.sub(r"[^\w.-]+", "_", Path(cell.replace("\\", "/")).stem)[:_STEM_LENGTH]

        def name(row: int, *more: Any) -> str:
            job, source, target = self._cells(row)
            digest = _short(job.lower(), source, target, *more)[:10]
            return f"{stem(source).lstrip('.-')}--{stem(target)}-{digest}.tsv"

        names = [name(row) for row in range(len(self.table))]
        if self.table.columns.keys() & set(OPTIONS):
            settings = {(each, self._option_cells(row)) for row, each in enumerate(names)}
            variants = Counter(each for each, _ in settings)
            for row, each in enumerate(names):
                if variants[each] > 1:
                    names[row] = name(row, *self._option_cells(row))
        for row, given in enumerate(self.table.columns.get("output", ())):
            if given:
                names[row] = given if given.lower().endswith(".tsv") else f"{given}.tsv"
        return names

    def _job(self, row: int) -> Job:
        kind, source_cell, target_cell = self._cells(row)
        output = self.outputs[row]
        if re.search(r"^\.|[/\\\x00-\x1f]", output) or len(output.encode()) > 240:
            raise InputError(f"the output {output!r} is not a plain file name")
        kind, options, settings = self._settings(kind, self._option_cells(row))
        if not source_cell or not target_cell:
            raise InputError(f"the {'target' if source_cell else 'source'} is empty")
        source, target = self._input(source_cell), self._input(target_cell)
        key = _short(settings, source.digest, target.digest, *_names(source, target))
        return Job(kind, source, target, options, output, key)

    def _read_settings(
        self, kind: str, cells: tuple[tuple[str, str], ...]
    ) -> tuple[str, Options, str]:
        if (kind := kind.lower()) not in OPTIONS_OF:
            raise InputError(f"the job must be one of {', '.join(OPTIONS_OF)}, not {kind!r}")
        own, allowed = parse_options(dict(cells), self._folder), OPTIONS_OF[kind]
        if foreign := own.keys() - {*allowed, "seed"}:  # Every command takes a seed.
            raise InputError(f"a {kind} job has no option {min(foreign)}")
        given = {**self._defaults, **own}.items()
        options = tuple(sorted(each for each in given if each[0] in allowed and each not in USUAL))
        self.paths.update(str(value) for _, value in options if isinstance(value, Path))
        contents = [(n, self._digest(v) if isinstance(v, Path) else v) for n, v in options]
        return kind, options, _short(__version__, self._device, kind, contents)

    def _read_input(self, cell: str) -> Input:
        if "\0" in cell:
            raise InputError(f"{cell!r} is not a path")
        path = located(cell, self._folder)
        self.paths.add(str(path))
        with file_errors(path):
            status = path.stat()
        if not path.is_file():
            raise InputError(f"{path}: is not a file; a row matches two files")
        # The suffix tells readers the format.
        digest = _short(path.suffix, _digest(path))
        return Input(str(path), path.stem, status.st_size, status.st_mtime_ns, digest)


def _names(source: Input, target: Input) -> list[str]:
    """What the two-file command calls them. Working it out is slow, and seldom needed."""
    if source.stem.partition(".")[0] != target.stem.partition(".")[0]:
        return [source.stem, target.stem]
    return distinct_names([source.path, target.path])


def _digest(path: Path) -> str:
    """Of a file's bytes, or of the names and bytes of a folder's files."""
    with file_errors(path):
        if path.is_dir():
            return _short([(each.name, _digest(each)) for each in sorted(path.glob("[!.]*"))])
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()


def _short(*values: Any) -> str:
    return hashlib.blake2b(ascii(values).encode(), digest_size=12).hexdigest()
