"""The files that a command is about to write. It replaces only its own earlier output, unless forced.

Summaries and reports show by their content what they are. Other formats have no place for such a mark, so
the digest of each file that a command writes is kept in the cache folder.
"""

import gzip
import hashlib
import os
import re
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import platformdirs
import typer

from graphmdl.errors import InputError

_HEAD = 1 << 14
_STARTS = {
    "summary": re.compile(rb'(?s)\s*\{\s*"format":\s*\d+,.*"bits":\s*\{\s*"total"'),
    "report": re.compile(r"(?s)\s*<!doctype html>.*· GraphMDL</title>".encode()),
}
_claims: list[tuple[Path, str, int | None]] = []  # Each with its kind, and when it was last changed.


def _note_writes_on_close(context: typer.Context, force: bool) -> bool:
    context.call_on_close(_note_writes)
    return force


Force = Annotated[
    bool,
    typer.Option("--force", callback=_note_writes_on_close, help="Replace a file that is not our output."),
]


def claim_targets(
    kind: str, targets: Iterable[Path | None], inputs: Iterable[Path | str | None], force: bool
) -> None:
    """Refuse now what would fail after the work, or would destroy data. None stands for no file.

    `kind` says what is written, such as "summary", "report" or "schema": an earlier output of that kind may
    be replaced. `force` is the command's `Force` option. Not even it replaces one of the `inputs`.
    """
    taken = [Path(name) for name in inputs if name]
    for path in filter(None, targets):
        if any(_is_same(path, other) for other in taken):
            raise InputError(f"{path} is already an input or an output: choose another name")
        if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
            raise InputError(f"cannot write {path}: it is a folder, or its folder is missing or read-only")
        if not force and path.is_file() and path.stat().st_size and not _is_ours(path, kind):
            raise InputError(
                f"{path} exists, and is not as an earlier run of this command left it: "
                "choose another name, or give --force to replace it"
            )
        taken.append(path)
        _claims.append((path.resolve(), kind, _changed_at(path)))


def _is_same(path: Path, other: Path) -> bool:
    return path.resolve() == other.resolve() or (path.is_file() and other.is_file() and path.samefile(other))


def _is_ours(path: Path, kind: str) -> bool:
    try:
        if kind in _STARTS:
            with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as stream:
                return bool(_STARTS[kind].match(stream.read(_HEAD)))
        return _receipt(path).read_text() == _digest(path, kind)
    except (OSError, EOFError, zlib.error):
        return False


def _note_writes() -> None:
    while _claims:
        path, kind, changed_at = _claims.pop()
        if kind not in _STARTS and _changed_at(path) not in (None, changed_at):
            with suppress(OSError):  # Without the receipt, the next run merely asks for --force.
                _receipt(path).parent.mkdir(parents=True, exist_ok=True)
                _receipt(path).write_text(_digest(path, kind))


def _changed_at(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.is_file() else None


def _receipt(path: Path) -> Path:
    name = hashlib.sha256(os.fsencode(path.resolve())).hexdigest()
    return platformdirs.user_cache_path("graphmdl") / "written" / name


def _digest(path: Path, kind: str) -> str:
    with path.open("rb") as stream:
        return f"{kind} {hashlib.file_digest(stream, 'sha256').hexdigest()}"
