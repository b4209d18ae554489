"""Reading what a client sent, in a process of its own, from a folder that holds nothing else."""

import errno
import os
import pickle
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import psutil

from graphmdl.errors import InputError, TooLargeError
from graphmdl.formats.doubts import AmbiguousTable
from graphmdl.formats.files import quoted
from graphmdl.formats.options import ReadOptions
from graphmdl.model.graph import Graph
from graphmdl.spelling import option
from graphmdl_service.api import reading_process
from graphmdl_service.api.errors import too_large
from graphmdl_service.api.reading_process import OUT_OF_MEMORY, Outcome, Request

Files = Iterable[tuple[str, IO[bytes]]]

SECONDS, SECONDS_A_MEGABYTE = 120, 30
LEAST_MEMORY, MEMORY_SHARE = 1 << 30, 0.4  # Of what is free. Two uploads may be read at once.
_FILE_OPTIONS = ("type_table", "name_table")
_LONGEST_CELL = 200
_MOST_TABLES = 50


@dataclass(frozen=True)
class TablePreview:
    name: str
    header: list[str] | None
    rows: list[list[str]]  # The first few.
    roles: list[str]  # What each column is taken for. Empty if that is the problem.


@dataclass(frozen=True)
class ReadingChoice:
    meaning: str
    options: dict[str, str | bool]  # The fields to send for it.


@dataclass(frozen=True)
class Preview:
    """How files would be read."""

    tables: list[TablePreview]
    graph: dict[str, Any] | None = None  # What `graphmdl info --json` prints, unless there is a problem.
    problem: str | None = None
    choices: list[ReadingChoice] = field(default_factory=list)  # If a table has several readings.


def read_upload(files: Files, max_bytes: int, **options: Any) -> Graph:
    """Read named contents as one graph. Names matter: they tell formats, and labels of tables."""
    (result, _), prefix = _read_apart(files, max_bytes, options, is_preview=False)
    if isinstance(result, AmbiguousTable):
        ways = (f"to {choice.meaning}, send {_as_fields(choice)}" for choice in _choices(result, prefix))
        raise InputError("; ".join([result.cause.replace(prefix, ""), *ways]))
    if isinstance(result, InputError):
        raise type(result)(str(result).replace(prefix, ""))
    graph: Graph = result
    return replace(graph, notes=tuple(note.replace(prefix, "") for note in graph.notes))


def preview_upload(files: Files, max_bytes: int, **options: Any) -> Preview:
    (result, shown), prefix = _read_apart(files, max_bytes, options, is_preview=True)
    if isinstance(result, AmbiguousTable):
        table = TablePreview("", None, [_cut(row) for row in result.rows], [])
        return Preview([table], problem=result.cause.replace(prefix, ""), choices=_choices(result, prefix))
    tables = [
        TablePreview(
            place.replace(prefix, ""), _cut(names) if names else None, list(map(_cut, rows)), list(roles)
        )
        for place, names, rows, roles in shown[:_MOST_TABLES]
    ]
    if isinstance(result, InputError):
        return Preview(tables, problem=str(result).replace(prefix, ""))
    return Preview(tables, result | {"notes": [note.replace(prefix, "") for note in result["notes"]]})


def _read_apart(
    files: Files, max_bytes: int, options: dict[str, Any], is_preview: bool
) -> tuple[Outcome, str]:
    """The outcome, and the folder that its messages have in front of the files' names."""
    with TemporaryDirectory(prefix="graphmdl-upload-") as folder:
        paths = {name: _stored(Path(folder), name, content) for name, content in files}
        for name in (name for name in _FILE_OPTIONS if options.get(name) is not None):
            if options[name] not in paths:  # It must never name a file of the server.
                raise InputError(
                    f"{option(name)}: {quoted(options[name])} is not among the files that were sent"
                )
            options[name] = paths[options[name]]
        memory = max(LEAST_MEMORY, int(MEMORY_SHARE * psutil.virtual_memory().available))
        request = Request(
            list(paths.values()), ReadOptions(max_bytes=max_bytes, **options), is_preview, memory
        )
        outcome = _run(
            request, SECONDS + SECONDS_A_MEGABYTE * (sum(p.stat().st_size for p in request.paths) >> 20)
        )
    if isinstance(outcome.result, TooLargeError) and "`max_bytes`" in str(outcome.result):
        raise too_large(max_bytes)
    return outcome, f"{folder}{os.sep}"


def _run(request: Request, seconds: float) -> Outcome:
    command = [sys.executable, "-P", "-c", f"from {reading_process.__name__} import main; main()"]
    # Arrow's own allocator and OpenBLAS's threads reserve much memory that they would not use.
    environment = os.environ | {"ARROW_DEFAULT_MEMORY_POOL": "system", "OPENBLAS_NUM_THREADS": "1"}
    try:
        done = subprocess.run(
            command, input=pickle.dumps(request), stdout=subprocess.PIPE, env=environment, timeout=seconds
        )
    except subprocess.TimeoutExpired:
        raise TooLargeError(
            f"reading the upload took over {seconds:,} seconds: use `graphmdl load`"
        ) from None
    # A library that is refused memory aborts, and the system kills a process when there is none left.
    if done.returncode in (OUT_OF_MEMORY, -signal.SIGABRT, -9):
        raise TooLargeError("reading the upload needs more memory than the server can spare")
    if done.returncode:
        raise InputError("the reader failed on these files: the server's log has the details")
    outcome: Outcome = pickle.loads(done.stdout)
    return outcome


def _choices(doubt: AmbiguousTable, prefix: str) -> list[ReadingChoice]:
    def sent(value: str | bool) -> str | bool:
        return value.removeprefix(prefix) if isinstance(value, str) else value

    return [
        ReadingChoice(meaning, {k: sent(v) for k, v in options.items()}) for meaning, options in doubt.choices
    ]


def _as_fields(choice: ReadingChoice) -> str:
    values = (str(value).lower() if isinstance(value, bool) else value for value in choice.options.values())
    return " and ".join(map("{}={}".format, choice.options, values))


def _cut(row: Iterable[str]) -> list[str]:
    return [cell[:_LONGEST_CELL] for cell in row]


def _stored(folder: Path, name: str, content: IO[bytes]) -> Path:
    if name in ("", ".", "..") or not name.isprintable() or {"/", "\\"} & set(name):
        raise InputError(f"{quoted(name)} is not a plain file name: send each file without its folder")
    try:
        with (folder / name).open("xb") as file:
            shutil.copyfileobj(content, file)
    except FileExistsError:
        raise InputError(f"two files are called {quoted(name)}") from None
    except OSError as error:
        if error.errno == errno.ENAMETOOLONG:
            raise InputError(f"the file name {quoted(name)} is too long") from None
        raise
    return folder / name
