"""A table as columns of text, whichever file or object it came from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from graphmdl.arrays import Coded, Flags, Int64s
from graphmdl.formats.doubts import AmbiguousTable, Choice
from graphmdl.formats.files import SHOWN_ROWS, File

HEAD_ROWS = 50


@dataclass
class Table:
    file: File
    lines: Int64s  # Where each row starts.
    cells: list[Coded[str]]
    names: list[str] | None = None  # Of the columns, once the table is known to have a header.
    typed: list[Coded[Any]] | None = None  # The cells' values, if the source has types of its own.
    comment: list[str] = field(default_factory=list)  # The cells of the last comment above the rows.
    is_undirected: bool = False  # As a comment says.
    holds: str = ""  # "nodes" or "triples", if the user said so.

    @cached_property
    def head(self) -> list[list[str]]:
        """The first rows."""
        return [[column[row] for column in self.cells] for row in range(min(HEAD_ROWS, len(self.lines)))]

    def first_rows(self) -> list[list[str]]:
        """The header, if any, and the rows that are shown to the user."""
        return [*filter(None, [self.names]), *self.head[:SHOWN_ROWS]]

    def take(self, rows: Flags | slice, names: Sequence[str] | None = None) -> "Table":
        """These rows, and with `names` under that header."""
        return replace(
            self,
            lines=self.lines[rows],
            cells=[column.take(rows).compact() for column in self.cells],
            typed=self.typed and [column.take(rows) for column in self.typed],
            names=self.names if names is None else list(names),
        )

    def place(self, row: int) -> str:
        return self.file.place(int(self.lines[row]))

    def title(self, column: int) -> str:
        """What the user calls a column: its name, or else its number."""
        return self.names[column] if self.names and self.names[column] else str(column + 1)

    def holding(self, column: int, text: str) -> Flags:
        """Which rows have this text in a column."""
        cells = self.cells[column]
        return cells.codes == cells.values.index(text) if text in cells.values else np.zeros(len(cells), bool)

    def counts_rows(self, column: int) -> bool:
        """Whether a column numbers the rows, from 0 or from 1."""
        cells = self.cells[column]
        return all(cell == str(row) for row, cell in enumerate(cells, int(cells[0] == "1")))

    def ask(self, cause: str, choices: list[Choice]) -> AmbiguousTable:
        return AmbiguousTable(f"{self.file.place(None)}: {cause}", self.first_rows(), choices)

    def equal_to(self, row: Sequence[str]) -> Flags:
        is_equal = np.ones(len(self.lines), bool)
        for column, text in enumerate(row):
            if is_equal.any():
                is_equal &= self.holding(column, text)
        return is_equal

    def without_blank_rows(self) -> "Table":
        is_blank = self.equal_to([""] * len(self.cells))
        return self.take(~is_blank) if is_blank.any() else self
