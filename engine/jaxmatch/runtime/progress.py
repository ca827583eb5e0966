"""Notes and progress bars on standard error. Both are silent unless a caller turns them on."""

import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import timedelta

# Work that ends sooner shows no bar. A log file gets a line this often.
QUIET_SECONDS = 1.0
LOG_SECONDS = 5.0

_shown: ContextVar[bool | None] = ContextVar("shown", default=None)


@dataclass
class _Watch:
    doing: list[str] = field(default_factory=lambda: ["Working"])
    """The names of the work under way, the innermost last."""
    heard: float = field(default_factory=time.monotonic)


_watch: ContextVar[_Watch | None] = ContextVar("watch", default=None)


@contextmanager
def watching(patience: float = LOG_SECONDS) -> Iterator[None]:
    """Show notes and progress, and break any long silence by naming the work under way.

    This covers what has no steps to count, such as compiling or one large file. The lines come
    ever more rarely, up to a minute apart.
    """
    watch, ended, start = _Watch(), threading.Event(), time.monotonic()

    def speak_up() -> None:
        while not ended.wait(patience / 5):
            now = time.monotonic()
            if now - watch.heard >= min(max(patience, (now - start) / 2), 60):
                watch.heard = now
                _line(f"{watch.doing[-1]}... {timedelta(seconds=round(now - start))} so far")

    token, speaker = _watch.set(watch), threading.Thread(target=speak_up, daemon=True)
    speaker.start()
    try:
        with showing():
            yield
    finally:
        ended.set()
        speaker.join()
        _watch.reset(token)


def _line(text: str) -> None:
    """Write a line, on a terminal in place of any bar."""
    print("\r\x1b[K" * sys.stderr.isatty() + f"{text}\n", end="", file=sys.stderr, flush=True)


@contextmanager
def showing(shown: bool = True) -> Iterator[None]:
    """Show notes and progress inside this block."""
    token = _shown.set(shown)
    try:
        yield
    finally:
        _shown.reset(token)


def note(message: str) -> None:
    if _shown.get():
        _line(message)


def warn(message: str) -> None:
    """A note that some input was not used. A caller who chose nothing gets a Python warning."""
    if _shown.get() is None:
        warnings.warn(message, stacklevel=2)
    note(message)


@contextmanager
def progress(what: str, total: int | None = None) -> Iterator[Callable[..., None]]:
    """A function `advance(count=1)` that moves a bar with the rate and the time left.

    Work without steps need not call it, and is then only named; see `watching`.
    """
    shown, terminal = _shown.get(), sys.stderr is not None and sys.stderr.isatty()
    start, watch = time.monotonic(), _watch.get() or _Watch()
    done, due, drawn = 0, start + QUIET_SECONDS, None

    def draw() -> None:
        nonlocal drawn
        drawn, watch.heard = done, time.monotonic()
        line = _describe(what, done, total, time.monotonic() - start)
        print(f"\r{line}\x1b[K" if terminal else f"{line}\n", end="", file=sys.stderr, flush=True)

    def advance(count: int = 1) -> None:
        nonlocal done, due
        done += count
        if shown and time.monotonic() >= due:
            due = time.monotonic() + (0.1 if terminal else LOG_SECONDS)
            draw()

    watch.doing.append(what)
    try:
        yield advance
    finally:
        watch.doing.remove(what)
        if drawn not in (None, done):
            draw()
        if terminal and drawn is not None:
            print(file=sys.stderr)


def _describe(what: str, done: int, total: int | None, seconds: float) -> str:
    rate = done / seconds
    if not total or not done:
        return f"{what} {done:,} {rate:,.1f}/s"
    bar = ("#" * (20 * min(done, total) // total)).ljust(20, "-")
    left = timedelta(seconds=round(max(total - done, 0) / rate))
    return f"{what} [{bar}] {done:,}/{total:,} {rate:,.1f}/s, {left} left"
