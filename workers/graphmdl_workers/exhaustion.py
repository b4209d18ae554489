"""Ending a worker's process once it has run out of memory, so that Celery starts a fresh one.

Such a process cannot be trusted: a thread may have died that another waits for, while a third goes on saying
that the worker is alive. Its run, if it has one, is recovered as after any crash.
"""

import mmap
import os
import sys
import threading
from typing import Any, NoReturn

_LEAST_ROOM = 16 << 20  # Bytes of address space. A thread's stack takes half of that.


def is_exhaustion(error: BaseException | None) -> bool:
    """Whether this error, or one that led to it, says that memory or threads have run out."""
    while error:
        if isinstance(error, MemoryError) or "can't start new thread" in str(error):
            return True
        error = error.__cause__ or error.__context__
    return False


def end_if_exhausted(error: BaseException | None) -> None:
    if is_exhaustion(error):
        _end()


def check_room() -> None:
    """End the process unless it could still take a little more memory."""
    try:
        mmap.mmap(-1, _LEAST_ROOM).close()
    except (OSError, MemoryError):
        _end()


def watch_threads() -> None:
    """Also end the process when a thread dies for lack of memory, even before its work has begun."""

    def hooked(usual: Any) -> Any:
        def hook(failure: Any) -> None:
            end_if_exhausted(failure.exc_value)
            usual(failure)

        return hook

    threading.excepthook, sys.unraisablehook = hooked(threading.excepthook), hooked(sys.unraisablehook)


def _end() -> NoReturn:
    try:
        os.write(2, b"The worker has run out of memory, and makes way for a fresh process.\n")
    finally:
        os._exit(1)
