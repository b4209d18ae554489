"""Showing a run's progress on standard error, and stopping it with Ctrl-C."""

import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from graphmdl.options import Progress, Watch
from graphmdl.text import plain
from graphmdl_service.cli.terminal import tell

_SECONDS_BETWEEN_LOG_LINES = 5.0


@contextmanager
def showing_progress(stoppable: bool = True) -> Iterator[Watch]:
    """A first Ctrl-C sets the watch's `stop`; a second one interrupts, as any does unless `stoppable`."""
    with _live_line() if sys.stderr.isatty() else _log_lines() as show:
        watch = Watch(lambda progress: show(_described(progress)))

        def stop(*_: object) -> None:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            watch.stop.set()
            tell("stopping with the best result so far; press Ctrl-C again to quit without it")

        catches = stoppable and threading.current_thread() is threading.main_thread()
        before = signal.signal(signal.SIGINT, stop) if catches else None
        try:
            yield watch
        finally:
            if catches:
                signal.signal(signal.SIGINT, before)


def _described(progress: Progress) -> str:
    ratio = "" if progress.ratio is None else f"ratio {progress.ratio:.2%}"
    return plain(", ".join(filter(None, (progress.phase, ratio, progress.detail))))


@contextmanager
def _live_line() -> Iterator[Callable[[str], None]]:
    from rich import progress
    from rich.console import Console

    text = progress.TextColumn("{task.description}", markup=False)
    columns = progress.SpinnerColumn(), progress.TimeElapsedColumn(), text
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("starting", total=None)
        yield lambda line: bar.update(task, description=line)


@contextmanager
def _log_lines() -> Iterator[Callable[[str], None]]:
    next_line_at = 0.0

    def show(line: str) -> None:
        nonlocal next_line_at
        if time.monotonic() >= next_line_at:
            next_line_at = time.monotonic() + _SECONDS_BETWEEN_LOG_LINES
            tell(line)

    yield show
