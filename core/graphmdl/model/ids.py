"""Vertex ids that are numbers within their members, held as arrays. A string takes ten times the memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import eq
from typing import Any, overload

import numpy as np
import orjson
from numpy.typing import NDArray

from graphmdl.arrays import Coded, Int32s, Int64s
from graphmdl.threads import for_slices, slices

MOST_DIGITS = 8
_POWERS = 10 ** np.arange(MOST_DIGITS + 1)


@dataclass(frozen=True, eq=False, repr=False)
class NumberedIds(Sequence[str]):
    """A sequence of the strings `member:number`, which are made only when they are asked for."""

    members: Coded[str]
    numbers: Int32s  # Of at most `MOST_DIGITS` digits.

    def __len__(self) -> int:
        return len(self.numbers)

    @overload
    def __getitem__(self, place: int) -> str: ...
    @overload
    def __getitem__(self, place: slice) -> list[str]: ...
    def __getitem__(self, place: int | slice) -> str | list[str]:
        if isinstance(place, slice):
            pairs = zip(self.members.take(place), self.numbers[place].tolist(), strict=True)
            return [f"{member}:{number}" for member, number in pairs]
        return f"{self.members[place]}:{self.numbers[place]}"

    def __iter__(self) -> Iterator[str]:
        for rows in slices(len(self)):
            yield from self[rows]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and len(self) == len(other) and all(map(eq, self, other))

    def take(self, rows: NDArray[Any]) -> "NumberedIds":
        return NumberedIds(self.members.take(rows), self.numbers[rows])

    def order(self) -> Int64s:
        """The places in the order of a `Graph`: by member, and then by id as text."""
        digits = np.searchsorted(_POWERS[1:], self.numbers, side="right") + 1
        as_text = self.numbers * _POWERS[MOST_DIGITS - digits] * (MOST_DIGITS + 1) + digits
        return np.argsort(self.members.sorted().codes.astype(np.int64) << 32 | as_text)


class JsonIds:
    """Writes lists of `NumberedIds` as JSON, without making a string for any."""

    def __init__(self, ids: NumberedIds) -> None:
        starts = np.array([orjson.dumps(f"{name}:")[:-1] for name in ids.members.values])
        prefixes = starts.view(np.uint8).reshape(len(starts), -1)
        # Each id has a cell, with room for a bracket on either side. Zeros pad it, and are never written.
        self._cells = cells = np.zeros((len(ids), prefixes.shape[1] + MOST_DIGITS + 4), np.uint8)

        def fill(rows: slice) -> None:
            cells[rows, 1 : -MOST_DIGITS - 3] = prefixes.take(ids.members.codes[rows], axis=0)
            cells[rows, -MOST_DIGITS - 3 : -3] = _digits(ids.numbers[rows])
            cells[rows, -3], cells[rows, -1] = ord('"'), ord(",")

        for_slices(len(ids), fill)

    def lists(self, table: Int32s) -> bytes:
        """A list for each row of places, with commas between the lists."""
        cells = self._cells.take(table, axis=0)
        cells[:, 0, 0], cells[:, -1, -2], cells[-1, -1, -1] = ord("["), ord("]"), 0
        return cells.tobytes().translate(None, b"\0")


def _digits(numbers: Int32s) -> NDArray[np.uint8]:
    """A row of characters for each number, padded with zeros in front."""
    digits = np.empty((MOST_DIGITS, len(numbers)), np.uint8)
    for place in range(MOST_DIGITS):
        tens = numbers // 10
        digits[-1 - place] = (numbers - 10 * tens + ord("0")) * ((numbers > 0) | (place == 0))
        numbers = tens
    return digits.T
