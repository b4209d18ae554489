"""Spreading work over threads. NumPy and the kernels release the GIL, so threads use all cores."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, TypeVar

from graphmdl.options import thread_count

if TYPE_CHECKING:
    from numpy.typing import NDArray

Given = TypeVar("Given")
Made = TypeVar("Made")

_SLICE = 1 << 18  # Numbers: enough to be worth a thread's turn, and few enough to stay in the cache.
_jobs: ContextVar[int | None] = ContextVar("jobs", default=None)


@contextmanager
def using_threads(jobs: int | None) -> Iterator[None]:
    """Within this block, `spread` uses so many threads. Otherwise it uses all cores."""
    token = _jobs.set(jobs)
    try:
        yield
    finally:
        _jobs.reset(token)


def spread(function: Callable[[Given], Made], given: Iterable[Given]) -> Iterator[Made]:
    """As `map`, but on threads. Only a few results are made ahead of their use, which bounds the memory."""
    given, jobs = list(given), thread_count(_jobs.get())
    if jobs == 1 or len(given) < 2:
        yield from map(function, given)
        return
    with ThreadPoolExecutor(jobs, initializer=_jobs.set, initargs=(1,)) as pool:
        running: deque[Future[Made]] = deque()
        for each in given:
            running.append(pool.submit(function, each))
            if len(running) > 2 * jobs:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def slices(count: int, width: int = 1) -> list[slice]:
    """So many rows of this width, in runs of a size that suits `spread`."""
    step = max(1, _SLICE // width)
    return [slice(start, min(count, start + step)) for start in range(0, count, step)]


def batches(sizes: Sequence[int]) -> list[range]:
    """The numbers of things of these sizes, in runs that suit `spread`. Small things share a run."""
    runs, start, size = [], 0, 0
    for end, own in enumerate(sizes, 1):
        size += own
        if size >= _SLICE or end == len(sizes):
            runs.append(range(start, end))
            start, size = end, 0
    return runs


def for_slices(count: int, function: Callable[[slice], object]) -> None:
    """Call a function on all `slices` of so many rows, on threads."""
    deque(spread(function, slices(count)), maxlen=0)


def sort_in_place(numbers: "NDArray[Any]") -> None:
    """A long array is split at its median first, and the halves are then sorted side by side."""
    if len(numbers) < 2 * _SLICE or thread_count(_jobs.get()) == 1:
        numbers.sort()
        return
    middle = len(numbers) // 2
    numbers.partition(middle)
    deque(spread(lambda half: half.sort(), (numbers[:middle], numbers[middle:])), maxlen=0)
