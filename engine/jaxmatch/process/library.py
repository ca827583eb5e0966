"""A repository of process models, read and encoded once into an index that is kept on disk."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jaxmatch.process.model import ProcessModel, Source
from jaxmatch.process.readers import SUFFIXES
from jaxmatch.process.store import FORMAT, Store, open_store, packed
from jaxmatch.runtime.atomic import check_writable
from jaxmatch.runtime.devices import using
from jaxmatch.runtime.errors import InputError, StrPath, file_errors
from jaxmatch.runtime.folders import cache_folder, legible, list_files
from jaxmatch.runtime.progress import note

CACHED_INDEXES = 8


@dataclass(frozen=True)
class ProcessLibrary:
    """A saved index. It holds only its path, so it pickles and serves any number of threads."""

    path: Path

    @classmethod
    def build(
        cls,
        models: Source | Iterable[Source],
        index: StrPath | None = None,
        *,
        encoder: StrPath | None = "auto",
        encoding: str | None = None,
        device: str | None = None,
    ) -> "ProcessLibrary":
        """Make `index` hold exactly these models, reading only those that are new or changed.

        Without `index`, it is kept in the user's cache, under a name made from the paths.
        """
        sources = [models] if isinstance(models, str | os.PathLike | ProcessModel) else list(models)
        wanted = _stamped(sources, encoding)
        library = cls(_cached_index(sources) if index is None else Path(index).absolute())
        with using(device), library.opened(create=True) as store:
            store.update(wanted, encoding)
            store.sketch(store.encoder_for(encoder))
        return library

    @staticmethod
    def is_index(path: Any) -> bool:
        if not isinstance(path, str | os.PathLike) or not Path(path).is_file():
            return False
        with file_errors(path), Path(path).open("rb") as stream:
            return stream.read(16) == b"SQLite format 3\0"

    def __len__(self) -> int:
        with self.opened() as store:
            return len(store.entries())

    @contextmanager
    def opened(self, create: bool = False) -> Iterator[Store]:
        with file_errors(self.path):
            new = create and not (self.path.exists() and self.path.stat().st_size)
            if new:
                check_writable(self.path)
            elif self.path.stat() and not self.is_index(self.path):
                raise InputError(f"{self.path}: is not an index of process models")
        with open_store(self.path, new) as store:
            yield store


def _stamped(sources: Sequence[Source], encoding: str | None) -> dict[str, tuple[str, Source]]:
    """Each model under its path or name, with a stamp that changes when it does."""
    wanted: dict[str, tuple[str, Source]] = {}
    for source in sources:
        if isinstance(source, ProcessModel):
            entry = hashlib.sha256(packed(source)).hexdigest(), source
            if wanted.setdefault(source.name, entry) != entry:
                raise InputError(f"two different models are named {source.name!r}")
        elif isinstance(source, str | os.PathLike):
            for path in list_files([os.path.abspath(source)], SUFFIXES):  # noqa: PTH100
                with file_errors(path):
                    status = path.stat()
                stamp = status.st_size, status.st_mtime_ns, status.st_ctime_ns, encoding
                wanted[legible(str(path))] = str(stamp), path
        else:
            raise InputError(f"a model is a path or a ProcessModel, not {type(source).__name__}")
    return wanted


def _cached_index(sources: Sequence[Source]) -> Path:
    if (folder := cache_folder("libraries")) is None:
        raise InputError("there is no cache folder to keep the index in; give --index FILE")
    origins = sorted(
        s.name if isinstance(s, ProcessModel) else str(Path(s).resolve()) for s in sources
    )
    path = folder / f"{hashlib.sha256(ascii((FORMAT, origins)).encode()).hexdigest()[:32]}.index"
    if not path.exists():
        note(f"The library is indexed once, into {path}")
        by_age = sorted(folder.glob("*.index"), key=lambda each: -each.stat().st_mtime)
        for old in by_age[CACHED_INDEXES - 1 :]:
            old.unlink(missing_ok=True)
    path.touch(0o600)
    return path
