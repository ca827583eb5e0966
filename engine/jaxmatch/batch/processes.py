"""Workers in local processes, since small jobs are many short NumPy calls that hold the GIL.

They are plain new interpreters. `multiprocessing` would run the caller's script again in each,
and fork deadlocks with JAX. A worker ends when its pipe closes, so none outlives a killed batch.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from itertools import islice
from queue import SimpleQueue
from typing import Any

from jaxmatch.batch.chunks import Chunk, Outcome
from jaxmatch.batch.worker import Worker
from jaxmatch.runtime.devices import cores
from jaxmatch.runtime.errors import InputError

_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


def run_in_processes(
    worker: Worker, chunks: Sequence[Chunk], count: int
) -> Generator[list[Outcome], None, None]:
    """Each chunk's outcomes, in the order in which they finish."""
    team = [_Process(worker, number, count) for number in range(count)]
    idle: SimpleQueue[_Process] = SimpleQueue()
    for process in team:
        idle.put(process)

    def run(chunk: Chunk) -> list[Outcome]:
        process = idle.get()
        try:
            return process.run(chunk)
        finally:
            idle.put(process)

    pool, remaining = ThreadPoolExecutor(count, "jaxmatch"), iter(chunks)
    try:
        pending = {pool.submit(run, chunk) for chunk in islice(remaining, 2 * count)}
        while pending:
            finished = next(as_completed(pending))
            pending ^= {finished, *(pool.submit(run, chunk) for chunk in islice(remaining, 1))}
            yield finished.result()
    finally:
        for process in team:
            process.dismiss()
        pool.shutdown(cancel_futures=True)
        for process in team:
            process.reap()


class _Process:
    """One worker on its share of the cores, started again if it dies."""

    def __init__(self, worker: Worker, number: int, count: int) -> None:
        self._worker, self._number, self._count, self._dismissed = worker, number, count, False
        self._start()

    def run(self, chunk: Chunk, again: bool = False) -> list[Outcome]:
        try:
            self._send(chunk)
            answer = pickle.load(self._child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            status = self.reap()
            if self._dismissed:
                return []
            self._start()
            if again:
                how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
                cause = f"its worker died ({how}); the job may need more memory"
                return [Outcome(chunk.jobs[0].output, cause=cause)]
            # One at a time, the job that brings a worker down fails alone.
            alone = (chunk._replace(jobs=[job]) for job in chunk.jobs)
            return [outcome for each in alone for outcome in self.run(each, again=True)]
        if isinstance(answer, InputError):
            raise answer
        return answer

    def dismiss(self) -> None:
        self._dismissed = True
        self._child.kill()

    def reap(self) -> int:
        with suppress(OSError), self._child:
            self._child.kill()
        return self._child.wait()

    def _start(self) -> None:
        threads = str(max(1, cores() // self._count))
        self._child: Any = subprocess.Popen(
            [sys.executable, "-c", _PROGRAM, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"OMP_NUM_THREADS": threads, "OPENBLAS_NUM_THREADS": threads},
        )
        with suppress(OSError):  # If it has died already, the first chunk finds out.
            if hasattr(os, "sched_setaffinity") and self._count <= cores():
                # XLA and `spread` size their thread pools by this.
                share = sorted(os.sched_getaffinity(0))[self._number :: self._count]
                os.sched_setaffinity(self._child.pid, share)
            self._send(self._worker)

    def _send(self, message: Any) -> None:
        pickle.dump(message, self._child.stdin)
        self._child.stdin.flush()


def serve() -> None:
    """Answer chunks from standard input until it closes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The batch hears Ctrl-C, and ends its workers.
    gc.set_threshold(200_000, 50, 100)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not get among the answers.
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        worker = pickle.load(sys.stdin.buffer)
        while True:
            try:
                answer = worker(pickle.load(sys.stdin.buffer))
            except InputError as error:
                answer = error
            pickle.dump(answer, answers)
            answers.flush()
    os._exit(0)
