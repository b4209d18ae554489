"""Keeping compiled kernels on disk.

Numba notices an edit only in a function's own file, although a kernel inlines those of other files. So each
state of all the kernels' sources gets a folder of its own, and folders that go unused are removed.
"""

import hashlib
import logging
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.caching import CompileResultCacheImpl, FunctionCache, UserProvidedCacheLocator

KEPT_DAYS = 30  # After its last use, how long the compiled code of another version is kept.
_PACKAGE = Path(__file__).parents[1]


class _Locator(UserProvidedCacheLocator):  # type: ignore[misc]
    """Installations with the same kernels share them, wherever their sources lie."""

    def __init__(self, function: Callable[..., Any], file: str) -> None:
        super().__init__(function, file)
        self._cache_path = str(_cache_folder() / function.__module__)

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> "_Locator":
        return cls(function, file)


class _Storage(CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class KernelCache(FunctionCache):  # type: ignore[misc]
    """The cache of one of our entries. Other programs' functions keep Numba's own class and folder."""

    _impl_class = _Storage

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Load without first importing all that Numba could compile, which takes half a second.

        That import also sets up Numba's allocator. Skipping it is safe only for code that allocates nothing.
        """
        compiled = self._load_overload(signature, context)
        if compiled is None:
            _announce_compiling()
        return compiled


def source_digest(package: Path) -> str:
    """A hash of all that compiled code depends on: `jit`, each file that mentions it, and the compiler."""
    compiler = sys.version, numba.__version__, bool(numba.config.BOUNDSCHECK)
    digest = hashlib.blake2b(repr(compiler).encode(), digest_size=8)
    for path in sorted(package.rglob("*.py")):
        source = path.read_bytes()
        if path.parent.name == "jit" or b"graphmdl.jit" in source:
            digest.update(source)
    return digest.hexdigest()


def claim_folder(folder: Path) -> None:
    """Make a cache folder or mark it as in use, and remove those beside it that have long been unused."""
    folder.mkdir(parents=True, exist_ok=True)
    with suppress(OSError):  # It may be read-only, or another process may be removing the same folders.
        os.utime(folder)
        for other in folder.parent.glob("[0-9a-f]" * len(folder.name)):
            if other.stat().st_mtime < time.time() - KEPT_DAYS * 86400:
                shutil.rmtree(other)


@cache
def _cache_folder() -> Path:
    users_folder = os.environ.get("NUMBA_CACHE_DIR")
    root = Path(users_folder, "graphmdl") if users_folder else platformdirs.user_cache_path("graphmdl")
    folder = root / "kernels" / source_digest(_PACKAGE)
    try:
        claim_folder(folder)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:  # A read-only home: compile in every process rather than fail.
        return Path(tempfile.mkdtemp(prefix="graphmdl-kernels-"))
    return folder


@cache
def _announce_compiling() -> None:
    logging.getLogger("graphmdl").info("compiling for this machine: once, up to half a minute")
