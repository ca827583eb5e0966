"""Inputs that one worker has read or encoded, put by on disk for the others of the same run."""

import hashlib
import hmac
import pickle
from collections.abc import Callable, Collection, Hashable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout

from jaxmatch.runtime.errors import file_errors

Key = TypeVar("Key", bound=Hashable)
_SEAL_BYTES = 32


class Shelf:
    """Each thing is made once, by the first worker that needs it. Memory holds two chunks' worth.

    Files carry a seal made with the run's `secret`, so nothing is unpickled that was cut short,
    left by another run or written by someone else.
    """

    def __init__(self, folder: Path, secret: bytes) -> None:
        self._folder, self._secret = folder, secret
        self._current: dict[Any, Any] = {}
        self._previous: dict[Any, Any] = {}

    def turn(self) -> None:
        """Start a new chunk, and forget what only the chunk before the last one used."""
        self._previous, self._current = self._current, {}

    def fetch(
        self,
        keys: Collection[Key],
        make: Callable[[list[Key]], Sequence[Any]],
        shared: Callable[[Key], bool],
    ) -> dict[Key, Any]:
        """The thing for each key. `make` gets, in one call, all that no worker has made yet."""
        held = self._current
        held |= {key: self._previous[key] for key in keys if key in self._previous}
        while wanted := [key for key in dict.fromkeys(keys) if key not in held]:
            with ExitStack() as claims:
                ours = [key for key in wanted if not shared(key) or self._claim(key, claims)]
                for key, thing in zip(ours, make(ours) if ours else (), strict=True):
                    held[key] = thing
                    if shared(key):
                        self._put(key, thing)
            # Waiting with no claim in hand cannot deadlock.
            if busy := [key for key in wanted if key not in held]:
                with file_errors(self._folder), self._lock(busy[0]):
                    pass
        return {key: held[key] for key in keys}

    def _claim(self, key: Hashable, claims: ExitStack) -> bool:
        """Whether it falls to us to make it. If it is there already, it is taken down."""
        if self._take(key):
            return False
        with file_errors(self._folder):
            try:
                claims.enter_context(self._lock(key).acquire(blocking=False))
            except Timeout:
                return False
        return not self._take(key)

    def _take(self, key: Hashable) -> bool:
        with suppress(FileNotFoundError):
            data = memoryview(self._path(key).read_bytes())
            if hmac.compare_digest(data[:_SEAL_BYTES], self._seal(data[_SEAL_BYTES:])):
                self._current[key] = pickle.loads(data[_SEAL_BYTES:])
        return key in self._current

    def _put(self, key: Hashable, thing: Any) -> None:
        data = pickle.dumps(thing, pickle.HIGHEST_PROTOCOL)
        with file_errors(self._folder):
            self._path(key).write_bytes(self._seal(data) + data)

    def _seal(self, data: bytes | memoryview) -> bytes:
        return hmac.digest(self._secret, data, "sha256")

    def _lock(self, key: Hashable) -> FileLock:
        return FileLock(self._path(key).with_suffix(".lock"))

    def _path(self, key: Hashable) -> Path:
        name = hashlib.blake2b(ascii(key).encode(), digest_size=16, key=self._secret)
        return self._folder / name.hexdigest()
