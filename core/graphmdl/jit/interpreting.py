"""Running kernels as plain Python under NUMBA_DISABLE_JIT=1, for debuggers and coverage.

Compiled code widens each number that it reads to 64 bits, and lets integers wrap around. Python and NumPy
do neither, so a kernel sees its arrays through the classes here, and its arguments and results are wrapped.
An index out of bounds raises.
"""

import threading
from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np

_INT64 = np.dtype(np.int64)


class _Calls(threading.local):
    depth = 0  # How many kernels the present thread is in.


_calls = _Calls()


def interpreted(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel that computes what the compiled one does."""
    if "trailing_zeros" in function.__globals__:  # Numba's exists only in compiled code.
        function.__globals__["trailing_zeros"] = lambda bits: (bits & -bits).bit_length() - 1 if bits else 64

    @wraps(function)
    def call(*arguments: Any) -> Any:
        _calls.depth += 1
        try:
            result = function(*map(as_seen, arguments))
        finally:
            _calls.depth -= 1
        return as_seen(result) if _calls.depth else stored(result)

    return call


def as_seen(value: Any) -> Any:
    """What a kernel gets for a value. Outside kernels, the value itself."""
    if not _calls.depth:
        return value
    if isinstance(value, np.ndarray):
        return _Array(value)
    if isinstance(value, np.void):
        return _Record(value)
    return value.item() if isinstance(value, np.generic) else _wrapped(value, _INT64)


def stored(value: Any, kind: np.dtype[Any] = _INT64) -> Any:
    """What NumPy gets for a kernel's value, to keep it as this kind."""
    return value._held if isinstance(value, _Array | _Record) else _wrapped(value, kind)


def _wrapped(value: Any, kind: np.dtype[Any]) -> Any:
    if type(value) is not int or kind.kind not in "iu":
        return value
    size = 1 << 8 * kind.itemsize
    least = -size // 2 if kind.kind == "i" else 0
    return (value - least) % size + least


class _Array:
    def __init__(self, held: Any) -> None:
        self._held = held

    def __len__(self) -> int:
        return len(self._held)

    def __getitem__(self, index: Any) -> Any:
        return as_seen(self._held[index])

    def __setitem__(self, index: Any, value: Any) -> None:
        self._held[index] = stored(value, self._held.dtype)


class _Record:
    _held: Any

    def __init__(self, held: Any) -> None:
        vars(self)["_held"] = held

    def __getattr__(self, name: str) -> Any:
        return as_seen(self._held[name])

    def __setattr__(self, name: str, value: Any) -> None:
        self._held[name] = stored(value, self._held.dtype[name])
