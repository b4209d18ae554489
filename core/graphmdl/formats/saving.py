"""Putting bytes into a file without losing what was there."""

import gzip
import os
from collections.abc import Iterable
from pathlib import Path

from graphmdl.errors import InputError
from graphmdl.formats.files import without_gz


def write_whole(path: Path, content: bytes | Iterable[bytes]) -> None:
    """Write a file, gzipped if its name ends in `.gz`. A failure leaves the earlier one as it was.

    Content that comes in pieces is never held all at once.
    """
    pieces, is_gzipped = [content] if isinstance(content, bytes) else content, without_gz(path) != path
    try:
        if path.exists() and not path.is_file():  # Such as /dev/stdout.
            _write(path, pieces, is_gzipped)
        else:
            _replace(path.resolve(), pieces, is_gzipped)
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError) as error:
        raise InputError(f"{path}: {error.strerror}") from None


def _replace(path: Path, pieces: Iterable[bytes], is_gzipped: bool) -> None:
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        _write(partial, pieces, is_gzipped)
        if path.exists():
            partial.chmod(path.stat().st_mode)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _write(path: Path, pieces: Iterable[bytes], is_gzipped: bool) -> None:
    with path.open("wb") as file:
        if is_gzipped:
            with gzip.GzipFile("", "wb", 6, file, mtime=0) as packing:
                packing.writelines(pieces)
        else:
            file.writelines(pieces)
