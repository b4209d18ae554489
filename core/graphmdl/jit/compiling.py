"""The decorators of compiled code.

Compiled code allocates nothing and counts no references: Python owns every array. That halves the time
to compile, and lets threads share a graph without contending for its reference counts.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from graphmdl.jit.caching import KernelCache
from graphmdl.jit.interpreting import interpreted

Function = TypeVar("Function", bound=Callable[..., Any])
Decorator = TypeVar("Decorator", bound=Callable[..., Any])

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def _unless_disabled(compile: Decorator) -> Decorator:
    """Under NUMBA_DISABLE_JIT=1, all three decorators give plain Python."""
    return cast(Decorator, interpreted) if numba.config.DISABLE_JIT else compile


@_unless_disabled
def kernel(function: Function) -> Function:
    """Compile a function that only other compiled functions call."""
    return cast(Function, _with_wide_integers(numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function)))


@_unless_disabled
def slicer(function: Function) -> Function:
    """A kernel that returns a slice of an array. Numba allows that only if it is inlined."""
    return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))


@_unless_disabled
def entry(function: Function) -> Function:
    """Compile a function that Python calls. It runs without the GIL, and is cached on disk."""
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    dispatcher._cache = KernelCache(function)
    return cast(Function, _with_wide_integers(dispatcher))


def _with_wide_integers(dispatcher: Any) -> Any:
    """Compile one version for all widths and literal values of integer arguments."""
    resolve = dispatcher.get_call_template

    def widened(kind: Any) -> Any:
        return numba.int64 if isinstance(kind, numba.types.Integer) else numba.types.unliteral(kind)

    dispatcher.get_call_template = lambda args, keywords: resolve(tuple(map(widened, args)), keywords)
    return dispatcher
