"""Keep BLAS to one thread while our own threads use the cores.

BLAS's threads wait for one another by spinning. Beside other busy threads or processes, as in a
parallel grid search, that makes many small products tens of times slower.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any

from threadpoolctl import OpenBLASController, get_cached_controller

_lock, _users = Lock(), 0
_limit: Any = None


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is the whole process's, so the first caller sets it and the last lifts it.

    Those may be different threads, and threadpoolctl heeds only one until that one lets go.
    """
    global _limit, _users
    with _lock:
        if not _users:
            _limit = get_cached_controller().limit(limits=1, user_api="blas")
            OpenBLASController.clear_controlling_thread()
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.restore_original_limits()
                OpenBLASController.clear_controlling_thread()
