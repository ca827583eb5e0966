"""What turns chunks into results: the same code in this process, a local one, or a Ray actor."""

import io
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any

from jaxmatch.batch.chunks import Chunk, Outcome
from jaxmatch.batch.shelf import Shelf
from jaxmatch.runtime.devices import using
from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.progress import showing
from jaxmatch.runtime.table_output import write_delimited


class Worker:
    """Light to make and to pickle: it imports a matcher when its first chunk needs one."""

    def __init__(self, scratch: Path, secret: bytes, device: str | None) -> None:
        self.scratch, self._secret, self._device = scratch, secret, device
        self._shelf = Shelf(scratch, secret)

    def __reduce__(self) -> tuple[Any, ...]:
        return Worker, (self.scratch, self._secret, self._device)

    def __call__(self, chunk: Chunk) -> list[Outcome]:
        return self._finish(chunk, self._prepare(chunk))

    def stream(self, chunks: Iterable[Chunk]) -> Generator[list[Outcome], None, None]:
        """Each chunk's outcomes, while a thread reads and encodes the next chunk's inputs."""
        with ThreadPoolExecutor(1, "jaxmatch-reader") as reader:
            ahead = []
            for chunk in chunks:
                ahead.append((chunk, reader.submit(self._prepare, chunk)))
                if len(ahead) > 1:
                    ready, work = ahead.pop(0)
                    yield self._finish(ready, work.result())
            for ready, work in ahead:
                yield self._finish(ready, work.result())

    def _prepare(self, chunk: Chunk) -> Callable[[], list[Any]]:
        kind = import_module(f"jaxmatch.batch.kinds.{chunk.jobs[0].kind}")
        self._shelf.turn()
        with using(self._device), showing(False):
            return kind.prepare(chunk, self._shelf)

    def _finish(self, chunk: Chunk, work: Callable[[], list[Any]]) -> list[Outcome]:
        with using(self._device), showing(False):
            results = work()
        return [_outcome(job.output, each) for job, each in zip(chunk.jobs, results, strict=True)]


def _outcome(output: str, result: Any) -> Outcome:
    if isinstance(result, InputError):
        return Outcome(output, cause=str(result))
    write_delimited(result.columns, text := io.StringIO(newline=""))
    return Outcome(output, text.getvalue().encode(errors="replace"), len(result))
