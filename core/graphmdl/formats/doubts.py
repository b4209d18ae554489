"""Asking the user which of several readings of a table is meant. This module is light."""

from collections.abc import Callable, Mapping
from itertools import zip_longest
from typing import NamedTuple

from graphmdl.errors import InputError

Options = Mapping[str, str | bool]  # By the names of the fields of `ReadOptions`.

_WIDEST_CELL = 24
_MOST_COLUMNS = 14


class Choice(NamedTuple):
    meaning: str  # What follows "To", such as "read molecules".
    options: Options


class AmbiguousTable(InputError):
    """A table that could be read in several ways, with its first rows and the options for each way."""

    def __init__(self, cause: str, rows: list[list[str]], choices: list[Choice]) -> None:
        super().__init__(cause, rows, choices)
        self.cause, self.rows, self.choices = cause, rows, choices

    def __str__(self) -> str:
        return "\n".join(self.lines(_as_keywords))

    def lines(self, spell: Callable[[Options], str]) -> list[str]:
        """The message. `spell` writes options as the interface at hand takes them."""
        rows = [[_cut(cell) for cell in row[:_MOST_COLUMNS]] for row in self.rows]
        widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
        lines = [f"{self.cause}. It starts:"]
        lines += [f"    {'  '.join(map(str.ljust, row, widths))}".rstrip() for row in rows]
        for choice in self.choices:
            lines += f"To {choice.meaning}:", f"    {spell(choice.options)}"
        if any("source_column" in choice.options for choice in self.choices):
            lines.append("Any other column can be given in their place, by its name or by its number from 1.")
        return lines


def _as_keywords(options: Options) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in options.items())


def _cut(cell: str) -> str:
    return cell if len(cell) <= _WIDEST_CELL else f"{cell[: _WIDEST_CELL - 3]}..."
