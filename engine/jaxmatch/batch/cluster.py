"""The same chunks on Ray Data, which schedules them and runs again those of a lost actor."""

import logging
import os
import pickle
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain
from typing import Any
from unittest.mock import patch

from jaxmatch.batch.chunks import Chunk, Outcome
from jaxmatch.batch.processes import run_in_processes
from jaxmatch.batch.worker import Worker
from jaxmatch.runtime.devices import cores
from jaxmatch.runtime.errors import InputError, file_errors

# Ray Data spends some milliseconds on each task, so a task takes up to this many chunks.
TASK_CHUNKS = 16
# Ray retries a task for ever. This try isolates its jobs, and a later one gives them up.
LAST_TRY = 3


class BatchActor:
    """Lives for the whole batch, so an encoder is loaded and a shape is compiled once."""

    def __init__(self, worker: Worker) -> None:
        self._worker = worker

    def __call__(self, task: dict[str, Any]) -> dict[str, bytes]:
        answer: list[Outcome] | InputError
        try:
            answer = list(chain.from_iterable(self._run(*pickle.loads(task["item"]))))
        except InputError as error:
            answer = error
        return {"answer": pickle.dumps(answer)}

    def _run(self, number: int, chunks: Sequence[Chunk]) -> Iterable[list[Outcome]]:
        tally = self._worker.scratch / f"task{number}"
        with file_errors(tally.parent), tally.open("ab") as marks:
            tries = marks.tell() + marks.write(b".")
        if tries < LAST_TRY:
            return self._worker.stream(chunks)
        if tries == LAST_TRY:
            return run_in_processes(self._worker, chunks, 1)
        cause = f"its Ray actor died {LAST_TRY} times"
        return ([Outcome(job.output, cause=cause) for job in chunk.jobs] for chunk in chunks)


def run_on_ray(
    worker: Worker, chunks: Sequence[Chunk], address: str, actors: int | None, gpus: float
) -> Generator[list[Outcome], None, None]:
    """The outcomes of a few chunks at a time, in the order in which they finish."""
    with connected(address) as ray:
        resources = ray.cluster_resources()
        room = int(resources.get("GPU", 0) / gpus if gpus else resources.get("CPU", 0))
        if gpus and not room and address == "local":
            raise InputError(f"each actor is to claim {gpus:g} GPU, but this machine has too few")
        count = min(actors or room or 1, len(chunks))
        size = max(1, min(TASK_CHUNKS, len(chunks) // (8 * count)))
        tasks = [pickle.dumps((at, chunks[at : at + size])) for at in range(0, len(chunks), size)]
        dataset = ray.data.from_items(tasks, override_num_blocks=len(tasks))
        dataset.context.enable_progress_bars = False
        dataset.context.print_on_execution_start = False
        answers = dataset.map(
            BatchActor,
            fn_constructor_args=(worker,),
            compute=ray.data.ActorPoolStrategy(min_size=min(count, room or 1), max_size=count),
            num_cpus=1,
            num_gpus=gpus,
        )
        try:
            with closing(iter(answers.iter_batches(batch_size=None, prefetch_batches=0))) as found:
                for batch in found:
                    for answer in map(pickle.loads, batch["answer"]):
                        if isinstance(answer, InputError):
                            raise answer
                        yield answer
        except ray.exceptions.RayError as error:
            raise InputError(f"Ray gave up: {str(error).strip().splitlines()[0]}") from error


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """The `ray` module, connected: to a new Ray for "local", or else to the cluster at `address`.

    A connection that the caller has made already is used, and left open.
    """
    try:
        import ray
        import ray.data
    except ImportError as error:
        raise InputError("--ray needs the extra 'ray': pip install 'jaxmatch[ray]'") from error
    if ray.is_initialized():
        yield ray
        return
    logger = logging.getLogger("ray.data")
    level = logger.level
    logger.setLevel(logging.ERROR)
    quiet: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
    try:
        if address == "local":
            with _kept_to_this_machine():
                # Ray would ask a metadata service about a TPU that it finds.
                ray.init(
                    address,
                    num_cpus=cores(),
                    resources={"TPU": 0},
                    include_dashboard=False,
                    **quiet,
                )
        else:
            try:
                ray.init(address, **quiet)
            except (ConnectionError, ValueError) as error:
                raise InputError(f"no Ray cluster at {address}: {error}") from error
        yield ray
    finally:
        ray.shutdown()
        logger.setLevel(level)


@contextmanager
def _kept_to_this_machine() -> Iterator[None]:
    """Ray listens on loopback only, and sends nothing out.

    Its options do not suffice. It swaps a loopback address for the one that routes to a public DNS
    server, unless clusters are off. And with the dashboard and usage statistics off it still starts
    its API server, which asks three clouds' metadata services where it is. A batch needs neither.
    Should Ray rename these parts, `patch` raises before anything starts.
    """
    settings = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
    with (
        patch.dict(os.environ, settings),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        patch("ray._private.node.Node.start_api_server"),
    ):
        yield
