"""Numbered sets of rows that may overlap, such as kinds of vertices and links of edges."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphmdl.arrays import Flags, Int64s, offsets, spans
from graphmdl.threads import sort_in_place


class Sets:
    """Rows that lie in just the same sets form a cell: row `i` lies in the sets `of_cell[cells[i]]`."""

    def __init__(self, count: int, cells: NDArray[Any], of_cell: Sequence[Sequence[int]]) -> None:
        self.count, self.cells, self.of_cell = count, cells, of_cell
        self._lengths = np.fromiter(map(len, of_cell), np.int64, len(of_cell))
        self._starts = offsets(self._lengths)
        self._flat = np.fromiter(chain.from_iterable(of_cell), np.int64, self._starts[-1])

    @cached_property
    def cell_sizes(self) -> Int64s:
        return np.bincount(self.cells, minlength=len(self.of_cell))

    @cached_property
    def sizes(self) -> Int64s:
        """The number of rows in each set."""
        return np.bincount(self._flat, np.repeat(self.cell_sizes, self._lengths), self.count).astype(np.int64)

    def cells_in(self, number: int) -> Flags:
        """Whether each cell lies in one set."""
        is_in = np.zeros(len(self.of_cell), bool)
        is_in[np.searchsorted(self._starts, np.flatnonzero(self._flat == number), "right") - 1] = True
        return is_in

    def pairs(self, rows: NDArray[Any] | slice = slice(None)) -> tuple[Int64s, Int64s]:
        """For each set that each of these rows lies in: the row's place among them, and the set."""
        cells = self.cells[rows]
        if (self._lengths == 1).all():
            return np.arange(len(cells)), self._flat[cells]
        lengths = self._lengths[cells]
        return np.repeat(np.arange(len(cells)), lengths), self._flat[spans(self._starts[cells], lengths)]


def tally(keys: NDArray[Any], overwrite: bool = False) -> tuple[Int64s, Int64s]:
    """The distinct keys in ascending order, and how often each occurs. `overwrite` spares a copy of them."""
    keys = keys if overwrite else keys.copy()
    sort_in_place(keys)
    starts = run_starts(keys)
    return keys[starts], np.diff(starts, append=len(keys))


def run_starts(in_order: NDArray[Any]) -> Int64s:
    """Where each run of equal values starts."""
    is_first = np.ones(len(in_order), bool)
    np.not_equal(in_order[1:], in_order[:-1], out=is_first[1:])
    return np.flatnonzero(is_first)


def find(in_order: NDArray[Any], keys: NDArray[Any]) -> Int64s:
    """The first place of each key in a sorted array, or -1."""
    if not len(in_order):
        return np.full(len(keys), -1)
    places = np.searchsorted(in_order, keys).clip(max=len(in_order) - 1)
    return np.where(in_order[places] == keys, places, -1)
