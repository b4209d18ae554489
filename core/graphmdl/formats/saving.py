"""Putting bytes into a file without losing what was there."""

import gzip
import os
from pathlib import Path

from graphmdl.errors import InputError
from graphmdl.formats.files import without_gz


def write_whole(path: Path, content: bytes) -> None:
    """Write a file, gzipped if its name ends in `.gz`. A failure leaves the earlier one as it was."""
    try:
        _replace(path, content if without_gz(path) == path else gzip.compress(content, 6, mtime=0))
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError) as error:
        raise InputError(f"{path}: {error.strerror}") from None


def _replace(path: Path, content: bytes) -> None:
    if path.exists() and not path.is_file():  # Such as /dev/stdout.
        path.write_bytes(content)
        return
    path = path.resolve()
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(content)
        if path.exists():
            partial.chmod(path.stat().st_mode)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
