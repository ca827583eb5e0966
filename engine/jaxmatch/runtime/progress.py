"""Notes and progress bars on standard error. Both are silent unless a caller turns them on."""

import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta

# Work that ends sooner shows no bar. A log file gets a line this often.
QUIET_SECONDS = 1.0
LOG_SECONDS = 5.0

_shown: ContextVar[bool | None] = ContextVar("shown", default=None)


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
        print(message, file=sys.stderr)


def warn(message: str) -> None:
    """A note that some input was not used. A caller who chose nothing gets a Python warning."""
    if _shown.get() is None:
        warnings.warn(message, stacklevel=2)
    note(message)


@contextmanager
def progress(what: str, total: int | None = None) -> Iterator[Callable[..., None]]:
    """A function `advance(count=1)` that moves a bar with the rate and the time left."""
    shown, terminal = _shown.get(), sys.stderr is not None and sys.stderr.isatty()
    start = time.monotonic()
    done, due, drawn = 0, start + QUIET_SECONDS, None

    def draw() -> None:
        nonlocal drawn
        drawn = done
        line = _describe(what, done, total, time.monotonic() - start)
        print(f"\r{line}\x1b[K" if terminal else f"{line}\n", end="", file=sys.stderr, flush=True)

    def advance(count: int = 1) -> None:
        nonlocal done, due
        done += count
        if shown and time.monotonic() >= due:
            due = time.monotonic() + (0.1 if terminal else LOG_SECONDS)
            draw()

    try:
        yield advance
    finally:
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
