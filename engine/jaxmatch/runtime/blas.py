"""Keep BLAS to one thread while our own threads use the cores.

BLAS's threads wait for one another by spinning. Beside other busy threads or processes, as in a
parallel grid search, that makes many small products tens of times slower.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

_lock, _limits, _users = Lock(), ExitStack(), 0
_controller = cache(ThreadpoolController)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is the whole process's, so the first caller sets it and the last lifts it."""
    global _users
    with _lock:
        if not _users:
            _limits.enter_context(_controller().limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limits.close()
