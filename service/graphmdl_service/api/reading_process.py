"""The process that reads one upload, so that a parser's crash or hunger for memory cannot reach the server.

It takes a pickled `Request` on standard input, and writes a pickled `Outcome` to standard output.
"""

import gc
import pickle
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from graphmdl.errors import InputError
from graphmdl.formats.describing import describe
from graphmdl.formats.files import Reading, ShownTable
from graphmdl.formats.options import ReadOptions
from graphmdl.formats.reading import read_with
from graphmdl.spelling import set_interface

OUT_OF_MEMORY = 3  # The exit status.


class Request(NamedTuple):
    paths: list[Path]
    options: ReadOptions
    is_preview: bool
    most_memory: int


class Outcome(NamedTuple):
    result: Any  # The graph, or for a preview its description, or else the InputError.
    tables: list[ShownTable]


def _limit_memory(most: int) -> None:
    """Where the system has the means. If memory runs out all the same, this process is the first to go."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (most, most))
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")


def _outcome(request: Request) -> Outcome:
    reading = Reading(request.options)
    try:
        graph = read_with(request.paths, reading)
    except InputError as error:
        return Outcome(error, reading.tables)
    return Outcome(describe(graph) if request.is_preview else graph, reading.tables)


def main() -> None:
    set_interface("http")
    gc.set_threshold(200_000)
    request = pickle.load(sys.stdin.buffer)
    _limit_memory(request.most_memory)
    try:
        pickle.dump(_outcome(request), sys.stdout.buffer, pickle.HIGHEST_PROTOCOL)
    except MemoryError:
        sys.exit(OUT_OF_MEMORY)
